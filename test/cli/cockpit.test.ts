import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { writeLauncher } from '../../src/files/launcher';
import { healthy, LAST_LOG, NEXT, prompt, withCockpit } from '../cockpit/project';
import { cockpit } from '../support/cli';
import { windows } from '../support/platform';
import { checkout, cleanEnv, folder, repository, scratch } from '../support/sandbox';

const runIn =
  ({ root }, env = process.env) =>
  (...args) =>
    cockpit(args, { cwd: root, env });
const draftFile = (text) => folder({ 'close.md': text }).at('close.md');

function withRemote(project) {
  const remote = folder();
  remote.git('init', '-q', '--bare');
  project.git('remote', 'add', 'origin', remote.root);
  project.git('push', '-qu', 'origin', 'main');
  return () => remote.git('rev-parse', 'main');
}

test('YAML that is more than plain lines is checked, and closed with every other byte kept', async () => {
  const project = healthy();
  const run = runIn(project);
  const kept = 'dépendances:\n  - auth\n2fa: >\n  on\n';
  project.replace(NEXT, 'session_log: pending', `${kept}session_log:\n  [${LAST_LOG}]`);
  project.commit();
  project.write({ 'a.js': '' });
  expect((await run('check')).stdout).not.toContain('PROMPT-005');
  const draft = draftFile(
    '```markdown\n---\nshipped: no\ncommit_message: [ABC-12] Fix #12: round [skip ci]\n---\n```\n',
  );
  await run('close', '--yes', '--from', draft);
  expect(project.git('log', '-1', '--format=%s', 'HEAD~')).toBe('[ABC-12] Fix #12: round [skip ci]');
  expect(project.read(NEXT)).toContain('status: in-progress\n');
  expect(project.read(NEXT)).toContain(`\n${kept}session_log:\n  [${LAST_LOG}, session-logs/`);
});

test('three sessions in a row close green, and closing again does no harm', async () => {
  const project = withCockpit(repository({ 'a.js': '' }));
  const run = runIn(project);
  expect((await run('init')).code).toBe(0);
  expect(project.has('CLAUDE.md')).toBe(false);
  for (const next of ['Second', 'Third', 'Fourth']) {
    project.write({ [`before-${next}.js`]: '' });
    project.write({ 'close.md': `${(await run('close', '--draft')).stdout}# ${next}\n\nBuild it.\n` });
    const closed = await run('close', '--from', 'close.md', '--yes', '--json');
    expect([closed.code, closed.json.check.findings]).toEqual([0, []]);
    const head = project.git('rev-parse', 'HEAD');
    expect((await run('close', '--from', 'close.md', '--yes', '--json')).json.alreadyClosed).toBe(true);
    expect([project.git('rev-parse', 'HEAD'), project.git('status', '--short')]).toEqual([head, '?? close.md']);
    fs.rmSync(project.at('close.md'));
  }
  expect((await run('close', '--yes')).stdout).toContain('already closed');
  expect(project.state()).toMatchObject({ phases_shipped: ['first-plan', 'second', 'third'], next_phase: 'fourth' });
});

test('a close that is a dry run, mistyped or unconfirmed writes nothing', async () => {
  const project = healthy();
  project.write({ 'a.js': '' });
  const run = runIn(project);
  expect(await run('close', '--dry-run', '--yes')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('+status: shipped'),
  });
  expect((await run('close', '--dryrun', '--yes', '--json')).json.error.code).toBe('usage');
  expect((await run('close', '--json')).json.error.code).toBe('ask');
  expect(project.git('status', '--short')).toBe('?? a.js');
});

test('a close pushes only when asked', async () => {
  const project = healthy();
  const pushed = withRemote(project);
  const before = pushed();
  project.write({ 'a.js': '' });
  await cockpit(['close', '--from', '-', '--yes'], { cwd: project.root, input: '## Summary\nDone.\n' });
  expect([pushed(), project.state().current_phase]).toEqual([before, 'phase-2']);
  await runIn(project)('close', '--push', '--yes');
  expect(pushed()).toBe(project.git('rev-parse', 'HEAD'));
});

test('a close with nowhere to push to says so', async () => {
  const project = healthy();
  project.write({ 'a.js': '' });
  const { json } = await runIn(project)('close', '--push', '--yes', '--json');
  expect(json).toMatchObject({ pushed: false, pushFailure: expect.stringContaining('no remote') });
});

test.skipIf(windows)(
  'a close killed at any write is finished by the next',
  async () => {
    const killer = folder({
      'kill.cjs': `let left = Number(process.env.KILL_AT);
      const fs = require('node:fs'), processes = require('node:child_process');
      const trip = (owner, name, counts) => {
        const real = owner[name];
        owner[name] = (...args) => (counts(args) && --left === 0 ? process.kill(process.pid, 'SIGKILL') : real(...args));
      };
      trip(fs, 'renameSync', () => true);
      trip(fs, 'rmSync', ([path]) => path.endsWith('.json'));
      trip(processes, 'spawn', ([, args]) => args.includes('commit') || args.includes('reset'));`,
    }).at('kill.cjs');
    const args = [
      'close',
      '--yes',
      '--json',
      '--from',
      draftFile('## Summary\nDone.\n## Next prompt\n# Credit notes\n'),
    ];
    let kills = 0;
    for (; ; kills++) {
      const project = healthy();
      project.write({ 'src/total.js': 'rounded' });
      const first = await runIn(project, {
        ...process.env,
        NODE_OPTIONS: `--require=${killer}`,
        KILL_AT: `${kills + 1}`,
      })(...args);
      if (first.code !== null) break;
      expect(project.state().phases_shipped.length).toBeGreaterThanOrEqual(2);
      const second = await runIn(project)(...args);
      expect([second.stderr.includes('interrupted'), second.json.check.findings]).toEqual([true, []]);
      expect([
        project.git('status', '--short'),
        project.git('rev-list', '--count', 'HEAD'),
        project.state().current_phase,
      ]).toEqual(['', '4', 'phase-2']);
    }
    expect(kills).toBeGreaterThanOrEqual(12);
  },
  240_000,
);

