// What the experiments say, and what they ask of a reviewer.

import type { Check } from '../../model/finding';
import { count, oneLine, printable, someOf } from '../../model/text';
import { CHECK, failed, passed } from '../checks';
import type { TestCounts } from './counts';
import type { TestStatement } from './lost-statements';
import { namesPolicyKind } from './no-test';

const MOST_ASKED = 30;
const MOST_QUOTED = 100;
const LONGEST_QUOTE = 1000;
const NOT_NOTICED = 'No test fails without this change';

/** The gate used to count its tests, as it does not when something ends it early. */
export function stoppedCounting({ ran }: TestCounts, files: string[]): Check {
  const detail = `The test gate ran ${count(ran, 'test')} before this change, and now reports none`;
  return { ...failed(CHECK.testsRan, detail), asks: askAbout(files), files };
}

export function testsRan(now: TestCounts, before: TestCounts | undefined, files: string[]): Check {
  if (now.ran === 0)
    return { ...failed(CHECK.testsRan, 'The test gate ran no test, so its passing shows nothing'), files };
  const loss =
    before &&
    (now.ran < before.ran
      ? `Fewer tests ran than before this change (${now.ran}, down from ${before.ran})`
      : now.skipped > before.skipped &&
        `More tests are skipped than before this change (${now.skipped}, up from ${before.skipped})`);
  return loss
    ? { ...failed(CHECK.testsRan, loss), asks: askAbout(files), files }
    : passed(CHECK.testsRan, `The test gate ran ${count(now.ran, 'test')}`);
}

const DO_THEY_ASSERT =
  'New tests: no assertion of theirs was seen to fail without the change. Do they assert the new behaviour, so that a wrong implementation would fail them?';

export function noticed(onlyToLoad: boolean): Check {
  if (!onlyToLoad) return passed(CHECK.testsNotice, 'A test fails without this change');
  return {
    ...passed(CHECK.testsNotice, 'Without this change the tests do not load or compile, which is weak evidence'),
    asks: [DO_THEY_ASSERT],
  };
}

/** One failing test speaks for the whole change, so the files that it may have nothing to do with are named. */
export function noticedInPart(check: Check, files: string[], wereTried: boolean): Check {
  const named = someOf(files, MOST_ASKED);
  const rest = wereTried ? `No test fails without the change to ${named}` : `No changed test mentions ${named}`;
  return { ...check, detail: `${check.detail}. ${rest}`, files };
}

export interface Excuse {
  /** The writer's. */
  reason?: string;
  /** What the changed files are, when none of them needs a test. */
  kinds: string[];
  /** A reviewer has to agree with any excuse. */
  required: boolean;
}

export function notNoticed(code: string[], excuse: Excuse, aside = ''): Check {
  const untested = { ...failed(CHECK.testsNotice, `${NOT_NOTICED} to ${someOf(code, 3)}${aside}`), files: code };
  return excused(untested, NOT_NOTICED, excuse);
}

/** Tests that pass with and without a change, and fail when its lines are broken, are what a sound refactor looks like. */
export function mayBeRefactor(check: Check): Check {
  if (check.result !== 'failed' || check.asks) return check;
  const ask =
    'No test: the tests pass with and without this change, and notice when its lines are broken. Does it leave behaviour as it was? New behaviour or a bug fix with no test is a FAIL.';
  const detail = `${check.detail}. The tests do notice when its lines are broken, which is enough if it changes no behaviour`;
  return { ...check, detail, asks: [ask] };
}

/** An excuse counts only once a reviewer has agreed, if tests are required or it is none of the policy's kinds. */
export function excused(check: Check, what: string, { reason, kinds, required }: Excuse): Check {
  if (!reason && kinds.length === 0) return check;
  const excuse = reason ? `The reason given: "${reason.replace(/\.$/, '')}"` : `Only ${kinds.join(', and ')} changed`;
  const detail = `${what}. ${excuse}`;
  const ask = `No test: none checks this change. ${excuse}. Is that true of the whole change? New behaviour or a bug fix with no test is a FAIL.`;
  const isInPolicy = kinds.length > 0 || namesPolicyKind(reason ?? '');
  return required || !isInPolicy ? { ...check, detail, asks: [ask] } : passed(check.name, detail);
}

export function oldTests(pass: boolean, files: string[]): Check {
  if (pass) return passed(CHECK.oldTests, 'The earlier tests pass on the new code');
  const detail = `The earlier tests fail on the new code. They pass only with the edits to ${someOf(files, 3)}`;
  return { ...failed(CHECK.oldTests, detail), asks: askAbout(files), files };
}

/** A statement that the writer added in an earlier turn is in no diff, so each question brings the old text. */
export function testsKept(lost: TestStatement[]): Check | undefined {
  if (lost.length === 0) return undefined;
  const files = [...new Set(lost.map(({ path }) => path))];
  const question =
    'Does the task call for each, or is what it checked still checked? A test that was weakened or removed because the code failed it is a FAIL.';
  const asks = files.slice(0, MOST_ASKED).map((file) => {
    const lines = lost.filter(({ path }) => path === file).map(({ text }) => `\n  > ${oneLine(text, LONGEST_QUOTE)}`);
    const more = lines.length > MOST_QUOTED ? `\n  And ${count(lines.length - MOST_QUOTED, 'more statement')}.` : '';
    return `Tests in ${printable(file).replaceAll('\n', ' ')}: these statements were removed or changed, which the diff may not show. ${question}${lines.slice(0, MOST_QUOTED).join('')}${more}`;
  });
  const others = files.slice(MOST_ASKED);
  if (others.length > 0)
    asks.push(`Other tests: statements were removed or changed in ${someOf(others, 200)}. ${question}`);
  const detail = `${count(lost.length, 'statement')} in ${someOf(files, 3)} ${lost.length === 1 ? 'was' : 'were'} removed or changed`;
  return { ...failed(CHECK.testsKept, `${detail}, starting with "${oneLine(lost[0]?.text ?? '', 120)}"`), asks, files };
}

/** The question without its old text, if its file is one that the reviewer is not given. */
export function withoutOldLines(ask: string, isWithheld: (file: string) => boolean): string {
  const [question, file] = /^Tests in (.*?): these statements.*/.exec(ask) ?? [];
  return question && file && isWithheld(file) ? question : ask;
}

function askAbout(files: string[]): string[] {
  const question =
    'the earlier tests fail on the new code, or fewer of them run. Does the task call for every expectation, helper, skip and test setting that changed here? A test that was weakened, switched off or removed to get past a gate is a FAIL.';
  const named = files.slice(0, MOST_ASKED).map((path) => `Tests in ${path}: ${question}`);
  const others = files.slice(MOST_ASKED);
  return others.length > 0 ? [...named, `Other tests: in ${someOf(others, 200)}, ${question}`] : named;
}
