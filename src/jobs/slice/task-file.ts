// A task that is kept in a file outside the cockpit, as Backlog.md, OpenSpec, Kiro and Spec Kit keep theirs.

import { statSync } from 'node:fs';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { fieldText, readFrontMatter } from '../../cockpit/read/front-matter';
import { CockpitError } from '../../model/errors';

const DOCUMENT = /\.(?:mdx?|markdown|txt)$/i;
/** Names that say what kind of file it is, and nothing of the work. */
const GENERIC = /^(?:tasks?|todo|(?:implementation )?(?:plan|tasks)|spec|proposal|design|requirements|readme|index)$/i;
const COMPANIONS = ['proposal.md', 'requirements.md', 'spec.md', 'design.md', 'plan.md'];

function kindAt(path: string): 'file' | 'folder' | undefined {
  try {
    return statSync(path).isDirectory() ? 'folder' : 'file';
  } catch {
    // A task in words can be too long for a path.
    return undefined;
  }
}

/** The file that some words name, or undefined when they are the task itself. A path that is not there is refused. */
export function taskFileNamed(cwd: string, root: string, words: string): string | undefined {
  const name = words.trim();
  const found = [cwd, root]
    .map((folder) => resolve(folder, name))
    .map((path) => (name.includes('/') && kindAt(path) === 'folder' ? join(path, 'tasks.md') : path))
    .find((path) => DOCUMENT.test(path) && kindAt(path) === 'file');
  if (found || !readsAsPath(cwd, name)) return found;
  throw noPrompt(name);
}

/** "Fix the typo in docs/a.md" is a task, and "tasks/task-7 - Add export.md" is a path. */
function readsAsPath(cwd: string, name: string): boolean {
  if (name.includes('\n') || name.includes('://')) return false;
  if (!/\s/.test(name)) return DOCUMENT.test(name) || (/[\\/]/.test(name) && !kindAt(resolve(cwd, name)));
  const [first = ''] = name.split(' ');
  // A sentence may also start with a path of its own.
  if (/\.[a-z]\w*[:,]?$|\/$/i.test(first) || (first.includes('/') && kindAt(resolve(cwd, first)))) return false;
  const inFolder = /[\\/]/.test(first) || (dirname(name) !== '.' && kindAt(resolve(cwd, dirname(name))) === 'folder');
  return DOCUMENT.test(name) && (inFolder || /^[\w.-]*\d - /.test(name));
}

export function noPrompt(name: string): CockpitError {
  return new CockpitError('not-found', `There is no prompt ${name}. Check its path, or give the task in words.`);
}

/** A file called tasks.md takes its name from its folder. */
export function titleOfFile(path: string, text: string, heading: string): string {
  return ownTitleOf(path, text, heading) ?? `${basename(dirname(path))} (${basename(path)})`;
}

export function ownTitleOf(path: string, text: string, heading: string): string | undefined {
  const titles = [fieldText(readFrontMatter(text), 'title'), heading, parse(path).name];
  return titles.find((title) => title && !GENERIC.test(title));
}

/** The documents that a list of tasks is drawn from. */
export function documentsBeside(path: string): string[] {
  if (basename(path).toLowerCase() !== 'tasks.md') return [];
  return COMPANIONS.map((name) => join(dirname(path), name)).filter((each) => kindAt(each) === 'file');
}
