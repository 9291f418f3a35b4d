import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createJson, namesIn, readStored } from '../files/json';
import { text } from '../model/schema';
import type { RunStore } from './store';

/** The lock that allows one writing run per working tree. */
export const WRITING = 'writing';

/**
 * Takes a named lock for a run, or answers with the run that has it.
 * A lock is never released: it is free once its holder has ended. Each holder creates the next numbered file, so two
 * processes that both find it free cannot both take it.
 */
export async function takeLock(
  store: RunStore,
  name: string,
  id: string,
  isRunning: (id: string) => Promise<boolean>,
): Promise<string> {
  const folder = store.shared('locks', name);
  for (;;) {
    const { turn, holder } = latest(folder);
    if (holder !== undefined && (holder === id || (await isRunning(holder)))) {
      if (holder === id) rmSync(join(folder, String(turn - 1)), { force: true });
      return holder;
    }
    createJson(join(folder, String(turn + 1)), id);
  }
}

/** The run that took the lock last. It may have ended since. */
export function lastHolder(store: RunStore, name: string): string | undefined {
  return latest(store.shared('locks', name)).holder;
}

function latest(folder: string): { turn: number; holder?: string } {
  for (;;) {
    const turn = Math.max(0, ...namesIn(folder).map(Number).filter(Number.isInteger));
    const holder = readStored(join(folder, String(turn)), text);
    // The next holder may have removed the file between the listing and the read.
    if (holder !== undefined || turn === 0 || namesIn(folder).includes(String(turn))) return { turn, holder };
  }
}
