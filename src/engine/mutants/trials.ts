// Running mutants against a suite, within a budget, and trusting no failure that does not repeat.

import { readTestOutput, showsUnloadable } from '../../evidence/experiments/counts';
import type { Breakage, Candidate } from './sources';
import type { Suite } from './suites';
import type { Ran } from './warm-vitest';

/** `nothing`: the mutant did not compile, or the run showed nothing of it for another reason. */
type Shown = 'passed' | 'failed' | 'nothing';

/** A mutant is caught after this many failures in a row. It takes more once a test has been seen to fail by chance. */
const FAILURES = { steady: 2, flaky: 8 };
/** Each suite that has caught a mutant runs once more on the unbroken code. A lone one does so this often. */
const CLOSING_CONTROLS = 2;
const hangsAfter = (controlSeconds: number) => 3 * controlSeconds + 3;

export class Trials {
  isFlaky = false;
  readonly begun = new Set<Candidate>();
  private readonly catches = new Map<Candidate, { suite: Suite; failures: number }>();
  private readonly unusable = new Set<Suite>();

  constructor(
    private readonly breakage: Breakage,
    private readonly deadline: number,
    private readonly signal: AbortSignal,
  ) {}

  /** Less what is kept back for the closing controls. */
  get secondsLeft(): number {
    const suites = new Set([...this.catches.values()].map(({ suite }) => suite));
    const kept = [...suites].reduce((sum, { control }) => sum + (control?.seconds ?? 0), 0);
    return this.signal.aborted ? 0 : (this.deadline - Date.now()) / 1000 - kept;
  }

  /** The first of these that passes on the unbroken code, and runs some test. */
  async firstUsable(suites: Suite[], candidate: Candidate, leastRan = 1): Promise<Suite | undefined> {
    for (const suite of suites.filter((each) => !this.unusable.has(each))) {
      if (suite.control || this.secondsLeft <= 0) return suite.control && suite;
      this.breakage.show([candidate], false);
      const started = Date.now();
      const { result, output } = await suite.run(this.secondsLeft);
      const ran = readTestOutput(output)?.ran;
      if (result === 'passed' && (ran ?? leastRan) >= leastRan) {
        suite.control = { seconds: (Date.now() - started) / 1000, ran };
        return suite;
      }
      this.unusable.add(suite);
    }
    return undefined;
  }

  /** Marks the candidate as caught, or answers whether the suite passes with it. */
  async survives(candidate: Candidate, suite: Suite): Promise<boolean> {
    while (this.secondsLeft > 0) {
      const shown = await this.once([candidate], suite);
      if (shown === 'passed') return true;
      if (shown === 'failed') return this.confirm(candidate, suite, 1);
      if (candidate.breaks.length === 1 || this.secondsLeft <= 0) break;
      candidate.breaks.shift();
    }
    return false;
  }

  async once(candidates: Candidate[], suite: Suite): Promise<Shown> {
    const [limit, left] = [hangsAfter(suite.control?.seconds ?? 0), this.secondsLeft];
    if (left <= 0) return 'nothing';
    this.breakage.show(candidates);
    for (const candidate of candidates) this.begun.add(candidate);
    const ran = await suite.run(Math.min(limit, left));
    return ran.result === 'hung' ? (limit <= left ? 'failed' : 'nothing') : shownBy(ran, suite);
  }

  /** Tries the suites that caught something on the unbroken code again. Answers with the candidates that survive after all. */
  async doubted(): Promise<Candidate[]> {
    const suites = new Map([...this.catches].map(([candidate, { suite }]) => [suite, candidate]));
    for (const [suite, candidate] of suites)
      if (!(await this.stillPasses(suite, candidate, Math.ceil(CLOSING_CONTROLS / suites.size)))) this.withdraw(suite);
    const survivors: Candidate[] = [];
    for (const [candidate, { suite, failures }] of this.isFlaky ? [...this.catches] : [])
      if (await this.confirm(candidate, suite, failures)) survivors.push(candidate);
    return survivors;
  }

  private async confirm(candidate: Candidate, suite: Suite, sofar: number): Promise<boolean> {
    candidate.result = 'not-tried';
    this.catches.delete(candidate);
    let failures = sofar;
    for (; failures < FAILURES[this.isFlaky ? 'flaky' : 'steady']; failures++) {
      const shown = await this.once([candidate], suite);
      this.isFlaky ||= shown === 'passed';
      if (shown !== 'failed') return shown === 'passed';
    }
    candidate.result = 'caught';
    this.catches.set(candidate, { suite, failures });
    return false;
  }

  /** False if it now fails without a mutant, and goes on doing so. */
  private async stillPasses(suite: Suite, candidate: Candidate, wanted: number): Promise<boolean> {
    const seconds = suite.control?.seconds ?? 0;
    this.breakage.show([candidate], false);
    let passes = 0;
    for (let runs = 0; runs < (passes > 0 ? wanted : FAILURES.flaky); runs++) {
      if (this.signal.aborted || (runs > 0 && this.secondsLeft < seconds)) break;
      if ((await suite.run(hangsAfter(seconds))).result === 'passed') passes++;
      else this.isFlaky = true;
    }
    return passes > 0;
  }

  private withdraw(suite: Suite): void {
    for (const [candidate, caught] of this.catches) {
      if (caught.suite !== suite) continue;
      candidate.result = 'not-tried';
      this.catches.delete(candidate);
    }
  }
}

function shownBy({ result, output }: Ran, { control, isBare }: Suite): Shown {
  const counts = readTestOutput(output);
  const ranAll = (counts?.ran ?? 0) >= (control?.ran ?? 0);
  // A mutant that ends the run early passes, and no test has looked at it.
  if (result === 'passed') return ranAll ? 'passed' : 'nothing';
  if (result !== 'failed') return 'nothing';
  if (counts?.failed) return counts.failedToLoad && showsUnloadable(output) ? 'nothing' : 'failed';
  // With no failing test to show, it is a crash only where nothing else can have failed.
  const isCrash = isBare || control?.ran === undefined;
  return isCrash && !showsUnloadable(output) ? 'failed' : 'nothing';
}
