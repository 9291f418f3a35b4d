// Which of the changed lines have reached the model.

import { resolve } from 'node:path';
import { pathInside } from '../../files/paths';
import type { AgentEvent } from '../../model/agent';
import { programOf, shellCommands } from '../../model/shell';
import type { Subject } from '../../model/subject';
import { partName } from '../../model/subject';
import { Aligner } from './align';
import type { ChangeLine, ReviewedChange } from './change';
import { LINE_WIDTH, PART_BYTES } from './change';

type Call = Extract<AgentEvent, { type: 'tool' }>;
type End = Extract<AgentEvent, { type: 'tool-end' }>;

export interface Places {
  project: string;
  exchange: string;
}

/** How much of a file is taken to have arrived when a CLI does not show what it gave. All of them give this much. */
const UNSHOWN_BYTES = PART_BYTES * 1.25;
const SHOWS_WHOLE_FILE = /^(?:cat|nl|type|gc|get-content)$/;

export class Coverage {
  /** A call succeeded whose result we can neither see nor work out. */
  hasBlindSpot = false;

  private readonly seen = new Set<number>();
  private readonly namesSeen = new Set<number>();
  private aligner?: Aligner;

  constructor(
    readonly change: ReviewedChange,
    private readonly subject: Subject,
    private readonly places: Places,
  ) {}

  /** Notes what a finished call showed, and answers with the units that are new. */
  see(call: Call, end: End): number[] {
    if (call.action === 'write') return [];
    const rows = end.output === undefined ? this.opened(call, end) : this.shown(call, end.output);
    const fresh: number[] = [];
    for (const { file, units } of rows) {
      this.namesSeen.add(file);
      for (const unit of units) if (!this.seen.has(unit) && this.seen.add(unit)) fresh.push(unit);
    }
    return fresh;
  }

  /** Takes over what the same agent session saw in an earlier run. */
  remember(units: number[]): void {
    for (const unit of units) this.seen.add(unit);
  }

  get sawAnything(): boolean {
    return this.seen.size > 0 || (this.change.files.length > 0 && this.unread().length === 0);
  }

  /** The files of which some change has not arrived. The brief names the others, which is enough once any has. */
  unread(): string[] {
    const { files } = this.change;
    const onlyNames = files.every(({ units }) => units.length === 0);
    return files
      .filter(({ units }, file) => (onlyNames ? !this.namesSeen.has(file) : units.some((unit) => !this.seen.has(unit))))
      .map(({ path }) => path);
  }

  /** The numbers of the parts that hold what is unread. */
  unreadParts(): number[] {
    const { parts, files } = this.change;
    const unread = new Set(this.unread());
    const isMissed = ({ units, file }: ChangeLine) =>
      unread.has(files[file]?.path ?? '') &&
      (files[file]?.units.length === 0 || units.some((unit) => !this.seen.has(unit)));
    return parts.flatMap((rows, at) => (rows.some(isMissed) ? at + 1 : []));
  }

  private shown({ detail, paths }: Call, output: string): Iterable<ChangeLine> {
    const said = `${[detail, ...paths].join(' ').replaceAll('\\', '/')} `;
    const { files } = this.change;
    const named = files.flatMap(({ path }, file) => (names(said, path) ? file : []));
    for (const [file, { path, units }] of files.entries())
      if (units.length === 0 && output.includes(path)) this.namesSeen.add(file);
    this.aligner ??= new Aligner(this.change);
    const parts = [...said.matchAll(/\bpart-(\d+)\.diff\b/g)].map(([, number]) => Number(number));
    const listing = parts.length > 0 || names(said, 'changes.diff');
    return this.aligner.rowsIn(output, { files: new Set(named), listing, parts });
  }

  /** Where events do not show results, a file counts when it was opened plainly, and as far as any CLI would give it. */
  private opened({ action, paths, detail }: Call, { ok, lines }: End): ChangeLine[] {
    if (!ok) return [];
    const opened = action === 'read' ? paths : action === 'run' ? shownWhole(detail, this.places.project) : [];
    this.hasBlindSpot ||= action === 'run' && opened.length === 0 && !detail.includes('report.md');
    let room = UNSHOWN_BYTES;
    return opened
      .flatMap((path) => this.textAt(path).slice((lines?.start ?? 1) - 1, lines?.end))
      .filter(({ text }) => {
        room -= Buffer.byteLength(text) + 1;
        return room >= 0 && text.length <= LINE_WIDTH;
      });
  }

  private textAt(path: string): ChangeLine[] {
    const { listing, parts, files } = this.change;
    const full = resolve(this.places.project, path);
    const given = pathInside(this.places.exchange, full);
    if (given === 'changes.diff') return listing;
    const part = parts.find((_, at) => given === partName(at + 1));
    // The project's own file is the reviewed one only when the change was taken from the disk.
    const isOnDisk = (at: number) => this.subject.files[at]?.disk !== undefined;
    const own = pathInside(this.places.project, full);
    return (
      part ?? files.find(({ path }, at) => given === `files/${path}` || (own === path && isOnDisk(at)))?.copy ?? []
    );
  }
}

/** Whether a text holds a path, and not just as a piece of a longer name. */
export function names(text: string, path: string): boolean {
  for (let at = text.indexOf(path); at >= 0; at = text.indexOf(path, at + 1)) {
    const after = text.slice(at + path.length, at + path.length + 2);
    if (!/[\w.-]/.test(text.charAt(at - 1)) && !/^(?:[\w-]|\.\w)/.test(after)) return true;
  }
  return false;
}

/** The files that a command line prints in full, with nothing between them and the model. */
function shownWhole(line: string, project: string): string[] {
  let folder = project;
  if (line.includes('|')) return [];
  return shellCommands(line).flatMap((command) => {
    const [, ...args] = command.words;
    if (programOf(command) === 'cd') folder = resolve(folder, args[0] ?? '');
    const shows = SHOWS_WHOLE_FILE.test(programOf(command)) && command.outputs.length === 0;
    return shows ? args.filter((arg) => !arg.startsWith('-')).map((arg) => resolve(folder, arg)) : [];
  });
}
