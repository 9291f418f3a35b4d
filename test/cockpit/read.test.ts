import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Ajv from 'ajv';
import { expect, test, vi } from 'vitest';
import { findDay } from '../../src/cockpit/base/dates';
import { readCriticalRules } from '../../src/cockpit/critical-rules';
import { cockpitAt, findCockpit } from '../../src/cockpit/find';
import { inspectCockpit } from '../../src/cockpit/inspect';
import { readCockpit } from '../../src/cockpit/read/cockpit';
import { parseNow } from '../../src/cockpit/read/now';
import { parentChain, parsePromptBody } from '../../src/cockpit/read/prompt-body';
import { parsePrompt } from '../../src/cockpit/read/records';
import { parseRoadmap } from '../../src/cockpit/read/roadmap';
import { diskSource } from '../../src/cockpit/read/source';
import { checkout, folder } from '../support/sandbox';
import { healthy, LAST_LOG, NEXT, prompt, SAVED_AS, SHIPPED, STATE } from './project';

test('every item knows its line', async () => {
  const project = healthy();
  const { now, roadmap, shipped, state } = await project.model();
  const items = [
    now.focus,
    ...now.actions,
    ...now.distractions,
    ...now.constraints,
    ...roadmap.next,
    ...roadmap.blocked,
    ...shipped,
    ...state.queued,
  ];
  expect(items).toHaveLength(12);
  for (const { file, line, text } of items) expect(project.read(file).split('\n')[line - 1]).toContain(text);
  expect(shipped.at(-1).logs).toEqual([LAST_LOG]);
  expect(roadmap.shipped).toEqual([]);
});

test.each(Object.entries(SAVED_AS))('files saved with %s read the same', async (_, save) => {
  const project = healthy();
  const withoutTexts = async () => JSON.stringify(await project.model()).replaceAll('\\r', '');
  const clean = await withoutTexts();
  for (const file of project.git('ls-files').split('\n')) project.write({ [file]: save(project.read(file)) });
  expect(await withoutTexts()).toBe(clean);
});

test.each([
  ['a blank line above', '\n---\nstatus: shipped\n---\n'],
  ['a title above', '# Title\n\n---\nstatus: shipped\n---\n'],
  ['a space after the fence', '--- \nstatus: shipped\n--- \n'],
  ['an unquoted colon', '---\nnote: a: b: c\nstatus: shipped\n---\n'],
  ['capitals, quotes and a comment', '---\nStatus: "SHIPPED" # at last\n---'],
])('front matter with %s is read', (_, text) => {
  expect(parsePrompt(text, 'p.md', []).status).toBe('shipped');
});

test("a comment in a code block is no prompt's title, and an underlined line is one", () => {
  const titleOf = (body) => parsePrompt(prompt('status: queued', body), 'p.md', []).title;
  expect(titleOf('```sh\n# install\n```\n\n# Totals\n')).toBe('Totals');
  expect(titleOf('Totals\n======\n')).toBe('Totals');
});

test('a title may follow a no-break space, which a Mac types after # on some keyboards', () => {
  expect(parsePrompt(prompt('status: queued', '#\u00a0Totals\n'), 'p.md', []).title).toBe('Totals');
});

test.each(['34', '0123', '1.10', '2026-01-02', '12:30', '1234e56'])('the id %s stays as written', (id) => {
  expect(parsePrompt(prompt(`next_after: ${id}`), 'p.md', []).nextAfter.text).toBe(id);
});

test.each([
  'a.md, b.md',
  '[a.md, "b.md"]',
  '\n  - a.md # first\n  - b.md',
  '\n- a.md\n- b.md',
  '[\n  a.md,\n  b.md\n]',
])('session_log: %j names two logs', (value) => {
  expect(parsePrompt(prompt(`session_log: ${value}`), 'p.md', []).logs.map(({ text }) => text)).toEqual([
    'a.md',
    'b.md',
  ]);
});

test('front matter that is a script is not run', () => {
  expect(parsePrompt('---js\n{status: (globalThis.ran = "queued")}\n---\n', 'p.md', []).hasFrontMatter).toBe(false);
  expect(globalThis.ran).toBeUndefined();
});

test('French and reworded headings are understood', () => {
  const now = parseNow(
    '# X\n## PRIORITÉ du moment\nUn texte\nsur deux lignes.\n\n---\n## Si j’ai…\n- **Une heure** : tester\n## Contraintes\n- Gel\n',
    'now.md',
  );
  expect(now).toMatchObject({
    focus: { text: 'Un texte sur deux lignes.' },
    actions: [{ budget: 'Une heure', text: 'tester' }],
    constraints: [{ text: 'Gel' }],
  });
  const roadmap = parseRoadmap(
    '## Now — **Next** to ship\n1. ~~Old~~\n2. New\n   - nested\n## Queue after Next-3\n- Q\n## Queued — non-critical (later)\n- B\n## Bloqué\nItem | State\n--|--\na \\| b | parked\n',
    'roadmap.md',
  );
  expect(roadmap).toMatchObject({
    next: [{ done: true }, { text: 'New - nested' }],
    queue: [{ text: 'Q' }],
    backlog: [{ text: 'B' }],
    blocked: [{ text: 'a | b' }],
  });
});

