import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makePrivateFolder, renamePatiently, storageError } from '../../files/write';
import { codeOf } from '../../model/errors';
import { initRepository, repositoryOf } from './repository';

export { storeWorkspace } from './repository';

/** After this long a claim is void, in case its process id has gone to another program. */
const CLAIM_MS = { use: 60 * 60_000, prune: 5 * 60_000 };
type Purpose = keyof typeof CLAIM_MS;

/** Runs `work` with a scratch folder of its own. Any number may run at once, but never during a prune. */
export function usingStore<Result>(store: string, work: (scratch: string) => Promise<Result>): Promise<Result> {
  return claiming(store, 'use', async (scratch) => {
    while (otherClaims(store, scratch).includes('prune')) await sleep(50);
    if (!existsSync(repositoryOf(store))) await createRepository(store, scratch);
    return work(scratch);
  });
}

/** Runs `work` only if nobody else is using the store. Each side claims before it looks, so one always sees the other. */
export async function ifStoreIsIdle(store: string, work: () => Promise<void>): Promise<void> {
  if (!existsSync(repositoryOf(store))) return;
  await claiming(store, 'prune', async (claim) => {
    if (otherClaims(store, claim).length === 0) await work();
  });
}

async function claiming<Result>(store: string, purpose: Purpose, work: (claim: string) => Promise<Result>) {
  const claim = makePrivateFolder(resolve(store, 'claims', `${purpose}.${process.pid}.${randomUUID()}`));
  try {
    return await work(claim);
  } finally {
    rmSync(claim, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Clears away the claims of processes that have died. */
function otherClaims(store: string, own: string): Purpose[] {
  return readdirSync(resolve(store, 'claims')).flatMap((name) => {
    const claim = resolve(store, 'claims', name);
    if (claim === own) return [];
    const purpose = name.startsWith('prune.') ? 'prune' : 'use';
    const age = Date.now() - (statSync(claim, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age < CLAIM_MS[purpose] && isRunning(Number(name.split('.')[1]))) return [purpose];
    rmSync(claim, { recursive: true, force: true });
    return [];
  });
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

async function createRepository(store: string, scratch: string): Promise<void> {
  const draft = join(scratch, 'repository');
  await initRepository(draft);
  try {
    renamePatiently(draft, repositoryOf(store));
  } catch (error) {
    // Another process may have been quicker.
    if (!existsSync(repositoryOf(store))) throw storageError(store, error);
  }
}
