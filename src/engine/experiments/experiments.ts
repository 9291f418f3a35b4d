// Do the tests earn their green? Each experiment is the test gate on a variation of the change.

import { posix } from 'node:path';
import { CHECK, notRun } from '../../evidence/checks';
import { flawOfNewTests, quietLosses, withFewerAssertions } from '../../evidence/experiments/assertions';
import {
  lostAssertions,
  lostQuietly,
  noticed,
  noticedInPart,
  notNoticed,
  oldTests,
  readTheSource,
  seemToAssertNothing,
  stoppedCounting,
  testsRan,
} from '../../evidence/experiments/checks';
import type { TestCounts } from '../../evidence/experiments/counts';
import { sourceReaders } from '../../evidence/experiments/source-readers';
import { type Files, treeWith } from '../../git/tree-files';
import type { Check } from '../../model/finding';
import type { GateResult } from '../../model/record';
import { someOf } from '../../model/text';
import type { Tests } from '../plan/attempt';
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
  'in a workspace the tests pass even when the code cannot be loaded, so they test an earlier build or an installed copy. Make the test command build what it tests';

export async function runExperiments(trial: Trial): Promise<Findings> {
  const { runs, variations } = trial;
  const { tree } = runs.scratch;
  const control = await runs.on(tree, 'control', 'the tests in a workspace');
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
  const before = await countsBefore(trial);
  // A new test file can silence the others, unless a failure has just got through and there was none to hide.
  const mayHide = !isNoticed || isWeak(without) || (before?.failed ?? 0) > 0;
  const touchesOldTests = variations.tests.some(({ status, isSetUp }) => status !== 'added' || isSetUp || mayHide);
  const old = touchesOldTests
    ? await vary(CHECK.oldTests, variations.withOldTests, 'the earlier tests on the new code')
    : undefined;

  const changedTests = testFilesOf(variations);
  const needsTrust = !isNoticed && [without, old].some((run) => run?.gate.result === 'passed');
  const changed = variations.code.length > 0 ? variations.code : changedTests;
  const isTrusted = !needsTrust || (await testsLoadTheCheckout(runs, changed));
  const unknown = without && whyNot(without, isTrusted);
  const untried = old && whyNot(old, isTrusted);
  const notice =
    without &&
    (unknown
      ? notRun(CHECK.testsNotice, `Whether a test notices this change is not known: ${unknown}`)
      : noticeOf(trial, without, control.counts, before));
  const checks = [
    whatRan(trial, control.counts, before),
    isNoticed && notice?.result === 'passed' ? await withOtherFiles(trial, notice, !old) : notice,
    old &&
      !foundNoTest(old) &&
      (untried
        ? notRun(CHECK.oldTests, `The earlier tests were not tried${untried === unknown ? ' either' : `: ${untried}`}`)
        : oldTests(old.gate.result === 'passed', changedTests)),
  ];
  return { control, checks: checks.flatMap((check) => check || []), evidence };
}

/** Names the changed files that the changed tests do not. With `mayRun` they are tried: a slice gets three runs. */
async function withOtherFiles({ runs, variations }: Trial, notice: Check, mayRun: boolean): Promise<Check> {
  const { code, kinds, texts, withoutCode } = variations;
  const isNamed = (path: string) =>
    texts.some((test) => test.path === path || test.after.includes(posix.parse(path).name));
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

function whatRan(trial: Trial, now?: TestCounts, before?: TestCounts): Check | undefined {
  const { variations } = trial;
  const files = testFilesOf(variations);
  if (!now && before?.ran) return stoppedCounting(before, files);
  const counted = now && testsRan(now, before, files);
  if (counted?.result === 'failed') return counted;
  const lost = quietLosses(variations.texts, now !== undefined && countsEachTest(trial));
  if (lost.length > 0) return lostQuietly(lost);
  // No run shows this: the earlier tests and the weaker ones both pass.
  const weaker = withFewerAssertions(variations.texts);
  return weaker.length > 0 ? lostAssertions(weaker) : counted;
}

/** Go counts packages, and an earlier build holds its tests whichever sources are there. */
function countsEachTest({ runs, variations }: Trial): boolean {
  return !runs.scratch.hasBuilds && !variations.texts.some(({ path }) => path.endsWith('.go'));
}

function whyNot({ gate }: TestRun, isTrusted: boolean): string | undefined {
  if (gate.result === 'not-run') return `in a workspace, ${gate.detail}`;
  return gate.result === 'passed' && !isTrusted ? UNTRUSTED : undefined;
}

function isWeak(run?: TestRun): boolean {
  return run?.counts !== undefined && (run.counts.failedToLoad || run.counts.ran === 0);
}

function noticeOf(trial: Trial, without: TestRun, now?: TestCounts, before?: TestCounts): Check {
  const { variations, reason, tests } = trial;
  const { code, inseparable, texts } = variations;
  const kinds = variations.kinds.includes(undefined)
    ? []
    : [...new Set(variations.kinds.flatMap((kind) => kind ?? []))];
  const unnoticed = (aside?: string) => notNoticed(code, { reason, kinds }, tests === 'required', aside);
  const hasFailed = without.gate.result === 'failed';
  const readers = hasFailed ? sourceReaders(texts, code) : [];
  if (readers.length > 0) return readTheSource(readers);
  if (hasFailed && !isWeak(without)) return noticed(false);
  const lostTests = (without.counts?.ran ?? 0) < (now?.ran ?? Infinity);
  if (!hasFailed && !(inseparable.length > 0 && lostTests)) return unnoticed();

  // No assertion was seen to fail, so what is left to go by is whether the new tests have one that runs.
  const flaw = flawOfNewTests(texts);
  const noMoreRan = now && before && now.ran === before.ran && countsEachTest(trial);
  if (flaw === 'empty') return unnoticed(', since the new tests are empty');
  if (flaw === 'skipped' || (noMoreRan && now.skipped > before.skipped))
    return unnoticed(', since the new tests are skipped');
  const neverRun = noMoreRan && texts.length > 0 && texts.every((text) => text.before === '');
  if (flaw || neverRun) return seemToAssertNothing(texts.map(({ path }) => path));
  return hasFailed
    ? noticed(true)
    : notRun(
        CHECK.testsNotice,
        `The tests inside ${someOf(inseparable, 3)} go with its code, so they were not tried without it`,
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
