import { isAbsolute, resolve } from 'node:path';
import { pathInside } from '../../files/paths';
import type { AgentEvent } from '../../model/agent';
import type { Subject } from '../../model/subject';
import { programOf, type SimpleCommand, shellSteps } from './shell';

type ToolCall = Extract<AgentEvent, { type: 'tool' }>;

const MOST_REMEMBERED = 10_000;
/** Many programs take a file's name, and few show what is in it. */
const SHOWS_FILE = /^(?:cat|bat|head|tail|sed|g?awk|nl|less|more|diff|type|gc|get-content)$/;
const SEARCHES = /^(?:[ef]?grep|rg|select-string)$/;
const MATCHES_UNSEEN = /^(?:-[a-zA-Z]*[lLcq][a-zA-Z]*|--(?:files.*|count.*|quiet))$/;
const NAMES_ONLY =
  /^(?:-s|--(?:(?:short|num|dir)?stat.*|name-only|name-status|quiet|no-patch|check|summary|raw|help))$/;
const PREPARES_REPORT = /^(?:cd|mkdir|echo|printf|touch)$/;

/** What an agent's own events show it did, kept in bounded memory however long it runs. */
export class Activity {
  /** A successful call opened the diff or a reviewed file. */
  openedChange = false;
  /** Some call other than the one that wrote the report succeeded. */
  didAnything = false;
  /** The project files that its write tools changed. */
  readonly wrote = new Set<string>();
  /** The project files that its commands sent output to. A sandbox may have refused the write all the same. */
  readonly redirectedTo = new Set<string>();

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

  private succeeded({ action, paths, detail }: ToolCall): void {
    if (action === 'write') this.noteProjectFiles(this.wrote, paths, this.project);
    else if (action === 'run') this.ran(shellSteps(detail));
    else {
      this.didAnything = true;
      this.openedChange ||= action === 'read' && paths.some((path) => this.isChange(path, this.project));
    }
  }

  private ran(steps: SimpleCommand[]): void {
    let folder = this.project;
    const namesReport = ({ words, outputs }: SimpleCommand) =>
      [...words, ...outputs].some((word) => word.includes('report.md') && !this.isChange(word, folder));
    const reports = steps.some(namesReport);
    for (const [at, step] of steps.entries()) {
      const program = programOf(step);
      if (program === 'cd') folder = resolve(folder, step.words[1] ?? '');
      this.noteProjectFiles(this.redirectedTo, step.outputs, folder);
      if (namesReport(step) || (reports && (PREPARES_REPORT.test(program) || step.words.length === 1))) continue;
      this.didAnything = true;
      const unseen = step.optional || step.outputs.length > 0 || steps[at + 1]?.words[0] === 'wc';
      this.openedChange ||= !unseen && this.showsChange(step, folder);
    }
  }

  private showsChange(step: SimpleCommand, folder: string): boolean {
    const program = programOf(step);
    const args = step.words.slice(1);
    if (program === 'git') return gitShowsChange(args);
    const searches = SEARCHES.test(program) && !args.some((arg) => MATCHES_UNSEEN.test(arg));
    // A search's first word is its pattern, which may well be a file's name.
    const files = args.filter((arg) => !arg.startsWith('-')).slice(searches ? 1 : 0);
    return (searches || SHOWS_FILE.test(program)) && files.some((file) => this.isChange(file, folder));
  }

  private isChange(path: string, folder: string): boolean {
    const full = resolve(folder, path);
    // Events do not say in which folder a command ran, so a relative name may be the exchange folder's.
    const given = pathInside(this.exchange, full) ?? (isAbsolute(path) ? '' : path);
    const frozen = given.startsWith('files/') && this.reviewed.has(given.slice('files/'.length));
    return given === 'changes.diff' || frozen || this.reviewed.has(pathInside(this.project, full) ?? '');
  }

  private noteProjectFiles(files: Set<string>, paths: string[], folder: string): void {
    for (const path of paths.map((each) => resolve(folder, each))) {
      const inProject = pathInside(this.exchange, path) === undefined && pathInside(this.project, path);
      if (inProject && files.size < MOST_REMEMBERED) files.add(inProject);
    }
  }
}

function gitShowsChange(args: string[]): boolean {
  const command = args.find((arg, at) => !arg.startsWith('-') && !/^-[cC]$/.test(args[at - 1] ?? ''));
  if (command !== 'diff' && command !== 'show' && command !== 'log') return false;
  return (
    args.includes('-p') || args.includes('--patch') || (command !== 'log' && !args.some((arg) => NAMES_ONLY.test(arg)))
  );
}
