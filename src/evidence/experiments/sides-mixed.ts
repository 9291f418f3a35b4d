import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Fields, fieldsOf, isFields, parseJson } from '../../model/unknown';
import { inlineTestsOf } from '../syntax/kinds';
import { parse } from '../syntax/parse';
import { isTestGate } from './test-gates';

/** A file's text, parted. Each keeps its order. */
export interface Parts {
  code: string;
  tests: string;
}

type Mix = (code: string, tests: string) => string | undefined | Promise<string | undefined>;

const MIXES: [name: RegExp, mix: Mix][] = [
  [/^package\.json$/, mixPackage],
  [/^pyproject\.toml$/, bySplit(sections(/^tool\.(?:pytest|coverage|tox)\b/))],
  [/^setup\.cfg$/, bySplit(sections(/^(?:tool:pytest|coverage:|tox:|testenv)/))],
  [/^tox\.ini$/, bySplit(sections(/^(?:pytest$|coverage:|tox$|testenv)/))],
  [/^Cargo\.toml$/, mixCargo],
  [/^(?:GNUm|M|m)akefile$/, bySplit(splitMakefile)],
  [/\.rs$/, bySplit(splitRust)],
];

/**
 * The file `code`, with its test parts replaced by those of another version of it, `tests`. It is `code` itself when
 * their test parts agree, and `tests` itself when nothing else differs. A version that does not exist is ''.
 * Undefined when this kind of file has no test parts, or they cannot be told from the rest.
 */
export async function withTestPartsOf(path: string, code: string, tests: string): Promise<string | undefined> {
  return MIXES.find(([name]) => name.test(posix.basename(path)))?.[1](code, tests);
}

const same = (one: string, other: string) => {
  const lines = (text: string) => text.split(/\r?\n/).filter((line) => line.trim());
  return isDeepStrictEqual(lines(one), lines(other));
};
const ended = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
const linesOf = (text: string) => ended(text).split(/(?<=\n)/);

function bySplit(split: (text: string) => Parts | undefined | Promise<Parts | undefined>): Mix {
  return async (code, tests) => {
    const [ours, theirs] = [await split(code), await split(tests)];
    if (!ours || !theirs) return undefined;
    if (same(ours.tests, theirs.tests)) return code;
    return same(ours.code, theirs.code) ? tests : ended(ours.code) + theirs.tests;
  };
}

/** Undefined when a test lies inside another item, and so cannot be moved. */
async function splitRust(text: string): Promise<Parts | undefined> {
  const file = await parse('.rs', text);
  const tests = file ? inlineTestsOf(file) : [];
  if (!file || tests.some(({ parent }) => parent !== file.root)) return undefined;
  const parts = { code: '', tests: '' };
  let from = 0;
  for (const item of file.root.children) {
    const end = item.end + (/^\r?\n/.exec(text.slice(item.end, item.end + 2))?.[0].length ?? 0);
    parts[tests.includes(item) ? 'tests' : 'code'] += text.slice(from, end);
    from = end;
  }
  return { ...parts, code: parts.code + text.slice(from) };
}

