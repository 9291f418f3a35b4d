import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { applyEdit, editDiff } from '../../cockpit/edit/edit';
import { parsePlan, planEdit } from '../../cockpit/edit/planned-slices';
import { requireCockpit } from '../../cockpit/find';
import { readCockpit } from '../../cockpit/read/cockpit';
import { readText } from '../../files/read';
import { readRun } from '../../history/read-run';
import { planDraftOf, preparePlanSlices, settlePlan, waitingPlan } from '../../jobs/plan-slices';
import type { Context } from '../../jobs/setup/context';
import { CockpitError, codeOf, messageOf } from '../../model/errors';
import { count } from '../../model/text';
import { launch } from '../jobs/launch';
import { contextOf, readerOptions } from '../jobs/options';
import { printRun } from '../jobs/print-run';
import type { Call, Handler } from '../shell/command';
import { say } from '../shell/say';
import { queueJson, queueText } from './queue';

export const plan: Handler = async (call) => {
  const [goal, from] = [call.args.join(' '), call.value('from')];
  if (Boolean(goal.trim()) === (from !== undefined)) {
    throw new CockpitError('usage', 'Use "cockpit plan GOAL" for a new plan, or "cockpit plan --from FILE|RUN".');
  }
  const context = await contextOf(call);
  if (from !== undefined) {
    const path = resolve(call.cwd, from);
    if (existsSync(path) || /[/\\]|\.md$/i.test(from)) return accept(call, context, path);
    const run = await readRun(context, context.store.resolve(from));
    return accept(call, context, planDraftOf(context.store, run), run.id);
  }
  const job = await preparePlanSlices(context, goal, readerOptions(call));
  if (call.flag('detach') && !context.dryRun) call.note(`Queue its slices with: cockpit plan --from ${job.id}`);
  if (context.dryRun || call.flag('detach')) return launch(call, context, job);
  await launch({ ...call, format: 'text', print() {}, printLines() {} }, context, job);
  const run = await readRun(context, job.id);
  if (run.recommendation !== 'read') return printRun(call, run, context.caller);
  if (run.sections?.unverified && !/^none\.?$/i.test(run.sections.unverified.trim()))
    call.note(`The planner could not check: ${run.sections.unverified}`);
  return accept(call, context, planDraftOf(context.store, run), run.id);
};

async function accept(call: Call, { store }: Context, path: string, run?: string): Promise<number> {
  const location = requireCockpit(call.cwd);
  const again = `The plan is kept in ${path}. Edit it, then run: cockpit plan --from ${run ?? JSON.stringify(path)}`;
  const read = async () => {
    const text = readText(path)?.text;
    if (text === undefined) throw new CockpitError('not-found', `${path} does not exist. Check its path.`);
    const slices = parsePlan(text);
    try {
      return { text, slices, edit: await planEdit(await readCockpit(location), slices, 'plan') };
    } catch (error) {
      throw new CockpitError(codeOf(error) === 'usage' ? 'usage' : 'refused', `${messageOf(error)}\n${again}`);
    }
  };
  const shown = await read();
  if (call.flag('dry-run')) return say(call, { version: 1, edit: shown.edit }, (await editDiff(shown.edit)).trimEnd());
  call.note(shown.text);
  const confirmed = await call.ask.confirm({
    title: `Queue ${count(shown.slices.length, 'slice')}?`,
    detail: `To change them, edit ${path} before you answer.${call.ask.interactive || call.flag('yes') ? '' : `\n${again} --yes`}`,
    action: 'Queue them',
  });
  if (!confirmed) throw new CockpitError('dismissed', `Nothing was queued. ${again}`);
  const { edit, slices } = await read();
  applyEdit(edit);
  const waiting = run ?? waitingPlan(store)?.id;
  if (waiting && path.startsWith(store.path(waiting))) settlePlan(store, waiting);
  const cockpit = await readCockpit(location);
  const planned = edit.files.filter(({ before }) => before === undefined).map(({ file }) => file);
  const text = `Queued ${count(slices.length, 'slice')}.\n${queueText(cockpit)}`;
  return say(call, { version: 1, run, planned, queue: queueJson(cockpit) }, text);
}
