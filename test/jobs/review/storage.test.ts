import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { pruneRuns } from '../../../src/history/prune';
import { listRuns, readRun } from '../../../src/history/read-run';
import { markOf } from '../../../src/runs/processes';
import { projectAt } from '../../../src/runs/project';
import { newRecord } from '../../../src/runs/store';
import { verdictMarkdown } from '../../../src/verdict/show/markdown';
import { verdictView } from '../../../src/verdict/show/view';
import { cliPath } from '../../support/cli';
import { windows } from '../../support/platform';
import { checkout, cleanEnv, folder, scratch } from '../../support/sandbox';
import { AFTER, APPROVES, filesUnder, finding, lives, OBJECTS, READ, report, scene } from './support';

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', scratch()]).status === 0;
const opened = ({ project, user }) => projectAt({ root: project.root, git: true }, user.env);

describe.skipIf(windows)('a runner that is killed', () => {
  test('at each of its writes leaves whole files, no process, and a run that has ended', async () => {
    const preload = path.join(import.meta.dirname, 'die-at-write.cjs');
    const { user, review, store } = scene(APPROVES, { env: { NODE_OPTIONS: `--require "${preload}"` } });
    const outcomes = [];
    while (outcomes.at(-1) !== 'reported') {
      user.env.DIE_AT_WRITE = String(outcomes.length + 1);
      const run = await review();
      outcomes.push(run.outcome);
      expect(run.recommendation).toBe(run.outcome === 'reported' ? 'ship' : 'unverified');
      expect(store.read(run.id).endedAt).toBeDefined();
    }
    expect(new Set(outcomes.slice(0, -1))).toEqual(new Set(['interrupted']));
    expect(outcomes.length).toBeGreaterThan(8);
    expect(user.launches('codex').filter(({ pid }) => lives(pid))).toEqual([]);
    for (const file of filesUnder(store.folder).filter((name) => name.endsWith('.json')))
      expect(() => JSON.parse(fs.readFileSync(file, 'utf8'))).not.toThrow();
  });
});

describe.skipIf(!canMount)('a state folder', () => {
  /** Runs a shell script in which the state folder is a small file system of its own. */
  function onOwnDisk(script, agent = () => APPROVES, env = {}) {
    const state = scratch('state');
    const { user, project } = scene(agent(state), { env: { ...env, XDG_STATE_HOME: state } });
    const lines = `mount -t tmpfs -o size=1m none "$XDG_STATE_HOME"; cockpit() { node '${cliPath}' "$@"; }; ${script}`;
    const { stdout, status } = spawnSync('unshare', ['-rm', 'sh', '-c', lines], { cwd: project.root, env: user.env });
    expect(project.read('src/a.ts')).toBe(AFTER);
    return { ...JSON.parse(stdout), exit: status };
  }
  const READ_ONLY = 'mount -o remount,ro "$XDG_STATE_HOME"';

  test('that is full refuses the job, and says so', () => {
    const result = onOwnDisk('cat /dev/zero > "$XDG_STATE_HOME/fill"; cockpit review --json');
    expect(result).toMatchObject({
      exit: 2,
      error: { code: 'storage', message: expect.stringContaining('disk is full') },
    });
  });

  test('that fills up during a run ends it as unverified', () => {
    const run = onOwnDisk('cockpit review --json', (state) => [{ sh: `cat /dev/zero > ${state}/fill` }, ...APPROVES]);
    expect(run).toMatchObject({ exit: 3, recommendation: 'unverified', reason: expect.stringMatching(/full/) });
  });

  test('that is read-only refuses a job, and tells a calling agent the way out of its sandbox', () => {
    expect(onOwnDisk(`${READ_ONLY}; cockpit review --json`)).toMatchObject({ exit: 2, error: { code: 'storage' } });
    expect(onOwnDisk(`${READ_ONLY}; cockpit review --json --caller claude`).error.code).toBe('sandboxed');
  });
});

