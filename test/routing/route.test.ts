import { expect, test } from 'vitest';
import { BACKENDS, backendById } from '../../src/backends';
import { findAuthor, findCaller } from '../../src/routing/author';
import { modelAndEffort, route } from '../../src/routing/route';
import { configOf } from './support';

const by = (family) => ({ author: { family, reason: 'a trailer' } });

test.each([
  ['', {}, 'ask unset'],
  ['review = "claude"', { requested: 'Codex' }, 'codex'],
  ['', { requested: 'fable' }, 'claude fable'],
  ['', { requested: 'terra' }, 'codex terra'],
  ['', { requested: 'antigravity' }, 'agy'],
  ['', { requested: 'gemini' }, 'gemini'],
  ['', { requested: 'orchestrator' }, 'self'],
  ['code-review = "parent"', {}, 'self'],
  ['code-review-adverserial = "codex"', {}, 'codex'],
  ['code-review = "gpt"\nreview = "codex"', {}, 'codex'],
  ['code-review = "claude"\nreview = "codex"', {}, 'ask unusable'],
  ['code-review = "bard"', {}, 'ask unusable'],
  ['code-review = "grok"', {}, 'ask unusable'],
  ['code-review = ["codex"]', {}, 'ask unusable'],
  ['code-review = { backend = "codex" }', {}, 'ask unusable'],
  ['review = "codex"', { role: 'audit' }, 'codex'],
  ['review = "codex"', { role: 'code-review-visual' }, 'codex'],
  ['review = "codex"\naudit = "claude"', { role: 'audit' }, 'claude'],
  ['review = "codex"', { role: 'research' }, 'ask unset'],
  ['researcher = "codex"', { role: 'research' }, 'codex'],
  ['docs = "codex"', { role: 'writer' }, 'codex'],
  ['implement = "codex"', { role: 'implement-ui' }, 'codex'],
  ['implement = "codex"\nux = "claude"', { role: 'implement-ui' }, 'claude'],
  ['plan = "codex"', { role: 'plan-ui' }, 'codex'],
  ['', { role: 'coherence' }, 'self'],
  ['security = "claude"', {}, 'ask unset'],
  ['security = "claude"\nreview = "codex"', { label: 'security' }, 'claude'],
  ['review = "codex"', { caller: 'codex' }, 'ask caller'],
  ['review = "codex"', { caller: 'codex', requested: 'codex' }, 'codex'],
  ['review = "codex"', by('claude'), 'codex'],
  ['review = "codex"', by('codex'), 'ask author'],
  ['review = "codex"', { ...by('codex'), requested: 'codex' }, 'codex same-vendor'],
  ['review = "codex"', { ...by('codex'), installed: ['codex'] }, 'codex same-vendor'],
  ['review = "codex"\n[cockpit]\nsame_vendor = true', by('codex'), 'codex same-vendor'],
  ['implement = "codex"', { ...by('codex'), role: 'implement' }, 'codex'],
])('%j and %j route to %s', async (defaults, { installed = ['claude', 'codex'], ...request }, expected) => {
  const config = await configOf(`[defaults]\n${defaults}`);
  const isInstalled = (id) => installed.includes(id);
  const found = route({ role: 'code-review', ...request }, { config, backends: BACKENDS, isInstalled });
  const words = [found.backend ?? found.kind, found.why, found.model, found.sameVendor && 'same-vendor'];
  expect(words.filter(Boolean).join(' ')).toBe(expected);
});

test('the request outranks the config, which outranks the default', async () => {
  const config = await configOf('[models]\ncodex = "pinned"\n[effort]\ngemini = "high"');
  const pick = (id, chosen = {}) => modelAndEffort(backendById(id), config, chosen);
  expect(pick('claude')).toEqual({ model: 'opus', effort: 'xhigh' });
  expect(pick('codex', { effort: 'low' })).toEqual({ model: 'pinned', effort: 'low' });
  expect(pick('codex', { model: 'a/b:c[1m]@2' }).model).toBe('a/b:c[1m]@2');
  for (const model of ['', '-x', 'a b', 'a;b', '$(a)', 'a\n'])
    expect(() => pick('codex', { model })).toThrow('one word');
});

test('an effort that a CLI cannot take is never shown as if it had been used', async () => {
  const config = await configOf('[effort]\ngemini = "high"');
  expect(modelAndEffort(backendById('gemini'), config, {}).effort).toBeUndefined();
  expect(() => modelAndEffort(backendById('gemini'), config, { effort: 'high' })).toThrow('no effort setting');
});

const coAuthors = ['A person <a@example.com>', 'Claude <noreply@anthropic.com>'];

test.each([
  [{}, undefined],
  [{ host: 'Cursor' }, 'cursor'],
  [{ host: 'Cursor', answer: 'me' }, undefined],
  [{ host: 'Cursor', coAuthors }, 'claude'],
  [{ coAuthors, answer: 'codex' }, 'codex'],
  [{ coAuthors, answer: 'codex', committed: true }, 'claude'],
  [{ coAuthors, committed: true, implementedBy: 'grok' }, 'grok'],
])('the clues %j name the author %s', (clues, family) => {
  expect(findAuthor({ coAuthors: [], committed: false, ...clues }, BACKENDS)?.family).toBe(family);
});

test('a caller is known by its marker', () => {
  expect([{ CLAUDECODE: '1' }, { CLAUDECODE: '' }].map((env) => findCaller(env, BACKENDS))).toEqual([
    'claude',
    undefined,
  ]);
});

test.each([
  [{ CLAUDECODE: '1' }, true, undefined],
  [{ CLAUDECODE: '1' }, false, 'claude'],
  [{ CLAUDECODE: '1', CLAUDE_CODE_CHILD_SESSION: '1' }, true, 'claude'],
  [{ CLAUDECODE: '1', CODEX_THREAD_ID: 'x' }, false, 'codex'],
])('with %j and a terminal (%s), the caller is %s', (env, atTerminal, caller) => {
  expect(findCaller(env, BACKENDS, atTerminal)).toBe(caller);
});
