// How many tests each gate ran on a tree. It is kept, so that the tests before a change need not be run for their counts.

import * as v from 'valibot';
import { readTestOutput, type TestCounts } from '../../evidence/experiments/counts';
import { readStored, writeJson } from '../../files/json';
import { isUnder } from '../../files/paths';
import { MEGABYTE, readBytes } from '../../files/read';
import { digest } from '../../git/disk';
import { readTree } from '../../git/listings';
import { KNOWN } from '../../history/leftovers';
import type { GateResult } from '../../model/record';
import type { RunStore } from '../../runs/store';
import { findSandbox } from '../../sandbox/find';
import type { Scratch } from './scratch';

type Setting = Pick<Scratch, 'workspace' | 'hasBuilds'>;

const KEPT = v.object({
  counts: v.optional(v.object({ ran: v.number(), failed: v.number(), skipped: v.number(), failedToLoad: v.boolean() })),
});

/** A close changes only the folders in `except`, so a slice's counts hold for the next one's base. */
export async function countsKeptFor(store: RunStore, setting: Setting, tree: string, except: string[]) {
  const entries = (await readTree(setting.workspace.checkout, tree)).filter(({ path }) => !isUnder(except, path));
  const content = digest(entries.map(({ mode, id, path }) => `${mode} ${id} ${path}`).join('\0'));
  const fileOf = (command: string) => knownFile(store, setting, [content, command]);
  return {
    keep(gate: GateResult): void {
      if (gate.result !== 'not-run') writeJson(fileOf(gate.command), { counts: countsIn([gate]) });
    },
    /** Undefined unless each of these gates has run on it. */
    of(commands: string[]): { counts?: TestCounts } | undefined {
      const all = commands.map((command) => readStored(fileOf(command), KEPT));
      return all.includes(undefined) ? undefined : { counts: sumOf(all.flatMap((each) => each?.counts ?? [])) };
    },
  };
}

/** The file for something that has been measured, on this machine and in this setting. */
export function knownFile(store: RunStore, { workspace: { site, env }, hasBuilds }: Setting, what: unknown): string {
  const key = [what, site.folder, Boolean(site.network), findSandbox(env).kind, hasBuilds];
  return store.shared(KNOWN, `${digest(JSON.stringify(key))}.json`);
}

export function countsIn(gates: GateResult[]): TestCounts | undefined {
  return sumOf(gates.flatMap(({ logPath }) => readTestOutput(outputOf(logPath)) ?? []));
}

function sumOf(all: TestCounts[]): TestCounts | undefined {
  const sum = (key: 'ran' | 'failed' | 'skipped') => all.reduce((total, counts) => total + counts[key], 0);
  const failedToLoad = all.at(-1)?.failedToLoad ?? false;
  return all.length > 0 ? { ran: sum('ran'), failed: sum('failed'), skipped: sum('skipped'), failedToLoad } : undefined;
}

export function outputOf(logPath?: string): string {
  return (logPath && readBytes(logPath, 64 * MEGABYTE)?.toString()) || '';
}
