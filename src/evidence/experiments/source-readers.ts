// A test that searches the source fails without a change and passes with it, whatever the code does.

import { posix } from 'node:path';
import { isSource } from '../../model/file-kinds';
import type { TestText } from './assertions';
import { withoutComments } from './comments';

const READS = /\b(?:readFile(?:Sync)?|ReadFile|read_text|read_to_string|include_str!|File\.read|open)\(/;
const WRITES = /\bopen\(.*['"][wa]b?['"]/;
const ASKS_FOR_SOURCE = /\bgetsource\(/;
/** A script with no exports is tested by reading it and then running it. */
const RUNS_TEXT = /\b(?:runIn\w+|eval|JSDOM|new Function|new (?:vm\.)?Script)\(|(?<!\.)\bexec\(/;
const NAMES_A_VALUE = /^\s*(?:(?:const|let|var)\s+)?(\w+)\s*:?=(?!.*\b(?:require|import|spawn\w*|exec\w*|run)\()/;

/** The test files whose new lines read one of the `changed` source files as text. */
export function sourceReaders(tests: TestText[], changed: string[]): string[] {
  const sources = changed.filter(isSource);
  const isReader = ({ path, before, after }: TestText) => {
    // With its folder, since a test may well read some output that is also called index.js.
    const names = sources.map((source) =>
      source.split('/').slice(posix.dirname(source) === posix.dirname(path) ? -1 : -2),
    );
    const namesOne = (line: string) => {
      const parts = line.split(/['"`/\\]/);
      return names.some((name) => name.every((part) => parts.includes(part)));
    };
    const text = withoutComments(path, after);
    const lines = text.split('\n');
    const known = new Set(withoutComments(path, before).split('\n'));
    const aliases = lines.filter(namesOne).flatMap((line) => NAMES_A_VALUE.exec(line)?.[1] ?? []);
    const readsOne = (line: string) =>
      READS.test(line) &&
      !WRITES.test(line) &&
      (namesOne(line) || line.split(/\W+/).some((word) => aliases.includes(word)));
    const added = lines.filter((line) => !known.has(line));
    return !RUNS_TEXT.test(text) && added.some((line) => ASKS_FOR_SOURCE.test(line) || readsOne(line));
  };
  return tests.filter(isReader).map(({ path }) => path);
}
