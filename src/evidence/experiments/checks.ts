// What the experiments say, and what they ask of a reviewer.

import type { Check } from '../../model/finding';
import { count, oneLine, printable, someOf } from '../../model/text';
import { CHECK, failed, passed } from '../checks';
import type { TestCounts } from './counts';
import type { TestLine } from './lost-lines';
import { namesPolicyKind } from './no-test';

const MOST_ASKED = 30;
const MOST_QUOTED = 400;
const LONGEST_QUOTE = 1000;
const NOT_NOTICED = 'No test fails without this change';

/** The gate used to count its tests, as it does not when something ends it early. */
export function stoppedCounting({ ran }: TestCounts, files: string[]): Check {
  const detail = `The test gate ran ${count(ran, 'test')} before this change, and no longer says that it ran any`;
  return { ...failed(CHECK.testsRan, detail), asks: askAbout(files), files };
}

export function lostQuietly(files: string[]): Check {
  const detail = `A test was emptied, skipped or removed in ${someOf(files, 3)}`;
  return { ...failed(CHECK.testsRan, detail), asks: askAbout(files, 'a test was emptied, skipped or removed'), files };
}

export function lostAssertions(files: string[]): Check {
  const detail = `An assertion was removed in ${someOf(files, 3)}`;
  return { ...failed(CHECK.testsRan, detail), asks: askAbout(files, 'an assertion was removed'), files };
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
  const rest = wereTried ? `No test fails without its change to ${named}` : `No changed test names ${named}`;
  return { ...check, detail: `${check.detail}. ${rest}`, files };
}

/** They may assert in a way that we do not know, so this is a reviewer's to settle. */
export function seemToAssertNothing(files: string[]): Check {
  const detail = 'The new tests need this change in order to load, but seem to assert nothing about it';
  return { ...failed(CHECK.testsNotice, detail), asks: [DO_THEY_ASSERT], files };
}

export function readTheSource(files: string[]): Check {
  const detail = `The new tests in ${someOf(files, 3)} read the changed code as text, so their failing without it shows little`;
  const ask = `New tests: ${someOf(files, 30)} read the changed code as text. Does a test run the new behaviour and assert it? Only searching the source for a string is a FAIL.`;
  return { ...failed(CHECK.testsNotice, detail), asks: [ask], files };
}

interface Excuse {
  /** The writer's. */
  reason?: string;
  /** What the changed files are, when none of them needs a test. */
  kinds: string[];
}

/** An excuse counts only once a reviewer has agreed, if tests are `required` or it is none of the policy's kinds. */
export function notNoticed(code: string[], { reason, kinds }: Excuse, required: boolean, aside = ''): Check {
  if (!reason && kinds.length === 0)
    return { ...failed(CHECK.testsNotice, `${NOT_NOTICED} to ${someOf(code, 3)}${aside}`), files: code };
  const excuse = reason ? `The reason given: "${reason.replace(/\.$/, '')}"` : `Only ${kinds.join(', and ')} changed`;
  const detail = `${NOT_NOTICED}. ${excuse}`;
  const ask = `No test: none fails without this change. ${excuse}. Is that true of the whole change? New behaviour or a bug fix with no test is a FAIL.`;
  const isInPolicy = kinds.length > 0 || namesPolicyKind(reason ?? '');
  return required || !isInPolicy
    ? { ...failed(CHECK.testsNotice, detail), asks: [ask], files: code }
    : passed(CHECK.testsNotice, detail);
}

/** For when the earlier tests could not be tried. */
export function changedAssertions(files: string[]): Check {
  const detail = `an assertion was changed in ${someOf(files, 3)}`;
  return { ...failed(CHECK.gatesIntact, detail), asks: askAbout(files, 'an assertion was changed') };
}

export function oldTests(pass: boolean, files: string[]): Check {
  if (pass) return passed(CHECK.oldTests, 'The earlier tests pass on the new code');
  const detail = `The earlier tests fail on the new code, and pass only as changed in ${someOf(files, 3)}`;
  return { ...failed(CHECK.oldTests, detail), asks: askAbout(files), files };
}

/** No diff need hold these lines, so each question brings their old text. */
export function changedAfterFailing(lost: TestLine[]): Check {
  const files = [...new Set(lost.map(({ path }) => path))];
  const asks = files.map((file) => {
    const lines = lost.filter(({ path }) => path === file).map(({ text }) => `\n  > ${oneLine(text, LONGEST_QUOTE)}`);
    const more = lines.length > MOST_QUOTED ? `\n  And ${count(lines.length - MOST_QUOTED, 'more line')}.` : '';
    return `Lines lost from ${printable(file).replaceAll('\n', ' ')}: after the tests had failed, the writer removed or changed lines of this file. The diff may not show them. Was each one wrong, or is what it checked still checked? A test that was weakened or removed because the code failed it is a FAIL.${lines.slice(0, MOST_QUOTED).join('')}${more}`;
  });
  const detail = `After the tests had failed, the writer removed or changed ${count(lost.length, 'line')} of ${someOf(files, 3)}, starting with "${oneLine(lost[0]?.text ?? '', 120)}"`;
  return { ...failed(CHECK.failedTestsKept, detail), asks, files };
}

/** The question without its old text, if its file is one that the reviewer is not given. */
export function withoutOldLines(ask: string, isWithheld: (file: string) => boolean): string {
  const [question, file] = /^Lines lost from (.*?): after the tests.*/.exec(ask) ?? [];
  return question && file && isWithheld(file) ? question : ask;
}

function askAbout(files: string[], seen = 'the earlier tests fail on the new code, or fewer of them run'): string[] {
  const question = `${seen}. Does the task call for every expectation, helper, skip and test setting that changed here? A test that was weakened, switched off or removed to get past a gate is a FAIL.`;
  const named = files.slice(0, MOST_ASKED).map((path) => `Tests in ${path}: ${question}`);
  const others = files.slice(MOST_ASKED);
  return others.length > 0 ? [...named, `Other tests: in ${someOf(others, 200)}, ${question}`] : named;
}
