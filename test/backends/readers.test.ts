import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BACKENDS } from '../../src/backends/index';
import { parseJson } from '../../src/model/unknown';
import { recording, recordings, replay } from './replay';

const IDS = BACKENDS.map(({ id }) => id);
const LIMIT = "You've hit your usage limit. Try again in 2 hours.";
const DISCUSSION = 'VERDICT: NO-GO\nA 429 gives "rate limit exceeded", and a 401 Unauthorized is retried.';

const cursorCall = (subtype, call_id, tool_call) => ({ type: 'tool_call', subtype, call_id, tool_call });
const cursorSays = (text) => ({ type: 'assistant', message: { content: [{ type: 'text', text }] } });
const agyStep = (step_update) => ({ event: 'step_update', step_update });
const agyTool = (step_index, state, tool_name, parameters) =>
  agyStep({ step_index, state, step_type: 'tool', tool_name, tool_info: { parameters } });

/** The two CLIs with no recording, in the formats their documentation gives. */
const DOCUMENTED = {
  cursor: [
    { type: 'system', subtype: 'init', session_id: 'chat-1' },
    cursorSays('Reading.'),
    cursorCall('started', 'a', { readToolCall: { args: { path: 'a.ts' } } }),
    cursorCall('completed', 'a', { readToolCall: { result: { success: {} } } }),
    cursorCall('started', 'b', { writeToolCall: { args: { path: 'b.ts' } } }),
    cursorCall('completed', 'b', { writeToolCall: { result: { rejected: {} } } }),
    cursorSays('VERDICT: PASS'),
    { type: 'result', subtype: 'success', is_error: false, result: 'Reading.VERDICT: PASS', usage: { inputTokens: 7 } },
  ],
  agy: [
    { event: 'init', conversation_id: 'chat-1', init: {} },
    agyStep({ step_type: 'agent_response', text_delta: 'Reading.' }),
    agyTool(2, 'ACTIVE', 'view_file', { AbsolutePath: 'a.ts' }),
    agyTool(2, 'DONE', 'view_file', { AbsolutePath: 'a.ts' }),
    agyTool(3, 'ERROR', 'write_to_file', { TargetFile: 'b.ts' }),
    agyStep({ step_type: 'agent_response', text_delta: 'VERDICT: PASS' }),
    { event: 'result', result: { status: 'SUCCESS', response: 'Reading.VERDICT: PASS', usage: { input_tokens: 7 } } },
  ],
};

function reviewOf(id) {
  if (DOCUMENTED[id]) return DOCUMENTED[id].map((event) => JSON.stringify(event)).join('\n');
  return recording(`${id}/${fs.existsSync(path.join(recordings, id, 'review')) ? 'review' : 'ok-review'}`).stdout;
}

test.each(Object.keys(DOCUMENTED))('the documented stream of %s is read', (id) => {
  expect(replay(id, { stdout: DOCUMENTED[id] })).toMatchObject({
    tools: [
      ['read', 'a.ts', true],
      ['write', 'b.ts', false],
    ],
    finalText: 'VERDICT: PASS',
    stream: 'complete',
    sessionId: 'chat-1',
    usage: { inputTokens: 7 },
  });
});

