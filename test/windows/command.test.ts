// The built command on Windows' own Node, under Wine: evidence about our win32 branches, not about Windows.
import fs from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { AFTER, finding, report } from '../jobs/review/support';
import { until } from '../support/until.mjs';
import { cockpit, home, logIn, logOut, newProject, node, onLinux, onWindows, script, shell } from './wine';

beforeAll(logIn);
afterAll(logOut);

const SOURCE = { 'src/a.ts': AFTER.replaceAll('\n', '\r\n') };
const REVIEW = ['review', '--whole', 'src\\a.ts', '--json', '--backend'];
const READ = { read: '$EXCHANGE\\files\\src\\a.ts' };

test("the cockpit's commands make, read and check a cockpit", async () => {
  const project = newProject('cockpit');
  expect(await cockpit(project, 'init')).toMatchObject({ code: 0 });
  expect(await cockpit(project, 'new', 'prompt', 'credit-notes')).toMatchObject({ code: 0 });
  expect(fs.readdirSync(project.at('docs/plan/sessions')).join()).toMatch(/credit-notes/i);
  for (const command of ['status', 'open', 'rules']) expect(await cockpit(project, command)).toMatchObject({ code: 0 });
  expect(await cockpit(project, 'check')).toMatchObject({ code: 0 });

  const state = JSON.parse(project.read('cockpit/state.json'));
  project.write({ 'cockpit/state.json': JSON.stringify({ ...state, next_prompt: 'docs/gone.md' }) });
  expect(await cockpit(project, 'check')).toMatchObject({ code: 1, stdout: expect.stringContaining('docs/gone.md') });
});

test('a whole file is reviewed through a .cmd shim, and its finding is checked', async () => {
  const project = newProject('review', SOURCE);
  const launched = script('claude', [READ, { report: report('NO-GO', finding()) }]);
  const review = await cockpit(project, ...REVIEW, 'claude', '--question', 'Is "a & b" 100% right, José?');
  expect(review).toMatchObject({ code: 1, json: { outcome: 'reported' } });
  expect(review.json.findings).toMatchObject([{ file: 'src/a.ts', line: 2, location: 'matches' }]);
  expect(launched().cwd).toBe(onWindows(project.root));
  expect(launched().brief).toContain('Is "a & b" 100% right, José?');
  expect(launched().args.join(' ')).toContain('--tools Bash,PowerShell,');
  expect((await cockpit(project, 'runs')).stdout).toContain(review.json.id);
});

test('Codex is refused until it has a sandbox, and then its approval ships', async () => {
  const project = newProject('codex', SOURCE);
  const launched = script('codex', [READ, { report: report('GO') }]);
  const refused = await cockpit(project, ...REVIEW, 'codex');
  expect(refused).toMatchObject({ code: 2, stdout: expect.stringContaining('no Windows sandbox') });
  expect(launched()).toBeUndefined();
  home.write({ '.codex/config.toml': '[windows]\r\nsandbox = "elevated"\r\n' });
  expect(await cockpit(project, ...REVIEW, 'codex')).toMatchObject({ code: 0, json: { recommendation: 'ship' } });
});

test('cancel ends the agent, though no process can be listed', async () => {
  const project = newProject('cancel', SOURCE);
  home.write({ '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Bash(curl *)'] } }) });
  const launched = script('claude', [{ waitFor: 'never' }]);
  expect(await cockpit(project, ...REVIEW, 'claude', '--detach')).toMatchObject({ code: 0 });
  const { pid, args } = await until(launched, 'the agent');
  // The settings of a run exist only while it does.
  const settings = JSON.parse(fs.readFileSync(onLinux(args[args.indexOf('--settings') + 1]), 'utf8'));
  expect(settings.permissions.deny).toEqual(expect.arrayContaining(['Bash(curl *)', 'PowerShell(curl *)']));
  const lives = async () => (await node(project, '-e', `process.kill(${pid}, 0)`)).code === 0;
  expect(await lives()).toBe(true);
  await cockpit(project, 'runs', 'cancel', 'last');
  expect((await cockpit(project, 'runs', 'show', 'last', '--json')).json.outcome).toBe('cancelled');
  await until(async () => !(await lives()), 'the agent to end');
});

test("a project's own git.exe never runs", async () => {
  const project = newProject('planted', { ...SOURCE, '.git/HEAD': 'ref: refs/heads/main\n' });
  // Like git in a repository, this one answers every call with success.
  fs.copyFileSync(onLinux('C:\\windows\\system32\\cmd.exe'), project.at('git.exe'));
  const review = await cockpit(project, 'review', '--backend', 'claude');
  expect(review).toMatchObject({ code: 2, stderr: expect.stringContaining('git is not installed') });
});

test('the launcher starts the command from the home folder, and passes its exit code on', async () => {
  const project = newProject('launcher');
  expect(await cockpit(project, 'install-skill')).toMatchObject({ code: 0 });
  const launcher = `"${onWindows(home.at('.local/state/harness-cockpit/bin/cockpit.cmd'))}"`;
  expect(await shell(project, `${launcher} --version`)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\d+\./),
  });
  expect(await shell(project, `${launcher} nonsense`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nonsense'),
  });
});
