import { join } from 'node:path';
import { decodeText } from '../files/decode';
import { MEGABYTE, readBytes } from '../files/read';
import type { FrozenProject, Subject } from '../model/subject';
import type { Denial } from './denied';
import { isPlainPath } from './disk';
import { gitBytes } from './git';
import { readTree } from './listings';
import { projectFiles } from './project-files';
import type { WorkingTree } from './repository';
import { frozenCopy, runWorkspace } from './run-folder';
import { followInside } from './whole-files';

const MAX_READ_BYTES = 16 * MEGABYTE;

/** Reads what `freeze` left in `folder`. Whatever has gone since, from there or from the repository, is undefined. */
export function openFrozen(tree: WorkingTree, subject: Subject, folder: string, denial?: Denial): FrozenProject {
  const { root } = tree;
  const { env } = runWorkspace(root, folder);
  const reviewed = new Map(subject.files.map((file) => [file.path, file]));

  // The repository may hold the objects on its own when the run's folder is gone.
  const fromGit = async <Result>(read: (variables?: typeof env) => Promise<Result>) =>
    (await unlessGone(() => read(env))) ?? unlessGone(read);

  const fromTree = (id: string, path: string) =>
    fromGit(async (env) => {
      const size = Number(`${await gitBytes(root, ['cat-file', '-s', `${id}:${path}`], { env })}`);
      return size > MAX_READ_BYTES ? undefined : gitBytes(root, ['cat-file', 'blob', `${id}:${path}`], { env });
    });

  async function newSide(path: string): Promise<Buffer | undefined> {
    if (reviewed.get(path)?.status === 'deleted') return undefined;
    const copy = reviewed.has(path) && (await unlessGone(() => readBytes(frozenCopy(folder, path), MAX_READ_BYTES)));
    if (copy) return copy;
    if (subject.tree) return fromTree(subject.tree, path);
    const real = reviewed.has(path) ? undefined : followInside(root, path);
    return real && isPlainPath(real) ? unlessGone(() => readBytes(join(root, real), MAX_READ_BYTES)) : undefined;
  }

  async function oldSide(path: string): Promise<Buffer | undefined> {
    return subject.base ? fromTree(subject.base, reviewed.get(path)?.oldPath ?? path) : undefined;
  }

  async function listPaths(): Promise<string[]> {
    const id = subject.tree;
    const others = id
      ? (await fromGit((env) => readTree(root, id, env)))?.map(({ path }) => path)
      : await unlessGone(() => projectFiles(tree));
    return [...new Set([...(others ?? []), ...reviewed.keys()])].sort();
  }

  // Without a tree, a link is followed on disk.
  const isDenied = (path: string) => denial?.(path) ?? denial?.(followInside(root, path) ?? path);

  let paths: Promise<string[]> | undefined;
  return {
    root,
    subject,
    paths: () => (paths ??= listPaths()),
    async read(path, side) {
      const bytes =
        isPlainPath(path) && !isDenied(path) ? await (side === 'new' ? newSide(path) : oldSide(path)) : undefined;
      return bytes && decodeText(bytes).text;
    },
  };
}

async function unlessGone<Result>(read: () => Result | Promise<Result>): Promise<Result | undefined> {
  try {
    return await read();
  } catch {
    return undefined;
  }
}
