import { stripVTControlCharacters } from 'node:util';
import { RUNNERS, type Tally } from './counts-runners';

export interface TestCounts {
  /** Tests that passed or failed. Go without `-v` names no tests, so there a package counts as one. */
  ran: number;
  /** Of those that ran. A file that did not load is not among them. */
  failed: number;
  /** Skipped, to do, ignored, expected to fail or filtered out. */
  skipped: number;
  /** Something failed, and only because code was missing or did not compile. */
  failedToLoad: boolean;
}

// Every pattern reads a few lines at most, so cutting long lines keeps the time linear.
const LONGEST_LINE = 400;
/** What turbo, pnpm, concurrently and docker compose put before a workspace's lines. */
const WORKSPACE_PREFIX = /^(?:(?!Total )[@\w./-]+[: ]test[\w:-]*: |\[(?![A-Z]+\])[\w:@/-]+\] |[\w-]+-\d+ +\| )/;

const DID_NOT_LOAD =
  /cannot find (?:module|package)|module not found|does not provide an export|export (?:named )?'.*' not found|failed to (?:resolve import|load url)|\b(?:Syntax|Import|ModuleNotFound|Indentation|Load)Error\b|uninitialized constant|\b(?:error )?(?:TS|CS)\d{4}\b|could not compile|\[(?:build|setup) failed\]|COMPILATION ERROR|Compilation failed/i;
/** How a missing export shows where imports are not checked before they are used. */
const MISSING_EXPORT = /is not a (?:function|constructor)|module '[\w.]+' has no attribute/;
const ERROR_LINE =
  /^(?:E|#|error:)? *(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?: .*|^ +error: '(?!test failed|\d+ subtests? failed).*/gm;
const FAILED_ASSERTION =
  /AssertionError|ERR_ASSERTION|^E +(?:assert|Failed:) |^ *(?:error: )?expect\(.*\)\.|^ *Difference \(|^ *--- FAIL: |panicked at/m;

/** What a test gate's output says about its tests, summed over every summary in it. Undefined when it does not tell. */
export function readTestOutput(output: string): TestCounts | undefined {
  const text = plain(output);
  const tallies = RUNNERS.filter(({ onlyIf }) => onlyIf?.(text) ?? true).flatMap(({ pattern, read }) =>
    Array.from(text.matchAll(pattern), (match) => read(...match)),
  );
  const sum = (key: keyof Tally) =>
    Math.max(
      0,
      tallies.reduce((total, tally) => total + (tally[key] ?? 0), 0),
    );
  const failed = sum('failed');
  const counts = {
    ran: sum('passed') + failed,
    failed,
    skipped: sum('skipped'),
    failedToLoad: onlyFailedToLoad(text, failed, sum('broken')),
  };
  if (counts.ran > 0 || counts.skipped > 0 || counts.failedToLoad) return counts;
  // A file that declares no test may be empty or a script of bare assertions, and a crash says nothing of the tests.
  return tallies.length > 0 && sum('bareFiles') === 0 && sum('broken') === 0 ? counts : undefined;
}

function plain(output: string): string {
  return output
    .split(/\r\n|[\r\n]/)
    .map((line) =>
      stripVTControlCharacters(line.slice(0, LONGEST_LINE * 2))
        .slice(0, LONGEST_LINE)
        .replace(WORKSPACE_PREFIX, '')
        .trimEnd(),
    )
    .filter(Boolean)
    .join('\n');
}

function onlyFailedToLoad(text: string, failed: number, broken: number): boolean {
  if (failed + broken === 0 || FAILED_ASSERTION.test(text)) return false;
  if (failed === 0) return DID_NOT_LOAD.test(text) || MISSING_EXPORT.test(text);
  const errors = text.match(ERROR_LINE) ?? [];
  return errors.length >= failed && errors.every((line) => DID_NOT_LOAD.test(line) || MISSING_EXPORT.test(line));
}

/** Whether output shows that code did not compile, or was missing. */
export function showsUnloadable(output: string): boolean {
  return DID_NOT_LOAD.test(plain(output)) || /^\S+:\d+(?::\d+)?: (?:fatal )?error\b/m.test(output);
}
