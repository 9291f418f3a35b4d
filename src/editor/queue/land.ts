import * as vscode from 'vscode';
import { healthOf } from '../../cockpit/check/check';
import { followRun } from '../../history/follow';
import { landQueue } from '../../jobs/landing/land';
import { type Landing, offersRound, outcomeText, wentWell } from '../../jobs/landing/landing';
import { prepareLandingRound } from '../../jobs/queue/landing-round';
import type { Context } from '../../jobs/setup/context';
import { queueOffers } from '../../verdict/show/queue-offers';
import { answered, dialog } from '../shell/ask';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { plain } from '../shell/plain';
import type { RunRef } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import { queueContext, queueFor } from './queue-for';

const ROUND = 'Have the writer fix it';
const GATES = 'Show the gates';

/** Lands all the shipped slices, or those up to the one that was clicked, on the user's branch or a new one. */
export async function land(hub: Hub, ref: RunRef | undefined, onNewBranch = false): Promise<void> {
  const queue = await queueFor(hub, ref, (run) => queueOffers(run).some(({ action }) => action === 'land-queue'));
  const context = await queueContext(hub, queue);
  const question = { title: 'Name the new branch', detail: 'Your own branch and files are left alone.' };
  const newBranch = onNewBranch ? answered((await context.ask.text(question)).trim() || undefined) : undefined;
  if (!newBranch) await saveFirst(hub, context.root, { writes: true });
  const followGates = async (runId: string) => {
    await runCommand('showTerminal', { root: context.root, runId });
    await followRun(context, runId, {});
  };
  const landing = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Landing' }, () =>
    landQueue(context, { run: queue.run.id, through: ref?.prompt, newBranch, followGates }),
  );
  await Promise.all([hub.runs.refresh(queue.project), hub.cockpits.refresh()]);
  if (landing.problems.length > 0 || offersRound(landing)) return offerWayOn(hub, context, landing);
  const { check, afterCloseFailure } = landing;
  const said = plain(
    [outcomeText(landing), check && `Check: ${healthOf(check)}.`, afterCloseFailure].filter(Boolean).join(' '),
  );
  void (wentWell(landing) ? vscode.window.showInformationMessage(said) : vscode.window.showWarningMessage(said));
}

async function offerWayOn(hub: Hub, context: Context, landing: Landing): Promise<void> {
  const { into, gatesRun, run } = landing;
  const ways = [...(offersRound(landing) ? [ROUND] : []), ...(gatesRun ? [GATES] : [])];
  const way = await dialog(`Nothing landed on ${into}.`, outcomeText(landing), ...ways);
  if (way === ROUND) await launch(hub, context, await prepareLandingRound(context, run));
  else if (way === GATES && gatesRun) await runCommand('showVerdict', { root: context.root, runId: gatesRun });
}
