import * as vscode from 'vscode';
import { CockpitError } from '../../model/errors';
import type { Handlers } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { ANY_RUN, runFor, verdictOwner } from '../shell/refs';
import { RunPage } from './run-page';

/** One verdict page per window, and one morning page, which stays while its slices' verdicts are read. */
export function registerVerdict(hub: Hub): Handlers<'verdict'> {
  const verdict = new RunPage(hub, 'harnessCockpit.verdict', vscode.ViewColumn.Beside);
  const morning = new RunPage(hub, 'harnessCockpit.morning', vscode.ViewColumn.Active);

  return {
    showVerdict: async (ref, how) => {
      const { project, run } = await runFor(hub, ref, ANY_RUN);
      await (run.queue ? morning : verdict).show({ root: project.root, runId: verdictOwner(run) }, how?.quietly);
    },
    openGateOutput: async (ref) => {
      const { run } = await runFor(hub, ref, ANY_RUN);
      const path = run.gates?.[ref?.gate ?? -1]?.logPath;
      if (!path) throw new CockpitError('not-found', 'This gate left no output. Run Verify to run the gates again.');
      await vscode.window.showTextDocument(vscode.Uri.file(path), { viewColumn: vscode.ViewColumn.One });
    },
  };
}
