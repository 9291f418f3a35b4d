import { lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { makePrivateFolder, storageError } from '../files/write';
import { codeOf } from '../model/errors';

/** The folder that an attempt shares with its agent. */
export function exchangePath(name: string): string {
  const temporary = realpathSync.native(makePrivateFolder(tmpdir()));
  const usual = join(temporary, 'harness-subagent');
  const stats = lstatSync(usual, { throwIfNoEntry: false });
  const user = process.getuid?.();
  // On a shared machine the usual name may belong to someone else, who could then swap our folder for theirs.
  const ours = !stats || (stats.isDirectory() && (user === undefined || stats.uid === user));
  return join(ours ? usual : join(temporary, `user-${user}`, 'harness-subagent'), name);
}

/** Makes a new, private exchange folder. An existing one is never reused: it could hold an earlier report. */
export function makeExchange(name: string): string {
  for (let attempt = 1; ; attempt++) {
    const path = exchangePath(attempt === 1 ? name : `${name}-${attempt}`);
    makePrivateFolder(dirname(path));
    try {
      mkdirSync(path, { mode: 0o700 });
      return path;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw storageError(path, error);
    }
  }
}
