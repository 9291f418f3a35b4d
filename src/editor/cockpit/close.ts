import { join } from 'node:path';
import * as vscode from 'vscode';
import { healthOf } from '../../cockpit/check/check';
import type { ClosePlan } from '../../cockpit/close/plan';
import { readRun } from '../../history/read-run';
import { draftedClose } from '../../jobs/draft-close';
import { askToPublish } from '../../jobs/publish';
import type { Context } from '../../jobs/setup/context';
import { adviceFor, codeOf, messageOf, nextStepOf } from '../../model/errors';
import {
  finishSessionClose,
  planSessionClose,
  prepareSessionClose,
  type SessionClose,
  type SessionCloseRequest,
} from '../../session/close';
import { answered, dialog } from '../shell/ask';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { isRunRef } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import { sessionContext, type WorkRef } from '../shell/work-ref';
import { CloseDraftFile } from './close-draft';
import { previewClose } from './close-preview';
import { askChoice, askFilesToLeave, askMessage, NEW_MESSAGE, reasonToOverride } from './close-questions';

const OPEN_LOG = 'Open the log';
const GO_ON = "Go on with the hook's fixes";

/** Shows the whole close as a diff, lets the user edit its prose, and applies it. */
export async function closeSession(hub: Hub, about: WorkRef | undefined): Promise<void> {
  const context = isRunRef(about)
    ? await sessionContext(hub, about)
    : await hub.context((await hub.cockpits.pickSurely(about)).cockpit.root);
  await saveFirst(hub, context.root, { writes: true });
  const fresh = await prepareSessionClose(context);
  const row = { cockpitRoot: fresh.cockpit.root };
  const draft = new CloseDraftFile(hub, context, fresh.cockpit);
  const run = isRunRef(about) ? await readRun(context, about.runId) : undefined;
  if (run?.role === 'draft-close') {
    await draft.offer((await prepareSessionClose(context, { given: draftedClose(run) })).draft);
    await draft.edit();
  }

  let override: { reason: string; of: string } | undefined;
  const said: SessionCloseRequest = {};
  for (;;) {
    let close: SessionClose;
    let plan: ClosePlan;
    const saved = await draft.saved();
    try {
      close = await prepareSessionClose(context, { ...said, given: draft.typedIn(saved) });
      if (close.nothingToClose && (close.planned || close.halfDone) && !said.choice) {
        said.choice = await askChoice(close);
        continue;
      }
      if (close.nothingToClose)
        return void vscode.window.showInformationMessage(
          plain(`The last session of ${close.cockpit.name} is closed, and there is no work since.`),
        );
      // The first reading is the one that settles an interrupted close.
      if (fresh.settled) close.notes.unshift(fresh.settled);
      const of = JSON.stringify(close.obstacles);
      if (close.obstacles.length > 0 && override?.of !== of)
        override = { of, reason: await reasonToOverride(context, close) };
      plan = await planSessionClose(close, override?.reason);
    } catch (error) {
      if (saved === undefined || codeOf(error) !== 'usage') throw error;
      void vscode.window.showErrorMessage(plain(adviceFor(error, 'editor')));
      await draft.edit();
      continue;
    }

    const next = await previewClose(hub, plan, close, saved !== undefined);
    if (next === 'ask-agent') return void runCommand('draftClose', row);
    if (next === 'choose') said.choice = await askChoice(close);
    else if (next === 'files') Object.assign(said, { leave: await askFilesToLeave(close), withSecrets: true });
    else if (next === 'message') said.message = await askMessage(context, plan);
    else if (next === 'discard') {
      if (await dialog('Discard your draft of this close?', 'It cannot be brought back.', 'Discard')) draft.remove();
    } else if (next === 'edit') {
      const retyped = await draft.editFrom(close.draft, saved);
      // The user's latest word counts, whether it was picked or typed.
      if (retyped('shipped', 'prompt', 'phase')) said.choice = undefined;
      if (retyped('commit_message')) said.message = undefined;
    } else {
      try {
        await finish(context, plan, next === 'push', close.cockpit.name);
      } catch (error) {
        const action = nextStepOf(error)?.action;
        if (action !== 'close-again' && action !== 'give-message') throw error;
        answered(
          await dialog(
            `${close.cockpit.name}: a hook refused the commit.`,
            messageOf(error),
            action === 'close-again' ? GO_ON : NEW_MESSAGE,
          ),
        );
        if (action === 'give-message') said.message = await askMessage(context, plan);
        continue;
      }
      draft.remove();
      return hub.cockpits.refresh();
    }
  }
}

async function finish(context: Context, plan: ClosePlan, push: boolean, project: string): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Notification, title: 'Closing the session' };
  const { logFile, check, pushed, pushFailure, afterCloseFailure } = await vscode.window.withProgress(progress, () =>
    finishSessionClose(context, plan, push, askToPublish(context.ask)),
  );
  const parts = [
    `${project}: the session is closed. Check: ${healthOf(check)}.`,
    pushed && 'Pushed.',
    pushFailure && `Not pushed. ${pushFailure}`,
    afterCloseFailure,
  ];
  const message = plain(parts.filter(Boolean).join(' '));
  const shown =
    check.ok && !pushFailure && !afterCloseFailure
      ? vscode.window.showInformationMessage(message, OPEN_LOG)
      : vscode.window.showWarningMessage(message, OPEN_LOG);
  void shown.then((answer) => answer && vscode.window.showTextDocument(vscode.Uri.file(join(plan.root, logFile))));
}
