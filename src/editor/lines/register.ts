import * as vscode from 'vscode';
import { savedText } from '../../history/code-now';
import { prepareTestLines } from '../../jobs/test-lines';
import { placeOf } from '../../model/finding';
import { isMissed, missedText } from '../../model/mutant';
import { lineNow } from '../../verdict/memory/missed-lines';
import { pickSeveral } from '../shell/ask';
import { codeColumn } from '../shell/code-column';
import type { Handlers } from '../shell/commands';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { plain } from '../shell/plain';
import type { RunRef } from '../shell/refs';
import { offering, runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import { MissedLineMarks } from './marks';

export function registerLines(hub: Hub): Handlers<'lines'> {
  new MissedLineMarks(hub);
  const missedOf = async (ref: RunRef | undefined) => {
    const { project, run } = await runFor(hub, ref, offering('test-lines', 'whose tests miss a line'));
    const missed = run.mutants?.filter(isMissed) ?? [];
    return { project, run, missed, named: missed.filter((each) => placeOf(each) === ref?.place) };
  };

  return {
    async openMissedLine(ref) {
      const { project, run, named } = await missedOf(ref);
      const [mutant] = named;
      const text = mutant && !run.waitsAs ? savedText(project.root, mutant.file) : undefined;
      const line = mutant && text !== undefined ? lineNow(mutant, text.split('\n')) : undefined;
      // Code that is not in the working tree is shown as it was written.
      if (!mutant || line === undefined) return runCommand('showChanges', { root: project.root, runId: run.id });
      return vscode.window.showTextDocument(hub.workspace.uriOf(project.root, mutant.file), {
        viewColumn: codeColumn(),
        selection: new vscode.Range(line - 1, 0, line - 1, 0),
      });
    },

    async testLines(ref) {
      const { project, run, missed, named } = await missedOf(ref);
      const rows = missed.map((value) => ({
        value,
        label: plain(placeOf(value)),
        detail: plain(missedText(value)),
        picked: true,
      }));
      const places =
        named.length > 0 ? named : await pickSeveral('Test which lines?', 'Tick them, then press Enter', rows);
      const context = await hub.context(hub.workspace.folderFor(project.root, places[0]?.file));
      if (!run.waitsAs) await saveFirst(hub, context.root, { writes: true });
      if (places.length > 0) await launch(hub, context, await prepareTestLines(context, run.id, places, {}));
    },
  };
}
