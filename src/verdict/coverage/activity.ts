import { resolve } from 'node:path';
import { pathInside } from '../../files/paths';
import type { AgentEvent } from '../../model/agent';
import type { SimpleCommand } from '../../model/shell';
import { programOf, shellCommands } from '../../model/shell';

type ToolCall = Extract<AgentEvent, { type: 'tool' }>;

const MOST_REMEMBERED = 10_000;
const PREPARES_REPORT = /^(?:cd|mkdir|echo|printf|touch)$/;

/** What an agent's own events show it did, kept in bounded memory however long it runs. */
export class Activity {
  /** Some call other than the one that wrote the report succeeded. */
  didAnything = false;
  /** The project files that its write tools changed. */
  readonly wrote = new Set<string>();
  /** The project files that its commands sent output to. A sandbox may have refused the write all the same. */
  readonly redirectedTo = new Set<string>();

  private readonly pending = new Map<string, ToolCall>();

  constructor(
    private readonly project: string,
    private readonly exchange: string,
  ) {}

  /** For the end of a call, answers with that call. */
  see(event: AgentEvent): ToolCall | undefined {
    if (event.type === 'tool') {
      if (this.pending.size >= MOST_REMEMBERED) this.pending.clear();
      this.pending.set(event.id, { ...event, detail: event.detail.slice(0, 4000) });
    }
    if (event.type !== 'tool-end') return undefined;
    const call = this.pending.get(event.id);
    this.pending.delete(event.id);
    if (call && event.ok) this.succeeded(call);
    return call;
  }

  private succeeded({ action, paths, detail }: ToolCall): void {
    if (action === 'write') this.noteProjectFiles(this.wrote, paths, this.project);
    else if (action === 'run') this.ran(shellCommands(detail));
    else this.didAnything = true;
  }

  private ran(commands: SimpleCommand[]): void {
    let folder = this.project;
    const namesReport = ({ words, outputs }: SimpleCommand) =>
      [...words, ...outputs].some((word) => word.includes('report.md'));
    const reports = commands.some(namesReport);
    for (const command of commands) {
      const program = programOf(command);
      if (program === 'cd') folder = resolve(folder, command.words[1] ?? '');
      this.noteProjectFiles(this.redirectedTo, command.outputs, folder);
      this.didAnything ||= !(
        namesReport(command) ||
        (reports && (PREPARES_REPORT.test(program) || command.words.length === 1))
      );
    }
  }

  private noteProjectFiles(files: Set<string>, paths: string[], folder: string): void {
    for (const path of paths.map((each) => resolve(folder, each))) {
      const inProject = pathInside(this.exchange, path) === undefined && pathInside(this.project, path);
      if (inProject && files.size < MOST_REMEMBERED) files.add(inProject);
    }
  }
}
