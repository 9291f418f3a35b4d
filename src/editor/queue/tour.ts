import * as vscode from 'vscode';
import type { Look } from '../../jobs/morning/guide';
import { CockpitError } from '../../model/errors';
import { count, oneLine } from '../../model/text';
import { commandLink } from '../shell/commands';
import { setKey } from '../shell/context-keys';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { SLICE_SCHEME } from '../shell/slice-files';

export interface TourRow {
  left?: vscode.Uri;
  right?: vscode.Uri;
  looks: Look[];
}

const KEYS = process.platform === 'darwin' ? 'Ctrl+Cmd+N' : 'Ctrl+Alt+N';

type Stop = TourRow & Look;

/** Steps through the places of a reading guide, and says how many are left. */
export class Tour {
  private stops: Stop[] = [];
  private at = -1;
  private readonly visited = new Set<Stop>();
  private shown?: { item: vscode.StatusBarItem; note: vscode.TextEditorDecorationType };

  constructor(private readonly hub: Hub) {
    hub.own(vscode.window.onDidChangeVisibleTextEditors(() => this.draw()));
  }

  start(rows: TourRow[]): void {
    this.stops = rows.flatMap((row) => row.looks.map((look) => ({ ...row, ...look })));
    this.at = -1;
    this.visited.clear();
    const color = new vscode.ThemeColor('editorWarning.foreground');
    this.shown ??= {
      item: this.hub.own(vscode.window.createStatusBarItem('harnessCockpit.places', vscode.StatusBarAlignment.Left)),
      note: this.hub.own(
        vscode.window.createTextEditorDecorationType({ after: { color, fontStyle: 'italic', margin: '0 0 0 2em' } }),
      ),
    };
    this.draw();
  }

  async step(by: 1 | -1): Promise<void> {
    if (this.stops.length === 0)
      throw new CockpitError(
        'refused',
        'No places in the code are listed for you to read. Run "Read the night" to list them.',
      );
    this.at = (Math.max(this.at, by > 0 ? -1 : 0) + by + this.stops.length) % this.stops.length;
    const stop = this.stops[this.at];
    if (!stop) return;
    this.visited.add(stop);
    const { left, right, line } = stop;
    const options = { preview: true, selection: new vscode.Range(line - 1, 0, line - 1, 0) };
    // The diff of several files cannot be told to show a line, so each place opens in a diff of its own file.
    if (left && right) await vscode.commands.executeCommand('vscode.diff', left, right, right.path.slice(1), options);
    else await vscode.commands.executeCommand('vscode.open', right ?? left, options);
    this.draw();
  }

  private draw(): void {
    if (!this.shown) return;
    const { item, note } = this.shown;
    const editors = vscode.window.visibleTextEditors.filter(({ document }) => document.uri.scheme === SLICE_SCHEME);
    for (const editor of editors) {
      // A missed line has a mark of its own.
      const here = this.stops.filter(
        ({ right, kind }) => kind !== 'missed' && right?.toString() === editor.document.uri.toString(),
      );
      const notes = here.map(({ line, why }) => ({
        range: editor.document.lineAt(Math.min(line, editor.document.lineCount) - 1).range,
        renderOptions: { after: { contentText: oneLine(why, 120) } },
      }));
      editor.setDecorations(note, notes);
    }
    const left = this.stops.length - this.visited.size;
    const why = this.stops[this.at]?.why;
    item.text = `$(eye) ${left > 0 ? `${count(left, 'place')} left` : 'No place left'}${why ? `. Here: ${plain(oneLine(why, 70))}` : `. ${KEYS} goes to the first`}`;
    item.command = commandLink('Next place', 'nextPlace');
    item.tooltip = `Go to the next place worth a look (${KEYS})`;
    const isTouring = editors.length > 0 && this.stops.length > 0;
    if (isTouring) item.show();
    else item.hide();
    setKey('isReading', isTouring);
  }
}
