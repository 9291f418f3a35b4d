import { expect, test } from 'vitest';
import { loadConfig } from '../../src/routing/config';
import { noteLimit } from '../../src/runs/limits';
import { modelsOf } from '../../src/tools/doctor';
import { windows } from '../support/platform';
import { folder, repository } from '../support/sandbox';
import { standIn } from '../support/stand-in';

const routeOf = (diagnosis, role) => diagnosis.routes.find((route) => route.role === role);
const backendOf = (diagnosis, id) => diagnosis.backends.find((backend) => backend.id === id);

test('outside git and with nothing installed, it says how to install each backend', async () => {
  const user = standIn({});
  const { code, stdout } = await user.cockpit(folder(), 'doctor');
  expect(code).toBe(1);
  expect(stdout).toContain('No agent CLI is installed');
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
      reason: expect.stringContaining('the one asking'),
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
])('%j is one problem', async (toml, problem) => {
  const user = standIn({ codex: [] });
  user.config(toml);
  expect((await user.cockpit(folder(), 'doctor', '--json')).json.problems).toEqual([expect.stringContaining(problem)]);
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
