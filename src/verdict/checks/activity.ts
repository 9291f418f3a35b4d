import { isAbsolute, resolve } from 'node:path';
import { pathInside } from '../../files/paths';
import type { AgentEvent } from '../../model/agent';
import type { Subject } from '../../model/subject';

type ToolCall = Extract<AgentEvent, { type: 'tool' }>;

const MOST_REMEMBERED = 10_000;
const GIT_SHOWS_CHANGE =
  /\bgit\s(?:[^|;&\n]{0,200}\s)?(?:diff|show|log\s(?:[^|;&\n]{0,200}\s)?(?:-p|--patch))(?![\w-])/;
const NAMES_ONLY = /\s--(?:stat|shortstat|numstat|name-only|name-status|quiet)\b/;
const OPENS_NOTHING = /^(?:ls|echo|printf|stat|test|\[|wc|file|find|touch|cd|pwd|true|du|which|mkdir|rm)(?:\s|$)/;

/** What an agent's own events show it did, kept in bounded memory however long it runs. */
export class Activity {
  /** A successful call opened the diff or a reviewed file. */
  openedChange = false;
  /** Some call other than the one that wrote the report succeeded. */
  didAnything = false;
  /** The project files that its write tools changed. */
  readonly wrote = new Set<string>();

  private readonly pending = new Map<string, ToolCall>();
  private readonly reviewed: Set<string>;

  constructor(
    private readonly project: string,
    private readonly exchange: string,
    subject?: Subject,
  ) {
    this.reviewed = new Set(subject?.files.map(({ path }) => path));
  }

  see(event: AgentEvent): void {
    if (event.type === 'tool') {
      if (this.pending.size >= MOST_REMEMBERED) this.pending.clear();
      this.pending.set(event.id, { ...event, detail: event.detail.slice(0, 4000) });
    }
    if (event.type !== 'tool-end') return;
    const call = this.pending.get(event.id);
    this.pending.delete(event.id);
    if (call && event.ok) this.succeeded(call);
  }

  private succeeded(call: ToolCall): void {
    if (call.action === 'write') {
      for (const path of call.paths.map((each) => resolve(this.project, each))) {
        const inProject = pathInside(this.exchange, path) === undefined && pathInside(this.project, path);
        if (inProject && this.wrote.size < MOST_REMEMBERED) this.wrote.add(inProject);
      }
      return;
    }
    // The text of a report names reviewed files without opening them, so a command counts only up to that text.
    const steps = call.action === 'run' ? commandSteps(call.detail) : [call.detail];
    if (steps.length === 0) return;
    this.didAnything = true;
    if (call.action === 'web' || call.action === 'other') return;
    this.openedChange ||=
      call.paths.some((path) => this.isChange(path)) || steps.some((step) => this.opensChange(step));
  }

  private opensChange(step: string): boolean {
    if (OPENS_NOTHING.test(step)) return false;
    if (GIT_SHOWS_CHANGE.test(step)) return !NAMES_ONLY.test(step);
    const words = step.match(/"[^"]*"|'[^']*'|[^\s"']+/g) ?? [];
    return words.some((word) => this.isChange(word.replace(/^["']|["']$/g, '')));
  }

  private isChange(path: string): boolean {
    const full = resolve(this.project, path);
    const given = isAbsolute(path) ? pathInside(this.exchange, full) : path;
    if (given === 'changes.diff' || (given?.startsWith('files/') && this.reviewed.has(given.slice('files/'.length))))
      return true;
    return this.reviewed.has(pathInside(this.project, full) ?? '');
  }
}

/** The simple commands of a shell line, up to the one that writes the report. */
function commandSteps(command: string): string[] {
  const steps = command.split(/&&|\|\||[;|\n]/).map((step) => step.trim());
  const reportAt = steps.findIndex((step) => step.includes('report.md'));
  if (reportAt < 0) return steps;
  const textAt = steps.findIndex((step) => /^(?:echo|printf)\s|<</.test(step));
  return steps
    .slice(0, textAt < 0 ? reportAt : Math.min(textAt, reportAt))
    .filter((step) => !/^(?:cd|mkdir)\s/.test(step));
}
