import { isAbsolute, posix } from 'node:path';
import { isUnder, pathInside } from '../../files/paths';
import { wordsOf } from '../../model/text';
import type { Cockpit, Prompt } from './model';

export const DEFAULT_SESSIONS_DIR = 'docs/plan/sessions';
export const DEFAULT_LOGS_DIR = 'session-logs';

/** For `new RegExp`. In a literal, these classes are looked up each time the program loads, used or not. */
export const ALPHANUMERIC = '\\p{L}\\p{N}';

const FILLER = /^(?:|-+|—|~|\?+|null|none|pending|tbd|todo|n\/?a|aucune?|rien|<.*>)$/i;

/** Whether a value only says that there is nothing yet. */
export function isFiller(text: string | undefined): boolean {
  return FILLER.test(text?.trim() ?? '');
}

export function isOpen({ status }: Prompt): boolean {
  return status === 'queued' || status === 'in-progress';
}

/** A file's name without its folder and `.md`. */
export function stemOf(file: string): string {
  return file.slice(file.lastIndexOf('/') + 1).replace(/\.md$/i, '');
}

/** A log's id: its day, its number and its slug. */
export const DATED_LOG = /^(\d\d-\d\d-\d\d)-(\d{3,})-(.*)/;

export function slugOfLog(id: string): string | undefined {
  return DATED_LOG.exec(id)?.[3];
}

/** The logs that are dated after the last session's. */
export function logsSinceClose({ logs, lastLog }: Cockpit): Cockpit['logs'] {
  const last = lastLog?.id ?? '';
  return logs.filter(({ id }) => slugOfLog(id) && (id > last || !slugOfLog(last)));
}

/** What a phase id and its prompt's name have in common: `0.4-close-loop` and `PHASE-04-CLOSE-LOOP` agree. */
export function phaseKey(name: string): string {
  return wordsOf(name.replaceAll('.', '')).replace(/^phase /, '') || name;
}

/** One spelling for a path that someone typed, relative to the project. It starts with `..` when it leads outside. */
export function tidyPath(root: string, written: string): string {
  const path = written.trim().replaceAll('\\', '/');
  const relative = isAbsolute(path) ? (pathInside(root, path) ?? `../${path}`) : path;
  return posix.normalize(relative).replace(/\/$/, '');
}

export function leavesProject(path: string): boolean {
  return path === '..' || path.startsWith('../');
}

/** The cockpit, prompt and log folders: changes there are bookkeeping, and everything else is work. */
export function stateFolders({ folder, state }: Pick<Cockpit, 'folder' | 'state'>): string[] {
  return [folder, state.sessionsDir, state.logsDir];
}

/** Those folders, and any prompt that lives outside them. */
export function bookkeeping(cockpit: Cockpit): string[] {
  const folders = stateFolders(cockpit);
  return [...folders, ...cockpit.prompts.map(({ file }) => file).filter((file) => !isUnder(folders, file))];
}
