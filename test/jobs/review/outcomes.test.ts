import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { backendById } from '../../../src/backends';
import { sessionToResume } from '../../../src/jobs/retry';
import { windows } from '../../support/platform';
import { onCommandLine } from '../../support/worded';
import { APPROVES, finding, OBJECTS, READ, report, scene } from './support';

const LIMIT = "You've hit your usage limit. Try again in 2 hours.";
const LIMITED = [READ, { stderr: `${LIMIT}\n`, exit: 1 }];
const GO = report('GO');

describe.skipIf(windows)('how an attempt ends', () => {
  test.each([
    ['exit 0 and no output', [{ silent: true, exit: 0 }], 'no-verdict', 'no-verdict'],
    ['a stream cut short after a GO', [READ, { text: GO, exit: 0 }], 'no-verdict', 'no-verdict', true],
    ['a stream cut short after the report file', [...APPROVES, { exit: 0 }], 'reported', 'ok-report'],
    ['a final message', [READ, { text: GO }], 'reported', 'ok'],
    ['an echo of the brief', [READ, { text: '$BRIEF' }], 'no-verdict', 'no-verdict', true],
    ['a GO earlier in the stream', [READ, { text: GO }, { text: 'Bye.' }], 'no-verdict', 'no-verdict', true],
    [
      'a report that is a link',
      [READ, { write: '$EXCHANGE/x', content: GO }, { sh: 'ln -s x $EXCHANGE/report.md' }],
      'no-verdict',
      'no-verdict',
    ],
    ['a GO and then a crash', [...APPROVES, { exit: 1 }], 'failed', 'no-verdict'],
    ['a limit on stderr', LIMITED, 'usage-limit', 'usage-limit'],
    ['a limit on stdout', [{ stdout: `${LIMIT}\n`, exit: 1 }], 'usage-limit', 'usage-limit'],
  ])('%s', async (_, script, outcome, status, askedAgain = false) => {
    const { review, user } = scene(script);
    const run = await review();
    const good = outcome === 'reported';
    expect(run).toMatchObject({ outcome, exit: good ? 0 : 3, verdict: good ? { decision: 'GO' } : null });
    expect(run.failure?.resetsAt !== undefined).toBe(outcome === 'usage-limit');
    const [launch, ...more] = [...user.launches('codex'), ...user.launches('claude')];
    expect(more.map(({ args }) => args.includes('resume') && args.includes(run.sessionId))).toEqual(
      askedAgain ? [true] : [],
    );
    expect(fs.readFileSync(path.join(launch.exchange, 'capture-status.txt'), 'utf8')).toBe(`${status}\n`);
  });

  test('a limit in a result whose subtype is "success" is a limit', async () => {
    const resets = Math.floor(Date.now() / 1000) + 3600;
    const { review } = scene([], { claude: [{ text: `Claude AI usage limit reached|${resets}` }] });
    const run = await review('--backend', 'claude');
    expect(run).toMatchObject({ outcome: 'usage-limit', failure: { resetsAt: new Date(resets * 1000).toISOString() } });
  });

  test('a NO-GO about rate limits is a NO-GO, and its file outranks the final message', async () => {
    const about = finding(undefined, undefined, '429 "rate limit exceeded" is swallowed');
    const run = await scene([READ, { report: report('NO-GO', about) }, { text: `${GO}\n${LIMIT}` }]).review();
    expect(run).toMatchObject({ exit: 1, verdict: { decision: 'NO-GO' }, findings: [{ location: 'matches' }] });
  });

  test('a real report after an echo of the brief counts', async () => {
    const run = await scene([READ, { text: `$BRIEF\n\n${report('NO-GO', finding())}` }]).review();
    expect(run).toMatchObject({ recommendation: 'fix', findings: [{ title: 'Subtracts' }] });
  });

  test('an answer without a verdict is shown as it is, with the next step', async () => {
    const { code, stdout } = await scene([READ, { text: 'Looks fine to me.' }]).cockpit('review');
    expect(code).toBe(3);
    expect(stdout).toMatch(/It said +Looks fine to me\.[\s\S]*UNVERIFIED.*without a verdict[\s\S]*cockpit runs resume/);
  });

  test('a GO from an agent that could read nothing is unverified', async () => {
    const run = await scene([{ sh: 'cat $EXCHANGE/changes.diff/nothing' }, { report: GO }]).review();
    expect(run).toMatchObject({ exit: 3, outcome: 'reported', recommendation: 'unverified' });
  });

  test('a logged-out CLI is told apart, with how to log in', async () => {
    const run = await scene([{ stderr: 'Not logged in\n', exit: 1 }]).review();
    expect(run).toMatchObject({ exit: 3, outcome: 'auth', reason: expect.stringContaining('codex login') });
  });
});

