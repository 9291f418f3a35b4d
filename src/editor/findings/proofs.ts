import * as vscode from 'vscode';
import { readRun } from '../../history/read-run';
import { applyProofs } from '../../jobs/apply';
import { prepareProof } from '../../jobs/prove-findings';
import { someOf } from '../../model/text';
import { buttonFor } from '../shell/actions';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { plain } from '../shell/plain';
import { offering, type RunRef, runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';

/** The finding that was clicked. With none, a job takes all that it can. */
const named = (ref: RunRef | undefined) => (ref?.findingId ? [ref.findingId] : []);

export async function prove(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run } = await runFor(hub, ref, offering('prove', 'with findings to prove'));
  const { file } = run.findings.find(({ id }) => id === (ref?.findingId ?? id)) ?? {};
  const context = await hub.context(hub.workspace.folderFor(project.root, file));
  await launch(hub, context, await prepareProof(context, run.id, named(ref)));
}

/** The review stays on the page, since its other findings may be next. */
export async function apply(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run } = await runFor(hub, ref, offering('apply', 'with a reproduced finding'));
  await saveFirst(hub, project.root, { writes: true });
  const applied = await readRun(project, await applyProofs(project, run.id, named(ref)));
  await hub.runs.refresh(project);
  const appliedRef = { root: project.root, runId: applied.id };
  if (applied.outcome !== 'reported') return void runCommand('showVerdict', appliedRef);
  // The page's own Review again is far above the finding that was clicked.
  const ways = [
    { ...buttonFor('review-again'), on: { root: project.root, runId: run.id } },
    { ...buttonFor('changes'), on: appliedRef },
    { ...buttonFor('undo'), on: appliedRef },
  ];
  void vscode.window
    .showInformationMessage(plain(`Applied: ${someOf(applied.changedFiles)}.`), ...ways.map(({ label }) => label))
    .then((picked) => {
      const way = ways.find(({ label }) => label === picked);
      return way && runCommand(way.command, way.on);
    });
}
