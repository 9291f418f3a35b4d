import { describe, expect, test } from 'vitest';
import { whyAuditIsDue } from '../../../src/cockpit/audit-due';
import { editProfile } from '../../../src/jobs/slice/profile';
import { openSession } from '../../../src/session/session';
import { healthy } from '../../cockpit/project';
import { windows } from '../../support/platform';
import { done, finding } from '../../support/reports.mjs';
import { scratch } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { AUTH, answering, check, implement, json, ROUTES, reviews, shop, write } from './support';

test.each([
  [['README.md', 'auth.css', 'locales/billing.json'], 'password', ''],
  [['db/migrations/001.sql'], '', 'a schema migration'],
  [['src/new.js:50'], '', 'file of 50 lines'],
  [['src/new.js:49', 'test/new.test.js:300'], '', ''],
  [['a.js', 'b.py', 'c.go'], '', ''],
  [['a.js', 'b.py', 'c.go', 'd.rs'], '', '4 source files'],
  [['a.js'], 'if (featureFlags.cart)', 'a feature flag'],
  [['src/webhooks/a.js'], '', 'it touches webhooks'],
  [['a.js'], 'requireAuth(STRIPE_KEY)', 'it touches auth, payments'],
  [['a.js'], 'createHmac(algorithm, keys[0])', 'secrets and cryptography'],
  [['a.py'], 'rotate_secrets(store)', 'secrets and cryptography'],
  [['a.js'], 'tokens.push(secretary)', ''],
  [['a.js'], 'invoice.author = storage', ''],
])('an audit of %j adding %j is due for: %j', (names, line, reason) => {
  const files = names.map((name) => {
    const [path, added] = name.split(':');
    return { path, status: added ? 'added' : 'modified', added: Number(added ?? 1) };
  });
  const diff = files.map(({ path }) => `diff --git a/${path} b/${path}\n billing\n+${line}\n`).join('');
  expect(whyAuditIsDue({ files, leftOut: [] }, diff)).toEqual(reason ? [expect.stringContaining(reason)] : []);
});

describe.skipIf(windows)('audit', () => {
  test('follows a writer that deleted an untracked file', async () => {
    const project = shop();
    project.write({ 'scratch.txt': 'old\n' });
    const user = standIn({ claude: [write('src/a.js', AUTH), { sh: 'rm scratch.txt' }, done()], codex: reviews() });
    user.config(ROUTES);
    expect((await implement(user, project, '--gate', 'true')).children).toMatchObject([
      { role: 'audit', relation: 'review' },
    ]);
  });

  test("covers the session's commits and uncommitted work, with a checklist that fits and the project's template", async () => {
    const project = healthy();
    project.commit('Add a hook', { 'src/webhook.js': 'verify(headers);\n' });
    project.write({ 'src/total.js': AUTH, 'cockpit/templates/audit-brief.md': 'Check the VAT rules.\n' });
    const rest =
      'CHECKLIST\n- Header trust: FAIL — src/webhook.js:1, unsigned\n\nTOP FIVE\n1. Sign it\n\nDEFERRED\n- Metrics';
    const user = standIn({
      codex: reviews('NO-GO', [finding('Unsigned', 'src/webhook.js:1', 'verify(headers);')], rest),
    });
    const { stdout, code } = await user.cockpit(project, 'audit', '--backend', 'codex', '--gate', 'true');
    expect(code).toBe(1);
    expect(stdout).toMatch(/FAIL.*Header trust[\s\S]*Sign it[\s\S]*Metrics/);
    const [{ brief }] = user.launches('codex');
    for (const part of ['it touches auth, webhooks', 'Header trust', 'Dead code', 'VAT rules', 'whole cents'])
      expect(brief).toContain(part);
    expect(brief).not.toContain('MIME');
    const run = await json(user, project, 'runs', 'show', 'last');
    expect(run.subject.files.map(({ path }) => path)).toEqual(['src/total.js', 'src/webhook.js']);
    expect(run.children).toMatchObject([{ role: 'verify', recommendation: 'ship' }]);
  });

  test('runs the approved gates first, unless those very gates have passed on this tree', async () => {
    const [project, user] = [shop(), standIn({ codex: reviews() })];
    project.write({ 'src/a.js': AUTH });
    const context = await answering(user, project, 'change', ['test -e src'], 'yes');
    await editProfile(context, await openSession(context));
    await json(user, project, 'verify', '--gate', 'true');
    const audit = () => json(user, project, 'audit', '--backend', 'codex');
    expect((await audit()).children).toMatchObject([{ gates: [{ command: 'test -e src', result: 'passed' }] }]);
    expect((await audit()).children).toEqual([]);
  });

  async function afterImplement(config, gate = 'true', codex = reviews()) {
    const user = standIn({ claude: [write('src/a.js', AUTH), done()], codex });
    user.config(config);
    return { ...(await implement(user, shop(), '--gate', gate)), audits: user.launches('codex').length };
  }

  test('follows an implement run when it is due, and its verdict counts', async () => {
    expect(await afterImplement(ROUTES)).toMatchObject({
      recommendation: 'ship',
      children: [{ role: 'audit', backend: 'codex', recommendation: 'ship' }],
    });
    const objection = reviews('NO-GO', [finding('Plain text', 'src/a.js:1', AUTH.trim())]);
    expect((await afterImplement(ROUTES, 'true', objection)).recommendation).toBe('fix');
  });

  test.each([
    ['no reviewer is known', '', 'true', 'decide'],
    ['the reviewer wrote the work', '[defaults]\ncode-review = "claude"\n', 'true', 'decide'],
    ['the config says to ask', `${ROUTES}[cockpit]\naudit = "ask"\n`, 'true', 'decide'],
    ['a gate failed', ROUTES, 'false', 'fix'],
  ])('stays not run when %s', async (_, config, gate, recommendation) => {
    const run = await afterImplement(config, gate);
    expect(run).toMatchObject({ recommendation, audits: 0, children: [] });
    expect(check(run, 'audit')).toMatchObject({ result: 'not-run', detail: expect.stringContaining('is due') });
  });

  test('runs beside the gates when the config says so', async () => {
    const started = `${scratch()}/started`;
    const config = `${ROUTES}[cockpit]\naudit_with_gates = true\ngate_timeout_seconds = 60\n`;
    const gate = `until test -e ${started}; do sleep 0.1; done`;
    const run = await afterImplement(config, gate, [{ sh: `touch ${started}` }, ...reviews()]);
    expect(run).toMatchObject({ recommendation: 'ship', audits: 1 });
  });
});
