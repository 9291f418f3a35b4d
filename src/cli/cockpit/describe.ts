import { join, relative } from 'node:path';
import { applyEdit, editDiff } from '../../cockpit/edit/edit';
import { requireCockpit } from '../../cockpit/find';
import { readCockpit } from '../../cockpit/read/cockpit';
import { draftedDescription, lacksDescription, missingText, prepareDescription } from '../../jobs/describe';
import { CockpitError } from '../../model/errors';
import { launch } from '../jobs/launch';
import { contextOf } from '../jobs/options';
import type { Call } from '../shell/command';
import { say } from '../shell/say';

/** Has an agent draft architecture.md and carte.md, or takes an earlier run's draft, and writes them after a yes. */
export async function describeByAgent(call: Call): Promise<number> {
  const context = await contextOf(call);
  const from = call.value('from');
  if (!lacksDescription(await readCockpit(requireCockpit(call.cwd))))
    return say(call, { version: 1, written: [] }, 'Both pages are written already; nothing was changed.');
  const job = from === undefined ? await prepareDescription(context, call.values('backend')) : undefined;
  if (job && context.dryRun) return launch(call, context, job);
  if (job) await launch({ ...call, format: 'text', print() {}, printLines() {} }, context, job);
  const run = job?.id ?? context.store.resolve(from ?? '');
  const description = await draftedDescription(context, run);
  const { edit, missing } = description;
  const preview = `${await editDiff(edit)}\n${missingText(description)}`;
  if (context.dryRun) return say(call, { version: 1, run, edit, missing }, preview);
  call.note(preview);
  const later = `To write them later, run: cockpit init --from ${run} --yes`;
  if (!(await call.ask.confirm({ title: 'Write these pages?', detail: later, action: 'Write them' })))
    throw new CockpitError('dismissed', `The pages were not written. ${later}`);
  applyEdit(edit);
  const written = edit.files.map(({ file, before }) => ({
    file: relative(call.cwd, join(edit.root, file)),
    created: before === undefined,
  }));
  return say(call, { version: 1, run, written, missing }, written.map(({ file }) => `Changed ${file}`).join('\n'));
}
