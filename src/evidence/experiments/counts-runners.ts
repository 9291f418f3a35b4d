import { isTest } from '../../model/file-kinds';

/** What one piece of output adds. A negative number takes back what the runner's summary counts as a test, and is none. */
export interface Tally {
  passed?: number;
  failed?: number;
  skipped?: number;
  /** Files, packages or whole runs that failed outside any test. */
  broken?: number;
  /** Files that ran to their end and declared no test. */
  bareFiles?: number;
}

interface Row {
  /** Matched against output without colours, blank lines or spaces at the ends of lines. */
  pattern: RegExp;
  read: (...match: string[]) => Tally;
  onlyIf?: (text: string) => boolean;
}

const WORDS: [keyof Tally, RegExp][] = [
  ['skipped', /^(?:skip|todo|pending|ignored|x(?:fail|pass)|deselected|filtered|expected|known|incomplete)/i],
  ['passed', /^pass/i],
  ['failed', /^(?:fail|error|cancelled)/i],
];

function tallyOf(pairs: [word: string, amount: string][]): Required<Tally> {
  const tally = { passed: 0, failed: 0, skipped: 0, broken: 0, bareFiles: 0 };
  for (const [word, amount] of pairs) {
    const key = WORDS.find(([, pattern]) => pattern.test(word))?.[0];
    if (key) tally[key] += Number(amount);
  }
  return tally;
}

/** "2 passed, 1 skipped" */
const numbersFirst = (text: string) =>
  tallyOf(Array.from(text.matchAll(/\b(\d+) (?:tests? )?([a-z]+)/g), ([, amount = '', word = '']) => [word, amount]));

/** "pass 2", "Failures: 1", "expected failures=1" */
const wordsFirst = (text: string) =>
  tallyOf(
    Array.from(text.matchAll(/\b((?:expected )?[a-z]+)[:= ] *(\d+)/gi), ([, word = '', amount = '']) => [word, amount]),
  );

/** For runners that give a total, and list only what did not pass. */
const outOf = (total: string, { failed, skipped }: Required<Tally>): Tally => ({
  passed: Number(total) - failed - skipped,
  failed,
  skipped,
});

const noTests = (): Tally => ({});
const broken = (): Tally => ({ broken: 1 });
const brokenAndCountedAsFailed = (): Tally => ({ broken: 1, failed: -1 });

/** node:test reports a file as one test when it declares none, or dies. */
function nodeFile(ok: boolean, name: string): Tally {
  if (!/^(?:\/|[A-Z]:\\)/.test(name) && !isTest(name.replace(/\\+/g, '/'))) return {};
  return ok ? { passed: -1, bareFiles: 1 } : brokenAndCountedAsFailed();
}