test('status shows the budgets and the countdown, and open adds the prompt, its parent and the rules', async () => {
  const project = healthy('casp');
  project.write({ [NEXT]: prompt('status: queued\nparent_prompt: PHASE-0', 'Do \x1b[2Jthis.') });
  const run = runIn({ root: project.at('src') });
  expect((await run('status')).stdout).toMatch(
    /Half a day: Ship phase 2.*1\. Round the invoice total.*2030-06-15, (in \d+ days|\d+ days ago)/s,
  );
  expect((await run('status', '--json')).json).toMatchObject({
    nextPhase: 'phase-2',
    git: { uncommitted: [NEXT] },
    check: { version: 1, ok: true },
  });
  expect((await run('open')).stdout).toMatch(/Status.*Do \ufffd\[2Jthis.*Phase 0.*\[no-floats-in-storage\] project/s);
  expect((await run('rules', '--json')).json.rules).toMatchObject([{ id: 'no-floats-in-storage' }]);
});

test('a long check reaches a pipe whole, in each format', async () => {
  const project = healthy();
  for (let at = 0; at < 400; at++) project.write({ [`docs/plan/sessions/é ${at}.md`]: prompt('status: shipped') });
  const run = runIn(project);
  const result = await run('check', '--json');
  expect([result.code, result.stdout.length > 65_536, result.json.findings.length]).toEqual([1, true, 401]);
  expect((await run('check', '--format', 'sarif')).json.runs[0].results[0]).toMatchObject({
    ruleId: 'PROMPT-005',
    level: 'error',
    locations: [
      { physicalLocation: { artifactLocation: { uri: 'docs/plan/sessions/%C3%A9%200.md' }, region: { startLine: 2 } } },
    ],
  });
  expect((await run('check', '--format', 'markdown')).stdout).toContain('**Cockpit check: 400 failures, 1 warning.**');
  expect(await runIn(folder())('check', '--json')).toMatchObject({ code: 2, json: { error: { code: 'no-cockpit' } } });
});

test("a new log is dated by the user's own day", async () => {
  const project = healthy();
  const dayIn = async (TZ) =>
    (await runIn(project, { ...process.env, TZ })('new', 'log', 'x', '--dry-run')).stdout.match(/\d\d-\d\d-\d\d/)[0];
  expect(await dayIn('Pacific/Kiritimati')).not.toBe(await dayIn('Etc/GMT+12'));
});

test.skipIf(windows).each([
  ['a shell hook', '#!/bin/sh\ncat > seen\n'],
  [
    'a hook in another language',
    '#!/usr/bin/env node\nconst fs = require("fs"); fs.writeFileSync("seen", fs.readFileSync(0));\n',
  ],
])('the hook judges the pushed commit, under core.hooksPath, and keeps %s', async (_, script) => {
  const outer = healthy();
  fs.mkdirSync(outer.at("it's here"));
  outer.git('mv', 'cockpit', 'docs', 'session-logs', "it's here");
  outer.commit();
  const pushed = withRemote(outer);
  const hooks = scratch('hooks');
  fs.writeFileSync(`${hooks}/pre-push`, script, { mode: 0o755 });
  outer.git('config', 'core.hooksPath', hooks);
  const project = withCockpit(folder({}, outer.at("it's here")));
  expect((await runIn(project)('install-hook')).code).toBe(0);
  expect((await runIn(project)('install-hook')).stdout).toContain('already installed');

  project.setState({ next_prompt: 'gone.md' });
  project.commit();
  project.setState({ next_prompt: NEXT });
  expect(() => outer.git('push')).toThrow('PROMPT-001');
  const good = project.commit();
  project.setState({ next_prompt: 'gone.md' });
  outer.git('push');
  expect(pushed()).toBe(good);
  expect(outer.read('seen')).toMatch(new RegExp(`^refs/heads/main ${good} refs/heads/main \\w+\n$`));
});

test.skipIf(windows)('the launcher needs no Node on PATH, and outlives an update of the extension', () => {
  const extensions = scratch("ext's");
  const env = cleanEnv();
  const bin = writeLauncher(env, process.execPath, `${extensions}/harness-cockpit-0.1.0/dist/cli.js`);
  const launch = () =>
    spawnSync(`${bin}/cockpit`, ['--version'], { env: { PATH: scratch('empty') }, encoding: 'utf8' });
  expect(launch()).toMatchObject({ status: 2, stderr: expect.stringContaining('has moved') });
  fs.symlinkSync(checkout, `${extensions}/harness-cockpit-0.2.0`);
  expect(launch().stdout.trim()).toBe(JSON.parse(fs.readFileSync(`${checkout}/package.json`, 'utf8')).version);
});

test.each([
  ['reveiw', 'cockpit review'],
  ['land', 'cockpit queue land'],
  ['frobnicate', 'cockpit --help'],
])('"%s" is no command, and leads to "%s"', async (word, meant) => {
  const { error } = (await cockpit([word, '--json'], { cwd: scratch() })).json;
  expect(error).toEqual({ code: 'usage', message: expect.stringContaining(`"${meant}"`) });
});
