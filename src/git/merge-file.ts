import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runGit } from './git';
import { save } from './run-folder';

/** `ours` with the change from `base` to `theirs` made in it too, or undefined when the two collide. */
export async function mergeFile(
  folder: string,
  ours: Buffer,
  base: Buffer,
  theirs: Buffer,
): Promise<Buffer | undefined> {
  const drafts = mkdtempSync(join(folder, 'merge-'));
  try {
    for (const [name, bytes] of Object.entries({ ours, base, theirs })) save(join(drafts, name), bytes);
    const { exitCode, stdout } = await runGit(drafts, ['merge-file', '--stdout', 'ours', 'base', 'theirs']);
    return exitCode === 0 ? stdout : undefined;
  } finally {
    rmSync(drafts, { recursive: true, force: true });
  }
}