describe.skipIf(windows)('the route is sticky', () => {
  test('a limit is remembered, and resuming repeats every flag in the same session', async () => {
    const { review, json, user } = scene(LIMITED);
    const first = await review('--model', 'm-1', '--effort', 'low');
    expect(first.reason).toMatch(/usage limit.*The limit resets at.*Resume it/);
    const refused = await review();
    expect(refused).toMatchObject({
      exit: 2,
      error: { code: 'ask', message: expect.stringContaining('usage limit until') },
    });

    user.script('codex', OBJECTS);
    const resumed = await json('runs', 'resume', 'last', '--yes');
    expect(resumed).toMatchObject({ recommendation: 'fix', sessionId: first.sessionId, model: 'm-1', effort: 'low' });
    const [before, after] = user
      .launches('codex')
      .map(({ args, exchange }) => args.map((arg) => arg.replace(exchange, '')));
    expect(after).toEqual([...before.slice(0, -1), 'resume', first.sessionId, '-']);
    expect(user.launches('claude')).toEqual([]);
    expect((await review()).outcome).toBe('reported');
  });

  test('the user can send the same brief and snapshot to another backend', async () => {
    const { review, json, user, project } = scene(LIMITED, { claude: OBJECTS });
    await review('--question', 'Does it add?', '--model', 'm-1');
    project.write({ 'src/a.ts': 'rewritten\n' });
    const run = await json('runs', 'resume', 'last', '--backend', 'claude');
    expect(run).toMatchObject({ backend: 'claude', model: 'opus', stale: true, findings: [{ location: 'matches' }] });
    const briefOf = (id) => user.launches(id).map(({ brief, exchange }) => brief.replaceAll(exchange, ''));
    expect(briefOf('claude')).toEqual(briefOf('codex'));
  });

  test('a run that finished is not paid for again by a resume', async () => {
    const { review, json, user } = scene(OBJECTS);
    const { id } = await review();
    expect((await json('runs', 'resume', id)).error.message).toContain(`cockpit runs again ${id}`);
    expect(user.launches('codex')).toHaveLength(1);
    expect((await json('runs', 'list'))[0].id).toBe(id);
  });

  test('a resume that lands in another session is a failure', async () => {
    const { review, json, user } = scene([READ, { exit: 1 }]);
    await review();
    user.script('codex', [{ session: 'another' }, ...APPROVES]);
    const run = await json('runs', 'resume', 'last');
    expect(run).toMatchObject({ exit: 3, reason: expect.stringContaining('did not resume') });
  });

  test('neither a resume nor a relaunch wipes out a write in the project', async () => {
    const write = { write: 'src/b.ts', content: 'mine\n' };
    const { review, json, user } = scene([write, { exit: 1 }]);
    expect((await review()).reason).toContain('wrote in the project');
    expect((await json('runs', 'resume', 'last')).error.message).toContain('only meant to read');
    user.script('codex', [write, { text: 'Which harness should I use?' }], APPROVES);
    expect(await review()).toMatchObject({ outcome: 'reported', recommendation: 'unverified' });
  });

  test('an unknown flag is named with the version, and after two failed starts doctor takes over', async () => {
    const { cockpit, json, user } = scene([
      { silent: true, stderr: "error: unexpected argument '--ignore-rules'\n", exit: 2 },
    ]);
    const first = await json('review');
    expect(first.reason).toMatch(/Codex 9\.9\.9 refused to start.*--ignore-rules/);
    expect(user.launches('codex')).toHaveLength(1);
    expect((await json('runs', 'resume', 'last')).error.message).toMatch(/cannot resume.*--backend codex/);

    const second = await cockpit('runs', 'resume', 'last', '--backend', 'codex');
    expect(second.stdout).toMatch(/Next +cockpit doctor/);
    expect(second.stdout).not.toContain('runs resume');
    expect((await json('runs', 'resume', 'last', '--backend', 'gpt')).error.message).toContain('cockpit doctor');
    expect(user.launches('codex').map(({ args }) => args.includes('--ignore-rules'))).toEqual([true, true]);
  });

  test.each([
    ['then does the job', APPROVES, 'ship'],
    ['asks again', [{ text: 'Which harness should I use?' }], 'unverified'],
  ])('an agent that takes itself for the parent is relaunched once, and %s', async (_, second, recommendation) => {
    const { review, user } = scene();
    user.script('codex', [{ text: 'Which harness should I use?' }], second);
    expect((await review()).recommendation).toBe(recommendation);
    const launches = user.launches('codex');
    expect(launches.map(({ brief }) => brief.includes('not the one who chooses'))).toEqual([false, true]);
    expect(launches[0].exchange).not.toBe(launches[1].exchange);
  });
});

test('a CLI that cannot resume says so, and what to do instead', () => {
  const codex = backendById('codex');
  onTestFinished(() => delete codex.noResume);
  codex.noResume = 'It keeps no sessions.';
  expect(() => onCommandLine(() => sessionToResume({}, { id: 'r', backend: 'codex', sessionId: 's' }))).toThrow(
    /Codex cannot resume this run. It keeps no sessions.*--backend codex/,
  );
});
