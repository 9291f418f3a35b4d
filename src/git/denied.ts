import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { MEGABYTE, readBytes, readText } from '../files/read';
import { homeFolder } from '../files/state-folder';
import type { Env } from '../model/agent';
import type { LeftOut, ReviewedFile, Subject } from '../model/subject';
import { git, quotePath, splitNul, tryGit } from './git';
import { asGenerated, foldCrowds, leaveOut } from './left-out';
import { patchSections } from './patch';
import { projectFiles } from './project-files';
import type { WorkingTree } from './repository';
import { frozenCopy, save } from './run-folder';
import { scopeOf } from './scope';

/** Why a path of the project may not be read, if it may not. */
export interface Denial {
  (path: string): string | undefined;
  /** There is no rule, so the project need not be searched. */
  isEmpty?: boolean;
  /** The rules as patterns, as far as they have that form. They may reach outside the project. */
  patterns?: { base: string; glob: string }[];
}

/** A subject without its denied files, which it names as left out. A rename would show the text of its old name. */
export function withoutDenied(subject: Subject, denial: Denial): Subject {
  const leftOut: LeftOut[] = [];
  const files = subject.files.filter(({ path, oldPath }) => {
    const reason = denial(path) ?? (oldPath && denial(oldPath));
    if (reason) leftOut.push(asGenerated(path, scopeOf('')) ?? leaveOut(path, reason));
    return !reason;
  });
  return leftOut.length === 0 ? subject : { ...subject, files, leftOut: foldCrowds([...subject.leftOut, ...leftOut]) };
}

/** Takes the denied files out of the diff and the copies in `folder`, which hold `subject`. Answers with what remains. */
export function removeDenied(subject: Subject, folder: string, denial: Denial): Subject {
  const remaining = withoutDenied(subject, denial);
  if (remaining === subject) return subject;
  const kept = new Set<ReviewedFile | undefined>(remaining.files);
  for (const file of subject.files) if (!kept.has(file)) rmSync(frozenCopy(folder, file.path), { force: true });
  const diffFile = join(folder, 'changes.diff');
  // Latin-1 gives every byte back as it was.
  const patch = readBytes(diffFile, 512 * MEGABYTE)?.toString('latin1');
  if (patch !== undefined) {
    const sections = patchSections(patch).filter((_, at) => kept.has(subject.files[at]));
    save(diffFile, Buffer.from(sections.join(''), 'latin1'));
  }
  return remaining;
}

/** The denied paths that exist, ignored ones too. A folder that git ignores as a whole is one path, ending in `/`. */
export async function deniedPaths(tree: WorkingTree, denial: Denial): Promise<string[]> {
  const listIgnored = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const [files, ignored] = await Promise.all([projectFiles(tree), tree.git ? git(tree.root, listIgnored) : '']);
  return [...files, ...splitNul(ignored)].filter((path) => denial(path));
}

/**
 * No CLI's rules about files reach into git, and every reviewer runs `git diff`. With these variables, and `file`
 * written, git takes the paths for binary and prints no line of them.
 */
export async function hideFromGit(
  root: string,
  paths: string[],
  file: string,
  env: Env,
): Promise<{ env: Env; files: Record<string, string> }> {
  if (paths.length === 0) return { env: {}, files: {} };
  const usual = join(env.XDG_CONFIG_HOME || join(homeFolder(env), '.config'), 'git', 'attributes');
  const own = (await tryGit(root, ['config', '--path', 'core.attributesFile']).catch(() => undefined)) || usual;
  const lines = paths.map((path) => `${quotePath(`/${path.replace(/[\\*?[]/g, '\\$&').replace(/\/$/, '/**')}`)} -diff`);
  const setting = `'core.attributesfile=${file.replaceAll("'", "'\\''")}'`;
  return {
    env: { GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS, setting].filter(Boolean).join(' ') },
    files: { [file]: [readText(resolve(root, own))?.text ?? '', ...lines, ''].join('\n') },
  };
}
