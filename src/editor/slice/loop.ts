import { readText } from '../../files/read';
import { continueLoop, prepareLoop, STAGES, waitingStage } from '../../jobs/loop';
import type { Context } from '../../jobs/setup/context';
import { CockpitError } from '../../model/errors';
import type { RunRecord } from '../../model/record';
import { kindOf } from '../../model/roles';
import { pickOne, pickSeveral } from '../shell/ask';
import { runCommand } from '../shell/commands';
import { handOver } from '../shell/hand-over';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { offering, type RunRef, runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import type { WorkRef } from '../shell/work-ref';
import { pickSlice } from './pick-slice';

const ABOUT = {
  practices: "research into the vendors' current guidance",
  implement: 'an agent builds it, and we run the gates',
  validate: 'a review, and a visual one if the UI changed',
  coherence: 'does the work match the guidance and the request? By default, you check this',
};

export async function runLoop(hub: Hub, about: WorkRef | undefined): Promise<void> {
  const { context, slice } = await pickSlice(hub, about, 'Full loop');
  const rows = STAGES.map((stage) => ({ label: stage, description: ABOUT[stage], value: stage, picked: true }));
  const wanted = await pickSeveral('Full loop', 'Untick a stage that is waived or already done', rows);
  await saveFirst(hub, context.root, { writes: true });
  await launch(
    hub,
    context,
    await prepareLoop(context, { slice, skip: STAGES.filter((stage) => !wanted.includes(stage)) }),
  );
}

export async function goOnWithLoop(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run } = await runFor(hub, ref, offering('continue-loop', 'to continue'));
  const context = await hub.context(project.root);
  const waiting = waitingStage(context, run.id);
  const stopped = run.children.at(-1)?.stage;
  const answer = waiting ? await resultOf(context, waiting) : stopped ? await againOrWaive(stopped) : {};
  await saveFirst(hub, project.root, { writes: true });
  await continueLoop(context, run.id, answer);
  await runCommand('watchRun', { root: project.root, runId: run.id });
}

type Answer = Parameters<typeof continueLoop>[2];

async function resultOf(context: Context, { id, role, stage = '' }: RunRecord): Promise<Answer> {
  const { ask, root, store } = context;
  await runCommand('openBrief', { root, runId: id });
  const title = `The ${stage} stage is waiting for you`;
  const verdicts = kindOf(role) === 'review' ? ['GO', 'GO-WITH-FIXES', 'NO-GO'] : ['DONE'];
  // An approval is never the row that Enter takes.
  const verdict = await pickOne(title, 'Its brief is open. What is your result?', [
    { label: '$(send) Give the brief to my agent first…', description: 'the loop goes on waiting', value: 'hand over' },
    ...verdicts.map((value) => ({ label: value, value })),
    { label: 'Waive this stage', value: 'waive' },
  ]);
  if (verdict === 'waive') return waive(stage);
  if (verdict === 'hand over') {
    await handOver(context, title, readText(store.path(id, 'brief.md'))?.text ?? '');
    throw new CockpitError('dismissed', 'Cancelled.');
  }
  const notes = await ask.text({
    title: `Your notes for the ${stage} stage`,
    detail: 'They are passed on to the next stage.',
  });
  return { result: `VERDICT: ${verdict}\n\n${notes}` };
}

function againOrWaive(stage: string): Promise<Answer> {
  return pickOne<Answer>(`The loop stopped at the ${stage} stage`, 'How should it go on?', [
    { label: 'Run that stage again', value: {} },
    { label: 'Waive it', value: waive(stage) },
  ]);
}

function waive(stage: string): Answer {
  return { skip: [stage === 'visual' ? 'validate' : stage] };
}
