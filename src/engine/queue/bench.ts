// One slice's place in a running queue.

import { usageOfBoth } from '../../backends/usage';
import type { QueuedSlice } from '../../model/queue';
import type { RunRecord } from '../../model/record';
import type { Site } from '../../model/site';
import { finishing } from '../../runs/finishing';
import type { RunStore } from '../../runs/store';
import { newRecord } from '../../runs/store';
import type { Workspace } from '../../workspace/workspace';
import type { PlannedSlice } from '../plan/step';
import type { AgentPlan } from '../plan/task';
import { writeOf } from '../plan/walk';
import type { Overseer, StepScope, Workplace } from '../steps/scope';
import { type Given, leaveWorkspace, takeWorkspace, within } from '../workspace/use';
import { changeSlice, sliceIn } from './ledger';
import type { Allowance } from './limits';
import { type Notes, note, notesOf } from './notes';
import type { Turnstile } from './one-at-a-time';

/** What the slices of a running queue share. */
export interface Workshop {
  scope: StepScope;
  site: Site;
  planned: PlannedSlice[];
  allowance: Allowance;
  joining: Turnstile;
  /** The user's ignored files, as they were when the sitting first needed them. */
  given(): Promise<Given>;
}

export class Bench {
  /** For whatever runs in its workspace. Its store lists this slice's runs alone. */
  place: Workplace;
  readonly writer: AgentPlan;
  private readonly runs: string[];
  private second?: Promise<Workspace>;

  constructor(
    readonly shop: Workshop,
    readonly planned: PlannedSlice,
  ) {
    const { scope } = shop;
    this.writer = writeOf(planned.step).task.agent;
    this.runs = turnsUpTo(scope.store, this.slice.runId);
    const store: RunStore = Object.assign(Object.create(scope.store), { ids: () => this.runs });
    const { id, runner, log, signal, env, root } = scope;
    this.place = { id, runner, log, signal, env, git: true, store, root };
  }

  /** The one that its writer works in. */
  get workspace(): Workspace {
    if (!this.place.workspace) throw new Error('The slice has no workspace yet');
    return this.place.workspace;
  }

  moveInto(workspace: Workspace): void {
    this.place = within(this.place, workspace);
  }

  /** A second one, in which its commit is tried. It is the slice's until `leaveSpare`. */
  spare(): Promise<Workspace> {
    this.second ??= takeWorkspace(this.shop.scope, this.shop.site, this.writer);
    return this.second;
  }

  async leaveSpare(): Promise<void> {
    const spare = await this.second?.catch(() => undefined);
    this.second = undefined;
    if (spare) await leaveWorkspace(this.place, spare);
  }

  get slice(): QueuedSlice {
    return sliceIn(this.shop.scope, this.planned.prompt);
  }

  get notes(): Notes {
    return notesOf(this.place, this.planned.prompt);
  }

  change(change: Partial<QueuedSlice>): void {
    changeSlice(this.shop.scope, this.planned.prompt, change);
  }

  note(more: Notes): void {
    note(this.place, this.planned.prompt, more);
  }

  say(text: string): void {
    this.place.log.step(this.place.id, `${this.slice.title}: ${text}`);
  }

  /** Opens a child of the queue's run that works in this checkout. */
  open(facts: Partial<RunRecord> & Pick<RunRecord, 'role' | 'asked'>): RunRecord {
    const { store, id, runner, root } = this.place;
    const run = store.write(
      newRecord({ ...facts, id: store.reserve(id), job: id, runner, checkout: root, ofSlice: this.planned.prompt }),
    );
    if (facts.relation === 'slice') this.runs.unshift(run.id);
    return run;
  }

  /** Does commands of our own under a run, which keeps their output and ends them after a crash. */
  async underRun<Result>(asked: string, work: (run: RunRecord) => Promise<Result>): Promise<Result> {
    const run = this.open({ role: 'verify', relation: 'gates', asked: `${asked}: ${this.slice.title}` });
    const result = work(run);
    await finishing(this.place.store, run.id, () => result.then(() => {}));
    return result;
  }

  /** Waits out the backend's usage limit, and throws `Paused` if the queue is to spend no more on it. */
  waitFor(backend: string): Promise<void> {
    return this.shop.allowance.clear(backend, this.place.signal, (reason) => {
      this.change({ stage: 'limited', reason });
      this.say(`waiting. ${reason}`);
    });
  }

  count({ id, backend, sessionId, usage, outcome, failure }: Parameters<Overseer['spent']>[0]): void {
    const { allowance } = this.shop;
    if (backend && outcome === 'usage-limit') allowance.limit(backend, failure?.resetsAt);
    if (!backend || !usage) return;
    const before = this.notes.usage ?? {};
    const session = sessionId ?? id;
    const after = { ...before, [session]: usageOfBoth(backend, before[session], usage) ?? usage };
    this.note({ usage: after });
    this.change({ tokens: tokensIn(after) });
    allowance.spend(tokensIn(after) - tokensIn(before));
  }
}

function tokensIn(sessions: NonNullable<Notes['usage']>): number {
  return Object.values(sessions).reduce((sum, each) => sum + (each.inputTokens ?? 0) + (each.outputTokens ?? 0), 0);
}

function turnsUpTo(store: RunStore, last?: string): string[] {
  const turns = new Set<string>();
  for (let id = last; id && !turns.has(id); id = store.tryRead(id)?.continues) turns.add(id);
  return [...turns];
}
