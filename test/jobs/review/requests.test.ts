import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { NAMED_ROLES, roleNamed } from '../../../src/jobs/role';
import { windows } from '../../support/platform';
import { repository, scratch } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { APPROVES, changedProject, filesUnder, scene } from './support';

describe.skipIf(windows)('a job that cannot start', () => {
  test.each([
    ['nested', /worker of run r1/, { env: { HARNESS_SUBAGENT_RUN: 'r1' } }],
    ['sandboxed', /outside the sandbox/, { env: { CODEX_SANDBOX_NETWORK_DISABLED: '1' } }],
    ['self', /for you.*name a backend/, {}, '--backend', 'you'],
    ['ask', /codex is .*running this command[\s\S]*--backend/, { env: { CODEX_THREAD_ID: 't' } }],
    ['ask', /codex wrote this change/, { config: '[cockpit]\nauthor = "codex"' }, '--yes'],
    ['ask', /does not exist/, { env: { HARNESS_SUBAGENT_CONFIG: '/no/such.toml' } }],
    ['config', /config\.toml:3: not valid TOML/, { config: 'audit = codex' }],
    ['config', /config\.toml:4: \[models\] codex must be one word/, { config: '[models]\ncodex = "--yolo"' }],
    ['not-installed', /not installed[\s\S]*To install[\s\S]*We looked in/, {}, '--backend', 'gemini'],
    ['nothing-to-review', /--commit HEAD/, { clean: true }],
    ['usage', /bard.*not a backend.*codex/, {}, '--backend', 'bard'],
    ['usage', /model must be one word/, {}, '--model=-x'],
    ['usage', /several backends/, {}, '--backend', 'codex', '--backend', 'claude', '--model', 'm'],
    ['usage', /only one of/, {}, '--staged', '--commit', 'HEAD'],
    ['usage', /--timeout takes a number/, {}, '--timeout', 'soon'],
    ['usage', /not a path.*--question/, {}, 'is this safe?'],
    ['usage', /is outside/, {}, '../elsewhere.ts'],
    ['usage', /--frobnicate.*--help/, {}, '--frobnicate'],
  ])('%s: %s', async (code, message, { clean, ...options }, ...args) => {
    const { review, user, store } = scene(APPROVES, { ...options, ...(clean && { project: repository({ a: 'a' }) }) });
    expect(await review(...args)).toEqual({ exit: 2, error: { code, message: expect.stringMatching(message) } });
    expect([...user.launches('codex'), ...user.launches('claude'), ...store.ids()]).toEqual([]);
  });

  test('with no CLI at all, the message says how to get one, on stderr', async () => {
    const result = await standIn({}).cockpit(changedProject(), 'review');
    expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(/No agent CLI.*npm install/s) });
  });
});

describe.skipIf(windows)('--dry-run', () => {
  test('prints route, arguments and brief, starts nothing and leaves nothing', async () => {
    const { cockpit, user, project, store } = scene(APPROVES, { config: '[cockpit]\npermisions = "auto"' });
    const traces = () => [user.env.HOME, user.env.TMPDIR, project.root].flatMap(filesUnder);
    const before = traces();
    const { code, stdout, stderr } = await cockpit('review', '--dry-run');
    expect(code).toBe(0);
    expect(stdout).toMatch(/Route: code-review to codex.*sandbox\nArguments: .*"exec".*\n\nYOU ARE THE WORKER/);
    expect(stderr).toContain('permisions is not a setting');
    expect([traces(), store.ids(), user.launches('codex')]).toEqual([before, [], []]);
  });

  test.each(NAMED_ROLES)('the role %s gets its own brief', async (role) => {
    const { json } = scene();
    const task = /^(implement|spec|plan|writer)/.test(role) ? ['Add totals', '--yes'] : ['--question', 'Why?'];
    const { launches, error } = await json('role', role, ...task, '--backend', 'sonnet', '--dry-run');
    expect(error).toBeUndefined();
    expect(launches).toMatchObject([{ role, backend: 'claude', model: 'sonnet' }]);
    expect(launches[0].confinement === 'filter').toBe(task[0] === '--question');
  });

  test('a label routes a job only when the request names it', async () => {
    const { json } = scene(APPROVES, { config: 'security = "claude"' });
    expect((await json('role', 'security', '--dry-run')).launches).toMatchObject([{ backend: 'claude' }]);
    expect((await json('review', '--dry-run')).launches).toMatchObject([{ backend: 'codex' }]);
  });

  test("critical rules are sent unless excluded, and the user's own only with consent", async () => {
    const rule = (id) => `<critical-rule id="${id}">\nThe text of ${id}.\n</critical-rule>\n`;
    const project = repository(
      { 'CLAUDE.md': rule('kept') + rule('excluded') },
      fs.mkdtempSync(path.join(scratch(), 'in-')),
    );
    project.write({ 'a.ts': 'a\n', '../CLAUDE.md': rule('parent') });
    const { json, user } = scene(APPROVES, { project });
    fs.mkdirSync(path.join(user.env.HOME, '.claude'));
    fs.writeFileSync(path.join(user.env.HOME, '.claude/CLAUDE.md'), rule('private'));
    const sent = async (setting) => {
      user.config(`[cockpit]\nexclude_rules = ["excluded"]\n${setting}`);
      const [{ brief }] = (await json('review', '--dry-run', '--yes', '--backend', 'codex')).launches;
      expect(brief).toMatch(/`CLAUDE\.md`.*belong to the caller/s);
      return [...brief.matchAll(/The text of (\w+)/g)].map(([, id]) => id);
    };
    expect(await sent('')).toEqual(['kept']);
    expect(await sent('send_outside_rules = true')).toEqual(['private', 'parent', 'kept']);
  });
});

test.each([
  ['review', 'code-review'],
  ['code-review-adversarial', 'code-review'],
  ['code-review-adverserial', 'code-review'],
  ['code-review-task', 'code-review'],
  ['docs', 'writer'],
  ['researcher', 'research'],
  ['ui', 'implement-ui'],
  ['ux', 'implement-ui'],
  ['ui-ux', 'implement-ui'],
  ['security', 'code-review'],
  ['research-deep', 'research'],
])('%s names the role %s', (name, role) => {
  expect(roleNamed(name, { defaults: { security: 'claude', 'research-deep': 'codex' } }).role).toBe(role);
});

test('a name that is no role lists the roles and labels', () => {
  expect(() => roleNamed('judge', { defaults: { security: 'claude' } })).toThrow(/Use one of: code-review.*security/);
});