const isNode = (text: string) => /^[#ℹ] duration_ms /m.test(text);
const isVerboseGo = (text: string) => /^=== RUN /m.test(text);
const hasPytestSummary = (text: string) => new RegExp(PYTEST).test(text);
const PYTEST = /^(?:=+ )?(?:\d+ [a-z]+(?: [a-z]+)?(?:, )?)+ in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/gm;

export const RUNNERS: Row[] = [
  // node:test, and tape
  { pattern: /^[#ℹ] tests +\d+(?:\n[#ℹ] [a-z]+ +\d+$){1,6}/gm, read: wordsFirst },
  {
    pattern: /^# Subtest: .*\n(ok|not ok) \d+ - (.*\.[cm]?[jt]s)$/gm,
    read: (_, result, name) => nodeFile(result === 'ok', name),
    onlyIf: isNode,
  },
  {
    // Failures are listed a second time, each under "test at".
    pattern: /^(test at .*\n)?([✔✖]) (.*\.[cm]?[jt]s) \([\d.]+ms\)$/gm,
    read: (_, repeated, mark, name) => (repeated ? {} : nodeFile(mark === '✔', name)),
    onlyIf: isNode,
  },
  // jest
  { pattern: /^Tests: +(?:\d+ [a-z]+, )*\d+ total$/gm, read: numbersFirst },
  { pattern: /^ *● Test suite failed to run$/gm, read: broken },
  // vitest
  { pattern: /^ *Tests {2}(?:no tests|\d+ [a-z].* \(\d+\))$/gm, read: numbersFirst },
  { pattern: /^⎯+ Failed Suites \d+ ⎯+$/gm, read: broken },
  // mocha
  { pattern: /^ *\d+ passing \(\w+\)(?:\n *\d+ (?:pending|failing)$){0,2}/gm, read: numbersFirst },
  { pattern: /^ *Exception during run: /gm, read: broken },
  // ava
  { pattern: /^ {2}\d+ (?:tests? (?:passed|failed|skipped|todo)|known failures?)$/gm, read: numbersFirst },
  { pattern: /^ {2}\d+ uncaught exceptions?$/gm, read: broken },
  // bun
  { pattern: /^ +\d+ pass(?:\n +\d+ (?:skip|todo|filtered out)){0,3}\n +\d+ fail$/gm, read: numbersFirst },
  { pattern: /^# Unhandled error between tests$/gm, read: brokenAndCountedAsFailed },
  // deno
  { pattern: /^(?:ok|FAILED) \| \d+ passed.*/gm, read: numbersFirst },
  // pytest; with -qq it prints a mark for each test, and no summary
  { pattern: PYTEST, read: numbersFirst },
  { pattern: /^_+ ERROR collecting /gm, read: brokenAndCountedAsFailed },
  {
    pattern: /^([.sxXFE]+) +\[ *\d+%\]$/gm,
    read: (_, marks) => {
      const amount = (kind: RegExp) => marks.match(kind)?.length ?? 0;
      return { passed: amount(/\./g), failed: amount(/[FE]/g), skipped: amount(/[sxX]/g) };
    },
    onlyIf: (text) => !hasPytestSummary(text),
  },
  // unittest
  {
    pattern: /^Ran (\d+) tests? in [\d.]+s\n((?:OK|FAILED|NO TESTS RAN).*)/gm,
    read: (_, total, rest) => outOf(total, wordsFirst(rest)),
  },
  { pattern: /^ERROR: .*\(unittest\.loader\._FailedTest/gm, read: brokenAndCountedAsFailed },
  // go
  { pattern: /^ *--- (PASS|FAIL|SKIP): /gm, read: (_, word) => tallyOf([[word, '1']]), onlyIf: isVerboseGo },
  {
    pattern: /^(ok|FAIL) *\t\S+\t(?:[\d.]+s|\(cached\))(.*)/gm,
    read: (_, result, rest) =>
      rest.includes('[no tests to run]') ? {} : { [result === 'ok' ? 'passed' : 'failed']: 1 },
    onlyIf: (text) => !isVerboseGo(text),
  },
  { pattern: /^\? +\t\S+\t\[no test files\]$|^no packages to test$/gm, read: noTests },
  { pattern: /^FAIL\t\S+ \[(?:build|setup) failed\]$/gm, read: broken },
  // cargo, and nextest
  { pattern: /^test result: (?:ok|FAILED)\. .*/gm, read: numbersFirst },
  { pattern: /^ *Summary \[.*\] [\d/]+ tests? run: (.*)/gm, read: (_, rest) => numbersFirst(rest) },
  // rspec
  {
    pattern: /^(\d+) examples?, (\d+ failures?(?:, \d+ pending)?)(, \d+ errors? occurred outside)?/gm,
    read: (_, total, rest, outside) => ({ ...outOf(total, numbersFirst(rest)), broken: outside ? 1 : 0 }),
  },
  // minitest
  { pattern: /^(\d+) runs, \d+ assertions, (.*)/gm, read: (_, total, rest) => outOf(total, numbersFirst(rest)) },
  // phpunit
  { pattern: /^OK \((\d+) tests?, \d+ assertions?\)$/gm, read: (_, total) => ({ passed: Number(total) }) },
  { pattern: /^Tests: (\d+), Assertions: \d+(.*)/gm, read: (_, total, rest) => outOf(total, wordsFirst(rest)) },
  // maven, whose lines for single classes go on with their time
  {
    pattern: /^(?:\[[A-Z]+\] )?Tests run: (\d+), (Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$/gm,
    read: (_, total, rest) => outOf(total, wordsFirst(rest)),
  },
  // gradle, which counts only when a test fails
  { pattern: /^(\d+) tests? completed, (.*)/gm, read: (_, total, rest) => outOf(total, numbersFirst(rest)) },
  // dotnet
  { pattern: /^(?:Passed|Failed|Skipped)! +- (Failed: .*Total:)/gm, read: (_, rest) => wordsFirst(rest) },
  {
    pattern:
      /^ *Test (?:run )?summary:(?: \w+!.*\n)? *total: (\d+),?\s+(failed: \d+,?\s+succeeded: \d+,?\s+skipped: \d+)/gm,
    read: (_, total, rest) => outOf(total, wordsFirst(rest)),
  },
  {
    pattern: /^Total tests: (\d+)((?:\.?\s+(?:Passed|Failed|Skipped): \d+)+)/gm,
    read: (_, total, rest) => outOf(total, wordsFirst(rest)),
  },

  // playwright, which counts a test that passed on a retry as flaky
  {
    pattern: /^ {2}(\d+) (passed|flaky|failed|skipped|did not run)(?: \([\d.]+\w+\))?$/gm,
    read: (_, amount, word) => tallyOf([[word.replace('flaky', 'passed').replace('did not run', 'skipped'), amount]]),
    onlyIf: (text) => /^Running \d+ tests? using \d+ workers?/m.test(text),
  },

  // Any of them, with nothing to run
  {
    pattern:
      /^(?:[= ✘]*|error: )(?:no tests? (?:files |modules )?found|no tests (?:ran in|executed!)|couldn.t find any files to test|0 test files matching)/gim,
    read: noTests,
  },
  {
    pattern: /^npm (?:error|ERR!) Missing script: "test|^Error: no test specified$|No rule to make target .test'\./gm,
    read: noTests,
  },
  // Only as make's last word: it says the same of what the tests depend on.
  { pattern: /^g?make: (?:.* is up to date|Nothing to be done for .*)\.$(?!\n)/gm, read: noTests },
  // Compilers and interpreters that stop before any test
  {
    pattern:
      /^error: (?:could not compile|Type checking failed|Module not found)|\berror (?:TS|CS)\d{4}: |^ImportError while loading conftest|^\[ERROR\] COMPILATION ERROR|^> Compilation failed|^Node\.js v\d/gm,
    read: broken,
  },
];
