import { isUnder } from '../../files/paths';
import type { Cockpit } from './model';

/** A line for each prompt that could not be read. It may be queued, and is in no list of the queue. */
export function unreadPrompts({ problems, state }: Cockpit): string[] {
  return problems
    .filter(({ kind, file }) => kind === 'unreadable' && isUnder([state.sessionsDir], file))
    .map(({ file, message, fix }) => `${file} is left out. ${message} ${fix}`);
}
