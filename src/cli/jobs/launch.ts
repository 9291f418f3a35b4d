import { gateCommandsOf } from '../../engine/plan/walk';
import { followRun } from '../../history/follow';
import { readRun } from '../../history/read-run';
import { cancelRun } from '../../jobs/cancel';
import type { Context, Visit } from '../../jobs/setup/context';
import type { PreparedJob } from '../../jobs/setup/prepare';
import { discardJob } from '../../jobs/setup/prepare';
import { previewJob } from '../../jobs/setup/preview';
import { startJob } from '../../jobs/setup/start';
import { parentOf } from '../../runs/store';
import { publicRun, publicSlice } from '../../verdict/show/json';
import { type Call, EXIT } from '../shell/command';
import { printRun } from './print-run';
import { progressOnStderr } from './progress';

/** Takes a prepared job to its exit code. */
export async function launch(call: Call, context: Context, job: PreparedJob): Promise<number> {
  if (job.warning) call.note(job.warning);
  // A queue that goes on has its earlier events in the same log.
  const since = job.resumes && Date.now();
  if (!context.dryRun) return watch(call, context, await startJob(context, job), undefined, since);
  try {
    printDryRun(call, context, job);
    return EXIT.ok;
  } finally {
    discardJob(context, job.id);
  }
}

/** Follows a run that this command started, so Ctrl+C cancels it. */
export async function watch(call: Call, context: Context, id: string, show?: string, since?: number): Promise<number> {
  if (call.flag('detach')) {
    if (call.format === 'json') call.printJson(publicRun(await readRun(context, id)));
    else call.print(id);
    call.note(`Started. Wait for its verdict with: cockpit runs follow ${id}`);
    return EXIT.ok;
  }
  const cancel = () => {
    call.note('Cancelling.');
    void cancelRun(context, id);
  };
  process.once('SIGINT', cancel);
  call.note(`Run ${id}. Ctrl+C cancels it. If this command ends any other way, the run goes on.`);
  try {
    return await follow(call, context, id, show, since);
  } finally {
    process.off('SIGINT', cancel);
  }
}

export async function follow(call: Call, context: Visit, id: string, show?: string, since = 0): Promise<number> {
  // Now, while there is still time to cancel.
  call.nameUnused();
  const record = context.store.tryRead(id);
  const progress = progressOnStderr(since ? new Date(since).toISOString() : (record?.startedAt ?? ''));
  await followRun(context, id, { ...progress, since });
  progress.end();
  // What a judge or a proof says is shown on the findings that it is about.
  const shown = record && (record.relation === 'judge' || record.role === 'proofs') ? (parentOf(id) ?? id) : id;
  return printRun(call, await readRun(context, show ?? shown), context.caller);
}

function printDryRun(call: Call, context: Context, job: PreparedJob): void {
  const { plan, facts } = job;
  const { branch } = facts;
  const slices = plan.kind === 'queue' ? plan.take : [];
  const launches = previewJob(context, job);
  const gates = gateCommandsOf(plan);
  if (call.format === 'json') {
    call.printJson({
      version: 1,
      dryRun: true,
      role: facts.role,
      asked: facts.asked,
      branch,
      slices: facts.slices?.map((slice) => publicSlice(slice)),
      gates,
      launches,
    });
    return;
  }
  call.print(`Asked: ${facts.asked}`);
  for (const gate of gates) call.print(`Gate: ${gate}`);
  if (branch) call.print(`Branch: ${branch}`);
  for (const prompt of slices) call.print(`Slice: ${prompt}`);
  if (slices.length > 1) call.print('\nOnly the first slice is shown below. Pass --json to see them all.');
  for (const { role, backend, routeReason, confinement, program, args, brief } of branch
    ? launches.slice(0, 1)
    : launches) {
    call.print(`\nRoute: ${role} to ${backend} (${routeReason}); confinement: ${confinement}`);
    call.print(`Arguments: ${JSON.stringify([program, ...args])}\n\n${brief}`);
  }
}