test('dates are read however they are spelled, unless they read two ways', () => {
  const spellings = ['2026-3-14T10:00', '14/03/2026', '14 mars 2026', 'March 14, 2026'];
  expect(spellings.map(findDay)).toEqual(spellings.map(() => '2026-03-14'));
  expect(['01/02/2026', '2026-13-01'].map(findDay)).toEqual([undefined, undefined]);
});

test("a prompt's sections are found under other names, and the rest keep their order", () => {
  const body = parsePromptBody(
    prompt(
      '# a comment\nstatus: queued',
      '# T\n> **Goal.** Round\n> totals.\n> **Why now.** Soon.\n## CONTEXTE\nc\n## Risks\nr\n## SCOPE\n### Must have\nm\n## VALIDATION\n```sh\n# no heading\n```\n## MUST NOT\nn\n## Notes\nx\n',
    ),
  );
  expect(body).toMatchObject({ title: 'T', other: [{ heading: 'Risks' }, { heading: 'Notes' }] });
  expect(Object.fromEntries(Object.entries(body.sections).map(([kind, { text }]) => [kind, text]))).toEqual({
    goal: 'Round totals.',
    context: 'c',
    scope: '### Must have\nm',
    verify: '```sh\n# no heading\n```',
    doNots: 'n',
  });
});

test('a parent chain may leave the prompt folder, and ends at a loop', async () => {
  const project = healthy();
  project.write({
    [NEXT]: prompt('status: queued\nparent_prompt: docs/epic.md'),
    'docs/epic.md': prompt('parent_prompt: PHASE-2'),
  });
  const cockpit = await project.model();
  expect(parentChain(cockpit, cockpit.nextSlice).map(({ file }) => file)).toEqual(['docs/epic.md']);
});

test('a cockpit is found from below, under either name, and an unrelated folder is not one', () => {
  const project = healthy('casp');
  project.write({ 'src/cockpit/state.json': '{"altitude": 3}', 'src/cockpit/roadmap.md': '' });
  expect(findCockpit(project.at('src/cockpit'))).toEqual(project.location);
  expect(cockpitAt(project.at('src/cockpit/state.json'))).toBeUndefined();
  project.git('init', '-q', 'vendor');
  expect(findCockpit(project.at('vendor'))).toBeUndefined();
});

test('with a cache, only changed files are parsed again', async () => {
  const project = healthy();
  const source = diskSource(project.root);
  const cache = new Map();
  await sleep(100);
  await readCockpit(project.location, { cache, source });
  project.replace(SHIPPED, 'shipped', 'archived');
  const read = vi.spyOn(source, 'read');
  const { prompts } = await readCockpit(project.location, { cache, source });
  expect(read.mock.calls.flat().sort()).toEqual([SHIPPED]);
  expect(prompts[1].status).toBe('archived');
});

test('in an untrusted folder git is never started, and its rules are not run', async () => {
  const project = healthy();
  vi.stubEnv('GIT_TRACE', project.at('trace'));
  const { check } = await inspectCockpit(project.location, { trusted: false });
  expect(project.has('trace')).toBe(false);
  await inspectCockpit(project.location);
  vi.unstubAllEnvs();
  expect(project.has('trace')).toBe(true);
  expect(check).toMatchObject({
    findings: [],
    notRun: [{ rules: expect.arrayContaining(['GIT-001', 'WORKTREE-001']) }],
  });
});

test('the nearest definition of a critical rule wins, and a citation defines nothing', () => {
  const rule = (id, text) => `<critical-rule id="${id}">\n${text}\n</critical-rule>\n`;
  const { at } = folder({
    'home/.claude/CLAUDE.md': rule('a', 'user') + rule('b', 'user'),
    'home/work/AGENTS.md': rule('b', 'parent') + rule('c', 'parent'),
    'home/work/app/CLAUDE.md': `See \`<critical-rule id="a">\`.\n\`\`\`\n${rule('a', 'fenced')}\`\`\`\n- <critical-rule id='c'>\n  mine <why>x</why>\n  </critical-rule>\n`,
    'broken/CLAUDE.md/x': '',
  });
  expect(
    readCriticalRules(at('home/work/app'), at('home')).map(({ id, layer, text, line }) => [id, layer, text, line]),
  ).toEqual([
    ['a', 'user', 'user', 1],
    ['b', 'parent', 'parent', 1],
    ['c', 'project', 'mine <why>x</why>', 7],
  ]);
  expect(() => readCriticalRules(at('broken'), at('home'))).toThrow(at('broken/CLAUDE.md'));
});

test('the schema takes a healthy state with unknown keys, and refuses a wrong type', () => {
  const validate = new Ajv().compile(JSON.parse(fs.readFileSync(`${checkout}/media/state.schema.json`, 'utf8')));
  const state = JSON.parse(healthy().read(STATE));
  expect(validate({ ...state, team: ['dev'], next_prompt: null })).toBe(true);
  expect(validate({ ...state, phases_shipped: 'a' })).toBe(false);
  expect([{ notes: ['altitude'] }, []].map((unrelated) => validate(unrelated))).toEqual([true, true]);
});
