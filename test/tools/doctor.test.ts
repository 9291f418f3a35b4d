import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../src/routing/config';
import { noteLimit } from '../../src/runs/limits';
import { modelsOf } from '../../src/tools/doctor';
import { windows } from '../support/platform';
import { folder, repository } from '../support/sandbox';
import { standIn as anyStandIn } from '../support/stand-in';

/** With a bubblewrap that starts, whatever this machine has. */
function standIn(scripts, env?) {
  const user = anyStandIn(scripts, env);
  fs.writeFileSync(path.join(user.env.PATH.split(path.delimiter)[0], 'bwrap'), '#!/bin/sh\n', { mode: 0o755 });
  return user;
}

const routeOf = (diagnosis, role) => diagnosis.routes.find((route) => route.role === role);
const backendOf = (diagnosis, id) => diagnosis.backends.find((backend) => backend.id === id);

test('outside git and with nothing installed, it says how to install each backend', async () => {
  const user = standIn({});
  const { code, stdout } = await user.cockpit(folder(), 'doctor');
  expect(code).toBe(1);
  expect(stdout).toContain('No agent CLI');
  expect(stdout).toMatch(/codex +npm install -g @openai\/codex/);
  expect(stdout).toMatch(/agy \(untested\)/);
  expect(stdout).toMatch(/Git +no:/);
});

test.skipIf(windows)(
  'it shows versions, limits, the caller, the author and the route of each role and label',
  async () => {
    const user = standIn({ claude: [], codex: [] }, { CLAUDECODE: '1' });
    user.config('[defaults]\nreview = "codex"\nimplement = "opus"\nplan = "self"\nsecurity = "codex"\n');
    const resetsAt = new Date(Date.now() + 3_600_000).toISOString();
    noteLimit(user.env, 'codex', resetsAt);
    const project = repository({ 'a.js': '1\n' });
    project.commit('Work\n\nCo-authored-by: Claude <noreply@anthropic.com>');
    project.write({ 'a.js': '2\n' });

    const { code, json } = await user.cockpit(project, 'doctor', '--json');
    expect(json).toMatchObject({ ok: true, problems: [], caller: 'claude', author: { family: 'claude' } });
    expect(code).toBe(0);
    expect(backendOf(json, 'codex')).toMatchObject({ version: '9.9.9', login: 'yes', limitedUntil: resetsAt });
    expect(routeOf(json, 'audit')).toMatchObject({ kind: 'run', backend: 'codex', effort: 'xhigh' });
    expect(routeOf(json, 'security')).toMatchObject({ kind: 'run', backend: 'codex' });
    expect(routeOf(json, 'implement')).toMatchObject({
      kind: 'ask',
      reason: expect.stringContaining('running this command'),
    });
    expect(routeOf(json, 'plan-ui').kind).toBe('self');
    expect(routeOf(json, 'research').kind).toBe('ask');
  },
);

test.skipIf(windows)('a broken config is shown with its line, and the backends are still examined', async () => {
  const user = standIn({ codex: [] });
  user.config('[defaults]\nreview = codex\n');
  const { code, json } = await user.cockpit(folder(), 'doctor', '--json');
  expect(code).toBe(1);
  expect(json).toMatchObject({ config: { state: 'broken' }, routes: [] });
  expect(json.problems).toEqual([expect.stringContaining(`${user.configPath}:2: not valid TOML`)]);
  expect(backendOf(json, 'codex').version).toBe('9.9.9');
});

test.skipIf(windows).each([
  ['[defaults]\nreview = "grok"', 'which is not installed'],
  ['[defaults]\nreview = "codex"\n[models]\ncodex = "--oss"', ':4: [models] codex must be one word'],
  ['[cockpit]\njudge = "nobody"', ':2: [cockpit] judge must be a backend'],
  ['[cockpit.paths]\ngrok = "/no/such/grok"', 'grok names no program'],
  ['[default]\nreview = "codex"', /:1: default .*misspelling of defaults/],
  ['[defaults]\ncode_review = "codex"\nsecurity = "codex"', /:2: \[defaults] code_review .*misspelling of code-review/],
  ['[cockpit]\nautor = "codex"\nof_a_later_release = 1', /:2: \[cockpit] autor .*misspelling of author/],
  ['[cockpit]\nauthor = "cluade"', /:2: \[cockpit] author .*misspelling of "claude"/],
  ['[models]\ncluade = "opus"', /:2: \[models] cluade .*misspelling of claude/],
  ['author = "claude"', ':1: author belongs under [cockpit]'],
])('%j is one problem', async (toml, problem) => {
  const user = standIn({ codex: [] });
  user.config(toml);
  const { problems } = (await user.cockpit(folder(), 'doctor', '--json')).json;
  expect(problems).toHaveLength(1);
  expect(problems[0]).toMatch(problem);
});

