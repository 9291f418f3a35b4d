import * as vscode from 'vscode';
import { followRun } from '../../history/follow';
import { readRun } from '../../history/read-run';
import { cancelRun } from '../../jobs/cancel';
import { messageOf } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Project } from '../../runs/project';
import { progressReader, pulseText } from '../../verdict/show/progress';
import { type Line, paint } from '../../verdict/show/styled';
import { verdictLines } from '../../verdict/show/text';
import { verdictView } from '../../verdict/show/view';
import { verdictOwner } from '../shell/refs';

const CTRL_C = '\x03';
const CLEAR_LINE = '\r\x1b[K';
const CLEAR_ALL = '\x1b[2J\x1b[3J\x1b[H';

/** A viewer of a run's log. It holds no process, so closing it, or reloading the window, costs the run nothing. */
export class RunTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  private readonly closed = new AbortController();
  private readonly progress: Line[] = [];
  private columns = 100;
  private result?: Run;

  readonly onDidWrite = this.written.event;

  constructor(
    readonly project: Project,
    readonly run: Run,
  ) {}

  get ended(): boolean {
    return this.result !== undefined;
  }

  open(dimensions: vscode.TerminalDimensions | undefined): void {
    this.columns = dimensions?.columns ?? this.columns;
    this.show().catch((error: unknown) => this.print([[['bad', `This run cannot be shown: ${messageOf(error)}`]]]));
  }

  /** It also fires on a reload, so it must never mean "cancel". */
  close(): void {
    this.closed.abort();
  }

  setDimensions({ columns }: vscode.TerminalDimensions): void {
    const resized = columns !== this.columns;
    this.columns = columns;
    if (!resized || !this.result) return;
    this.written.fire(CLEAR_ALL);
    this.print([...this.progress, [], ...verdictLines(verdictView(this.result), columns)]);
  }

  handleInput(data: string): void {
    if (data !== CTRL_C || this.ended) return;
    this.print([[['warn', 'Cancelling.']]]);
    cancelRun(this.project, this.run.id).catch((error: unknown) => this.print([[['bad', messageOf(error)]]]));
  }

  private async show(): Promise<void> {
    const { project, run } = this;
    const lineOf = progressReader(run.startedAt);
    const keep = (line: Line) => {
      this.progress.push(line);
      this.print([line]);
    };
    let status = '';
    keep([['bold', run.asked]]);
    const ended = await followRun(project, run.id, {
      signal: this.closed.signal,
      onEvent: (event) => {
        const line = lineOf(event, this.columns);
        if (!line) return;
        keep(line);
        this.written.fire(status);
      },
      onPulse: (pulse) => {
        const text = `${pulseText(pulse)}. Ctrl+C cancels; closing this terminal does not.`;
        status = paint([[['dim', text.slice(0, this.columns - 1)]]], true);
        this.written.fire(CLEAR_LINE + status);
      },
    });
    if (!ended) return;
    this.result = await readRun(project, verdictOwner(run));
    this.print([[], ...verdictLines(verdictView(this.result), this.columns)]);
  }

  private print(lines: Line[]): void {
    this.written.fire(`${CLEAR_LINE}${paint(lines, true).replaceAll('\n', '\r\n')}\r\n`);
  }
}
