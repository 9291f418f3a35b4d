import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { timeAhead } from '../../src/model/time-ahead';
import { Allowance } from '../../src/queue/limits';
import { ROUTES, reviews } from '../jobs/writing/support';
import { scratch } from '../support/sandbox';
import { builds, GATE, night, results, sliceOf } from './run-support';

const failsWith = (result) => [
  { stdout: `${JSON.stringify({ type: 'result', subtype: 'success', is_error: true, result })}\n`, exit: 1 },
];

test('it refuses, or does not start, before anything is spent', async () => {
  const { user, project, flags, run, checkouts } = await night(
    { a: [] },
    { files: { 'package.json': '{"scripts":{"lint":"true"}}' } },
  );
  const refusal = async (...args) => {
    const { code, stderr } = await user.cockpit(project, ...args);
    expect(code).toBe(2);
    return stderr;
  };
  expect(await refusal('queue', 'run', '--gate', GATE)).toMatch(
    /1\. a\nWriter: Claude.*Reviewer: Codex.*Rounds: 2.*--yes/s,
  );
  expect(await refusal('queue', 'run', '--yes')).toContain('--trust-gates');
  expect(await refusal('queue', 'run', '--yes', '--gate', GATE, '--permissions', 'auto')).toMatch(
    /no sandbox.*--allow-unconfined/s,
  );
  expect(await refusal(...flags, '--jobs', '0')).toContain('--jobs takes a whole number');
  user.config(`${ROUTES}[cockpit.paths]\ncursor = "${process.execPath}"\n`);
  expect(await refusal(...flags, '--max-tokens', '9', '--reviewer', 'cursor')).toContain('reports no tokens');
  expect(await run('--dry-run')).toMatchObject({ code: 0, gates: [GATE], launches: [{ backend: 'claude' }] });

  project.commit('Break it', { 'src/shared.js': 'BROKEN\n' });
  const red = await run();
  expect([red.code, red.recommendation, results(red)]).toEqual([2, 'unverified', { a: 'not-started' }]);
  expect(red.reason).toMatch(/did not start.*sh lint.sh failed/);
  const { stdout } = await user.cockpit(project, 'runs', 'show', red.id, '--format', 'markdown');
  expect(stdout).toMatch(/did not start.*failed \(exit 1\)\.[^.]*in your project too[^-]*$/);
  expect(checkouts(red.id)).toEqual({ known: 0, folders: 0 });

  fs.appendFileSync(project.at(red.slices[0].prompt), '\n## Context\n\n<say why this matters>\n');
  expect(await refusal(...flags)).toMatch(/placeholder.*\.md:\d+/);
  expect([user.launches('claude'), project.git('branch', '--list', 'cockpit-*')]).toEqual([[], '']);
}, 120_000);

test('at a limit the step ends, and the queue goes on from there. A user with one vendor is reviewed by it', async () => {
  const awake = scratch();
  fs.writeFileSync(
    path.join(awake, 'systemd-inhibit'),
    `#!/bin/sh\necho "$@" > ${awake}/held\ncat\necho >> ${awake}/freed\n`,
    { mode: 0o755 },
  );
  const { run, user, project } = await night({ a: [], b: [] });
  user.env.PATH = `${awake}${path.delimiter}${user.env.PATH}`;
  const spent = await run('--max-tokens', '100');
  expect([spent.code, spent.queue.stopped.by, results(spent)]).toEqual([
    1,
    'tokens',
    { a: 'parked', b: 'not-started' },
  ]);
  expect(user.launches('codex')).toEqual([]);
  if (process.platform === 'linux')
    expect(fs.readFileSync(path.join(awake, 'held'), 'utf8')).toContain('--what=idle:sleep');

  const one = await run('--max', '1');
  expect([one.id, one.recommendation, results(one)]).toEqual([spent.id, 'ship', { a: 'shipped', b: 'not-started' }]);
  expect(user.launches('claude')).toHaveLength(1);

  user.config('[defaults]\nimplement = "claude"\n');
  fs.rmSync(path.join(user.env.PATH.split(path.delimiter)[1], 'codex'));
  user.script('claude', builds('b'), reviews());
  fs.appendFileSync(project.at(sliceOf(one, 'b').prompt), '\n## Context\n\nAdded in the night.\n');
  const rest = await run();
  expect(results(rest)).toEqual({ a: 'shipped', b: 'shipped' });
  expect(rest.children.at(-1).children).toMatchObject([{ backend: 'claude', sameVendor: true }]);
  expect(project.git('show', `${rest.branch}:${sliceOf(one, 'b').prompt}`)).toMatch(
    /status: shipped.*Added in the night/s,
  );
}, 120_000);

test('the same outside failure twice stops it, and a usage limit pauses it or is waited out', async () => {
  const { run, user } = await night({ a: [], b: [], c: [] });
  user.script('claude', failsWith('Invalid API key · Please run /login'));
  const failing = await run();
  expect([failing.queue.stopped.by, results(failing)]).toEqual([
    'failures',
    { a: 'parked', b: 'parked', c: 'not-started' },
  ]);

  const limit = (seconds) => failsWith(`Claude AI usage limit reached|${Math.ceil(Date.now() / 1000) + seconds}`);
  user.script('claude', limit(3600));
  const paused = await run();
  expect([paused.queue.stopped.by, user.launches('claude').length]).toEqual(['usage-limit', 3]);

  fs.rmSync(path.join(user.env.HOME, '.local/state/harness-cockpit/limits'), { recursive: true });
  user.script('claude', limit(4), builds('a'));
  const began = Date.now();
  const waited = await run('--wait-for-limits', '--max', '1');
  expect([sliceOf(waited, 'a').result, user.launches('claude').length]).toEqual(['shipped', 5]);
  // It waited five seconds or so, which are not its time.
  const worked = sliceOf(waited, 'a').milliseconds - sliceOf(paused, 'a').milliseconds;
  expect(worked).toBeLessThan(Date.now() - began - 3000);
}, 120_000);

test('a limit is waited for only if it lifts in time, and holds back its own backend alone', async () => {
  const soon = (ms) => new Date(Date.now() + ms).toISOString();
  const allowance = new Allowance({ jobs: 1, waitForLimits: true, until: soon(60_000) });
  const lifts = soon(30);
  allowance.limit('claude', lifts);
  allowance.limit('codex', soon(120_000));
  allowance.limit('grok');
  await allowance.clear('claude', new AbortController().signal, () => {});
  expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(lifts));
  expect(['claude', 'codex', 'grok'].map((backend) => allowance.allows(backend))).toEqual([true, false, false]);
  const late = new Allowance({ jobs: 1, until: soon(-1) });
  expect([late.allows('claude'), late.stopped.by]).toEqual([false, 'time']);
});

test('a time is a clock time, a span or a date', () => {
  const now = new Date(2030, 0, 1, 22, 0);
  const hoursTo = (text) => (timeAhead(text, now) - now) / 3_600_000;
  expect(['06:30', '11pm', '22:00', '1h30m', '2030-01-02T00:00'].map(hoursTo)).toEqual([8.5, 1, 24, 1.5, 2]);
  for (const bad of ['7', '25:00', 'soon', '']) expect(() => hoursTo(bad)).toThrow('is not a time');
  expect(() => hoursTo('2020-01-01T00:00')).toThrow('has passed');
});
