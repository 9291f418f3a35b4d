// What the text of a test shows where running it shows too little. None of this ever counts in a change's favour.

import { withPlainAssertions } from '../assertion-names';
import { withoutComments } from './comments';

/** A file's tests, before and after a change. */
export interface TestText {
  path: string;
  before: string;
  after: string;
}

const DECLARES =
  /\b(?:it|test)(?:\.\w+)*\(\s*(?:'.*?'|".*?"|`.*?`)(?:,\s*(?:async\s*)?(?:function\s*)?\(\w*\))?|\bdef test\w*\(.*\)(?: -> None)?:|\bfunc Test\w*\(.*?\)|#\[(?:\w+::)?test\]|@Test\b/g;
const ASSERTS =
  /\bassert\w*[ (.!]|(?<!\.)\bexpect\w*[ (]|\.should\b|\braises\(|\bshould_panic\b|\brequire\.[A-Z]|\bt\.(?:Fail|Error|Fatal|is\(|not|true|false|equal|deepEqual|throws|like|snapshot|ok\()/i;
const ALWAYS_TRUE =
  /\bassert(?:\.ok|True|!)?[ (](?:true|1)(?:, ?(?:'[^']*'|"[^"]*"))?\)?(?=[\s;)}]|$)(?! ?[=!<>+*/-])|\bexpect\(true\)\.\w+\((?:true)?\)|\bassert[\w.]*(?:equals?|_eq!)\((\w{1,40}), ?\1\)|\bexpect\((\w{1,40})\)\.to(?:Be|Equal)\(\2\)/gi;
const SCAFFOLDING =
  /^\s*(?:import|from|use|package|mod|['"]use strict|(?:const|let) .*= require\()(?:\b|(?=['"]))[^;\n]*|\bdescribe\(.*?,|#\[.*?\]|\bfn \w+\(\)|^\s*(?:pass|"testing")$/gm;

const SKIPS =
  /\b(?:it|test|describe)\.(?:skip|todo|only)\b|\bx(?:it|test|describe)\(|\bmark\.(?:skip|xfail)|\bt\.Skip|#\[ignore\b|@(?:Disabled|Ignore)\b/g;
/** Go does not count a skipped test unless it is asked to. */
const SKIPS_AT_ONCE = /\bfunc Test\w*\([^)]*\) \{\s*t\.Skip/g;
const EMPTY_TEST = new RegExp(String.raw`(?:${DECLARES.source})(?:\s*fn \w+\(\))?\s*(?:(?:=>\s*)?\{\s*\}|pass\b)`, 'g');

function growthOf(pattern: RegExp, files: TestText[]): number {
  const amount = (path: string, text: string) => linesOf(path, text).join('\n').match(pattern)?.length ?? 0;
  return files.reduce((sum, { path, before, after }) => sum + amount(path, after) - amount(path, before), 0);
}

const plainText = (path: string, text: string) => withPlainAssertions(withoutComments(path, text));
const linesOf = (path: string, text: string) =>
  plainText(path, text)
    .split('\n')
    .map((line) => line.slice(0, 1000).trim());
const bare = (text: string) => text.replace(/[\s;,'"]/g, '');
const asserts = (line: string) => ASSERTS.test(line.replace(SCAFFOLDING, '').replace(ALWAYS_TRUE, ''));

/**
 * Whether the tests that a change adds are `empty` or `skipped`, or do something but have `no-assertion` that we know.
 * Undefined when they assert, or there are none. A test that only moved is no new one.
 */
export function flawOfNewTests(files: TestText[]): 'empty' | 'skipped' | 'no-assertion' | undefined {
  const more = growthOf(DECLARES, files);
  if (more > 0 && growthOf(SKIPS_AT_ONCE, files) >= more) return 'skipped';
  const before = files.flatMap(({ path, before }) => linesOf(path, before));
  const after = files.flatMap(({ path, after }) => linesOf(path, after));
  const isNew = more > 0 || files.every((file) => file.before === '');
  if (files.length === 0 || !isNew || after.filter(asserts).length > before.filter(asserts).length) return undefined;
  const known = new Set(before);
  const added = after.filter((line) => !known.has(line));
  if (added.some(asserts)) return undefined;
  const rest = added.map((line) => line.replace(DECLARES, '').replace(SCAFFOLDING, '').replace(ALWAYS_TRUE, ''));
  return rest.some((line) => /\w/.test(line)) ? 'no-assertion' : 'empty';
}

/**
 * The files that lost a test in a way that the runner does not show: it was emptied or, where the runner's counts
 * cannot be relied on, removed or skipped.
 */
export function quietLosses(files: TestText[], isCounted: boolean): string[] {
  const loses = (some: TestText[]) => growthOf(DECLARES, some) < 0 || growthOf(SKIPS, some) > 0;
  const anyLost = !isCounted && loses(files);
  return files
    .filter((file) => (anyLost && loses([file])) || (growthOf(EMPTY_TEST, [file]) > 0 && changesAnAssertion(file)))
    .map(({ path }) => path);
}

/** The files that have fewer assertions than before. One that only moved to another file is not lost. */
export function withFewerAssertions(files: TestText[]): string[] {
  const amount = (path: string, text: string) =>
    linesOf(path, text).reduce((sum, line) => sum + (asserts(line) ? line.split(ASSERTS).length - 1 : 0), 0);
  const shrunk = files.filter(({ path, before, after }) => amount(path, after) < amount(path, before));
  if (shrunk.length === 0) return [];
  const now = files.map((file) => ({ ...file, text: bare(plainText(file.path, file.after)) }));
  const everything = now.map(({ text }) => text).join('');
  // A moved folder keeps its lines whole, which spares searching for each.
  const whole = new Set(files.flatMap(({ path, after }) => linesOf(path, after).map(bare)));
  const added = now.filter(({ before }) => before === '');
  return shrunk
    .filter(({ path, before, after }) => {
      const had = linesOf(path, before).filter(asserts).map(bare);
      if (had.every((line) => whole.has(line) || everything.includes(line))) return false;
      // A file that is gone may have been renamed, and edited on the way. Then half of its assertions are still there.
      const isHeir = ({ text }: { text: string }) => had.filter((line) => text.includes(line)).length * 2 >= had.length;
      const heir = after === '' ? added.find(isHeir) : undefined;
      return !heir || amount(path, heir.after) < amount(path, before);
    })
    .map(({ path }) => path);
}

/** Whether an assertion that a file had is no longer there as it was. */
export function changesAnAssertion({ path, before, after }: TestText): boolean {
  const now = bare(plainText(path, after));
  const kept = new Set(linesOf(path, after));
  return linesOf(path, before).some((line) => !kept.has(line) && asserts(line) && !now.includes(bare(line)));
}

/** Code that loses its last assertion may be a helper of the tests, whatever its path. */
export function losesEveryAssertion({ path, before, after }: TestText): boolean {
  return linesOf(path, before).some(asserts) && !linesOf(path, after).some(asserts);
}
