import { gatesOfAll } from '../../engine/plan/queue';
import { followRun } from '../../history/follow';
import { readRun } from '../../history/read-run';
import { CockpitError } from '../../model/errors';
import { storedPlan } from '../queue/stored';
import type { Context } from '../setup/context';
import { prepareJob } from '../setup/prepare';
import { startJob } from '../setup/start';

export type FollowGates = (id: string) => Promise<unknown>;

/** Runs the gates of these slices on a commit. No problem is answered only when every gate has run and passed. */
export async function gatesOnResult(
  context: Context,
  queueId: string,
  commit: string,
  prompts: string[],
  follow?: FollowGates,
): Promise<{ run: string; problems: string[] }> {
  const { site, slices } = storedPlan(context, queueId);
  const landing = slices.filter(({ prompt }) => prompts.includes(prompt));
  const all = gatesOfAll(landing);
  if (!all)
    throw new CockpitError(
      'unreadable',
      `The saved settings of run ${queueId} list none of these slices, so we cannot tell which gates to run. You can still merge the queue's branch with git.`,
    );
  const job = {
    plan: { kind: 'trial', site, commit, gates: all, writer: landing[0]?.attempt.task.agent },
    facts: { role: 'verify', relation: 'gates', asked: `Run the queue's gates on ${commit.slice(0, 7)}` },
  } as const;
  const run = await startJob(context, await prepareJob(context, async () => job, queueId));
  await follow?.(run);
  await followRun(context, run);
  const { outcome, gates = [], reason } = await readRun(context, run);
  if (outcome === 'cancelled') throw new CockpitError('dismissed', 'The gates were cancelled, so nothing was landed.');
  // What kept the gates from running is not a writer's to mend.
  if (outcome !== 'reported' || gates.length === 0)
    throw new CockpitError('refused', `The gates did not finish, so nothing was landed. Run ${run} says: ${reason}`);
  const red = gates.filter(({ result }) => result !== 'passed');
  return { run, problems: red.map(({ detail, output }) => [detail, output].filter(Boolean).join('\n')) };
}
