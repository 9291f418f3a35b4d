import { draftText } from '../../cockpit/close/draft-file';
import { readRun } from '../../history/read-run';
import { draftedClose, prepareCloseDraft } from '../../jobs/draft-close';
import type { Context } from '../../jobs/setup/context';
import { CockpitError } from '../../model/errors';
import { prepareSessionClose, type SessionCloseRequest } from '../../session/close';
import { launch } from '../jobs/launch';
import type { Call } from '../shell/command';
import { say } from '../shell/say';

/** Prints an agent's draft of the close. Nothing is applied until it comes back through `--from`. */
export async function draftByAgent(call: Call, context: Context, said: SessionCloseRequest): Promise<number> {
  if (!call.flag('draft') || call.value('from') !== undefined) {
    throw new CockpitError(
      'usage',
      'An agent only drafts. Run "cockpit close --draft --agent > FILE", edit the file, then "cockpit close --from FILE".',
    );
  }
  const job = await prepareCloseDraft(context, { backends: call.values('backend'), leaveOut: said.leaveOut });
  if (context.dryRun) return launch(call, context, job);
  // Standard output is the draft's alone, so that it can go straight into a file.
  await launch({ ...call, format: 'text', print: call.note, printLines() {} }, context, job);
  const run = await readRun(context, job.id);
  const { draft } = await prepareSessionClose(context, { ...said, given: draftedClose(run), readOnly: true });
  return say(call, { version: 1, draft, run: run.id }, draftText(draft).trimEnd());
}