test('text from the config stays text, in a terminal and in Markdown', async () => {
  const user = standIn({ codex: [] });
  user.config('[defaults]\n"<b>|\\u001b[31m" = "codex"\n');
  expect((await user.cockpit(folder(), 'doctor')).stdout).toContain('<b>|\ufffd[31m');
  expect((await user.cockpit(folder(), 'doctor', '--format', 'markdown')).stdout).toContain(
    '| \\<b\\>\\|\ufffd\\[31m |',
  );
});

test.skipIf(windows)("the model picker starts with the configured model, then the CLI's own list", async () => {
  const models = [
    { slug: 'listed', visibility: 'list' },
    { slug: 'hidden', visibility: 'hide' },
  ];
  const user = standIn({ codex: [{ silent: true }, { stdout: JSON.stringify({ models }) }, { exit: 0 }] });
  user.config('[models]\ncodex = "pinned"\n');
  const context = { env: user.env, config: await loadConfig(user.env) };
  expect(await modelsOf(context, 'codex')).toEqual(['pinned', 'listed']);
  expect(await modelsOf(context, 'claude')).toEqual(['opus']);
});

describe.skipIf(windows)('on a lived-in machine', () => {
  const GO = 'VERDICT: GO\n\nFINDINGS\nNone.\n\nUNVERIFIED\nNothing.\n';

  test.each([
    ['claude', '2.1.247', [expect.stringMatching(/2\.1\.247 is too old.*claude update/)], 'too-old'],
    ['codex', '0.99.0', [expect.stringMatching(/0\.99\.0 is too old.*npm install/)], 'too-old'],
    ['codex', '0.176.10', [], 'older'],
  ])('%s %s', async (id, version, problems, age) => {
    const user = standIn({ claude: [], codex: [] }, { [`STAND_IN_VERSION_${id}`]: version });
    const { json } = await user.cockpit(folder(), 'doctor', '--json');
    expect(json.problems).toEqual(problems);
    expect(backendOf(json, id).age).toBe(age);
  });

  test('it names the model that will run, a refusal and the terms', async () => {
    const user = standIn({ claude: [], codex: [] });
    user.config('[defaults]\nreview = "codex"\nimplement = "claude"\n');
    folder({ '.codex/config.toml': 'model = "our-own"\n' }, user.env.HOME);
    const { json } = await user.cockpit(repository({ '.claude/settings.json': '{' }), 'doctor', '--json');
    expect(routeOf(json, 'code-review').model).toBe('our-own');
    expect(backendOf(json, 'codex')).toMatchObject({ model: 'our-own', modelFrom: 'own-settings' });
    expect(backendOf(json, 'claude').caution).toContain('separate credit');
    expect(json.problems).toEqual([expect.stringContaining('settings.json is not valid JSON')]);
  });

  test.runIf(process.platform === 'linux')('a sandbox that does not start is a problem', async () => {
    const { json } = await standIn({
      codex: [{ stderr: 'bwrap: No permissions to create a new namespace\n' }, { exit: 1 }],
    }).cockpit(folder(), 'doctor', '--json');
    expect(json.problems).toEqual([expect.stringContaining("Codex's sandbox needs user namespaces")]);
  });

  test("a trial says which backends work, sends none of the user's code and leaves nothing", async () => {
    const user = standIn({ codex: [{ read: '$EXCHANGE/changes.diff' }, { report: GO }], claude: [{ text: GO }] });
    const project = repository({ 'private-name.js': '1\n' });
    project.write({ 'private-name.js': '2\n' });
    const { json, code } = await user.cockpit(project, 'doctor', '--trial', '--json');
    expect(json.trials).toMatchObject([
      { backend: 'claude', ok: false, problem: expect.stringContaining('saw none') },
      { backend: 'codex', ok: true },
    ]);
    expect(code).toBe(1);
    const { brief, cwd, exchange } = user.launches('codex').at(-1);
    expect(brief).toContain('sum.js');
    expect(brief).not.toContain('private-name');
    expect([cwd, exchange].filter((each) => fs.existsSync(each))).toEqual([]);
    expect(fs.readdirSync(path.join(user.env.HOME, '.local/state/harness-cockpit/trees'))).toEqual([]);
  });

  test('the report for a bug has versions and outcomes, and nothing that the user wrote', async () => {
    const user = standIn(
      { codex: [{ stderr: 'key PRIVATE was refused\n' }, { exit: 1 }] },
      { OPENAI_API_KEY: 'PRIVATE' },
    );
    user.config(
      '[defaults]\nreview = "codex"\nPRIVATE = "PRIVATE"\n[models]\ncodex = "PRIVATE"\n[cockpit]\nafter_close = "PRIVATE"\n',
    );
    const project = repository({ 'PRIVATE.js': '1\n' });
    project.write({ 'PRIVATE.js': 'PRIVATE\n' });
    await user.cockpit(project, 'review', '--question', 'PRIVATE');
    const { stdout } = await user.cockpit(project, 'doctor', '--report', '--trial', '--backend', 'codex');
    expect(stdout).toMatch(/\| codex \| v9\.9\.9 [\s\S]*## Trial runs[\s\S]*\| code.*review \| codex \| failed/);
    expect(stdout).not.toMatch(/PRIVATE|cockpit-test/i);
  });
});
