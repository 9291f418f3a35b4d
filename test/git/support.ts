import fs from 'node:fs';
import path from 'node:path';
import { freeze } from '../../src/git/freeze';
import { openFrozen } from '../../src/git/frozen';
import { staleFiles } from '../../src/git/stale';
import { windows } from '../support/platform';
import { scratch } from '../support/sandbox';

export const ODD_NAMES = [
  '$(touch pwned);`id`.ts',
  '--output=x',
  '-n',
  ':(exclude)a.ts',
  '*.ts',
  '__proto__',
  'a b.ts',
  'line\nbreak.ts',
  'quote"back\\slash\t.ts',
  'résumé.ts',
  '日本語/ファイル.ts',
].filter((name) => !(windows && /[:*"\n]/.test(name)));

/** Root reads every file, whatever its mode, and Windows has no such modes. */
export const readsEverything = windows || process.getuid?.() === 0;

export const filesOf = (names, content) => Object.fromEntries(names.map((name) => [name, content(name)]));
export const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

export async function review(project, target = { kind: 'uncommitted' }, git = true) {
  const [tree, folder] = [{ root: project.root, git }, scratch('run')];
  const subject = JSON.parse(JSON.stringify(await freeze(tree, target, folder)));
  return {
    subject,
    folder,
    paths: subject.files.map((file) => file.path),
    leftOut: Object.fromEntries(subject.leftOut.map((file) => [file.path, file.reason])),
    diff: () => fs.readFileSync(path.join(folder, 'changes.diff'), 'utf8'),
    frozen: openFrozen(tree, subject, folder),
    stale: () => staleFiles(tree, subject),
  };
}

/** The mode and bytes of every file and the target of every link, of the working files or of the `.git` folders. */
export function contents(root, part = 'files') {
  const found = new Map();
  const visit = (folder, inGit) => {
    for (const entry of fs.readdirSync(path.join(root, folder), { withFileTypes: true })) {
      const name = path.posix.join(folder, entry.name);
      const file = path.join(root, name);
      if (entry.isDirectory()) visit(name, inGit || entry.name === '.git');
      else if (inGit !== (part === 'git')) continue;
      else if (entry.isSymbolicLink()) found.set(name, `-> ${fs.readlinkSync(file)}`);
      else found.set(name, `${fs.statSync(file).mode.toString(8)} ${fs.readFileSync(file, 'latin1')}`);
    }
  };
  visit('', false);
  return found;
}
