// The test gates, run on one tree after another in a workspace.

import { join } from 'node:path';
import type { TestCounts } from '../../evidence/experiments/counts';
import { isBuild, isTestGate } from '../../evidence/experiments/test-gates';
import type { GateResult } from '../../model/record';
import { findSandbox } from '../../sandbox/find';
import { hasPackages } from '../../workspace/dependencies';
import type { Execution } from '../agent/execution';
import { runCommand } from '../agent/shell-command';
import { hasUnapprovedScript, scriptText } from '../plan/gate-scripts';
import type { GatePlan } from '../plan/task';
import { countsIn, countsKeptFor } from './kept-counts';
import type { Scratch } from './scratch';
import { within } from './use';

export interface TestRun {
  /** The first command that did not pass, or else the last. */
  gate: GateResult;
  counts?: TestCounts;
}

const LEAST_SECONDS = 120;
const SLOWER_BY = 10;

/** The gates that run tests, by their names or by what they printed. */
export function testGatesOf({ commands, cwd }: GatePlan, ran: GateResult[] = []): string[] {
  const printedTests = (command: string) => countsIn(ran.filter((gate) => gate.command === command))?.ran;
  return commands.filter((command) => isTestGate(command, scriptText(cwd, command)) || printedTests(command));
}

export function buildGatesOf({ commands }: GatePlan): string[] {
  return commands.filter((command) => isBuild(command));
}

export class TestRuns {
  private readonly done = new Map<string, TestRun>();
  private timeoutSeconds: number;
  /** How long the tests took on the change as it is. */
  controlSeconds = 0;

  constructor(
    readonly execution: Execution,
    readonly id: string,
    readonly scratch: Scratch,
    private readonly plan: GatePlan,
    readonly commands: string[],
  ) {
    this.timeoutSeconds = plan.timeoutSeconds;
  }

  /** With the user's checkout out of sight and no earlier build at hand, nothing else can be under test. */
  get isVouchedFor(): boolean {
    return findSandbox(this.execution.env).kind === 'bubblewrap' && !this.scratch.hasBuilds;
  }

  /** `name` is that of the log, and `doing` is shown while it runs. No tree is run twice. */
  async on(tree: string, name: string, doing: string): Promise<TestRun> {
    const known = this.done.get(tree);
    if (known) return known;
    this.execution.log.step(this.id, `Experiment: ${doing}`);
    const broken = await this.scratch.install(tree);
    // Without their packages, whatever the tests did would say nothing of the code.
    if (broken && !hasPackages(this.scratch.workspace)) return { gate: { ...broken, result: 'not-run' } };
    const started = Date.now();
    const run = await this.here(name, await countsKeptFor(this.execution.store, this.scratch, tree, this.plan.except));
    this.take(tree, run, Date.now() - started);
    return run;
  }

  /** Takes the run of a tree as known. The first sets the time limit of the rest. */
  take(tree: string, run: TestRun, milliseconds: number): void {
    // A fault that is put back may be an endless loop, which is no reason to wait for the gate's whole limit.
    if (this.done.size === 0) {
      this.controlSeconds = Math.min(this.timeoutSeconds, milliseconds / 1000);
      this.timeoutSeconds = Math.min(this.timeoutSeconds, LEAST_SECONDS + SLOWER_BY * this.controlSeconds);
    }
    this.done.set(tree, run);
  }

  /** The counts of a tree, from an earlier run if there has been one. */
  async countsOn(tree: string, name: string, doing: string): Promise<TestCounts | undefined> {
    const kept = await countsKeptFor(this.execution.store, this.scratch, tree, this.plan.except);
    return (kept.of(this.commands) ?? (await this.on(tree, name, doing))).counts;
  }

  /** The test gates, and any gate before them that builds what they load. */
  get withBuilds(): string[] {
    const { commands } = this.plan;
    const last = commands.findLastIndex((command) => this.commands.includes(command));
    return commands.slice(0, last + 1).filter((each) => this.commands.includes(each) || isBuild(each));
  }

  /** The tests on the checkout as it is. */
  async here(name: string, counts?: { keep(gate: GateResult): void }): Promise<TestRun> {
    const wanted = this.withBuilds;
    const tests: GateResult[] = [];
    for (const [at, command] of wanted.entries()) {
      const gate = await this.gate(command, `${name}-${at + 1}`);
      const isTest = this.commands.includes(command);
      if (isTest) tests.push(gate);
      counts?.keep(gate);
      if (gate.result === 'passed' && at < wanted.length - 1) continue;
      return { gate, counts: isTest ? countsIn(tests) : { ran: 0, failed: 0, skipped: 0, failedToLoad: true } };
    }
    throw new Error('An experiment needs a test gate');
  }

  /** One of the plan's gates, on the checkout as it is. */
  async gate(command: string, name: string): Promise<GateResult> {
    const { workspace } = this.scratch;
    const { execution, plan, timeoutSeconds } = this;
    const cwd = join(workspace.checkout, workspace.site.folder);
    const isOpen = findSandbox(execution.env).kind === 'none';
    // The variations hold the earlier scripts, or those of the first run.
    if (isOpen && this.done.size === 0 && hasUnapprovedScript({ ...plan, cwd }, command))
      return {
        command,
        result: 'not-run',
        detail: `${command} would run a different script from the one you approved`,
      };
    return runCommand(within(execution, workspace), this.id, {
      line: command,
      cwd,
      timeoutSeconds,
      logName: `${name}.log`,
    });
  }
}
