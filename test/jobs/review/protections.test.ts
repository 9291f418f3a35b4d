import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { judgeWithModel } from '../../../src/jobs/judge';
import { limitedUntil } from '../../../src/runs/limits';
import { openProject } from '../../../src/runs/project';
import { windows } from '../../support/platform';
import { DONE } from '../../support/reports.mjs';
import { folder, repository } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { finding as cited, READ, report } from './support';

const finding = (file, quote) => cited(`${file}:1`, quote, `Fault in ${file}`);
const reviewing = (...findings) => [
  READ,
  { read: '$EXCHANGE/files/a.js' },
  { report: report(findings.length > 0 ? 'NO-GO' : 'GO', ...findings) },
];

/** Claude may not read `keys/`, and Codex may. */
function project() {
  const made = repository({
    '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(./keys/**)'] } }),
    'a.js': 'const one = 1;\n',
    'keys/k.txt': 'SECRET-old\n',
    'z.js': 'const last = 1;\n',
  });
  made.write({ 'a.js': 'const one = 2;\n', 'keys/k.txt': 'SECRET-new\n', 'z.js': 'const last = 2;\n' });
  return made;
}

const textIn = (root) =>
  fs
    .readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');
const givenTo = (user, id) =>
  user
    .launches(id)
    .map(({ exchange }) => textIn(exchange))
    .join('\n');

describe.skipIf(windows)('a denied file', () => {
  test.each([
    [['--backend', 'claude']],
    [['--backend', 'codex', '--backend', 'claude']],
    [['--backend', 'codex', '--judge', 'claude']],
    [['--backend', 'claude', '--whole', '.']],
  ])('is left out for everyone in a review with %j, and rules out ship', async (options) => {
    const user = standIn({ claude: reviewing(), codex: reviewing() });
    const { json } = await user.cockpit(project(), 'review', ...options, '--json');
    expect(json.subject.leftOut).toEqual([
      {
        path: 'keys/k.txt',
        reason: expect.stringMatching(/^Claude may not read.* \.claude\/settings\.json$/),
        generated: false,
      },
    ]);
    expect(json.recommendation).toBe('decide');
    const given = givenTo(user, 'claude') + givenTo(user, 'codex');
    expect(given).toMatch(/const one = 2;[\s\S]*const last = 2;/);
    expect(given + textIn(path.join(user.env.HOME, '.local/state'))).not.toMatch(/SECRET-(?:old|new)/);
  });

  test.each([
    ['claude', '.claude/settings.json', JSON.stringify({ permissions: { deny: ['Read(./keys/**)'] } })],
    [
      'codex',
      '.codex/config.toml',
      'default_permissions = "p"\n[permissions.p.filesystem.":workspace_roots"]\n"keys/**" = "deny"\n',
    ],
  ])('stays denied to %s in a review of the change that removes its rule', async (backend, file, rule) => {
    const made = repository({ [file]: rule, 'a.js': 'const one = 1;\n', 'keys/k.txt': 'SECRET-old\n' });
    made.git('rm', '-q', file);
    made.commit('Open up', { 'a.js': 'const one = 2;\n', 'keys/k.txt': 'SECRET-new\n' });
    const user = standIn({ [backend]: reviewing() });
    const { json } = await user.cockpit(made, 'review', '--commit', 'HEAD', '--backend', backend, '--json');
    expect(json.subject.leftOut).toMatchObject([{ path: 'keys/k.txt', reason: expect.stringContaining(file) }]);
    expect(givenTo(user, backend)).not.toContain('SECRET');
    if (backend === 'codex') expect(user.launches('codex')[0].args.join()).toContain('"keys/**"="deny"');
  });

  test('is nothing to review by itself, under its new name too', async () => {
    const user = standIn({ claude: reviewing() });
    const made = project();
    made.commit();
    made.git('mv', 'keys/k.txt', 'moved.txt');
    const { json } = await user.cockpit(made, 'review', '--staged', '--backend', 'claude', '--json');
    expect(json.error).toMatchObject({
      code: 'nothing-to-review',
      message: expect.stringContaining('moved.txt (Claude may not read it'),
    });
  });

  test("gives no excerpt, and none of its lines to the editor's model, when a reviewer cites it", async () => {
    const user = standIn({ claude: reviewing(finding('keys/k.txt', 'a guess'), finding('a.js', 'const one = 2;')) });
    const made = project();
    const { json, stdout } = await user.cockpit(made, 'review', '--backend', 'claude', '--json');
    let prompt = '';
    await judgeWithModel(await openProject(made.root, user.env), json.id, 'Model', async (text) => {
      prompt = text;
      return 'VERDICT: DONE\n\nRULINGS\n2. agree: It is.\n';
    }).catch(() => {});
    expect(prompt).toContain('1: const one = 2;');
    expect(stdout + prompt).not.toContain('SECRET');
  });

  test('that one reviewer read does not reach a later judge, fixer or reviewer who may not', async () => {
    const user = standIn({
      codex: reviewing(finding('keys/k.txt', 'SECRET-new'), finding('a.js', 'const one = 2;')),
      claude: reviewing(),
    });
    const made = project();
    const { json } = await user.cockpit(made, 'review', '--backend', 'codex', '--json');
    expect(givenTo(user, 'codex')).toContain('+SECRET-new');

    await user.cockpit(made, 'runs', 'judge', json.id, '--judge', 'claude');
    const again = await user.cockpit(made, 'runs', 'resume', json.id, '--backend', 'claude', '--json');
    const fix = await user.cockpit(made, 'runs', 'fix', json.id, '1', '--backend', 'claude', '--yes', '--json');
    expect(again.json.subject.leftOut).toMatchObject([{ path: 'keys/k.txt' }]);
    expect(fix.json.error.message).toContain('Claude may not read it');
    expect(user.launches('claude')).toHaveLength(2);
    expect(user.launches('claude')[0].brief).toContain('Fault in a.js');
    expect(givenTo(user, 'claude')).not.toContain('SECRET');
  });

  test('reaches no audit through a writer that lifts the rule, until the user accepts that', async () => {
    const writes = [
      { write: '.claude/settings.json', content: '{}' },
      { write: '.husky/pre-push', content: 'true\n' },
      { write: 'keys/k.txt', content: 'SECRET-written\n' },
      { write: 'auth/login.js', content: 'const password = 1;\n' },
    ];
    const user = standIn({ codex: [...writes, { report: DONE }], claude: reviewing() });
    user.config('[defaults]\nreview = "claude"\n');
    const made = project();
    const { json } = await user.cockpit(made, 'implement', 'Log in', '--backend', 'codex', '--yes', '--json');
    expect(JSON.stringify(json.checks)).toMatch(/waits[^"]*accept[^"]*\.claude\/settings\.json/);
    await user.cockpit(made, 'runs', 'allow', json.id, '.husky/pre-push');
    expect(user.launches('claude')).toHaveLength(0);
    await user.cockpit(made, 'runs', 'allow', json.id, '.claude/settings.json');
    expect(user.launches('claude')).not.toHaveLength(0);
  });

  test("is left out of the audit that follows another vendor's writer", async () => {
    const writes = [
      { write: 'keys/k.txt', content: 'SECRET-written\n' },
      { write: 'auth/login.js', content: 'const password = 1;\n'.repeat(200) },
    ];
    const user = standIn({ codex: [...writes, { report: DONE }], claude: reviewing() });
    user.config('[defaults]\nreview = "claude"\n');
    const { json } = await user.cockpit(
      project(),
      'implement',
      'Log in',
      '--allow',
      '**',
      '--backend',
      'codex',
      '--gate',
      'true',
      '--yes',
      '--json',
    );
    expect(json.children.find(({ role }) => role === 'audit').subject.leftOut).toMatchObject([{ path: 'keys/k.txt' }]);
    expect(givenTo(user, 'claude')).not.toContain('SECRET');
  });
});

