// One slice's place in a running queue.

import { join } from 'node:path';
import { usageOfBoth } from '../../backends/usage';
import { readText } from '../../files/read';
import { git } from '../../git/git';
import { gitFolderOf } from '../../git/git-folder';
import { reattach } from '../../git/worktrees';
import type { QueuedSlice, SliceStage } from '../../model/queue';
import type { RunRecord } from '../../model/record';
import { finishing } from '../../runs/finishing';
import type { RunStore } from '../../runs/store';
import { newRecord } from '../../runs/store';
import { unmountedEnvironment } from '../../sandbox/dependencies';
import type { Room } from '../../sandbox/room';
import type { Site } from '../plan/site';
import type { PlannedSlice, Step } from '../plan/step';
import { findStep, stepsIn } from '../plan/walk';
import type { Overseer, StepScope, Workplace } from '../steps/scope';
import { clearFlags, roomNamed } from './checkout';
import { lentEdits } from './dependencies';
import { changeSlice, sliceIn } from './ledger';
import type { Allowance } from './limits';
import { markersLeft } from './markers';
import { keyOf, type Notes, note, notesOf } from './notes';
import type { Turnstile } from './one-at-a-time';

/** What the slices of a running queue share. */
export interface Workshop {
  scope: StepScope;
  site: Site;
  planned: PlannedSlice[];
  allowance: Allowance;
  joining: Turnstile;
  /** Checkouts that are done with. */
  spares: Room[];
}

const STAGE_OF: Partial<Record<Step['kind'], SliceStage>> = {
  write: 'writing',
  gates: 'gates',
  'review-due': 'review',
};

export class Bench {
  readonly room: Room;
  /** For whatever runs in its checkout. Its store lists this slice's runs alone. */
  readonly place: Workplace;
  private readonly runs: string[];

  constructor(
    readonly shop: Workshop,
    readonly planned: PlannedSlice,
  ) {
    const { scope, site } = shop;
    this.room = roomNamed(scope, site, keyOf(planned.prompt), this.slice.checkout);
    this.runs = turnsUpTo(scope.store, this.slice.runId);
    const store: RunStore = Object.assign(Object.create(scope.store), { ids: () => this.runs });
    const { id, runner, log, signal, env } = scope;
    this.place = { id, runner, log, signal, env, git: true, store, root: this.room.checkout };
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
    const run = store.write(newRecord({ ...facts, id: store.reserve(id), job: id, runner, checkout: root }));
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

  /** Makes whatever was committed in the checkout uncommitted work again. */
  async backToBase(): Promise<void> {
    const { base } = this.slice;
    if (base === undefined || this.head() === base) return;
    await git(this.room.checkout, ['update-ref', '--no-deref', 'HEAD', base]);
    await git(this.room.checkout, ['reset', '--quiet']);
  }

  private head(): string {
    return readText(join(gitFolderOf(this.room.checkout), 'HEAD'))?.text.trim() ?? '';
  }

  /** Waits out the backend's usage limit, and throws `Paused` if the queue is to spend no more on it. */
  waitFor(backend: string): Promise<void> {
    return this.shop.allowance.clear(backend, this.place.signal, (reason) => {
      this.change({ stage: 'limited', reason });
      this.say(`waiting. ${reason}`);
    });
  }

  /** Follows a turn's steps, and holds back those that would spend what the queue may not. */
  overseer(tree: Step, isPaidFor: (step: Step) => boolean): Overseer {
    const steps = stepsIn(tree);
    const agents = {
      write: findStep(steps, 'write')?.task.agent,
      'review-due': steps.findLast((step) => step.kind === 'read')?.tasks[0]?.agent,
    };
    const isLent = this.room.borrowed.length > 0 && !this.shop.site.setup;
    return {
      writerEnv: unmountedEnvironment(this.room, this.place.env),
      afterWriter: async () => {
        reattach(this.room.project, this.room.checkout);
        // Commits on no branch harm nothing here. A branch is the user's too, so taking one is left to be seen.
        if (!this.head().startsWith('ref:')) await this.backToBase();
        await clearFlags(this.room);
      },
      conflictsLeft: () => markersLeft(this.room.checkout, this.notes.conflicts),
      lentEdits: isLent ? (since, until) => lentEdits(this, since, until) : undefined,
      spent: (run) => this.count(run),
      entering: async (step) => {
        const stage = STAGE_OF[step.kind];
        const agent = step.kind === 'write' || step.kind === 'review-due' ? agents[step.kind] : undefined;
        if (agent && !isPaidFor(step)) await this.waitFor(agent.backend);
        if (stage) this.change({ stage, reason: 'It is under way.' });
      },
    };
  }

  private count({ id, backend, sessionId, usage, outcome, failure }: Parameters<Overseer['spent']>[0]): void {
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
