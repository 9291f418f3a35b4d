import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { applyEdit, editDiff } from '../../cockpit/edit/edit';
import { answeredSlices, questionsOf, withAnswer } from '../../cockpit/edit/plan-questions';
import { planEdit } from '../../cockpit/edit/planned-slices';
import { requireCockpit } from '../../cockpit/find';
import { readCockpit } from '../../cockpit/read/cockpit';
import { readText } from '../../files/read';
import { writeAtomic } from '../../files/write';
import { readRun } from '../../history/read-run';
import { preparePlan } from '../../jobs/plan-opinion';
import { planDraftOf, settlePlan, waitingPlan } from '../../jobs/plan-slices';
import { goalOfFile, readPlanFile } from '../../jobs/plan-source';
import type { Context } from '../../jobs/setup/context';
import { taskFileNamed } from '../../jobs/slice/task-file';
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
  const path = from === undefined ? undefined : resolve(call.cwd, from);
  if (from !== undefined && path) {
    if (!existsSync(path) && !/[/\\]|\.md$/i.test(from)) {
      const run = await readRun(context, context.store.resolve(from));
      return accept(call, context, planDraftOf(context.store, run), run.id);
    }
    if ((await readPlanFile(context, path)).kind !== 'other') return accept(call, context, path);
    await offerPlanner(call, from);
  }
  const named = path ?? (existsSync(resolve(call.cwd, goal)) ? taskFileNamed(call.cwd, context.root, goal) : undefined);
  const request = { ...readerOptions(call), reviewer: call.value('reviewer') };
  const job = await preparePlan(context, named ? goalOfFile(context, named) : goal, request);
  if (call.flag('detach') && !context.dryRun) call.note(`Queue its slices with: cockpit plan --from ${job.id}`);
  if (context.dryRun || call.flag('detach')) return launch(call, context, job);
  await launch({ ...call, format: 'text', print() {}, printLines() {} }, context, job);
  const run = await readRun(context, job.id);
  if (run.recommendation !== 'read') return printRun(call, run, context.caller);
  return accept(call, context, planDraftOf(context.store, run), run.id);
};

/** `--from` promises to start no agent, so only a person's own yes does. */
async function offerPlanner({ ask }: Call, file: string): Promise<void> {
  const problem = `${file} has no list of "- [ ]" tasks, and no slices with a "## Must have".`;
  const question = { title: problem, action: 'Have the planner make slices of it', explicit: true };
  if (ask.interactive && (await ask.confirm(question))) return;
  throw new CockpitError(
    'usage',
    `Nothing was queued. ${problem}\nTo have the planner make slices of it, run: cockpit plan ${JSON.stringify(file)}`,
  );
}

/** The answers are written into the plan, so a "no" afterwards loses none. */
async function askQuestions({ ask }: Call, path: string): Promise<void> {
  const read = () => readText(path)?.text ?? '';
  for (const { text } of questionsOf(read()).filter(({ answer }) => !answer)) {
    const answer = await ask.text({
      title: text,
      detail: 'Press Enter to skip it. The writer will then make an assumption.',
    });
    const question = questionsOf(read()).find((each) => each.text === text);
    if (answer && question) writeAtomic(path, withAnswer(read(), question, answer));
  }
}

async function accept(call: Call, context: Context, path: string, run?: string): Promise<number> {
  const { store } = context;
  const location = requireCockpit(call.cwd);
  const again = `The plan is kept in ${path}. Edit it, then run: cockpit plan --from ${run ?? JSON.stringify(path)}`;
  const read = async () => {
    const file = run ? undefined : await readPlanFile(context, path);
    const text = file?.kind === 'tasks' ? file.text : (readText(path)?.text ?? '');
    const slices = answeredSlices(text);
    try {
      const preview = file?.kind === 'tasks' ? [text, ...file.notes].join('\n') : text;
      return { text: preview, slices, edit: await planEdit(await readCockpit(location), slices, 'plan') };
    } catch (error) {
      throw new CockpitError(codeOf(error) === 'usage' ? 'usage' : 'refused', `${messageOf(error)}\n${again}`);
    }
  };
  const shown = await read();
  if (call.flag('dry-run')) return say(call, { version: 1, edit: shown.edit }, (await editDiff(shown.edit)).trimEnd());
  call.note(shown.text);
  if (run && call.ask.interactive) await askQuestions(call, path);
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