const SECTION = /^\[\[?([\w.:"' ,{}-]+)\]\]?\s*(?:[#;].*)?$/;

function sections(forTests: RegExp): (text: string) => Parts {
  return (text) => {
    const parts = { code: '', tests: '' };
    let side: keyof Parts = 'code';
    for (const line of linesOf(text)) {
      const name = SECTION.exec(line.trimEnd())?.[1]?.replace(/["' ]/g, '');
      if (name !== undefined) side = forTests.test(name) ? 'tests' : 'code';
      parts[side] += line;
    }
    return parts;
  };
}

const CARGO_SWITCH = /^\s*(?:test|doctest|autotests|harness)\s*=\s*(?:true|false)\b/;
const cargoSections = sections(/^(?:test|profile\.test)$/);

/** Besides `[[test]]`, a target's own section can switch its tests off. */
function mixCargo(code: string, tests: string): string | undefined {
  const [ours, theirs] = [cargoSections(code), cargoSections(tests)];
  const [kept, other] = [cargoTargets(ours.code), cargoTargets(theirs.code)];
  const switches = (targets: typeof kept) =>
    [...targets].flatMap(([id, target]) => (target.tests ? id + target.tests : []));
  if (same(ours.tests, theirs.tests) && isDeepStrictEqual(switches(kept), switches(other))) return code;
  // `[lib]` is implied, so one version may have it only to hold a switch.
  if (kept.get('lib 0')?.code.trim() === '[lib]' && !other.has('lib 0')) kept.delete('lib 0');
  const mixed = [...kept].map(([id, target]) => target.code + (other.get(id)?.tests ?? ''));
  const library = !kept.has('lib 0') && other.get('lib 0')?.tests;
  const text = mixed.join('') + (library ? `[lib]\n${library}` : '') + theirs.tests;
  return same(text, tests) ? tests : text;
}

function cargoTargets(text: string): Map<string, Parts> {
  let target = { code: '', tests: '' };
  const targets = new Map([['', target]]);
  const seen = new Map<string, number>();
  for (const line of linesOf(text)) {
    const name = SECTION.exec(line.trimEnd())?.[1];
    if (name !== undefined) {
      const nth = seen.get(name) ?? 0;
      seen.set(name, nth + 1);
      target = { code: '', tests: '' };
      targets.set(`${name} ${nth}`, target);
    }
    target[CARGO_SWITCH.test(line) ? 'tests' : 'code'] += line;
  }
  return targets;
}

const MAKE_RULE = /^([^\s:=#][^:=#]*)::?(?![:=])/;
const isTestTarget = (name: string) => /^[\w:-]+$/.test(name) && isTestGate(`make ${name}`, '');

function splitMakefile(text: string): Parts | undefined {
  const parts = { code: '', tests: '' };
  let side: keyof Parts = 'code';
  let conditions = 0;
  for (const line of ended(text).split(/(?<=(?<!\\\r?)\n)/)) {
    if (/^(?:ifn?eq|ifn?def|define)\b/.test(line)) conditions++;
    const [, targets = ''] = MAKE_RULE.exec(line) ?? [];
    const names = (list: string) => list.split(/[\s\\]+/).filter(Boolean);
    if (targets.trim() === '.PHONY' && conditions === 0) {
      for (const name of names(line.slice(line.indexOf(':') + 1).replace(/#.*/, '')))
        parts[isTestTarget(name) ? 'tests' : 'code'] += `.PHONY: ${name}\n`;
      continue;
    }
    const wasTest = side === 'tests';
    if (!/^(?:\t|\s*$|#)/.test(line)) side = targets && names(targets).every(isTestTarget) ? 'tests' : 'code';
    // Moving a rule out of a condition, or half of its recipe, would change what it does.
    if (conditions > 0 && (side === 'tests' || wasTest)) return undefined;
    if (/^(?:endif|endef)\b/.test(line)) conditions--;
    parts[side] += line;
  }
  return parts;
}

const RUNNER_KEYS = ['jest', 'vitest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'jasmine'];

function mixPackage(code: string, tests: string): string | undefined {
  const [ours, theirs] = [code, tests].map((text) => (text === '' ? {} : parseJson(text)));
  if (!isFields(ours) || !isFields(theirs)) return undefined;
  const [ourScripts, theirScripts] = [fieldsOf(ours.scripts), fieldsOf(theirs.scripts)];
  const runsTests = (name: string) =>
    isTestGate(`npm run ${name.replace(/^(?:pre|post)(?=test)/, '')}`, `${ourScripts[name]}\n${theirScripts[name]}`);
  const scripts = withKeysOf(
    ourScripts,
    theirScripts,
    Object.keys({ ...ourScripts, ...theirScripts }).filter(runsTests),
  );
  const mixed = withKeysOf(ours, theirs, RUNNER_KEYS);
  if (Object.keys(scripts).length > 0 || (ours.scripts && theirs.scripts)) mixed.scripts = scripts;
  else if (Object.keys(ourScripts).length > 0) delete mixed.scripts;
  if (isDeepStrictEqual(mixed, ours)) return code;
  return isDeepStrictEqual(mixed, theirs) ? tests : `${JSON.stringify(mixed, null, 2)}\n`;
}

function withKeysOf(ours: Fields, theirs: Fields, keys: string[]): Fields {
  const entries = Object.entries({ ...ours, ...Object.fromEntries(keys.map((key) => [key, theirs[key]])) });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
