// One slice's place in a running queue.

import { backendName } from '../backends/names';
import { CUMULATIVE, usageOfBoth } from '../backends/usage';
import type { Execution } from '../engine/agent/execution';
import type { PlannedSlice, QueuePlan } from '../engine/plan/queue';
import type { AgentPlan } from '../engine/plan/task';
import type { Away } from '../engine/steps/scope';
import { type Given, leaveWorkspace, takeWorkspace, within, workspaceIn } from '../engine/workspace/use';
import { turnsUpTo } from '../history/turns';
import type { QueuedSlice } from '../model/queue';
import type { RunFacts, RunRecord } from '../model/record';
import { finishing } from '../runs/finishing';
import { newRecord, RunStore } from '../runs/store';
import type { Style } from '../session/commit-message';
import type { Workspace } from '../workspace/workspace';
import { changeSlice, queueRecord, sliceIn, tipOf } from './ledger';
import type { Allowance } from './limits';
import { type Notes, note, notesOf } from './notes';
import type { Turnstile } from './one-at-a-time';
import type { Agenda } from './requests';

/** What the slices of a running queue share. */
export interface Sitting extends Agenda {
  scope: Execution;
  plan: QueuePlan;
  allowance: Allowance;
  /** Only one change is made to the branch at a time. */
  joining: Turnstile;
  /** The user's ignored files, and the style of their commits, as they were when the sitting first needed them. */
  given(): Promise<Given>;
  style(): Promise<Style>;
}

export class Bench {
  /** For whatever runs in its workspace. Its store lists this slice's runs alone. */
  place: Execution;
  readonly writer: AgentPlan;
  /** Milliseconds spent waiting for a backend, which are not the slice's time. */
  waited = 0;
  private readonly runs: string[];
  private second?: Promise<Workspace>;

  constructor(
    readonly sitting: Sitting,
    readonly planned: PlannedSlice,
  ) {
    const { scope } = sitting;
    this.writer = planned.attempt.task.agent;
    this.runs = turnsUpTo(scope.store, this.slice.runId);
    this.place = {
      ...scope,
      store: new RunStore(
        scope.root,
        scope.env,
        () => this.runs,
        () => this.turnsBefore(),
      ),
    };
  }

  /** The turns of the slices that had shipped when this one began. */
  private turnsBefore(): string[] {
    const { scope } = this.sitting;
    const { startedAt = '' } = this.slice;
    return queueRecord(scope)
      .slices.filter(({ result, endedAt }) => result === 'shipped' && endedAt !== undefined && endedAt <= startedAt)
      .flatMap(({ runId }) => turnsUpTo(scope.store, runId));
  }

  /** The commit that its work starts from. */
  get base(): string {
    return this.slice.base ?? tipOf(this.place);
  }

  /** The one that its writer works in. */
  get workspace(): Workspace {
    return workspaceIn(this.place);
  }

  moveInto(workspace: Workspace): void {
    this.place = within(this.place, workspace);
  }

  /** A second one, in which its commit is tried. It is the slice's until `leaveSpare`. */
  spare(): Promise<Workspace> {
    this.second ??= takeWorkspace(this.sitting.scope, this.sitting.plan.site, this.writer);
    return this.second;
  }

  async leaveSpare(): Promise<void> {
    const spare = await this.second?.catch(() => undefined);
    this.second = undefined;
    if (spare) await leaveWorkspace(this.place, spare);
  }

  get slice(): QueuedSlice {
    return sliceIn(this.sitting.scope, this.planned.prompt);
  }

  get notes(): Notes {
    return notesOf(this.place, this.planned.prompt);
  }

  change(change: Partial<QueuedSlice>): void {
    changeSlice(this.sitting.scope, this.planned.prompt, change);
  }

  note(more: Notes): void {
    note(this.place, this.planned.prompt, more);
  }

  say(text: string): void {
    this.place.log.step(this.place.id, `${this.slice.title}: ${text}`);
  }

  /** Opens a child of the queue's run that works in this checkout. */
  open(facts: RunFacts & Pick<RunRecord, 'role' | 'asked'>): RunRecord {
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

  /** Waits out the backend's usage limit or outage, and throws `Paused` if the queue is to spend no more on it. */
  async waitFor(backend: string): Promise<void> {
    const began = Date.now();
    try {
      await this.sitting.allowance.clear(backend, this.place.signal, (reason) => {
        this.change({ stage: 'limited', reason });
        this.say(`waiting. ${reason}`);
      });
    } finally {
      this.waited += Date.now() - began;
    }
  }

  count({ id, backend, sessionId, usage, outcome, failure }: Parameters<Away['spent']>[0]): void {
    const { allowance } = this.sitting;
    if (!backend) return;
    allowance.heard(backend, { outcome, failure });
    if (!usage && (!sessionId || outcome === 'reported')) return;
    const before = this.notes.usage ?? {};
    const session = sessionId ?? id;
    const isTotal = CUMULATIVE[backend]?.includes('inputTokens');
    // A total that a failed turn has left as it was is not spent again.
    const sum =
      isTotal && outcome !== 'reported' ? (usage ?? before[session]) : usageOfBoth(backend, before[session], usage);
    // An empty count stands for a turn that gave none, until a total of its session takes that in.
    const { [`${session}?`]: unknown, ...known } = before;
    const isUnknown = !usage || (unknown && !isTotal);
    const after = { ...known, ...(sum && { [session]: sum }), ...(isUnknown && { [`${session}?`]: {} }) };
    this.note({ usage: after });
    this.change({
      tokens: tokensIn(after),
      tokensUnknown: Object.keys(after).some((key) => key.endsWith('?')) || undefined,
    });
    if (!usage) this.say(`${backendName(backend)} gave no count of the tokens that its last turn used`);
    allowance.spend(tokensIn(after) - tokensIn(before));
  }
}

function tokensIn(sessions: NonNullable<Notes['usage']>): number {
  return Object.values(sessions).reduce((sum, each) => sum + (each.inputTokens ?? 0) + (each.outputTokens ?? 0), 0);
}
