// A commit, tried in a workspace before anything is built on it, or before it is landed.

import { gateChecks } from '../../evidence/writing';
import { git, joinNul, splitNul } from '../../git/git';
import { commitIndex } from '../../git/plain-commits';
import type { Conclusion, GateResult } from '../../model/record';
import { oneLine } from '../../model/text';
import { adviceOn } from '../../workspace/advice';
import { commitHooks } from '../../workspace/hooks';
import type { Workspace } from '../../workspace/workspace';
import { abortFacts } from '../agent/execution';
import type { StepOf } from '../plan/step';
import { approved } from '../workspace/hooks';
import { outputOf } from '../workspace/kept-counts';
import { givenTo, installer, lay, leaveWorkspace, takeWorkspace } from '../workspace/use';
import { runGatesIn } from './gates';
import type { Result, StepScope } from './scope';

const INSTALL_ADVICE =
  'Make that command work in a fresh clone, or give the project profile a set-up command to run in its place';
const HOOK_ADVICE = 'That hook runs for every commit that the queue makes. Make it pass in your project first';
const GATE_ADVICE = 'If it fails in your project too, fix that first. The queue sees only what is committed';

export async function trialStep(scope: StepScope, step: StepOf<'trial'>): Promise<Result> {
  const { site, commit, writer, titles, gates: plan } = step;
  const { id } = scope.run;
  const workspace = await takeWorkspace(scope, site, writer);
  scope.store.update(id, { checkout: workspace.checkout });
  const ending = async (gates: GateResult[], otherwise: string): Promise<Result> => {
    scope.store.update(id, { gates });
    const red = gates.find(({ result }) => result !== 'passed');
    const failure = red && (await failureOf(workspace, red, otherwise));
    const conclusion: Conclusion = scope.signal.aborted ? abortFacts(scope) : { outcome: 'reported', failure };
    return { checks: gates.length > 0 ? gateChecks(gates) : [], conclusion };
  };
  try {
    const broken = await lay(
      workspace,
      { tree: commit, head: commit },
      givenTo(scope.root),
      installer(scope, id, workspace),
    );
    if (broken) return await ending([broken], INSTALL_ADVICE);
    const { gates } = await runGatesIn(scope, id, workspace, commit, plan);
    const isGreen = gates.every(({ result }) => result === 'passed');
    const refused = titles && isGreen ? await tryHooks(scope, workspace, commit, titles, plan.except) : undefined;
    return await (refused ? ending([...gates, refused], HOOK_ADVICE) : ending(gates, GATE_ADVICE));
  } finally {
    await leaveWorkspace(scope, workspace);
  }
}

async function failureOf(workspace: Workspace, red: GateResult, otherwise: string): Promise<Conclusion['failure']> {
  // An install has the network whatever the profile says.
  const tried = otherwise === INSTALL_ADVICE ? { ...workspace, site: { ...workspace.site, network: true } } : workspace;
  const advice = await adviceOn(tried, outputOf(red.logPath));
  return advice?.needsNetwork
    ? { message: 'The command needs the network or a local database.', next: { action: 'host-network' } }
    : { message: `${advice?.text ?? otherwise}.` };
}

/**
 * Many hooks do nothing unless files are staged. So the cockpit's own, which every close commits, are staged as if
 * they were new. One title that passes shows that the hooks can run.
 */
async function tryHooks(scope: StepScope, workspace: Workspace, commit: string, titles: string[], own: string[]) {
  const { checkout } = workspace;
  const hooks = await commitHooks(workspace);
  if (hooks.length === 0) return undefined;
  const files =
    own.length > 0 ? splitNul(await git(checkout, ['--literal-pathspecs', 'ls-files', '-z', '--', ...own])) : [];
  await git(checkout, ['reset', '--quiet', '--hard']);
  const staged = files.filter((path) => /(?:^|\/)(?:state\.json|now\.md)$/.test(path));
  await git(checkout, ['update-index', '--force-remove', '-z', '--stdin'], { input: joinNul(staged) });
  const head = await commitIndex(checkout, commit, 'A trial of the hooks');
  await git(checkout, ['read-tree', '--reset', commit]);
  let refused: GateResult | undefined;
  for (const title of titles) {
    const due = refused ? hooks.filter(({ event }) => event !== 'pre-commit') : hooks;
    ({ refused } = await approved(scope, scope.run.id, workspace, due, { head, message: oneLine(title, 72) }));
    if (refused?.command !== 'commit-msg') break;
  }
  return refused;
}
