// A slice's gates run on its commit, in a second workspace, so nothing that the writer left beside its work can help them.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hiddenIn } from '../../evidence/ignored-files';
import { isUnder } from '../../files/paths';
import { carry } from '../../git/carry';
import { git } from '../../git/git';
import { fingerprint } from '../../git/tree-state';
import type { GateResult } from '../../model/record';
import { someOf } from '../../model/text';
import { touchedIn } from '../../workspace/dependencies';
import { commitHooks } from '../../workspace/hooks';
import { noteOf } from '../../workspace/workspace';
import type { GatePlan } from '../plan/task';
import { runGatesIn } from '../steps/gates';
import { saveProgress } from '../steps/progress';
import type { Away, GatesRun, StepScope } from '../steps/scope';
import { approved } from '../workspace/hooks';
import { scratchIn } from '../workspace/scratch';
import { workspaceIn } from '../workspace/use';
import { entriesOfWork, notInCommit, stage } from './work';

export async function gatesOnCommit(place: StepScope, away: Away, plan: GatePlan): Promise<GatesRun> {
  const [workspace, { id, asked }, head] = [workspaceIn(place), place.run, away.base];
  saveProgress(place.store, id, { tested: undefined });
  const entries = await entriesOfWork(workspace, place.store.read(id).changes);
  await stage(
    workspace,
    head,
    entries.flatMap(({ path, nested }) => (nested ? [] : path)),
  );
  // It may format the files, and the gates and the reviewer are to see what is committed.
  const hooks = (await commitHooks(workspace)).filter(({ event }) => event === 'pre-commit');
  const { refused } = await approved(place, id, workspace, hooks, { head, message: asked });
  const tree = (await git(workspace.checkout, ['write-tree'])).trim();
  await git(workspace.checkout, ['reset', '--quiet']);
  if (refused) return { gates: [refused], checks: [] };

  const spare = await away.spare();
  await carry({ cwd: workspace.checkout, env: {} }, spare.checkout, tree, head);
  const scratch = scratchIn(place, id, spare, { tree, head }, await away.given());
  const broken = await scratch.install(tree);
  if (broken) return { gates: [broken], checks: [] };
  const started = Date.now();
  const ran = await runGatesIn(place, id, spare, tree, plan);
  const named = hiddenIn(place.known.checks);
  // An installed file is there in any case, so it counts only if the gates have written it.
  const { kept } = noteOf(spare);
  const rewritten = named.some((path) => isUnder(kept, path)) ? touchedIn(spare) : [];
  const remade = named.filter((path) =>
    isUnder(noteOf(workspace).kept, path) ? rewritten.includes(path) : existsSync(join(spare.checkout, path)),
  );
  const isGreen = ran.gates.every(({ result }) => result === 'passed');
  if (isGreen) saveProgress(place.store, id, { tested: tree });
  const lacking = isGreen ? [] : (await notInCommit(workspace, away, named)).filter((path) => !remade.includes(path));
  const { except } = plan;
  return {
    ...ran,
    gates: ran.gates.map((gate) => withoutThese(gate, lacking)),
    gatedTree: { fingerprint: await fingerprint(workspace.checkout, except), except },
    remade,
    scratch: { ...scratch, gatesTook: Date.now() - started },
  };
}

function withoutThese(gate: GateResult, lacking: string[]): GateResult {
  return gate.result === 'failed' && lacking.length > 0
    ? { ...gate, detail: `git would leave ${someOf(lacking)} out of the commit. Without that, ${gate.detail}` }
    : gate;
}
