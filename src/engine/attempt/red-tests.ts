// A statement that a writer added to a test and later took out is in no diff. Once the tests have failed, each turn is compared.

import type { Classifier } from '../../evidence/classifier';
import { readTestOutput } from '../../evidence/experiments/counts';
import type { TestStatement } from '../../evidence/experiments/lost-statements';
import { compareTests, testsAmong, without } from '../../evidence/experiments/lost-statements';
import { isTestGate } from '../../evidence/experiments/test-gates';
import type { ReadSide } from '../../evidence/gates-intact';
import type { Turn } from '../../evidence/turn';
import { decodeText } from '../../files/decode';
import { readText } from '../../files/read';
import { changesBetween, readAt } from '../../git/raw/changes';
import type { RawSnapshot } from '../../git/raw/snapshot';
import { type SinceRed, saveSinceRed, sinceRedOf } from '../../history/red-tests';
import { snapshotStore } from '../../history/snapshots';
import { isProgramText } from '../../model/file-kinds';
import type { FileChange } from '../../model/record';
import { isAgents } from '../../model/record';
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

/** After that turn: the statements that the work has lost, be they the project's or the writer's own. */
export async function statementsLost(
  { store, run }: StepScope,
  end: RawSnapshot,
  { changes, covered, read, kindOf }: Pick<Turn, 'changes' | 'covered' | 'read' | 'kindOf'>,
): Promise<TestStatement[]> {
  const paths = covered.filter(isAgents).map(({ path }) => path);
  const { lost } = await compareTests(await testsAmong(paths.filter(isProgramText), kindOf, read));
  const since = sinceRedOf(store, run.id);
  if (!since) return lost;
  const own = await lostSince(snapshotStore(store), since, end, changes, kindOf);
  saveSinceRed(store, run.id, { lost: own });
  return [...lost, ...without(own, lost)];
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

async function lostSince(
  folder: string,
  { lost, from }: SinceRed,
  end: RawSnapshot,
  owned: FileChange[],
  kindOf: Classifier,
) {
  if (!from) return lost;
  const users = new Set(owned.filter(({ by }) => by === 'user').map(({ path }) => path));
  const read: ReadSide = async (path, side) => {
    const bytes = await readAt(folder, side === 'before' ? from : end, path);
    return bytes ? decodeText(bytes).text : '';
  };
  const paths = (await changesBetween(folder, from, end)).changes.flatMap(({ path, ignored }) => (ignored ? [] : path));
  const now = await compareTests(await testsAmong(paths, kindOf, read));
  return [...without(lost, now.gained), ...now.lost.filter(({ path }) => !users.has(path))];
}
