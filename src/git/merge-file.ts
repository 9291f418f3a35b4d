import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runGit } from './git';
import { save } from './run-folder';

/** Longer than any marker that the file itself would hold. */
const MARKER_SIZE = 61;
const marker = (sign: string) => `^[${sign}]{${MARKER_SIZE}}.*\\r?\\n`;
const CONFLICT = new RegExp(`${marker('<')}([^]*?)${marker('|')}([^]*?)${marker('=')}([^]*?)${marker('>')}`, 'gm');

/** `ours` with the change from `base` to `theirs` made in it too, or undefined when the two collide. */
export async function mergeFile(
  folder: string,
  versions: Record<'ours' | 'base' | 'theirs', Buffer>,
  keepsBothAdditions: boolean,
): Promise<Buffer | undefined> {
  const drafts = mkdtempSync(join(folder, 'merge-'));
  try {
    for (const [name, bytes] of Object.entries(versions)) save(join(drafts, name), bytes);
    const args = ['merge-file', '--stdout', '--diff3', `--marker-size=${MARKER_SIZE}`, 'ours', 'base', 'theirs'];
    const { exitCode, stdout } = await runGit(drafts, args);
    if (exitCode === 0) return stdout;
    const marked = stdout.toString('latin1');
    const conflicts = [...marked.matchAll(CONFLICT)];
    const areAdditions = conflicts.length > 0 && conflicts.every(([, , base]) => base === '');
    return keepsBothAdditions && areAdditions ? Buffer.from(marked.replace(CONFLICT, '$1$3'), 'latin1') : undefined;
  } finally {
    rmSync(drafts, { recursive: true, force: true });
  }
}
