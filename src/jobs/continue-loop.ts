import { rmSync } from 'node:fs';
import { paragraphs, quoted } from '../brief/markdown';
import { readPlan } from '../engine/plan/stored-plan';
import { objectionsOf } from '../engine/plan/turn';
import { CHECK, notRun, passed } from '../evidence/checks';
import { writeAtomic } from '../files/write';
import { noteAnswer } from '../history/answers';
import { readRun } from '../history/read-run';
import { settle } from '../history/recover';
import { lockForWriting } from '../history/writing-lock';
import { CockpitError } from '../model/errors';
import type { RunFacts, RunRecord } from '../model/record';
import { WAIVED } from '../model/relation';
import { kindOf } from '../model/roles';
import { markOf } from '../runs/processes';
import { spawnRunner } from '../runs/runner-process';
import { newRecord } from '../runs/store';
import { objectingStage } from '../verdict/loop-objection';
import { parseReport } from '../verdict/report/parse';
import { type Context, requireFreeToLaunch } from './setup/context';
import { whatWasSaid } from './slice/later-turn';
import { STAGE_ROLE, stagesNamed } from './slice/loop-stages';

/**
 * Goes on from the stage at which a loop stopped. `result` is what the user or caller hands back for a self stage.
 * `sendBack` goes on from the writer instead, who is told what that stage objects to.
 */
export async function continueLoop(
  context: Context,
  id: string,
  { result, skip, sendBack }: { result?: string; skip?: string[]; sendBack?: { message?: string } },
): Promise<void> {
  const { store } = context;
  requireFreeToLaunch(context.env);
  const loop = await settle(context, id);
  if (loop.role !== 'loop')
    throw new CockpitError('refused', `Run ${id} is not a full loop.`, { next: { action: 'list-runs' } });
  if (!loop.endedAt)
    throw new CockpitError('busy', `Loop ${id} is still going.`, { next: { action: 'follow-run', run: id } });
  const objection = sendBack && (await objectionOf(context, id, sendBack.message));
  const waived = stagesNamed(skip);
  const waiting = waitingStage(context, id);
  const handed = waiting && !waived.some((name) => name === waiting.stage) ? handedBack(waiting, result) : undefined;
  if (!waiting && result !== undefined)
    throw new CockpitError('usage', `No stage of loop ${id} is waiting for a result. Continue it without one.`);

  const decision = handed?.verdict?.decision;
  if (waiting && handed && result && (decision === 'NO-GO' || decision === 'GO-WITH-FIXES' || decision === 'BLOCKED')) {
    // Going on would only ask for the same stage again.
    writeAtomic(store.path(waiting.id, 'report.md'), result, 0o600);
    store.update(waiting.id, handed);
    store.update(id, { outcome: 'failed', failure: { message: `The loop stopped at the ${waiting.stage} stage.` } });
    return;
  }

  // A damaged plan is said now, while the loop is still as it was.
  readPlan(context, id);
  const runner = await spawnRunner(context, id);
  try {
    rmSync(store.path(id, 'cancel'), { force: true });
    store.update(id, { endedAt: undefined, outcome: 'running', failure: undefined, runner: markOf(runner.pid) });
    await lockForWriting(context, id);
    if (objection) store.update(objection.id, { sentBack: objection.words });
    const written = store.related(loop, 'stage').findLast(({ stage }) => stage === 'implement');
    if (written && sendBack?.message?.trim()) noteAnswer(store, written.id, sendBack.message);
    if (waiting) store.update(waiting.id, handed ?? { outcome: 'cancelled' });
    if (waiting && result) writeAtomic(store.path(waiting.id, 'report.md'), result, 0o600);
    for (const stage of waived) {
      const endedAt = new Date().toISOString();
      const checks = [notRun(CHECK.handedBack, `the ${stage} stage was waived`)];
      store.write(
        newRecord({
          id: store.reserve(id),
          job: id,
          runner: loop.runner,
          role: STAGE_ROLE[stage],
          asked: WAIVED,
          relation: 'stage',
          stage,
          outcome: 'reported',
          endedAt,
          checks,
        }),
      );
    }
    runner.go();
  } catch (error) {
    runner.dismiss();
    store.write(loop);
    throw error;
  }
}

async function objectionOf(context: Context, id: string, message = ''): Promise<{ id: string; words: string }> {
  const loop = await readRun(context, id);
  const stage = objectingStage(loop);
  if (!stage) {
    const next = loop.outcome === 'reported' ? undefined : { action: 'continue-loop' as const, run: id };
    throw new CockpitError('refused', `Run ${id} is a full loop, and no stage has an objection to send back.`, {
      next,
    });
  }
  const said = stage.backend === null ? [quoted(stage.sections?.answer ?? '')] : objectionsOf(stage);
  const opening = `The work is in place, and the ${stage.stage} stage sent it back. Put this right:`;
  return { id: stage.id, words: paragraphs(opening, ...said, whatWasSaid(message.trim())) };
}

export function waitingStage({ store }: Pick<Context, 'store'>, loopId: string): RunRecord | undefined {
  return store
    .childIds(loopId)
    .flatMap((id) => store.tryRead(id) ?? [])
    .find(({ outcome }) => outcome === 'waiting');
}

function handedBack(stage: RunRecord, result = ''): RunFacts {
  const { verdict, unverified, checklist, topFive, deferred } = parseReport(result);
  const reviews = kindOf(stage.role) === 'review';
  if (!result.trim() || (reviews && !verdict?.decision)) {
    const form = reviews ? ', starting with "VERDICT: GO" or "VERDICT: NO-GO"' : '';
    throw new CockpitError('ask', `The ${stage.stage} stage is waiting for your result${form}.`, {
      next: { action: 'give-result', name: stage.stage },
    });
  }
  return {
    outcome: verdict?.decision === 'BLOCKED' ? 'failed' : 'reported',
    failure: verdict?.decision === 'BLOCKED' ? { message: verdict.line } : undefined,
    verdict: verdict ?? { line: 'Done by you', decision: 'DONE' },
    sections: { answer: result, unverified, checklist, topFive, deferred },
    checks: [passed(CHECK.handedBack, 'you gave the result of this stage')],
  };
}
