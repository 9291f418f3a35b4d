import fs from 'node:fs';
import fc from 'fast-check';
import matter from 'gray-matter';
import { expect, test } from 'vitest';
import { applyEdit, changeFile } from '../../src/cockpit/edit/edit';
import { addToField, setFields } from '../../src/cockpit/edit/fields';
import { setAction, setFocus } from '../../src/cockpit/edit/now-page';
import { readFrontMatter } from '../../src/cockpit/read/front-matter';
import { outlineOf } from '../../src/cockpit/read/markdown';
import { parseNow } from '../../src/cockpit/read/now';
import { parseLog, parsePrompt } from '../../src/cockpit/read/records';
import { folder } from '../support/sandbox';
import { healthy, LAST_LOG, prompt, SHIPPED } from './project';

const read = (text) =>
  Object.fromEntries([...readFrontMatter(text).fields].map(([key, { values }]) => [key, values.map((v) => v.text)]));
// One entry that is not YAML must not change how the others read.
const BESIDE = ['', 'note: a: b\n'];

test.each(['dépendances', '2fa', '依存', 'a.b/c', '"x: y"', '__proto__', '$ref', "l'état", '(old)'])(
  'the key %s and its list outlive an edit of the key above',
  (key) => {
    for (const beside of BESIDE) {
      const text = (id) => prompt(`${beside}session_id: ${id}\n${key}:\n  - a # one\n  - b\nstatus: queued`);
      expect(setFields(text('pending'), { session_id: 'x' })).toBe(text('x'));
    }
  },
);

test('a line that belongs to no key outlives an edit of the key above', () => {
  const text = (id) => prompt(`session_id: ${id}\nsee also\n  - a`);
  expect(setFields(text('pending'), { session_id: 'x' })).toBe(text('x'));
});

test.each([
  ['\n  [a.md, b.md]', [3, 3]],
  ['\n  [\n    a.md,\n    b.md,\n  ]', [4, 5]],
  ["['a.md',\n  'b.md'] # two", [2, 3]],
  ['|\n  a.md\n  b.md', [3, 3]],
  ['>-\n  a.md,\n  b.md', [3, 3]],
  ['\n  a.md,\n  b.md', [3, 3]],
  ['&logs\n  # first\n  - a.md\n  - !!str b.md', [4, 5]],
  ['"a.md", "b.md"', [2, 2]],
  ['\n\t- `a.md`\n\t- “b.md”', [3, 4]],
  ['\n\t[`a.md`,\n\t`b.md`]', [3, 4]],
])('session_log: %j names two logs on their lines, and takes a third', (value, lines) => {
  for (const beside of BESIDE) {
    const text = prompt(`session_log: ${value}\n${beside}status: shipped`);
    const logs = (from) => parsePrompt(from, 'p.md', []).logs;
    expect(logs(text)).toMatchObject([
      { text: 'a.md', line: lines[0] },
      { text: 'b.md', line: lines[1] },
    ]);
    const added = logs(addToField(text, 'session_log', 'c.md')).map((log) => log.text);
    expect(added.join(', ')).toBe('a.md, b.md, c.md');
  }
});

test.each([
  ['k: "one\n  # two"', ['one # two']],
  ["k: 'it''s'", ["it's"]],
  ['k: "caf\\u00e9"', ['café']],
  ['k: |\n  status: no\n  # kept', ['status: no\n# kept']],
  ['k: [0.10, 007, 1e3, no, 2026-01-02]', ['0.10', '007', '1e3', 'no', '2026-01-02']],
  ['k: [slice 1: done, b]', ['slice 1: done', 'b']],
  ['k:tight', ['tight']],
  ['k\u00a0:\u00a0French', ['French']],
  ['k: "logs\\a\\26.md"', ['logs\\a\\26.md']],
  ['k: [a] and [b]', ['[a] and [b]']],
  ['k: !!js/function "function () {}"', ['!!js/function "function () {}"']],
])('%j is read', (entry, values) => {
  for (const beside of BESIDE)
    expect(read(prompt(`${beside}${entry}\nempty:\nz: 1`))).toMatchObject({ k: values, empty: [], z: ['1'] });
});

test.each(['did a\n  did b', 'one: done\n  two:\n    - a'])('progress that is %j gets one more line', (said) => {
  const added = said.includes(':') ? 'three: done' : 'did c';
  expect(addToField(prompt(`progress:\n  ${said}`), 'progress', added)).toBe(
    prompt(`progress:\n  ${said}\n  ${added}`),
  );
});

test('a comma in quotes is part of a name that exists, and otherwise parts two', async () => {
  expect(parseLog(prompt("phase: ['auth, part 1', billing]"), 'l.md', []).phases).toEqual(['auth, part 1', 'billing']);
  const project = healthy();
  project.setState({ phases_shipped: ['phase-0', 'phase-1', 'auth, part 1', 'billing'] });
  project.replace(LAST_LOG, 'phase: phase-1', `phase: ['auth, part 1', "phase-1, billing"]`);
  project.replace(SHIPPED, /session_log: .*/, `session_log:\n  ["${LAST_LOG},\n    ${LAST_LOG}"]`);
  expect(await project.verdicts()).toEqual([]);
});

