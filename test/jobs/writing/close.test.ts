import { execSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { healthy, NEXT, prompt } from '../../cockpit/project';
import { cliPath } from '../../support/cli';
import { windows } from '../../support/platform';
import { done, finding } from '../../support/reports.mjs';
import { standIn } from '../../support/stand-in';
import { AUTH, appears, blocked, close, json, ROUTES, reviews, shop, write } from './support';

const refusal = async (...args) => (await close(...args)).error?.message;

function worked(content = 'exports.total = () => 1;\n') {
  const project = healthy();
  project.write({ 'src/total.js': content });
  return project;
}

describe.skipIf(windows)('closing a session', () => {
  test('with no work yet, an audit says where earlier work can be reviewed', async () => {
    const { error } = await json(standIn({ codex: [] }), healthy(), 'audit', '--backend', 'codex');
    expect(error).toEqual({ code: 'nothing-to-review', message: expect.stringContaining('second opinion') });
  });

  test("a new cockpit's first prompt ships, though it changes only the cockpit's pages", async () => {
    const project = shop();
    const user = standIn({ claude: [write('cockpit/architecture.md', '# Architecture\n\nOne module.\n'), done()] });
    await user.cockpit(project, 'init');
    const { prompt: first } = await json(user, project, 'implement', '--backend', 'claude', '--gate', 'true', '--yes');
    expect(await close(user, project)).toMatchObject({ code: 0, check: { ok: true } });
    expect(project.read(first)).toContain('status: shipped');
    expect(await close(user, project)).toMatchObject({ alreadyClosed: true });
  });

  test('logs its runs, and ships the prompt that they built', async () => {
    const project = healthy();
    const other = 'docs/plan/sessions/SIGN-IN.md';
    project.commit('Queue a prompt', { [other]: prompt('status: queued', '# Sign in\n') });
    const user = standIn({
      claude: [write('src/total.js', AUTH), done()],
      codex: reviews('GO', [], 'DEFERRED\n- Metrics'),
    });
    user.config(ROUTES);
    expect((await json(user, project, 'implement', 'sign-in', '--gate', 'true', '--yes')).code).toBe(0);
    const closed = await close(user, project);
    expect(closed).toMatchObject({ code: 0, check: { ok: true } });
    const log = project.read(closed.logFile);
    for (const line of [
      '**Run** : Implement: Sign in (claude, opus, DONE)',
      '**Files** : `src/total.js`',
      '**Gates** : true passed',
      '**Audit** : due (it touches auth); GO from codex; recommendation: ship',
      '- Deferred: “Metrics”',
    ])
      expect(log).toContain(line);
    expect(project.read(other)).toContain('status: shipped');
    expect(project.read(NEXT)).toContain('status: queued');
    expect(project.git('status', '--porcelain')).toBe('');
  });

  test('a failed gate stops it until overridden, and does not stop the next session', async () => {
    const [project, user] = [worked(), standIn({})];
    const head = project.git('rev-parse', 'HEAD');
    await json(user, project, 'verify', '--gate', 'false');
    await json(user, project, 'verify', '--gate', 'true');
    expect(await refusal(user, project)).toMatch(/`false` did not pass[\s\S]*--override REASON/);
    expect(await refusal(user, project, '--override', ' ')).toContain('needs a reason');
    expect(project.git('rev-parse', 'HEAD')).toBe(head);
    const first = await close(user, project, '--override', 'The runner is down');
    expect(project.read(first.logFile)).toContain('**Override** : `false` did not pass. Reason: The runner is down');

    project.write({ 'src/total.js': 'exports.total = () => 2;\n' });
    const log = project.read((await close(user, project)).logFile);
    expect(log).toContain('**Gates** : none ran');
    expect(log).not.toContain('Override');
  });

  test('work after the gates outdates them; a commit, a cockpit edit and the draft file do not', async () => {
    const [project, user] = [worked(), standIn({})];
    await json(user, project, 'verify', '--gate', 'true');
    project.write({ 'src/more.js': '1;\n' });
    expect(await refusal(user, project)).toContain('changed since the gates');
    await json(user, project, 'verify', '--gate', 'true');
    project.commit('Work');
    project.replace('cockpit/now.md', 'PDF', 'HTML');
    project.write({ 'close.md': '## Summary\n\nRounded.\n' });
    expect((await close(user, project, '--from', 'close.md')).code).toBe(0);
  });

  test('a due audit must be fresh, and its findings settled by the user', async () => {
    const project = worked(AUTH);
    const found = ['Plain text', 'No limit on attempts'].map((title) => finding(title, 'src/total.js:1', AUTH.trim()));
    const user = standIn({ codex: reviews() });
    user.config(ROUTES);
    expect(await refusal(user, project)).toContain('An audit is due (it touches auth), and it has not run');
    await json(user, project, 'audit');
    project.write({ 'src/more.js': '1;\n' });
    expect(await refusal(user, project)).toMatch(/changed since .*audit/);

    user.script('codex', reviews('NO-GO', found));
    const { id } = await json(user, project, 'audit');
    await json(user, project, 'runs', 'dismiss', id, '1', '--reason', 'It is hashed upstream');
    expect(await refusal(user, project)).toContain(`findings of run ${id}`);
    const { reason } = await json(user, project, 'verify', '--gate', 'true');
    expect(reason).toContain(`of audit ${id} are still open: 2.`);
    expect((await json(user, project, 'runs', 'defer', id, '2')).findings[1].state).toBe('deferred');
    const item = '“No limit on attempts” (high, `src/total.js:1`)';
    expect(project.read('cockpit/roadmap.md')).toContain(item);
    const log = project.read((await close(user, project)).logFile);
    expect(log).toContain(`**Deferred** : ${item}`);
    expect(log).toMatch(/\*\*Dismissed\*\* : “Plain text.*hashed upstream/);

    project.write({ 'src/more.js': '2;\n' });
    expect(project.read((await close(user, project)).logFile)).not.toMatch(/No limit|codex/);
  });

  test('waits for a writer, which is not blamed for a finding deferred meanwhile', async () => {
    const project = worked(AUTH);
    const user = standIn({
      claude: [write('src/total.js'), write('.git/writing'), { waitFor: project.at('.git/go') }, done()],
      codex: reviews('NO-GO', [finding('Plain text', 'src/total.js:1', AUTH.trim())]),
    });
    user.config(ROUTES);
    const review = await json(user, project, 'review');
    const { id } = await json(user, project, 'implement', '--gate', 'true', '--yes', '--detach');
    await appears(project, '.git/writing');
    expect((await close(user, project, '--override', 'Hurry')).error.code).toBe('busy');
    await json(user, project, 'runs', 'defer', review.id, '1');
    project.write({ '.git/go': '' });
    expect((await json(user, project, 'runs', 'follow', id)).recommendation).toBe('ship');
  });

  test('the file that a draft is printed into is no part of the work', async () => {
    const [project, user] = [worked(), standIn({})];
    await json(user, project, 'verify', '--gate', 'true');
    execSync(`node '${cliPath}' close --draft --json > draft.json`, { cwd: project.root, env: user.env });
    expect(JSON.parse(project.read('draft.json'))).toMatchObject({
      draft: { summary: '- Changed src/total.js.' },
      obstacles: [],
    });
  });

  test('runs after_close, whose failure is reported and undoes nothing', async () => {
    const [project, user] = [worked(), standIn({})];
    user.config(`[cockpit]\nafter_close = 'cp "$COCKPIT_LOG" .git/sent; exit 3'\n`);
    const closed = await close(user, project);
    expect(closed).toMatchObject({ code: 1, afterCloseFailure: expect.stringContaining('exit 3') });
    expect(project.read('.git/sent')).toBe(project.read(closed.logFile));
  });

  test('an agent drafts the prose and the next prompt, and nothing is applied until the draft comes back', async () => {
    const draft = `---\nshipped: yes\ncommit_message: Round totals\n---\n\n## Summary\n\nTotals are rounded.\n\n## Evidence\n\nAll gates passed.\n\n## Next prompt\n\n# Credit notes\n\n## Verify\n\n\`\`\`sh\nnode --test\n\`\`\``;
    const project = worked();
    const user = standIn({ claude: [done(`ANSWER\n${draft}`)] });
    user.config(ROUTES);
    const { stdout, code } = await user.cockpit(project, 'close', '--draft', '--agent');
    expect([code, project.git('status', '--porcelain')]).toEqual([0, 'M src/total.js']);
    expect(stdout).toMatch(/^---\n[\s\S]*commit_message: Round totals[\s\S]*Totals are rounded/);
    expect(stdout).not.toContain('All gates passed');
    expect(user.launches('claude')[0].brief).toContain('none ran');

    user.script('claude', [done(`ANSWER\n\`\`\`\`markdown\n${draft}\n\`\`\`\``)], [blocked]);
    expect((await user.cockpit(project, 'close', '--draft', '--agent')).stdout).toBe(stdout);
    const failed = await user.cockpit(project, 'close', '--draft', '--backend', 'claude');
    expect(failed).toMatchObject({ stdout: '', stderr: expect.stringContaining('gave no draft') });

    project.write({ 'close.md': stdout });
    expect((await close(user, project, '--from', 'close.md')).check.ok).toBe(true);
    expect(project.read(project.state().next_prompt)).toContain(
      '# Credit notes\n\n## Verify\n\n```sh\nnode --test\n```',
    );
  });
});
