import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { healthy } from '../cockpit/project';
import { changedProject } from '../jobs/review/support';
import { reviews } from '../jobs/writing/support';
import { cliPath } from '../support/cli';
import { windows } from '../support/platform';
import { folder, scratch } from '../support/sandbox';
import { standIn } from '../support/stand-in';

/** A client. Every line that the server prints has to be a message. */
async function connect(user, project, name = 'codex-mcp-client', wrapper = []) {
  const [program, ...args] = [...wrapper, process.execPath, cliPath, 'mcp'];
  const server = spawn(program, args, { cwd: project.root, env: user.env });
  onTestFinished(() => void server.stdin.end());
  const [waiting, progress] = [[], []];
  createInterface({ input: server.stdout }).on('line', (line) => {
    const { id, result, error, params } = JSON.parse(line);
    if (id === undefined) progress.push(params.message);
    else waiting[id](result ?? error);
  });
  const send = (method, params) =>
    new Promise((resolve) => {
      server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: waiting.push(resolve) - 1, method, params })}\n`);
    });
  await send('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name, version: '1' } });
  const call = (name, args = {}) => send('tools/call', { name, arguments: args, _meta: { progressToken: 1 } });
  const refusal = async (name, args) => {
    const { isError, content } = await call(name, args);
    return isError && content[0].text;
  };
  return { send, call, refusal, progress, close: () => server.stdin.end() };
}

describe.skipIf(windows)('cockpit mcp', () => {
  test('a review outlives its call and its server, and the caller rules on it', async () => {
    const [project, held] = [changedProject(), folder({}, scratch())];
    const finding = '1. [HIGH] It is wrong\n   File: src/a.js:1\n   Problem: It is.';
    const report = `VERDICT: NO-GO\n\nFINDINGS\n${finding}\n\nUNVERIFIED\nnone\n`;
    const user = standIn({ claude: [{ waitFor: held.at('go') }, reviews()[0], { report }] });
    user.config('[defaults]\nreview = "claude"\n');
    const first = await connect(user, project);
    const { id, outcome, note } = (await first.call('second_opinion', { wait_seconds: 0.3 })).structuredContent;
    expect([outcome, note, first.progress.length > 0]).toEqual([
      'running',
      expect.stringContaining('wait_for_run'),
      true,
    ]);
    first.close();
    held.write({ go: '' });
    const { call } = await connect(user, project);
    expect((await call('wait_for_run', { run: id })).content[0].text).toMatch(/It is wrong.*You are the judge/s);
    const ruled = await call('rule_on_finding', { run: id, finding: 1, ruling: 'agree', reason: 'So it is' });
    expect(ruled.structuredContent.findings[0]).toMatchObject({ ruling: 'agree', judgement: { by: 'codex' } });
  });

  test('it refuses bad arguments, its own family, an unapproved command and a worker', async () => {
    const project = healthy();
    project.write({ 'package.json': '{"scripts":{"test":"touch ran; node --test"}}', 'src/new.js': 'one\n' });
    const user = standIn({ claude: [], codex: [] });
    user.config('[defaults]\nreview = "codex"\n');
    const { send, call, refusal } = await connect(user, project);
    expect((await send('tools/list')).tools).toHaveLength(6);
    expect(await refusal('second_opinion', { paths: 'src' })).toContain('paths');
    expect(await refusal('second_opinion', { paths: ['../elsewhere'] })).toContain('is outside');
    expect(await refusal('try_tests', { trust_gates: true })).toContain('trust_gates');
    expect(await refusal('wait_for_run', { run: '../x' })).toContain('is not a run');
    expect(await refusal('second_opinion')).toMatch(/codex is .*running this command/);
    expect(await refusal('try_tests')).toMatch(/Only the user|unconfined/);
    expect((await call('show_queue')).structuredContent.queue).toHaveLength(1);
    expect((await call('open_session')).content[0].text).toContain('PHASE-2');

    // As Codex does, the wrapper keeps its own variable from the server.
    const wrapper = ['env', 'HARNESS_SUBAGENT_RUN=above', 'sh', '-c', 'env -u HARNESS_SUBAGENT_RUN "$@"; :', 'sh'];
    const worker = await connect(user, project, 'codex', wrapper);
    expect(await worker.refusal('second_opinion', { backend: 'claude' })).toContain('worker of run above');
    expect([project.has('ran'), user.launches('claude'), user.launches('codex')]).toEqual([false, [], []]);
  });

  test("the caller's deny rules hold", async () => {
    const [project, user] = [changedProject(), standIn({ codex: reviews() })];
    project.write({ 'secret.txt': 'hunter2\n' });
    folder({ '.claude/settings.json': '{"permissions":{"deny":["Read(secret.txt)"]}}' }, user.env.HOME);
    const { call } = await connect(user, project, 'claude-code');
    await call('second_opinion', { backend: 'codex' });
    expect(folder({}, user.launches('codex')[0].exchange).read('changes.diff')).not.toContain('hunter2');
  });
});
