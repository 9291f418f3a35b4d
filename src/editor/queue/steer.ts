// Sending a shipped slice back, and giving a slice up.

import * as vscode from 'vscode';
import { followRun } from '../../history/follow';
import { prepareContinue } from '../../jobs/continue-slice';
import { prepareFix } from '../../jobs/fix';
import { dropSlice } from '../../jobs/queue/drop';
import { placeOf } from '../../model/finding';
import { count, oneLine } from '../../model/text';
import { verdictView } from '../../verdict/show/view';
import { answered, pickOne, pickSeveral } from '../shell/ask';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { plain } from '../shell/plain';
import type { RunRef } from '../shell/refs';
import { queueContext, sliceFor } from './queue-for';

export async function sendBack(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const shipped = await sliceFor(hub, ref, 'shipped');
  const { prompt, runId = shipped.run.id } = shipped.slice;
  const context = await queueContext(hub, shipped);
  const title = `Send back ${shipped.slice.title}`;
  const { reviewId, findings = [] } =
    verdictView(shipped.run).morning?.slices.find((each) => each.prompt === prompt) ?? {};
  const withFindings =
    findings.length > 0 &&
    (await pickOne(title, 'What should its writer act on?', [
      { label: 'A message…', value: false },
      { label: 'Findings of its review…', description: count(findings.length, 'open finding'), value: true },
    ]));
  if (withFindings && reviewId) {
    const rows = findings.map(({ finding }) => ({
      value: finding.id,
      label: plain(`${finding.id}. ${oneLine(finding.title)}`),
      detail: plain([finding.severity, placeOf(finding)].filter(Boolean).join(' · ')),
      picked: findings.length === 1,
    }));
    const ids = await pickSeveral(title, 'Tick the findings to fix, then press Enter', rows);
    return void (await launch(hub, context, await prepareFix(context, reviewId, ids, {})));
  }
  const detail = 'What should change? The slice is then checked and reviewed again.';
  const message = answered((await context.ask.text({ title, detail })).trim() || undefined);
  await launch(hub, context, await prepareContinue(context, runId, { message }));
}

export async function giveUp(hub: Hub, ref: RunRef | undefined, state: 'parked' | 'shipped'): Promise<void> {
  const found = await sliceFor(hub, ref, state);
  const context = await queueContext(hub, found);
  const said = await dropSlice(context, found.run.id, found.slice.prompt, async (runId) => {
    await runCommand('showTerminal', { root: context.root, runId });
    await followRun(context, runId, {});
  });
  await hub.runs.refresh(found.project);
  // The first line was in the question. The others say how to get the work back.
  const kept = said.split('\n').slice(1).join(' ');
  if (!kept) return;
  void vscode.window
    .showInformationMessage(plain(kept), 'Copy')
    .then((picked) => picked && vscode.env.clipboard.writeText(kept));
}