describe.skipIf(windows)("the user's own set-up", () => {
  const dryRun = async (user, ...options) =>
    (await user.cockpit(project(), 'review', ...options, '--dry-run', '--json')).json.launches[0];

  test("a CLI's own model wins over our default, and loses to the config and to an alias", async () => {
    const user = standIn({ codex: [] });
    const home = folder({ '.codex/config.toml': 'model_provider = "azure"\n' }, user.env.HOME);
    expect((await dryRun(user, '--backend', 'codex')).args.join(' ')).not.toMatch(/ -m |effort/);
    home.write({ '.codex/config.toml': 'model = "mine"\nmodel_reasoning_effort = "medium"\n' });
    expect(await dryRun(user, '--backend', 'codex')).toMatchObject({ model: 'mine', effort: 'medium' });
    user.config('[models]\ncodex = "configured"\n');
    expect((await dryRun(user, '--backend', 'codex')).model).toBe('configured');
    const models = ['gpt-9.9-luna', 'gpt-10-luna', 'gpt-11-sol'].map((slug) => ({ slug, visibility: 'list' }));
    user.script('codex', [{ silent: true }, { stdout: JSON.stringify({ models }) }, { exit: 0 }]);
    expect((await dryRun(user, '--backend', 'luna')).model).toBe('gpt-10-luna');
    expect((await dryRun(user, '--backend', 'codex', '--model', 'luna')).model).toBe('luna');
  });

  test("a limit on one model leaves the backend's others free", async () => {
    const result = { type: 'result', is_error: true, result: "You've hit your Opus limit · resets in 2 hours" };
    const user = standIn({ claude: [{ stdout: `${JSON.stringify(result)}\n` }, { exit: 1 }] });
    await user.cockpit(project(), 'review', '--backend', 'claude');
    expect(['opus', 'sonnet'].map((model) => Boolean(limitedUntil(user.env, 'claude', model)))).toEqual([true, false]);
  });

  test("the vendor's billing is mentioned once, before the first run", async () => {
    const user = standIn({ claude: reviewing() });
    const said = async () => (await user.cockpit(project(), 'review', '--backend', 'claude')).stderr;
    expect(await said()).toMatch(/separate credit[\s\S]*Run \d/);
    expect(await said()).not.toContain('separate credit');
  });
});