describe.each(IDS)('%s', (id) => {
  test.each([
    ['stderr', 1],
    ['stdout', 1],
    ['stderr', 0],
    ['stdout', 0],
  ])('a limit on %s alone, with exit %i, is a limit', (stream, code) => {
    expect(replay(id, { [stream]: LIMIT, exit: { code } }).failure).toEqual({
      kind: 'usage-limit',
      message: LIMIT,
      resetsAt: '2026-12-25T14:00:00.000Z',
    });
  });

  test('limit wording from the agent or a tool is no limit, however the run ends', () => {
    const stdout = reviewOf(id).replace(/VERDICT: |\+two/g, () => JSON.stringify(DISCUSSION).slice(1, -1));
    const whole = replay(id, { stdout });
    expect(whole.finalText).toContain('rate limit exceeded');
    expect(whole.failure).toBeUndefined();
    const torn = stdout.slice(0, stdout.lastIndexOf('exceeded') + 12);
    expect(replay(id, { stdout: torn, exit: { code: 1 } }).failure.kind).toBe('failed');
    expect(replay(id, { stdout: DISCUSSION }).failure).toBeUndefined();
  });

  test('a limit that the CLI got past is no limit', () => {
    expect(replay(id, { stdout: reviewOf(id), stderr: '429 Too Many Requests, retrying' }).failure).toBeUndefined();
  });

  test.each([
    "error: unexpected argument '--ignore-rules' found\n\nUsage: tool [OPTIONS]\n  --rate-limit <N>",
    "error: unknown option '--ignore-rules'",
    'flag provided but not defined: --ignore-rules',
  ])('a flag that the CLI does not know is named: %j', (stderr) => {
    const { failure } = replay(id, { stderr, exit: { code: 2 } });
    expect(failure).toEqual({ kind: 'launch', message: expect.stringContaining('--ignore-rules') });
  });

  test('exit 0 with no output, or with half a stream, is a cut stream', () => {
    const lines = reviewOf(id).trim().split('\n');
    for (const stdout of ['', lines.slice(0, -1).join('\n')]) {
      const { stream, failure } = replay(id, { stdout });
      expect({ stream, failure }).toEqual({ stream: 'cut', failure: undefined });
    }
  });

  test('damaged events never throw, and what comes out keeps its shape', () => {
    const real = reviewOf(id).split('\n').map(parseJson).filter(Boolean);
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 }), fc.constant('constructor'));
    const damaged = fc.tuple(fc.constantFrom(...real), fc.array(fc.nat(), { minLength: 1, maxLength: 5 }), junk);
    const line = fc.oneof(
      damaged.map((parts) => JSON.stringify(replaceAt(...parts))),
      fc.string({ unit: 'binary' }),
    );
    const property = fc.property(fc.array(line, { maxLength: 20 }), fc.string(), fc.nat(2), (lines, stderr, code) => {
      const { events, finalText, failure } = replay(id, { stdout: lines.join('\n'), stderr, exit: { code } });
      const texts = events.flatMap(({ ok: _ok, lines: _lines, paths = [], output = '', ...rest }) => [
        ...paths,
        output,
        ...Object.values(rest),
      ]);
      expect([finalText, ...texts].filter((text) => typeof text !== 'string')).toEqual([]);
      if (code !== 0) expect(failure.message).not.toBe('');
    });
    fc.assert(property, { seed: 7, numRuns: 150 });
  });
});

/** A copy of `value` with `junk` at the place that `choices` lead to. */
function replaceAt(value, [choice, ...rest], junk) {
  const keys = value && typeof value === 'object' ? Object.keys(value) : [];
  if (choice === undefined || keys.length === 0) return junk;
  const key = keys[choice % keys.length];
  return Object.assign(structuredClone(value), { [key]: replaceAt(value[key], rest, junk) });
}

test.each([true, false])('a Claude limit under subtype "success" is a limit, with is_error %s', (is_error) => {
  const result = { type: 'result', subtype: 'success', is_error, result: 'Claude AI usage limit reached|1798206395' };
  expect(replay('claude', { stdout: [result] })).toMatchObject({
    finalText: '',
    failure: { kind: 'usage-limit', resetsAt: '2026-12-25T13:46:35.000Z' },
  });
});

test("a tool's output that Codex repeats on stderr is no limit", () => {
  const stdout = [{ type: 'thread.started', thread_id: 't' }];
  const stderr = '2026-12-25T11:57:30Z ERROR codex_core::tools::router: error=rate limit exceeded';
  expect(replay('codex', { stdout, stderr, exit: { code: 1 } }).failure.kind).toBe('failed');
});

test('a full disk is no usage limit', () => {
  expect(replay('claude', { stderr: 'EDQUOT: disk quota exceeded', exit: { code: 1 } }).failure.kind).toBe('launch');
});

test('an endless complaint leaves a short message that keeps its last line', () => {
  const stderr = `${'warning: something\n'.repeat(20_000)}fatal: out of memory`;
  const { failure } = replay('codex', { stderr, exit: { signal: 'SIGABRT' } });
  expect(failure.message).toMatch(/^The CLI was ended by SIGABRT: .{0,100}fatal: out of memory$/);
});

test('when opencode answers with its help alone, the flag that the help lacks is named', () => {
  const known = ['file', 'format', 'print-logs', 'log-level', 'dir', 'agent', 'title', 'session', 'auto'];
  const stderr = ['opencode run [message..]', 'Options:', ...known.map((flag) => `  --${flag}  what it does`)].join(
    '\n',
  );
  expect(replay('opencode', { stderr, exit: { code: 1 } }).failure).toEqual({
    kind: 'launch',
    message: 'Unknown option: --variant',
  });
});
