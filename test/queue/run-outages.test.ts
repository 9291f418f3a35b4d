import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { savedCodexUsage } from '../../src/backends/codex-usage';
import { failureOf } from '../../src/backends/failure';
import { Allowance } from '../../src/queue/limits';
import { recording, replay } from '../backends/replay';
import { ROUTES, reviews } from '../jobs/writing/support';
import { cockpit } from '../support/cli';
import { checkout, folder, scratch } from '../support/sandbox';
import { until } from '../support/until.mjs';
import { asks, builds, night, results } from './run-support';

afterEach(() => vi.useRealTimers());

test('an outage is told from a failure that no wait would mend', () => {
  const passes = (name) => Boolean(replay(name.split('/')[0], recording(name)).failure.passing);
  const outages = [
    ...['claude/overloaded', 'claude/rate-limit', 'claude/connection-refused', 'codex/overloaded', 'codex/rate-limit'],
    ...['codex/server-error', 'codex/connection-refused'],
    ...['grok', 'gemini', 'opencode', 'droid', 'copilot'].flatMap((id) => [`${id}/server-500`, `${id}/rate-429`]),
  ];
  expect(outages.filter((name) => !passes(name))).toEqual([]);
  const others = [
    'claude/context-overflow',
    'codex/unknown-model',
    'codex/sigterm',
    'grok/model-404',
    'grok/quota-429',
  ];
  expect(others.filter(passes)).toEqual([]);
  for (const message of ['Credit balance is too low', 'Quota exceeded. Check your plan and billing details.'])
    expect(failureOf({ message }, new Date()).passing).toBeUndefined();
});

test.each([
  [undefined, 2, 'failures'],
  [8, 8, 'time'],
])('the pause grows to 15 minutes, until the time is up (%s)', async (hours, lasts, by) => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const start = Date.now();
  const allowance = new Allowance({ jobs: 1, until: hours && new Date(start + hours * 3_600_000).toISOString() });
  const pauses = [];
  while (allowance.allows('claude')) {
    for (const _slice of [1, 2])
      allowance.heard('claude', { outcome: 'failed', failure: { message: '529', passing: true } });
    const { lifts } = allowance.holds.get('claude');
    if (!Number.isFinite(lifts)) continue;
    pauses.push((lifts - Date.now()) / 1000);
    vi.setSystemTime(lifts);
  }
  expect([pauses.slice(0, 3), Math.max(...pauses)]).toEqual([[5, 10, 20], 900]);
  expect([(Date.now() - start) / 3_600_000, allowance.stopped.by]).toEqual([lasts, by]);
});

test("a failed turn's tokens are read from Codex's own log", () => {
  const count = (input_tokens) =>
    JSON.stringify({ payload: { type: 'token_count', info: input_tokens && { total_token_usage: { input_tokens } } } });
  const home = folder({
    'sessions/2030/01/02/rollout-2030-01-02T03-04-05-abc.jsonl': [7, 150_000, null].map(count).join('\n'),
  });
  const host = { env: { CODEX_HOME: home.root }, platform: process.platform };
  expect([savedCodexUsage(host, 'abc'), savedCodexUsage(host, 'x')]).toEqual([{ inputTokens: 150_000 }, undefined]);
});

test('a night outlasts an outage, a flaky gate and an update, and tells the user', async () => {
  const [out, installed] = [scratch(), scratch()];
  for (const name of ['package.json', 'dist', 'templates'])
    fs.cpSync(path.join(checkout, name), path.join(installed, name), { recursive: true });
  const failed = { type: 'turn.failed', error: { message: 'Selected model is at capacity.' } };
  const { user, project, flags, launches } = await night(
    { a: [], '$(touch b)': [] },
    {
      writers: { a: [[{ sh: `rm -r ${installed}` }, ...builds('a')]], '$(touch b)': [asks] },
      reviewers: { a: [[{ stdout: `${JSON.stringify(failed)}\n`, exit: 1 }], reviews()] },
      files: {
        '.gitignore': 'seen\n',
        'lint.sh': '[ ! -f src/a.js ] || [ -f seen ] || { touch seen; echo not ok 3 the clock; exit 1; }\n',
      },
    },
  );
  user.config(
    `${ROUTES}[cockpit]\nnotify = 'cat > ${out}/new$$; echo "$COCKPIT_MESSAGE" > ${out}/$COCKPIT_EVENT.txt; mv ${out}/new$$ ${out}/$COCKPIT_EVENT; exit 1'\n`,
  );
  const program = path.join(installed, 'dist/cli.js');
  const { stdout: id } = await cockpit([...flags, '--detach'], { cwd: project.root, env: user.env, program });
  const { stdout, stderr } = await user.cockpit(project, 'runs', 'follow', id.trim(), '--json');
  const run = JSON.parse(stdout);
  expect(results(run)).toEqual({ a: 'shipped', '$(touch b)': 'parked' });
  expect([launches('claude', 'a').length, fs.existsSync(installed)]).toEqual([1, false]);
  expect(stderr).toMatch(/waits for Codex until .* tries again at/);
  expect(run.reason).toContain('sh lint.sh is flaky: it failed (not ok 3 the clock)');
  expect(run.reason).toMatch(/not know .*tokens/);

  await until(() => fs.existsSync(path.join(out, 'ended')) && fs.existsSync(path.join(out, 'needs-you')));
  const told = (name) => fs.readFileSync(path.join(out, name), 'utf8');
  expect(told('needs-you.txt')).toMatch(/^"\$\(touch b\)" needs you. which currency\?/);
  expect(JSON.parse(told('ended'))).toMatchObject({ event: 'ended', run: { id: run.id, recommendation: 'decide' } });
  expect(fs.existsSync(project.at('b'))).toBe(false);
}, 120_000);
