import { join } from 'node:path';
import * as vscode from 'vscode';
import { applyEdit } from '../../cockpit/edit/edit';
import { parsePlan, planEdit } from '../../cockpit/edit/planned-slices';
import { requireCockpit } from '../../cockpit/find';
import { readCockpit } from '../../cockpit/read/cockpit';
import { readText } from '../../files/read';
import { readRun } from '../../history/read-run';
import { planDraftOf, preparePlanSlices, settlePlan, waitingPlan } from '../../jobs/plan-slices';
import type { Context } from '../../jobs/setup/context';
import { adviceFor, codeOf } from '../../model/errors';
import { count } from '../../model/text';
import { answered, editorAsk, pickOne } from '../shell/ask';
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
  const detail = 'What do you want built? An agent reads the project and proposes slices, for you to edit.';
  const goal = answered((await editorAsk.text({ title, detail })).trim() || undefined);
  await saveFirst(hub, context.root, { writes: false });
  await launch(hub, context, await preparePlanSlices(context, goal));
  if (waiting) settlePlan(context.store, waiting.id);
}

/** Queues a plan as it is saved, for a draft that a reload brought back. */
export async function queuePlan(hub: Hub, run: RunRef | undefined): Promise<void> {
  if (run) await review(hub, await sessionContext(hub, run), run.runId, { approved: true });
}

async function review(hub: Hub, context: Context, runId: string, { approved = false } = {}): Promise<void> {
  const path = planDraftOf(context.store, await readRun(context, runId));
  const location = requireCockpit(context.cwd);
  const edited = () => hub.drafts.edit(path, { action: 'Queue these slices', kind: 'plan', root: context.root, runId });
  for (let text = (approved && readText(path)?.text) || (await edited()); ; text = await edited()) {
    const slices = parsePlan(text);
    try {
      await saveBeforeEdit(hub, await readCockpit(location));
      const cockpit = await readCockpit(location);
      const edit = await planEdit(cockpit, slices, 'Plan');
      applyEdit(edit);
      settlePlan(context.store, runId);
      await hub.cockpits.refresh();
      const [first] = edit.files;
      if (first) await vscode.window.showTextDocument(vscode.Uri.file(join(edit.root, first.file)));
      void vscode.window.showInformationMessage(plain(`Queued ${count(slices.length, 'slice')} in ${cockpit.name}.`));
      return;
    } catch (error) {
      if (codeOf(error) !== 'usage') throw error;
      void vscode.window.showErrorMessage(plain(adviceFor(error, 'editor')));
    }
  }
}