describe.skipIf(windows)('damage', () => {
  test('a record of any broken shape reads as unverified, and a broken reviewer never counts as agreement', async () => {
    const made = scene();
    const { id } = await made.review('--backend', 'codex', '--backend', 'claude');
    const project = opened(made);
    for (const [member, expected] of [
      [id, 'unverified'],
      [`${id}.2`, 'decide'],
    ]) {
      const file = made.store.path(member, 'run.json');
      const whole = fs.readFileSync(file, 'utf8');
      const changed = [
        { version: 2 },
        { id: 'another' },
        { outcome: 'running' },
        { startedAt: 'yesterday' },
        { findings: [null] },
        { checks: {} },
        { sections: {} },
        { subject: { label: '' } },
        { changes: 7 },
        { runner: null },
      ].map((facts) => JSON.stringify({ ...JSON.parse(whole), ...facts }));
      for (const content of ['', 'null', '[]', '\0'.repeat(99), whole.slice(0, 200), ...changed, undefined]) {
        if (content === undefined) fs.rmSync(file);
        else fs.writeFileSync(file, content);
        const [run] = await listRuns(project, 5);
        if (member === id && content === undefined) expect(run).toBeUndefined();
        else expect([content, run.recommendation]).toEqual([content, expected]);
        if (run) expect(verdictMarkdown(verdictView(run))).toContain('run.json');
      }
      fs.writeFileSync(file, whole);
    }
    expect((await readRun(project, id)).recommendation).toBe('ship');
  });

  test('a temp folder that is cleaned during or after a run loses no verdict', async () => {
    const { review, user, show } = scene([READ, { sh: 'rm -r $EXCHANGE' }, { text: report('NO-GO', finding()) }]);
    expect((await review()).findings).toMatchObject([{ location: 'matches' }]);
    fs.rmSync(user.env.TMPDIR, { recursive: true });
    expect(fs.readFileSync((await show()).reportPath, 'utf8')).toContain('Subtracts');
    user.script('codex', OBJECTS);
    expect((await review()).recommendation).toBe('fix');
  });
});

describe('pruning', () => {
  function history(ages) {
    const project = projectAt({ root: scratch(), git: false }, cleanEnv());
    const ids = ages.map((days) => {
      const at = new Date(Date.now() - days * 86_400_000).toISOString();
      const id = `${at.replace(/[-:]/g, '').replace('T', '-').slice(0, 15)}-00`;
      const exchanges = [path.join(project.env.TMPDIR, id)];
      fs.mkdirSync(exchanges[0]);
      const facts = { role: 'code-review', asked: '', outcome: 'failed', endedAt: at, exchanges };
      return project.store.write(newRecord({ ...facts, id, job: id, runner: markOf(process.pid) })).id;
    });
    return { project, ids };
  }

  test.each([
    [{ keepRuns: 1, keepDays: 30 }, 2],
    [{ keepRuns: 3, keepDays: 1 }, 3],
    [{ keepRuns: 1, keepDays: 1 }, 1],
  ])('a run goes, with its exchange folder, only when it is past both of %j', async (retention, kept) => {
    const { project, ids } = history([5, 20, 40, 60]);
    await pruneRuns(project, retention);
    expect(project.store.ids()).toEqual(ids.slice(0, kept));
    expect(fs.readdirSync(project.env.TMPDIR).sort().reverse()).toEqual(ids.slice(0, kept));
  });

  test('a run that is still going stays', async () => {
    const { project, ids } = history([5, 60]);
    project.store.update(ids[1], { outcome: 'running', endedAt: undefined });
    await pruneRuns(project, { keepRuns: 1, keepDays: 1 });
    expect(project.store.ids()).toEqual(ids);
  });

  test.skipIf(windows)('each job prunes by the settings', async () => {
    const { review, store } = scene(APPROVES, { config: '[cockpit]\nkeep_runs = 1' });
    folder({ 'run.json': '{}' }, store.path('20200101-000000-00'));
    const { id } = await review();
    expect(store.ids()).toEqual([id]);
  });
});

test('a version 1 record opens, with its rulings and its dismissal', async () => {
  const project = projectAt({ root: folder({ 'src/a.ts': AFTER }).root, git: false }, cleanEnv());
  fs.cpSync(path.join(checkout, 'test/fixtures/record-v1'), project.store.folder, { recursive: true });
  const [run] = await listRuns(project, 5);
  expect(run).toMatchObject({
    version: 1,
    backend: 'codex',
    verdict: { decision: 'NO-GO' },
    recommendation: 'fix',
    stale: false,
    findings: [
      { title: 'Subtracts', ruling: 'agree', state: 'open', location: 'matches' },
      { ruling: 'disagree', state: 'open' },
      { state: 'dismissed', stateReason: 'The name is part of the API.', dismissalId: 'D1' },
    ],
    children: [{ role: 'judge', backend: 'claude', outcome: 'reported' }],
  });
  expect(verdictMarkdown(verdictView(run))).toContain('Finding 2 is disputed. Finding 3 is dismissed');
});
