// The test gates, run on one tree after another in a scratch checkout.

import { join } from 'node:path';
import * as v from 'valibot';
import { readStored, writeJson } from '../../files/json';
import { MEGABYTE, readBytes } from '../../files/read';
import { digest } from '../../git/disk';
import type { GateResult } from '../../model/record';
import { findSandbox } from '../../sandbox/find';
import { folderInRoom } from '../../sandbox/room';
import { readTestOutput, type TestCounts } from '../../verdict/experiments/counts';
import { isTestGate } from '../../verdict/experiments/sides';
import type { Execution } from '../agent/execution';
import { runCommand } from '../agent/shell-command';
import { hasUnapprovedScript, scriptText } from '../plan/gate-scripts';
import type { GatePlan } from '../plan/task';
import type { Scratch } from '../scratch/scratch';

export interface TestRun {
  /** The first command that did not pass, or else the last. */
  gate: GateResult;
  counts?: TestCounts;
}

const BUILD =
  /(?:^|[\s:])(?:build|compile|generate|codegen)(?:$|[\s:])|\b(?:tsc(?!.*--noEmit)|tsup|webpack|rollup)\b|^make(?: all)?$/;
const LEAST_SECONDS = 120;
const SLOWER_BY = 10;

/** The gates that run tests, by their names or by what they printed. */
export function testGatesOf({ commands, cwd }: GatePlan, ran: GateResult[] = []): string[] {
  const printedTests = (command: string) => countsIn(ran.filter((gate) => gate.command === command))?.ran;
  return commands.filter((command) => isTestGate(command, scriptText(cwd, command)) || printedTests(command));
}

export function buildGatesOf({ commands }: GatePlan): string[] {
  return commands.filter((command) => BUILD.test(command));
}

export function countsIn(gates: GateResult[]): TestCounts | undefined {
  const all = gates.flatMap(({ logPath }) => readTestOutput(outputOf(logPath)) ?? []);
  const sum = (key: 'ran' | 'failed' | 'skipped') => all.reduce((total, counts) => total + counts[key], 0);
  const failedToLoad = all.at(-1)?.failedToLoad ?? false;
  return all.length > 0 ? { ran: sum('ran'), failed: sum('failed'), skipped: sum('skipped'), failedToLoad } : undefined;
}

export function outputOf(logPath?: string): string {
  return (logPath && readBytes(logPath, 64 * MEGABYTE)?.toString()) || '';
}

const REMEMBERED = v.object({
  counts: v.optional(v.object({ ran: v.number(), failed: v.number(), skipped: v.number(), failedToLoad: v.boolean() })),
});

export class TestRuns {
  private readonly done = new Map<string, TestRun>();
  private timeoutSeconds: number;

  constructor(
    private readonly execution: Execution,
    private readonly id: string,
    readonly scratch: Scratch,
    private readonly plan: GatePlan,
    readonly commands: string[],
  ) {
    this.timeoutSeconds = plan.timeoutSeconds;
  }

  /** With the checkout at the project's own path and no earlier build in it, nothing else can be under test. */
  get isVouchedFor(): boolean {
    return findSandbox(this.execution.env).kind === 'bubblewrap' && !this.scratch.hasBuilds;
  }

  /** `name` is that of the log, and `doing` is shown while it runs. No tree is run twice. */
  async on(tree: string, name: string, doing: string): Promise<TestRun> {
    const known = this.done.get(tree);
    if (known) return known;
    this.execution.log.step(this.id, `Experiment: ${doing}`);
    await this.scratch.show(tree);
    const started = Date.now();
    const run = await this.here(name);
    // A fault that is put back may be an endless loop, which is no reason to wait for the gate's whole limit.
    if (this.done.size === 0)
      this.timeoutSeconds = Math.min(this.timeoutSeconds, LEAST_SECONDS + (SLOWER_BY * (Date.now() - started)) / 1000);
    this.done.set(tree, run);
    if (run.gate.result !== 'not-run') this.remember(tree, run.counts);
    return run;
  }

  /** The tests on the checkout as it is, after any gate before them that builds what they load. */
  async here(name: string): Promise<TestRun> {
    const { commands } = this.plan;
    const last = commands.findLastIndex((command) => this.commands.includes(command));
    const wanted = commands.slice(0, last + 1).filter((each) => this.commands.includes(each) || BUILD.test(each));
    const tests: GateResult[] = [];
    for (const [at, command] of wanted.entries()) {
      const gate = await this.gate(command, `${name}-${at + 1}`);
      const isTest = this.commands.includes(command);
      if (isTest) tests.push(gate);
      if (gate.result === 'passed' && at < wanted.length - 1) continue;
      return { gate, counts: isTest ? countsIn(tests) : { ran: 0, failed: 0, skipped: 0, failedToLoad: true } };
    }
    throw new Error('An experiment needs a test gate');
  }

  /** One of the plan's gates, on the checkout as it is. */
  async gate(command: string, name: string): Promise<GateResult> {
    const { room } = this.scratch;
    const { execution, plan, timeoutSeconds } = this;
    const cwd = join(room.checkout, folderInRoom({ ...room, checkout: execution.root }, plan.cwd));
    const isOpen = findSandbox(execution.env).kind === 'none';
    // The variations hold the earlier scripts, or those of the first run.
    if (isOpen && this.done.size === 0 && hasUnapprovedScript({ ...plan, cwd }, command))
      return { command, result: 'not-run', detail: `${command} has another script there than the one you approved` };
    return runCommand(execution, this.id, { line: command, cwd, timeoutSeconds, room, logName: `${name}.log` });
  }

  /** What an earlier run noted under a key, for these gates on this machine. */
  recall(key: string): { counts?: TestCounts } | undefined {
    return readStored(this.noteFile(key), REMEMBERED);
  }

  remember(key: string, counts?: TestCounts): void {
    writeJson(this.noteFile(key), { counts });
  }

  private noteFile(key: string): string {
    const { own, borrowed, network } = this.scratch.room;
    const setting = [
      key,
      this.commands,
      borrowed,
      network,
      findSandbox(this.execution.env).kind,
      this.scratch.hasBuilds,
    ];
    return join(own, 'known', `${digest(JSON.stringify(setting))}.json`);
  }
}
