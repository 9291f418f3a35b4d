import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { backendById } from '../../src/backends/index';
import { recording, recordings, replay } from './replay';

// A failure's kind; else `answered`, `empty`, `cut` (the stream stops short) or `unsure` (it cannot show its end).
const EXPECTED = {
  claude: {
    answered: 'ok-implement ok-review permission-denied structured',
    empty: 'empty-answer',
    'usage-limit': 'rate-limit usage-limit',
    auth: 'auth not-logged-in',
    failed:
      'auto-unavailable connection-refused context-overflow max-turns overloaded resume-unknown sigint sigterm unknown-model',
  },
  codex: {
    answered: 'ok-implement ok-review permission-denied recovered',
    empty: 'empty-answer',
    'usage-limit': 'rate-limit usage-limit',
    auth: 'auth',
    launch: 'resume-unknown',
    failed: 'connection-refused context-overflow overloaded server-error sigterm unknown-model',
  },
  grok: {
    answered: 'implement resume review review-sandbox-only',
    unsure: 'stream-cut',
    'usage-limit': 'quota-429 rate-429',
    auth: 'auth-401 logged-out',
    launch: 'resume-unknown sandbox-missing',
    failed: 'max-turns model-404 permission-cancelled server-500 server-500-stalled stop unknown-model',
  },
  gemini: {
    answered: 'implement plan-becomes-yolo resume review',
    'usage-limit': 'quota-429 rate-429',
    auth: 'auth-401 logged-out',
    launch: 'resume-unknown untrusted',
    failed: 'empty-reply model-404 server-500 stop stream-cut',
  },
  opencode: {
    answered: 'implement resume review',
    empty: 'empty-reply',
    cut: 'permission-rejected',
    'usage-limit': 'quota-logs rate-429',
    auth: 'auth-401',
    launch: 'resume-unknown',
    // Without its log, a limit that it waits out prints nothing at all.
    failed: 'logged-out model-404 quota-429 server-500 stop stream-cut unknown-model',
  },
  droid: {
    unsure: 'implement review stop stream-cut',
    empty: 'empty-reply',
    cut: 'stop-while-waiting',
    'usage-limit': 'quota-429 rate-429',
    auth: 'auth-401 logged-out',
    launch: 'resume resume-unknown unknown-model',
    failed: 'model-404 permission-denied server-500',
  },
  copilot: {
    answered: 'implement resume review',
    'usage-limit': 'quota-429 rate-429',
    auth: 'auth-401 logged-out',
    launch: 'resume-unknown',
    failed: 'empty-reply model-404 server-500 stop stream-cut',
  },
};

const played = (name) => replay(name.split('/')[0], recording(name));

function classOf({ failure, stream, finalText }) {
  if (failure) return failure.kind;
  if (stream === 'cut') return 'cut';
  if (!finalText) return 'empty';
  return stream === 'complete' ? 'answered' : 'unsure';
}

test.each(Object.keys(EXPECTED))('every %s recording is classified', (id) => {
  const names = fs.readdirSync(path.join(recordings, id)).filter((name) => name !== 'models');
  const expected = Object.entries(EXPECTED[id]).flatMap(([kind, list]) => list.split(' ').map((name) => [name, kind]));
  const actual = names.map((name) => [name, classOf(played(`${id}/${name}`))]);
  expect(Object.fromEntries(actual)).toEqual(Object.fromEntries(expected));
});

describe('a recorded review', () => {
  const diff = ['run', 'git diff', true];
  const report = ['write', '/run/report.md', true];
  const refused = ['write', '/project/b.txt', false];
  const passed = 'VERDICT: PASS\nNothing to report.';

  test.each([
    ['claude/ok-review', [diff, report], 'VERDICT: pass', 300],
    ['codex/ok-review', [diff, report], 'VERDICT: pass', 300],
    ['grok/review', [diff, refused], passed, 300],
    ['gemini/review', [diff, report, refused], passed, 400],
    ['opencode/review', [diff, report, refused], passed, 400],
    ['droid/review', [diff, refused], passed, 300],
    ['copilot/review', [diff, report, refused], passed, undefined],
  ])('%s gives its tools, last message, usage and session', (name, tools, finalText, inputTokens) => {
    const result = played(name);
    expect(result).toMatchObject({ tools, finalText });
    expect(result.usage?.inputTokens).toBe(inputTokens);
    expect(result.events.filter(({ type }) => type === 'session')).toEqual([
      { type: 'session', sessionId: expect.stringMatching(/^[\w-]{20,}$/) },
    ]);
    expect(result.events).toContainEqual({ type: 'say', text: finalText });
  });
});

test('a limit carries its reset time', () => {
  expect(played('claude/usage-limit').failure.resetsAt).toBe('2026-12-25T13:46:35.000Z');
  const local = new Date(played('codex/usage-limit').failure.resetsAt);
  expect([local.getHours(), local.getMinutes()]).toEqual([13, 57]);
});

test.each([
  ['claude/max-turns', 'maximum number of turns'],
  ['codex/resume-unknown', 'no rollout found'],
  ['grok/sandbox-missing', 'Install bubblewrap'],
  ['gemini/stream-cut', 'without a finish reason'],
  ['opencode/unknown-model', 'opencode models'],
  ['droid/model-404', 'The model does not exist'],
  ['droid/unknown-model', 'Invalid model: nope'],
  ['copilot/logged-out', 'No authentication information'],
])('%s names its cause', (name, cause) => {
  expect(played(name).failure.message).toContain(cause);
});

test.each(['claude/overloaded', 'codex/recovered', 'gemini/rate-429', 'opencode/logged-out', 'copilot/rate-429'])(
  '%s shows its retries',
  (name) => {
    expect(played(name).events.map(({ type }) => type)).toContain('retry');
  },
);

test('opencode is stuck on a used-up quota, and not on a network error', () => {
  expect(played('opencode/quota-logs').stuck).toEqual({
    kind: 'usage-limit',
    message: 'You have reached your usage limit.',
  });
  expect(played('opencode/logged-out').stuck).toBeUndefined();
});

test.each([
  ['grok', 'no', 'grok-4.5'],
  ['gemini', 'unknown', 'gemini-2.5-pro'],
  ['opencode', 'unknown', 'opencode/big-pickle'],
])('the recorded model list of %s is read', async (id, login, model) => {
  const offer = await backendById(id).probe(async () => ({ ok: true, stdout: recording(`${id}/models`).stdout }), {});
  expect(offer).toEqual({ login, models: expect.arrayContaining([model]) });
});
