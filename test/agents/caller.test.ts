import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { makeSample, reviewSteps } from '../demo/sample.mjs';
import { shellWord } from '../support/agent-setups.mjs';
import { scriptedAgents } from '../support/agents.mjs';
import { cockpit } from '../support/cli';
import { cleanEnv, folder, scratch } from '../support/sandbox';

const STARTS = {
  claude: ['-p', '--allowedTools', 'Bash,mcp__harness-cockpit', '--model', 'sonnet'],
  codex: ['exec', '-s', 'workspace-write', '-c', 'allow_login_shell=false', '-m', 'gpt-5.5', '-'],
};

/** A user with both CLIs and the skill. Agents call the launcher, as the skill tells them to. */
async function setUp(config = '') {
  const home = folder({ '.config/harness-subagent/config.toml': config }, scratch('home'));
  const agents = await scriptedAgents({ claude: [], codex: [] }, home.root);
  onTestFinished(agents.close);
  const where = { cwd: makeSample(scratch()), env: cleanEnv(agents.env) };
  await cockpit(['install-skill'], where);
  const launcher = home.at('.local/state/harness-cockpit/bin/cockpit');
  return {
    models: agents.models,
    launcher,
    run: (...args) => cockpit(args, where),
    call: (args) => ({ sh: `${shellWord(launcher)} ${args} 2>&1; echo "exit=$?"` }),
    start: (id) => execa(id, STARTS[id], { ...where, extendEnv: false, input: 'Get a second opinion.' }),
  };
}

/** All that a model has been sent, which includes what its commands printed. */
const seenBy = (model) => JSON.stringify(model.requests.at(-1).body);
const SKILL_LISTED = /- harness-cockpit: /;

test('claude is recognised as the caller, is told to judge, and its ruling is recorded', async () => {
  const { models, run, call, start } = await setUp('[defaults]\nreview = "codex"\n[cockpit]\njudge = "codex"\n');
  models.codex.script(reviewSteps());
  models.claude.script([
    call('review'),
    call('runs rule last 1 agree --reason "It is not divided"'),
    { text: 'Done.' },
  ]);
  await start('claude');

  expect(seenBy(models.claude)).toMatch(SKILL_LISTED);
  expect(seenBy(models.claude)).toMatch(/VERDICT: NO-GO.*You are the judge of these findings.*exit=1/);
  const { json } = await run('runs', 'show', 'last', '--json');
  expect(json).toMatchObject({ backend: 'codex', children: [] });
  expect(json.findings[0]).toMatchObject({ ruling: 'agree', judgement: { by: 'claude' } });
});

test('a review is not routed back to the claude that asks for it', async () => {
  const { models, run, call, start } = await setUp('[defaults]\nreview = "claude"\n');
  models.claude.script([call('review'), { text: 'Done.' }]);
  await start('claude');
  expect(seenBy(models.claude)).toMatch(/claude is .*running this command.*exit=2/);
  expect((await run('runs', '--json')).json).toEqual([]);
});

test('codex, calling from its sandbox, is told the way out', async () => {
  const { models, call, start } = await setUp('[defaults]\nreview = "claude"\n');
  models.codex.script([call('review'), { text: 'Done.' }]);
  await start('codex');
  expect(seenBy(models.codex)).toMatch(SKILL_LISTED);
  expect(seenBy(models.codex)).toMatch(/inside a sandbox.*outside the sandbox.*exit=2/);
  expect(models.claude.requests).toEqual([]);
});

test('codex, in its sandbox, gets a verdict from claude through MCP, and rules on a finding', async () => {
  const { models, run, start } = await setUp('[defaults]\nreview = "claude"\n');
  const registered = async () => (await run('install-skill', '--yes', '--json')).json.mcp.map(({ result }) => result);
  expect([await registered(), await registered()].join(' ')).toBe('registered,registered current,current');
  const tool = (name, input) => ({ tool: name, namespace: 'mcp__harness_cockpit', input });
  models.claude.script(reviewSteps());
  models.codex.script([
    tool('second_opinion', {}),
    tool('rule_on_finding', { run: 'last', finding: 1, ruling: 'agree', reason: 'It is not divided' }),
    { text: 'Done.' },
  ]);
  await start('codex');
  expect(seenBy(models.codex)).toMatch(/NO-GO.*You are the judge/);
  const { json } = await run('runs', 'show', 'last', '--json');
  expect(json).toMatchObject({ backend: 'claude', recommendation: 'fix' });
  expect(json.findings[0]).toMatchObject({ ruling: 'agree', judgement: { by: 'codex' } });
});

test('claude finds the server that was registered, and is known as its caller', async () => {
  const { models, run, start } = await setUp('[defaults]\nreview = "claude"\n');
  await run('install-skill', '--yes');
  models.claude.script([{ tool: 'mcp__harness-cockpit__second_opinion', input: {} }, { text: 'Done.' }]);
  await start('claude');
  expect(seenBy(models.claude)).toMatch(/claude is .*running this command.*Only the user/);
});

test('a codex reviewer that calls us is refused, and its own review stands', async () => {
  const { models, run, call } = await setUp();
  models.codex.script([call('review --backend claude'), ...reviewSteps()]);
  const { json } = await run('review', '--backend', 'codex', '--json');
  expect(seenBy(models.codex)).toMatch(/worker of run .*exit=2/);
  expect(models.claude.requests).toEqual([]);
  expect(json).toMatchObject({ outcome: 'reported', recommendation: 'fix' });
});

test('a claude writer is refused even when the command is one that it may run', async () => {
  const { models, run, launcher } = await setUp();
  const command = `${launcher} review --backend codex`;
  models.claude.script([{ sh: command }, { text: 'VERDICT: BLOCKED' }]);
  await run('implement', 'Fix the discount', '--backend', 'claude', '--gate', command, '--allow', 'src/**', '--yes');
  expect(seenBy(models.claude)).toContain('worker of run');
  expect(models.codex.requests).toEqual([]);
});
