import { cancelRun } from '../../jobs/cancel';
import { followRun } from '../../jobs/history/follow';
import { readRun } from '../../jobs/history/read-run';
import type { Draft } from '../../jobs/plan';
import type { Context, Visit } from '../../jobs/setup/context';
import { discardDraft } from '../../jobs/setup/draft';
import { previewDraft } from '../../jobs/setup/preview';
import { startJob } from '../../jobs/setup/start';
import { parentOf } from '../../runs/store';
import { type Call, EXIT } from '../command';
import { printRun } from './print-run';
import { progressOnStderr } from './progress';

/** Takes a prepared job to its exit code. */
export async function launch(call: Call, context: Context, draft: Draft): Promise<number> {
  if (!context.dryRun) return watch(call, context, await startJob(context, draft));
  try {
    printDryRun(call, context, draft);
    return EXIT.ok;
  } finally {
    discardDraft(context, draft);
  }
}

/** Follows a run that this command started, so Ctrl+C cancels it. */
export async function watch(call: Call, context: Context, id: string): Promise<number> {
  if (call.flag('detach')) {
    if (call.format === 'json') call.printJson(await readRun(context, id));
    else call.print(id);
    call.note(`Started. Wait for its verdict with: cockpit runs follow ${id}`);
    return EXIT.ok;
  }
  const cancel = () => {
    call.note('Cancelling.');
    void cancelRun(context, id);
  };
  process.once('SIGINT', cancel);
  call.note(`Run ${id}. Ctrl+C cancels it; if this command ends any other way, the run goes on.`);
  try {
    return await follow(call, context, id);
  } finally {
    process.off('SIGINT', cancel);
  }
}

export async function follow(call: Call, context: Visit, id: string): Promise<number> {
  const record = context.store.tryRead(id);
  const progress = progressOnStderr(record?.startedAt ?? '');
  await followRun(context, id, progress);
  progress.end();
  // What a judge says is shown on the findings that it judged.
  const shown = record?.role === 'judge' ? (parentOf(id) ?? id) : id;
  return printRun(call, await readRun(context, shown), context.caller);
}

function printDryRun(call: Call, context: Context, draft: Draft): void {
  const { plan, facts } = draft;
  const launches = previewDraft(context, draft);
  const gates = (plan.kind === 'loop' ? plan.write.gates : 'gates' in plan ? plan.gates : undefined)?.commands ?? [];
  if (call.format === 'json') {
    call.printJson({ version: 1, dryRun: true, role: facts.role, asked: facts.asked, gates, launches });
    return;
  }
  call.print(`Asked: ${facts.asked}`);
  for (const gate of gates) call.print(`Gate: ${gate}`);
  for (const { role, backend, routeReason, confinement, program, args, brief } of launches) {
    call.print(`\nRoute: ${role} to ${backend} (${routeReason}); confinement: ${confinement}`);
    call.print(`Arguments: ${JSON.stringify([program, ...args])}\n\n${brief}`);
  }
}