test('a key that is set twice is named with both lines, and keys that only look alike are not', () => {
  expect(readFrontMatter(prompt('é: [a]\nx: 1\né: b')).fault).toEqual({
    line: 4,
    message: expect.stringMatching(/"é".*twice.*line 2\b/),
  });
  expect(readFrontMatter(prompt('status: [a]\nStatus: b')).fault.line).toBe(3);
  expect(readFrontMatter(prompt('a-b: 1\na_b: 2')).fault).toBeUndefined();
});

test('aliases are read and never multiplied, and nothing is cached, run or inherited', () => {
  const levels = Array.from({ length: 30 }, (_, at) => `l${at + 1}: &l${at + 1} [*l${at}, *l${at}, *l${at}]`);
  const text = prompt(`l0: &l0 [x]\n${levels.join('\n')}\nphase: *l0\n__proto__: {status: shipped}`);
  expect(read(setFields(text, { slug: 'a' }))).toMatchObject({ phase: ['x'], l30: ['*l29', '*l29', '*l29'] });
  expect(parsePrompt(text, 'p.md', []).status).toBe('');
  for (const language of ['js', 'javascript', 'coffee']) {
    readFrontMatter(`---${language}\n{status: (globalThis.ran = 1)}\n---\n`);
    readFrontMatter(`---\n---${language}\n{status: (globalThis.ran = 1)}\n---\n`);
  }
  expect([globalThis.ran, {}.status, matter.cache]).toEqual([undefined, undefined, {}]);
});

test.each(['status: &s queued\nwas: *s', 'status: &s queued\nwas: [[*s]]', '{status: queued, owner: me}'])(
  'an edit that would change more of %j is refused',
  (block) => {
    const { root } = folder({ 'p.md': prompt(block) });
    expect(() => changeFile(root, 'p.md', (text) => setFields(text, { status: 'shipped' }))).toThrow(
      'p.md: "status" cannot be set',
    );
  },
);

test('front matter reads as the library reads it, before and after an edit', () => {
  const word = fc.constantFrom(
    ...'a é 2fa 0.10 007 no null x:y it\'s " # #1 , [ ] { - | > * & ! : \\ status:'.split(' '),
  );
  const words = fc.array(fc.tuple(word, fc.constantFrom(' ', ' ', ' ', '\n')), { minLength: 1, maxLength: 9 });
  const scalar = words.map((parts) => parts.flat().join('').trim());
  const key = fc.constantFrom('session_id', 'session_log', 'dépendances', '2fa', 'a b', 'x: y', '#', '-', 'notes');
  const data = fc.dictionary(key, fc.oneof(scalar, fc.array(scalar, { maxLength: 3 })), {
    minKeys: 1,
    noNullPrototype: true,
  });
  const style = fc.record({
    flowLevel: fc.constantFrom(-1, 1),
    lineWidth: fc.constantFrom(12, 80),
    indent: fc.constantFrom(2, 4),
    noArrayIndent: fc.boolean(),
    wrapped: fc.boolean(),
  });
  const library = (text) => matter(text, {}).data;
  // Not all that the library writes in flow style, or that is then wrapped, is YAML.
  const isYaml = (text) => {
    try {
      return Boolean(library(text));
    } catch {
      return false;
    }
  };
  const asLists = (fields) => Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, [value].flat()]));
  fc.assert(
    fc.property(data, style, scalar, fc.constantFrom('\n', '\r\n'), (fields, options, value, end) => {
      const dumped = matter.stringify({ content: 'Body\n' }, fields, options);
      const text = (options.wrapped ? dumped.replaceAll(', ', ',\n      ') : dumped).replaceAll('\n', end);
      fc.pre(isYaml(text));
      expect(read(text)).toEqual(asLists(library(text)));
      expect(library(setFields(text, { session_id: value }))).toEqual({ ...library(text), session_id: value });
      const { session_log: logs, ...others } = library(addToField(text, 'session_log', 'new.md'));
      expect({ ...others, session_log: library(text).session_log }).toEqual(library(text));
      expect([logs].flat().at(-1)).toMatch(/(?:^|\n)new\.md$/);
    }),
    { seed: 11, numRuns: 500 },
  );
});

test('a heading may be underlined with dashes', () => {
  const text = 'Now\n===\n\nFocus\n---\nStatus: going well\n\n1 hour\n------\n\nTest.\n\nNext actions\n---\n';
  expect(parseNow(text, 'now.md')).toMatchObject({
    focus: { text: 'Status: going well', line: 6 },
    actions: [{ budget: '1 hour', text: 'Test.' }],
  });
  expect(setAction(setFocus(text, 'New'), 'Half a day', 'All.')).toBe(
    `${text.replace('Status: going well', 'New')}\n### Half a day\n\nAll.\n`,
  );
});

test.each(['Ship it\n---\n\n## B', 'Ship it.\n---\ntext\n## B', '- item\n---\ntext\n## B', '## B\n\nShip it\n---\n'])(
  'the dashes in %j are a rule',
  (body) => {
    expect(outlineOf(`## A\n\n${body}`).headings.map(({ text }) => text)).toEqual(['A', 'B']);
  },
);

test('a character that a file cannot hold is refused by name', () => {
  const { root, at } = folder({ 'now.md': Buffer.from('caf\xe9 \x92', 'latin1') });
  const add = (added) => changeFile(root, 'now.md', (text) => text + added);
  expect(() => add('→')).toThrow(/now\.md.*UTF-8.*"→"/);
  applyEdit({ root, files: add('à') });
  expect(fs.readFileSync(at('now.md'), 'latin1')).toBe('caf\xe9 \x92\xe0');
});
