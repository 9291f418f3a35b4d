import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { namesIn, readStored, requireStored, writeJson } from '../files/json';
import { makePrivateFolder, storageError } from '../files/write';
import { repositoryAround } from '../git/git-folder';
import type { Env } from '../model/agent';
import { CockpitError, codeOf } from '../model/errors';
import type { RunFacts, RunRecord } from '../model/record';
import { RUN_RECORD, withFacts } from '../model/record';
import type { Relation } from '../model/relation';
import { related } from '../model/relation';
import { checkoutFolder, usualFolder } from './checkout-folder';
import { migrated } from './migrate';
import { ifDiskAllows } from './output';

const TOP_LEVEL_ID = /^\d{8}-\d{6}-[a-z0-9]+$/;
const STARTED_AGAIN = v.object({ id: v.pipe(v.string(), v.regex(TOP_LEVEL_ID)), after: v.string() });

/** The records of the runs started from one checkout. A run is a folder, and its children are numbered folders inside it. */
export class RunStore {
  readonly folder: string;
  /** The state folder of the repository: that of its main checkout. It holds what all its worktrees share. */
  readonly home: string;
  /** The state folders of the repository's other checkouts, in which 0.1 kept what is now shared. */
  readonly outposts: string[];
  /** Call before the first write, so that the folders can be found again after a rename. */
  readonly claim: () => void;

  /** With `only`, it lists those runs and no others: to a slice in a workspace, its own turns are all the history. */
  constructor(
    /** The user's checkout, also for a run that works elsewhere. */
    readonly root: string,
    private readonly env: Env,
    private readonly only?: () => string[],
    private readonly earlier: () => string[] = () => [],
  ) {
    const { home, worktrees } = repositoryAround(root);
    const shared = checkoutFolder(home, env);
    const own = home === root ? shared : checkoutFolder(root, env, shared.folder);
    this.folder = own.folder;
    this.home = shared.folder;
    this.claim = () => {
      own.claim();
      shared.claim();
    };
    const known = new Set([this.folder, ...worktrees.map((each) => usualFolder(each, env))]);
    this.outposts = [...known].filter((folder) => folder !== this.home);
  }

  /** A slice's own turns, with the runs that it builds on: the `earlier` slices', and those of the user's checkout. */
  withEarlierRuns(): RunStore {
    const { only, earlier } = this;
    return only ? new RunStore(this.root, this.env, () => [...only(), ...earlier(), ...this.topLevelIds()]) : this;
  }

