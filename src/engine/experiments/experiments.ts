// Do the tests earn their green? Each experiment is the test gate on a variation of the change.

import { type Files, treeWith } from '../../git/scratch/checkout';
import type { Check } from '../../model/finding';
import type { GateResult } from '../../model/record';
import { someOf } from '../../model/text';
import { CHECK, notRun } from '../../verdict/checks/names';
import { onlyScreens } from '../../verdict/experiments/behaviour';
import { noticed, notNoticed, oldTests, testsRan } from '../../verdict/experiments/checks';
import type { TestCounts } from '../../verdict/experiments/counts';
import type { Tests } from '../plan/step';
import type { TestRun, TestRuns } from './test-runs';
import { testsLoadTheCheckout } from './trust';
import type { Variations } from './variations';

export interface Trial {
  runs: TestRuns;
  variations: Variations;
  /** The changed files as they were. */
  before: Files;
  tests?: Tests;
  /** The writer's reason for having no test. */
  reason?: string;
}

export interface Findings {
  /** The tests on the change as it is. Nothing else is run unless they pass. */
  control: TestRun;
  /** One that could not be run or trusted is `not-run`, and says why. */
  checks: Check[];
  /** The run behind each check that has one. */
  evidence: Record<string, GateResult>;
}

const UNTRUSTED =
  'in a scratch checkout the tests pass even when the code cannot be loaded, so they test an earlier build or an installed copy. Make the test command build what it tests';

export async function runExperiments(trial: Trial): Promise<Findings> {
  const { runs, variations } = trial;
  const { tree } = runs.scratch;
  const control = await runs.on(tree, 'control', 'the tests in a scratch checkout');
  const evidence: Findings['evidence'] = {};
  if (control.gate.result !== 'passed') return { control, checks: [], evidence };

  const vary = async (name: string, files: Files, doing: string) => {
    const run = await runs.on(await treeWith(runs.scratch.checkout, tree, files), name, doing);
    evidence[name] = run.gate;
    return run;
  };
  const without =
    variations.code.length > 0 && trial.tests !== 'optional'
      ? await vary(CHECK.testsNotice, variations.withoutCode, 'the new tests without the change')
      : undefined;
  const isNoticed = without?.gate.result === 'failed';
  const touchesOldTests = variations.tests.some(({ status, isSetUp }) => status !== 'added' || isSetUp || !isNoticed);
  const old = touchesOldTests
    ? await vary(CHECK.oldTests, variations.withOldTests, 'the earlier tests on the new code')
    : undefined;

  const changedTests = testFilesOf(variations);
  const needsTrust = !isNoticed && [without, old].some((run) => run?.gate.result === 'passed');
  const changed = variations.code.length > 0 ? variations.code : changedTests;
  const isTrusted = !needsTrust || (await testsLoadTheCheckout(runs, changed));
  const checks = [
    control.counts && testsRan(control.counts, await countsBefore(trial), changedTests),
    without && (whyNot(CHECK.testsNotice, without, isTrusted) ?? noticeOf(trial, without, control)),
    old &&
      !foundNoTest(old) &&
      (whyNot(CHECK.oldTests, old, isTrusted) ?? oldTests(old.gate.result === 'passed', changedTests)),
  ];
  return { control, checks: checks.flatMap((check) => check || []), evidence };
}

function whyNot(name: string, { gate }: TestRun, isTrusted: boolean): Check | undefined {
  const what =
    name === CHECK.oldTests ? 'The earlier tests were not tried' : 'Whether a test notices this change is not known';
  if (gate.result === 'not-run') return notRun(name, `${what}: in a scratch checkout, ${gate.detail}`);
  return gate.result === 'passed' && !isTrusted ? notRun(name, `${what}: ${UNTRUSTED}`) : undefined;
}

function noticeOf({ variations, reason, tests }: Trial, without: TestRun, control: TestRun): Check {
  const { code, inseparable } = variations;
  if (without.gate.result === 'failed') return noticed(without.counts?.failedToLoad ?? false);
  const lostTests = (without.counts?.ran ?? 0) < (control.counts?.ran ?? Infinity);
  return inseparable.length > 0 && lostTests
    ? notRun(
        CHECK.testsNotice,
        `The tests inside ${someOf(inseparable, 3)} go with its code, so they were not tried without it`,
      )
    : notNoticed(code, reason ?? onlyScreens(code), tests === 'required');
}

/** Some runners fail when there is no test, as there may have been none before. */
function foundNoTest({ counts }: TestRun): boolean {
  return counts?.ran === 0 && !counts.failedToLoad;
}

/** The files that a reviewer is asked about: those that held tests before, or else whatever changed. */
function testFilesOf({ tests, inseparable, withoutCode }: Variations): string[] {
  const earlier = tests.filter(({ status, isSetUp }) => status !== 'added' || isSetUp).map(({ path }) => path);
  const named = [...earlier, ...inseparable];
  return named.length > 0 ? named : [...tests.map(({ path }) => path), ...withoutCode.keys()];
}

async function countsBefore({ runs, before }: Trial): Promise<TestCounts | undefined> {
  const tree = await treeWith(runs.scratch.checkout, runs.scratch.tree, before);
  return (runs.recall(tree) ?? (await runs.on(tree, 'baseline', 'the tests before the change'))).counts;
}
