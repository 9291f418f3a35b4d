import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { followRun } from '../../../src/history/follow';
import { processScope } from '../../../src/runs/process-table';
import { openProject } from '../../../src/runs/project';
import { runnerCommand } from '../../../src/runs/runner-process';
import { pulseText } from '../../../src/verdict/show/progress';
import { cliPath } from '../../support/cli';
import { linux, windows } from '../../support/platform';
import { scratch } from '../../support/sandbox';
import { until } from '../../support/until.mjs';
import { APPROVES, lives, OBJECTS, READ, report, scene } from './support';

const HANGS = [READ, { hang: true }];

describe.skipIf(windows)('the processes of a review', () => {
  test('a killed agent fails the run, keeps its log, and frees the way for another', async () => {
    const { user, started, json, store, review } = scene([...APPROVES, { hang: true }]);
    const id = await started();
    process.kill(user.launches('codex')[0].pid, 'SIGKILL');
    const run = await json('runs', 'follow', id);
    expect(run).toMatchObject({ exit: 3, outcome: 'failed', recommendation: 'unverified', verdict: null });
    expect(run.reason).toContain('SIGKILL');
    expect(fs.readFileSync(store.path(id, 'stdout.log'), 'utf8')).toContain('changes.diff');
    user.script('codex', APPROVES);
    expect((await review()).recommendation).toBe('ship');
  });

  test('a killed runner leaves an interrupted run and no agent, and the session can be resumed', async () => {
    const { user, started, json, store } = scene(HANGS);
    const id = await started();
    process.kill(store.read(id).runner.pid, 'SIGKILL');
    const run = await json('runs', 'follow', id);
    expect(run).toMatchObject({ exit: 3, outcome: 'interrupted' });
    expect(lives(user.launches('codex')[0].pid)).toBe(false);

    // The session has read the change already, and is told not to redo what is done.
    user.script('codex', [{ report: report('GO') }]);
    expect(await json('runs', 'resume', id)).toMatchObject({ recommendation: 'ship', sessionId: run.sessionId });
    const afresh = await json('runs', 'resume', id, '--backend', 'codex');
    expect(afresh.recommendation).toBe('unverified');
  });

  test('Ctrl+C cancels the run, and any other end of the command leaves it going', async () => {
    const { user, project, store, show } = scene(HANGS);
    const endWith = async (signal) => {
      const child = spawn(process.execPath, [cliPath, 'review'], { cwd: project.root, env: user.env });
      let progress = '';
      child.stderr.on('data', (chunk) => (progress += chunk));
      await until(() => progress.includes('changes.diff'), 'progress');
      child.kill(signal);
      return new Promise((resolve) => child.on('close', resolve));
    };
    await endWith('SIGKILL');
    expect((await show()).outcome).toBe('running');
    expect(await endWith('SIGINT')).toBe(3);
    expect((await show()).outcome).toBe('cancelled');
    expect(store.ids()).toHaveLength(1);
  });

  test.skipIf(!linux)('cancel ends a stubborn grandchild in its own session, and outranks a report', async () => {
    const pidFile = path.join(scratch(), 'pid');
    const stubborn = `setsid sh -c 'trap "" TERM; echo $$ > ${pidFile}; exec sleep 100' &`;
    const { started, json } = scene([{ sh: stubborn }, ...APPROVES, { hang: true }]);
    const id = await started();
    const pid = await until(() => fs.existsSync(pidFile) && Number(fs.readFileSync(pidFile, 'utf8')), 'its pid');
    expect(await json('runs', 'cancel', id)).toMatchObject({ outcome: 'cancelled', recommendation: 'unverified' });
    expect(lives(pid)).toBe(false);
  });

  test('a process that reuses a recorded pid is left alone', async () => {
    const { review, store, json } = scene();
    const { id } = await review();
    const stranger = spawn('sleep', ['60']);
    const mark = { pid: stranger.pid, started: 'earlier', scope: processScope() };
    store.update(id, { outcome: 'running', endedAt: undefined, runner: mark });
    fs.writeFileSync(store.path(id, 'processes.json'), JSON.stringify({ tag: id, marks: [mark] }));
    fs.utimesSync(store.path(id, 'pulse'), 0, 0);
    const run = await json('runs', 'cancel', id);
    const survived = lives(stranger.pid);
    stranger.kill();
    expect([run.outcome, survived]).toEqual(['interrupted', true]);
  });

  test('a silent agent shows its idle time and is stopped at the deadline', async () => {
    const { json, user, project } = scene([{ silent: true, hang: true }]);
    const { id } = await json('review', '--detach', '--timeout', '3');
    const pulses = [];
    await followRun(await openProject(project.root, user.env), id, { onPulse: (pulse) => pulses.push(pulse) });
    expect(pulseText(pulses.at(-1))).toMatch(/^Running for \d+s, last activity \d+s ago$/);
    expect(await json('runs', 'show', id)).toMatchObject({ exit: 3, outcome: 'timed-out' });
  });

  const chatter = `${JSON.stringify({ type: 'item.completed', item: { type: 'agent_message', text: 'x'.repeat(999) } })}\n`;

  test('an agent that talks for ever meets the deadline', async () => {
    const { review, user } = scene([{ stdout: chatter.repeat(50), times: 1e12 }]);
    expect((await review('--timeout', '1.5')).outcome).toBe('timed-out');
    expect(user.launches('codex').filter(({ pid }) => lives(pid))).toEqual([]);
  });

  test('a flood of output is capped, and the verdict after it is still captured', async () => {
    const flood = [
      { stdout: chatter.repeat(1000), stderr: 'noise\n'.repeat(100_000), times: 12 },
      { stdout: 'y'.repeat(1_000_000), times: 10 },
      { stdout: '\n' },
    ];
    const { review, store } = scene([...flood, READ, { text: report('GO') }]);
    const run = await review();
    expect(run.recommendation).toBe('ship');
    for (const log of ['stdout.log', 'stderr.log', 'events.jsonl'])
      expect(fs.statSync(store.path(run.id, log)).size).toBeLessThan(5_000_000);
  });

  test('the same review from two processes at once is one run, and another question is another', async () => {
    const go = path.join(scratch(), 'go');
    const { json, user, store } = scene([{ waitFor: go }, ...OBJECTS]);
    const start = (...args) => json('review', '--detach', ...args);
    const [first, second, other] = await Promise.all([start(), start(), start('--question', 'Is it fast?')]);
    fs.writeFileSync(go, '');
    expect(first).toMatchObject({ exit: 0, id: second.id, outcome: 'running', recommendation: null });
    const followed = await Promise.all([first, second, other].map(({ id }) => json('runs', 'follow', id)));
    expect(followed.map(({ exit, recommendation }) => `${exit} ${recommendation}`)).toEqual(Array(3).fill('1 fix'));
    expect([store.ids().length, user.launches('codex').length]).toEqual([2, 2]);
  });

  test('the agent is started without a shell, as a worker that knows nothing of who started us', async () => {
    const env = { ELECTRON_RUN_AS_NODE: '1', CLAUDECODE: '1', SHELL: '/bin/false', OPENAI_API_KEY: 'dummy' };
    const { review, user, project } = scene(APPROVES, { env });
    const { id } = await review();
    const [launch] = user.launches('codex');
    expect(launch).toMatchObject({ cwd: project.root, env: { HARNESS_SUBAGENT_RUN: id, OPENAI_API_KEY: 'dummy' } });
    expect(Object.keys(launch.env).filter((name) => /ELECTRON|CLAUDECODE/.test(name))).toEqual([]);
  });

  test.skipIf(!linux)('the runner itself runs with ELECTRON_RUN_AS_NODE', async () => {
    const { started, store, cockpit } = scene(HANGS);
    const id = await started();
    const variables = fs.readFileSync(`/proc/${store.read(id).runner.pid}/environ`, 'utf8').split('\0');
    await cockpit('runs', 'cancel', id);
    expect(variables).toContain('ELECTRON_RUN_AS_NODE=1');
  });
});

test('the runner is the runtime we are on, told to act as Node', () => {
  expect(runnerCommand({}, '/p', 'id')).toMatchObject({
    command: process.execPath,
    env: { ELECTRON_RUN_AS_NODE: '1' },
  });
});