  /** A file that belongs to the checkout rather than to one run. */
  shared(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  path(id: string, ...parts: string[]): string {
    return join(this.folder, 'runs', ...id.split('.'), ...parts);
  }

  /** Reserves an id and its folder. The run does not exist for readers until its record is written. */
  reserve(parent?: string): string {
    if (parent === undefined) {
      const id = timeOrderedId(new Date(Math.max(Date.now(), this.latestTime() + 1)));
      makePrivateFolder(this.path(id));
      return id;
    }
    for (let number = 1; ; number++) {
      const id = `${parent}.${number}`;
      try {
        mkdirSync(this.path(id), { mode: 0o700 });
        return id;
      } catch (error) {
        if (codeOf(error) !== 'EEXIST') throw storageError(this.path(id), error);
      }
    }
  }

  /** A new id lies after this, so that ids keep their order when the clock is set back. */
  private latestTime(): number {
    const [newest] = this.ids();
    if (newest === undefined) return 0;
    const { startedAt = '', endedAt = startedAt } = this.tryRead(newest) ?? {};
    return Math.max(timeOfId(newest).getTime() || 0, Date.parse(endedAt) || 0);
  }

  /** Every top-level folder, newest first, whether or not it has a record yet. */
  ids(): string[] {
    return this.only?.() ?? this.topLevelIds();
  }

  private topLevelIds(): string[] {
    return namesIn(this.shared('runs'))
      .filter((name) => TOP_LEVEL_ID.test(name))
      .sort()
      .reverse();
  }

  newest(limit: number): string[] {
    const found: string[] = [];
    for (const id of this.ids()) {
      if (found.length >= limit) break;
      if (this.has(id)) found.push(id);
    }
    return found;
  }

  childIds(id: string): string[] {
    return namesIn(this.path(id))
      .filter((name) => /^\d+$/.test(name))
      .sort((a, b) => Number(a) - Number(b))
      .map((name) => `${id}.${name}`)
      .filter((child) => this.has(child));
  }

  /** The run and everything under it, parents first. */
  family(id: string): string[] {
    return [id, ...this.childIds(id).flatMap((child) => this.family(child))];
  }

  /** A brief is written only after the record, so a folder with a brief and no record is a run that has lost it. */
  has(id: string): boolean {
    return existsSync(this.path(id, 'run.json')) || existsSync(this.path(id, 'brief.md'));
  }

  /** The run that a user means by `last`, an id, or the unique end of one. */
  resolve(text: string): string {
    const [head = '', ...children] = text.split('.');
    const tops = head === 'last' ? this.startedLast() : this.ids().filter((id) => head !== '' && id.endsWith(head));
    const id = [tops[0], ...children].join('.');
    if (tops.length === 1 && children.every((part) => /^\d+$/.test(part)) && this.has(id)) return id;
    const problem = tops.length > 1 ? 'matches several runs' : 'is not a run of this working tree';
    if (head === 'last' && tops.length === 0) throw new CockpitError('not-found', 'This working tree has no runs yet.');
    throw new CockpitError('not-found', `"${text}" ${problem}.`, { next: { action: 'list-runs' } });
  }

  /** A queue keeps its id when it is run again, and is then the last run until another starts. */
  noteStartedAgain(id: string): void {
    ifDiskAllows(() => writeJson(this.shared('again.json'), { id, after: this.newest(1)[0] }));
  }

  private startedLast(): string[] {
    const newest = this.newest(1);
    const again = readStored(this.shared('again.json'), STARTED_AGAIN);
    return again && again.after === newest[0] && this.has(again.id) ? [again.id] : newest;
  }

  read(id: string): RunRecord {
    const advice = 'Its brief, report and log are still in that folder.';
    const path = this.path(id, 'run.json');
    const record = requireStored(path, RUN_RECORD, advice);
    if (record.id === id) return migrated(record, () => this.tryRead(parentOf(id) ?? ''));
    throw new CockpitError('unreadable', `${path} is the record of another run. ${advice}`);
  }

  tryRead(id: string): RunRecord | undefined {
    const record = readStored(this.path(id, 'run.json'), RUN_RECORD);
    return record?.id === id ? migrated(record, () => this.tryRead(parentOf(id) ?? '')) : undefined;
  }

  /** The readable children that are this to their parent. */
  related(parent: RunRecord, relation: Relation): RunRecord[] {
    const children = this.childIds(parent.id).flatMap((id) => this.tryRead(id) ?? []);
    return related({ ...parent, children }, relation);
  }

  write(record: RunRecord): RunRecord {
    this.claim();
    writeJson(this.path(record.id, 'run.json'), record);
    this.announce();
    return record;
  }

  update(id: string, facts: RunFacts): RunRecord {
    return this.write(withFacts(this.read(id), facts));
  }

  /** Touches the one file that editor windows watch, so that none of them has to poll. */
  announce(): void {
    // In place: nobody reads it, and a file system makes a replaced file wait for the disk.
    const path = this.shared('changed');
    ifDiskAllows(() => writeFileSync(path, `${Date.now()}\n`, { flag: existsSync(path) ? 'r+' : 'w', mode: 0o600 }));
  }
}

export function parentOf(id: string): string | undefined {
  return id.includes('.') ? id.slice(0, id.lastIndexOf('.')) : undefined;
}

/** The time, in UTC, at which a top-level id was reserved. It is later if the clock had been set back. */
export function timeOfId(id: string): Date {
  const second = Date.parse(id.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d).*/, '$1-$2-$3T$4:$5:$6Z'));
  return new Date(second + Math.min(Number.parseInt(id.slice(16, 18), 36) || 0, 999));
}

function timeOrderedId(now: Date): string {
  const stamp = now.toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  return `${stamp}-${now.getMilliseconds().toString(36).padStart(2, '0')}${randomBytes(2).toString('hex')}`;
}

export function newRecord(facts: OpeningFacts & Pick<RunRecord, 'id' | 'job' | 'runner'>): RunRecord {
  const startedAt = new Date().toISOString();
  const empty = { backend: null, verdict: null, findings: [], checks: [], changedFiles: [] };
  return withFacts({ version: 1, outcome: 'running', startedAt, ...empty }, facts);
}

/** What is known of a run before it starts. */
export type OpeningFacts = Pick<RunRecord, 'role' | 'asked'> & RunFacts;
