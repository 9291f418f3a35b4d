import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import * as vscode from 'vscode';
import { applyEdit } from '../../cockpit/edit/edit';
import { answeredSlices } from '../../cockpit/edit/plan-questions';
import type { PlannedSlice } from '../../cockpit/edit/planned-slices';
import { planEdit } from '../../cockpit/edit/planned-slices';
import { requireCockpit } from '../../cockpit/find';
import { readCockpit } from '../../cockpit/read/cockpit';
import { readTaskList } from '../../cockpit/read/task-list';
import { pathInside } from '../../files/paths';
import { readText } from '../../files/read';
import { readRun } from '../../history/read-run';
import { preparePlan } from '../../jobs/plan-opinion';
import { planDraftOf, settlePlan, waitingPlan } from '../../jobs/plan-slices';
import { goalOfFile, readPlanFile } from '../../jobs/plan-source';
import type { Context } from '../../jobs/setup/context';
import { taskFileNamed } from '../../jobs/slice/task-file';
import { adviceFor, codeOf } from '../../model/errors';
import { count, someOf } from '../../model/text';
import { answered, dialog, editorAsk, pickOne } from '../shell/ask';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { plain } from '../shell/plain';
import { isRunRef, type RunRef } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import { sessionContext, type WorkRef } from '../shell/work-ref';
import { saveBeforeEdit } from './edits';

/** Asks for a goal and starts the planner. Given the planner's finished run, it opens that plan instead. */
export async function planSlices(hub: Hub, about: WorkRef | undefined): Promise<void> {
  if (isRunRef(about)) return review(hub, await sessionContext(hub, about), about.runId);
  const { cockpit } = await hub.cockpits.pick(about);
  const context = await hub.context(cockpit.root);
  const title = `Plan slices for ${cockpit.name}`;
  const waiting = waitingPlan(context.store);
  if (waiting) {
    const goOn = await pickOne(title, 'A plan is waiting to be queued', [
      { label: 'Go on with that plan', description: plain(waiting.asked), value: true },
      { label: 'Plan for another goal', description: 'the earlier plan stays in its report, under Runs', value: false },
    ]);
    if (goOn) return review(hub, await sessionContext(hub, { root: context.root, runId: waiting.id }), waiting.id);
  }
  const detail = 'What do you want built? An agent proposes slices, for you to edit. Or give the path of a task list.';
  const words = answered((await editorAsk.text({ title, detail }, openTaskList(context))).trim() || undefined);
  await saveFirst(hub, context.root, { writes: false });
  const isThere = [context.cwd, context.root].some((folder) => existsSync(resolve(folder, words)));
  const path = isThere ? taskFileNamed(context.cwd, context.root, words) : undefined;
  if (path && (await queueFile(hub, context, path))) return;
  await launch(hub, context, await preparePlan(context, path ? goalOfFile(context, path) : words));
  if (waiting) settlePlan(context.store, waiting.id);
}

/** Queues a plan as it is saved, for a draft that a reload brought back. */
export async function queuePlan(hub: Hub, run: RunRef | undefined): Promise<void> {
  if (run) await review(hub, await sessionContext(hub, run), run.runId, { approved: true });
}

async function review(hub: Hub, context: Context, runId: string, { approved = false } = {}): Promise<void> {
  const path = planDraftOf(context.store, await readRun(context, runId));
  const edited = () => hub.drafts.edit(path, { action: 'Queue these slices', kind: 'plan', root: context.root, runId });
  for (let text = (approved && readText(path)?.text) || (await edited()); ; text = await edited()) {
    try {
      await queueSlices(hub, context, answeredSlices(text), () => settlePlan(context.store, runId));
      return;
    } catch (error) {
      if (codeOf(error) !== 'usage') throw error;
      void vscode.window.showErrorMessage(plain(adviceFor(error, 'editor')));
    }
  }
}

/** The file in the editor, if it is a list of tasks in this project. */
function openTaskList({ root }: Context): string | undefined {
  const document = vscode.window.activeTextEditor?.document;
  const isList = document?.languageId === 'markdown' && readTaskList(document.getText()).isNumbered;
  return isList ? pathInside(root, document.uri.fsPath) : undefined;
}

/** False if the user wants the planner to make slices of it. */
async function queueFile(hub: Hub, context: Context, path: string): Promise<boolean> {
  const file = await readPlanFile(context, path);
  if (file.kind === 'other') {
    answered(
      await dialog(`${basename(path)} is not a list of tasks.`, 'An agent can make slices of it.', 'Start the planner'),
    );
    return false;
  }
  const slices = answeredSlices(file.text);
  const titles = someOf(
    slices.map(({ title }) => title),
    12,
  );
  const detail = [titles, ...(file.kind === 'tasks' ? file.notes : [])].join('\n\n');
  answered(await dialog(`Queue ${count(slices.length, 'slice')} from ${basename(path)}?`, detail, 'Queue them'));
  await queueSlices(hub, context, slices);
  return true;
}

async function queueSlices(hub: Hub, { cwd }: Context, slices: PlannedSlice[], onQueued?: () => void): Promise<void> {
  const location = requireCockpit(cwd);
  await saveBeforeEdit(hub, await readCockpit(location));
  const cockpit = await readCockpit(location);
  const edit = await planEdit(cockpit, slices, 'Plan');
  applyEdit(edit);
  onQueued?.();
  await hub.cockpits.refresh();
  const [first] = edit.files;
  if (first) await vscode.window.showTextDocument(vscode.Uri.file(join(edit.root, first.file)));
  void vscode.window.showInformationMessage(plain(`Queued ${count(slices.length, 'slice')} in ${cockpit.name}.`));
}
