import type { Step } from '../../engine/plan/step';
import { trialTree } from '../../engine/plan/trees';
import { findStep, ownSteps, writeOf } from '../../engine/plan/walk';
import type { QueueRecord } from '../../history/queues';
import { CockpitError } from '../../model/errors';
import type { Context } from '../setup/context';
import { type PreparedJob, prepareJob } from '../setup/prepare';
import { openQueue, storedPlan } from './stored';

/** Runs the gates of a queue's shipped slices on any commit, confined as they were. `prompts` narrows the slices. */
export function prepareGatesOnCommit(
  context: Context,
  queueId: string,
  commit: string,
  prompts?: string[],
): Promise<PreparedJob> {
  return prepareJob(
    context,
    async () => {
      const plan = gatesOn(context, await openQueue(context, queueId), commit, prompts);
      return {
        plan,
        facts: { role: 'verify', relation: 'gates', asked: `Run the queue's gates on ${commit.slice(0, 7)}` },
      };
    },
    queueId,
  );
}

function gatesOn(context: Context, { id, slices }: QueueRecord, commit: string, prompts?: string[]): Step {
  const { site, slices: planned } = storedPlan(context, id).building;
  const wanted = prompts ?? slices.flatMap(({ prompt, result }) => (result === 'shipped' ? prompt : []));
  const plans = planned.flatMap(
    ({ prompt, step }) => (wanted.includes(prompt) && findStep(ownSteps(step), 'gates')?.gates) || [],
  );
  const [first] = plans;
  if (!first) throw new CockpitError('refused', 'No slice of this queue has shipped, so it has no gates to run.');
  const gates = { ...first, approved: {}, commands: [...new Set(plans.flatMap(({ commands }) => commands))] };
  return trialTree(site, commit, gates, planned[0] && writeOf(planned[0].step).task.agent);
}
