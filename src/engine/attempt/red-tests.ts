// A test line that a writer added and later took out is in no diff. Once the tests have failed, each turn is compared.

import { changedAfterFailing } from '../../evidence/experiments/checks';
import { readTestOutput } from '../../evidence/experiments/counts';
import { lostLines, mayHoldTests, stillLost } from '../../evidence/experiments/lost-lines';
import { isTestGate } from '../../evidence/experiments/sides';
import { decodeText } from '../../files/decode';
import { readText } from '../../files/read';
import { changesBetween, readAt } from '../../git/raw/changes';
import type { RawSnapshot } from '../../git/raw/snapshot';
import { type SinceRed, saveSinceRed, sinceRedOf } from '../../history/red-tests';
import { snapshotStore } from '../../history/snapshots';
import type { Check } from '../../model/finding';
import type { FileChange } from '../../model/record';
import { parseReport } from '../../verdict/report/parse';
import { scriptText } from '../plan/gate-scripts';
import type { StepScope } from '../steps/scope';

/** Before a turn, which starts at `start` and carries on the `earlier` runs, newest first. */
export function watchRedTests(scope: StepScope, earlier: (string | undefined)[], start: RawSnapshot): void {
  const { store, run } = scope;
  const ids = earlier.flatMap((id) => id ?? []);
  const [known] = [run.id, ...ids].flatMap((id) => sinceRedOf(store, id) ?? []);
  if (known || ids.some((id) => testsFailed(scope, id)))
    saveSinceRed(store, run.id, { lost: known?.lost ?? [], from: known?.from ?? start });
}

/** After that turn. Undefined unless a line is lost. */
export async function redTestsKept(
  { store, run }: StepScope,
  end: RawSnapshot,
  changes: FileChange[],
): Promise<Check | undefined> {
  const since = sinceRedOf(store, run.id);
  if (!since) return undefined;
  const lost = await lostSince(snapshotStore(store), since, end, changes);
  saveSinceRed(store, run.id, { lost });
  return lost.length > 0 ? changedAfterFailing(lost) : undefined;
}

/** No gate runs after a blocked writer, so its own word that they failed counts too. */
function testsFailed({ store, root }: StepScope, id: string): boolean {
  const runsTests = (command: string) => isTestGate(command, scriptText(root, command));
  const { claimedGates } = parseReport(readText(store.path(id, 'report.md'))?.text ?? '');
  const { gates = [] } = store.tryRead(id) ?? {};
  if (gates.length === 0) return claimedGates.some(({ command, passed }) => passed === false && runsTests(command));
  return gates.some(
    ({ command, result, logPath }) =>
      result === 'failed' && (runsTests(command) || readTestOutput((logPath && readText(logPath)?.text) ?? '')?.failed),
  );
}

async function lostSince(folder: string, { lost, from }: SinceRed, end: RawSnapshot, owned: FileChange[]) {
  if (!from) return lost;
  const users = new Set(owned.filter(({ by }) => by === 'user').map(({ path }) => path));
  const textAt = async (snapshot: RawSnapshot, path: string) => {
    const bytes = await readAt(folder, snapshot, path);
    return bytes ? decodeText(bytes).text : '';
  };
  const files = [];
  for (const { path, ignored } of (await changesBetween(folder, from, end)).changes) {
    if (!ignored && mayHoldTests(path))
      files.push({ path, before: await textAt(from, path), after: await textAt(end, path) });
  }
  const untouched = new Set(lost.map(({ path }) => path));
  const earlier = files.flatMap((file) => {
    const { path } = file;
    const lines = untouched.delete(path) ? lost.filter((line) => line.path === path).map(({ text }) => text) : [];
    return lines.length > 0 ? stillLost(lines, file).map((text) => ({ path, text })) : [];
  });
  return [
    ...lost.filter(({ path }) => untouched.has(path)),
    ...earlier,
    ...lostLines(files).filter(({ path }) => !users.has(path)),
  ];
}
