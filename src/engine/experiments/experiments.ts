// Do the tests earn their green? Each experiment is the test gate on a variation of the change.

import { posix } from 'node:path';
import { CHECK, notRun, passed } from '../../evidence/checks';
import {
  mayBeRefactor,
  noticed,
  noticedInPart,
  notNoticed,
  oldTests,
  stoppedCounting,
  testsRan,
} from '../../evidence/experiments/checks';
import type { TestCounts } from '../../evidence/experiments/counts';
import { type Files, treeWith } from '../../git/tree-files';
import type { Check } from '../../model/finding';
import type { Mutant } from '../../model/mutant';
import { isMissed } from '../../model/mutant';
import type { GateResult } from '../../model/record';
import { someOf } from '../../model/text';
import type { TestRun } from '../workspace/test-runs';
import type { LineFindings } from './line-by-line';
import { lineByLine } from './line-by-line';
import type { Trial } from './trial';
import { excuseOf } from './trial';
import { testsLoadTheCheckout, UNTRUSTED } from './trust';
import type { Variations } from './variations';

export interface Findings extends Omit<LineFindings, 'check'> {
  /** The tests on the change as it is. Nothing else is run unless they pass. */
  control: TestRun;
  /** One that could not be run or trusted is `not-run`, and says why. */
  checks: Check[];
  /** The run behind each check that has one. */
  evidence: Record<string, GateResult>;
}

export async function runExperiments(trial: Trial): Promise<Findings> {
  const { runs, variations } = trial;
  const { tree } = runs.scratch;
  const control = await runs.on(tree, 'control', 'the tests in a workspace');
  const evidence: Findings['evidence'] = {};
  if (control.gate.result !== 'passed') return { control, checks: [], evidence, notes: [] };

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
  const before = await countsBefore(trial);
  // A new test file can silence the others, unless a failure has just got through and there was none to hide.
  const mayHide = !isNoticed || isWeak(without) || (before?.failed ?? 0) > 0;
  const touchesOldTests = variations.tests.some(({ status, isSetUp }) => status !== 'added' || isSetUp || mayHide);
  // Code whose removal alone turns a red test green may be a helper of the tests, whatever its path.
  const removals: Files = before?.failed ? variations.removals : new Map();
  const old =
    touchesOldTests || removals.size > 0
      ? await vary(
          CHECK.oldTests,
          new Map([...variations.withOldTests, ...removals]),
          'the earlier tests on the new code',
        )
      : undefined;

  const changedTests = [...new Set([...testFilesOf(variations), ...removals.keys()])];
  const needsTrust = !isNoticed && [without, old].some((run) => run?.gate.result === 'passed');
  const changed = variations.code.length > 0 ? variations.code : changedTests;
  const isTrusted = !needsTrust || (await testsLoadTheCheckout(runs, changed));
  const unknown = without && whyNot(without, isTrusted);
  const untried = old && whyNot(old, isTrusted);
  const {
    check: lines,
    mutants = [],
    notes,
  } = isTrusted ? await lineByLine(trial, control.counts?.ran) : { notes: [] };
  const notice =
    without &&
    (unknown
      ? notRun(CHECK.testsNotice, `We cannot tell whether a test notices this change: ${unknown}`)
      : noticeOf(trial, without, { now: control.counts, before, mutants }));
  const checks = [
    whatRan(trial, control.counts, before),
    isNoticed && notice?.result === 'passed' ? await withOtherFiles(trial, notice, mutants, !old) : notice,
    lines,
    old &&
      !foundNoTest(old) &&
      (untried
        ? notRun(CHECK.oldTests, `The earlier tests were not tried${untried === unknown ? ' either' : `: ${untried}`}`)
        : oldTests(old.gate.result === 'passed', changedTests)),
  ];
  return {
    control,
    checks: checks.flatMap((check) => check || []),
    evidence,
    notes,
    mutants: mutants.length > 0 ? mutants : undefined,
  };
}

/** Names the changed files that no mutant speaks for, and no changed test names. With `mayRun` they are tried. */
async function withOtherFiles(
  { runs, variations }: Trial,
  notice: Check,
  mutants: Mutant[],
  mayRun: boolean,
): Promise<Check> {
  const { code, kinds, texts, withoutCode } = variations;
  const isNamed = (path: string) =>
    mutants.some(({ file, result }) => file === path && result !== 'not-tried') ||
    [...texts].some(([test, text]) => test === path || text.includes(posix.parse(path).name));
  const others = code.filter((path, at) => !kinds[at] && !isNamed(path));
  if (others.length === 0 || code.length === 1) return notice;
  if (!mayRun || others.length === code.length) return noticedInPart(notice, others, false);
  const { checkout, tree } = runs.scratch;
  const files = new Map([...withoutCode].filter(([path]) => others.includes(path)));
  const { gate } = await runs.on(
    await treeWith(checkout, tree, files),
    'other-files',
    'the tests without a part of the change',
  );
  return gate.result === 'failed' && others.length === 1
    ? notice
    : noticedInPart(notice, others, gate.result === 'passed');
}

function whatRan({ variations }: Trial, now?: TestCounts, before?: TestCounts): Check | undefined {
  const files = testFilesOf(variations);
  return now ? testsRan(now, before, files) : before?.ran ? stoppedCounting(before, files) : undefined;
}

function whyNot({ gate }: TestRun, isTrusted: boolean): string | undefined {
  if (gate.result === 'not-run') return `in a workspace, ${gate.detail}`;
  return gate.result === 'passed' && !isTrusted ? UNTRUSTED : undefined;
}

function isWeak(run?: TestRun): boolean {
  return run?.counts !== undefined && (run.counts.failedToLoad || run.counts.ran === 0);
}

function noticeOf(
  trial: Trial,
  without: TestRun,
  { now, before, mutants }: { now?: TestCounts; before?: TestCounts; mutants: Mutant[] },
): Check {
  const { code, inseparable, kinds: all } = trial.variations;
  const kinds = all.includes(undefined) ? [] : [...new Set(all.flatMap((kind) => kind ?? []))];
  const unnoticed = (aside?: string) => notNoticed(code, excuseOf(trial, kinds), aside);
  const hasFailed = without.gate.result === 'failed';
  if (hasFailed && !isWeak(without)) return noticed(false);
  const lostTests = (without.counts?.ran ?? 0) < (now?.ran ?? Infinity);
  const isCaught = mutants.some(({ result }) => result === 'caught');
  if (!hasFailed && !(inseparable.length > 0 && lostTests))
    return isCaught && !mutants.some(isMissed) && !trial.hasWriter ? mayBeRefactor(unnoticed()) : unnoticed();
  // No assertion was seen to fail without the change, so what is left to go by is the broken lines.
  if (isCaught) return passed(CHECK.testsNotice, 'A test fails when we break a changed line on purpose');
  if (now && before && now.ran === before.ran && now.skipped > before.skipped)
    return unnoticed(', since the new tests are skipped');
  if (hasFailed) return noticed(true);
  return mutants.some(isMissed)
    ? unnoticed()
    : notRun(
        CHECK.testsNotice,
        `The tests inside ${someOf(inseparable, 3)} are in the same file as the code, so they could not be run without the change`,
      );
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
  return runs.countsOn(tree, 'baseline', 'the tests before the change');
}
