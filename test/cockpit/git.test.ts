import fs from 'node:fs';
import { expect, test } from 'vitest';
import { applyEdit } from '../../src/cockpit/edit/edit';
import { initEdit } from '../../src/cockpit/edit/init';
import { inspectCommit } from '../../src/cockpit/inspect';
import { sessionWork } from '../../src/cockpit/work';
import { windows } from '../support/platform';
import { folder, repository, scratch } from '../support/sandbox';
import { cloneOf, healthy, LAST_LOG, NEXT, STATE, withCockpit } from './project';

test('further state commits, accented names and a merge leave a close green', async () => {
  const project = healthy();
  project.git('checkout', '-qb', 'side');
  project.commit('Note', { 'session-logs/été.md': '# Été\n' });
  project.git('checkout', '-q', 'main');
  project.setState({ logs_dir: 'session-logs/' });
  project.commit();
  project.git('merge', '-q', '--no-edit', 'side');
  expect(await project.findings()).toEqual([]);
  project.git('checkout', '-q', '--detach');
  expect(await project.findings()).toEqual([]);
});

test('later work warns and is listed', async () => {
  const project = healthy();
  project.commit('Add refunds', { 'src/refund.js': '' });
  expect(await project.findings()).toMatchObject([
    { rule: 'GIT-002', severity: 'warn', message: expect.stringContaining('Add refunds') },
  ]);
});

test("a cockpit in a subfolder sees only its own project's work", async () => {
  const outer = healthy();
  fs.mkdirSync(outer.at('app'));
  outer.git('mv', 'cockpit', 'docs', 'session-logs', 'app');
  outer.commit('Work elsewhere', { 'other/a.js': '' });
  const inner = withCockpit(folder({}, outer.at('app')));
  expect(await inner.findings()).toEqual([]);
  expect((await inspectCommit(inner.root, 'HEAD')).check.findings).toEqual([]);
  inner.replace(NEXT, 'Totals', 'Sums');
  expect(await inner.findings()).toMatchObject([{ rule: 'WORKTREE-001', file: NEXT }]);
});

test('a rewritten commit fails alike here and in a fresh clone', async () => {
  const project = healthy();
  project.git('checkout', '-q', '--orphan', 'squashed');
  project.commit('Everything');
  const here = await project.findings();
  expect(here).toMatchObject([{ rule: 'GIT-001', severity: 'fail' }]);
  expect(await cloneOf(project, '--single-branch').findings()).toEqual(here);
});

test('a shallow clone warns, and a clone with CRLF, or a linked worktree, passes', async () => {
  const project = healthy();
  expect(await cloneOf(project, '--depth=1').verdicts()).toEqual(['warn GIT-001']);
  expect(await cloneOf(project, '--config=core.autocrlf=true').findings()).toEqual([]);
  const linked = scratch('worktree');
  project.git('worktree', 'add', '-q', linked);
  expect(await withCockpit(folder({}, linked)).findings()).toEqual([]);
});

test.each(['HEAD', 'main', '', 'a', '$(touch made)', '--output=made'])(
  '%j is no commit id, and is never run',
  async (value) => {
    const project = healthy();
    project.setState({ last_commit: value });
    expect(await project.verdicts()).toEqual(['fail GIT-001']);
    expect(project.git('status', '--short')).toBe(`M ${STATE}`);
  },
);

test('an ignored log, or no repository, does not count as committed', async () => {
  const project = healthy();
  project.git('rm', '-rq', '--cached', 'session-logs', 'docs');
  project.write({ '.git/info/exclude': 'session-logs/\ndocs/\n' });
  project.commit();
  expect(await project.findings()).toMatchObject([
    { rule: 'WORKTREE-002', message: expect.stringMatching(/PHASE-2.*session-logs/) },
  ]);
  fs.rmSync(project.at('.git'), { recursive: true });
  expect(await project.verdicts()).toEqual(['warn GIT-003']);
});

test('a focus that outlives a shipped slice warns', async () => {
  const project = healthy();
  project.replace(LAST_LOG, 'phase-1', '[phase-1, extra]');
  project.setState({
    last_commit: project.git('rev-parse', '--short', 'HEAD'),
    phases_shipped: ['phase-0', 'phase-1', 'extra'],
  });
  expect(await project.verdicts()).toEqual(['warn DRIFT-005']);
});

test.skipIf(windows)('a commit is judged by what it holds, links included', async () => {
  const project = healthy();
  fs.renameSync(project.at(NEXT), project.at('cockpit/next.md'));
  fs.symlinkSync('../../../cockpit/next.md', project.at(NEXT));
  project.commit();
  fs.rmSync(project.at('cockpit/next.md'));
  project.commit();
  expect((await inspectCommit(project.root, 'HEAD~')).check).toMatchObject({ ok: true, findings: [] });
  expect((await inspectCommit(project.root, 'HEAD')).check.ok).toBe(false);
  await expect(inspectCommit(project.root, '--all')).rejects.toMatchObject({ code: 'not-found' });
});

test("a session's work runs from last_commit to the working tree, without the bookkeeping", async () => {
  const project = healthy();
  const base = project.git('rev-parse', 'HEAD~');
  project.commit('Add refunds', { 'src/refund.js': '', 'session-logs/x.md': '' });
  project.write({ 'src/new.js': '', 'cockpit/notes.md': '' });
  expect(await sessionWork(await project.model())).toMatchObject({
    base,
    commits: [{ subject: 'Add refunds' }],
    files: ['src/new.js', 'src/refund.js'],
    uncommitted: ['src/new.js'],
    leaveOut: ['cockpit', 'docs/plan/sessions', 'session-logs'],
  });
  project.setState({ last_commit: 'abcdef1' });
  expect(await sessionWork(await project.model())).toMatchObject({
    caveat: expect.any(String),
    files: ['src/new.js', 'src/refund.js'],
  });
});

test('a cockpit that was just created has no finding, and warns of edits once it is in git', async () => {
  const project = withCockpit(repository({ 'README.md': '# Shop\n' }));
  applyEdit(await initEdit(project.root));
  expect(await project.findings()).toEqual([]);
  project.commit('Add the cockpit');
  project.setState({ notes: 'Ask the bank.' });
  expect(await project.findings()).toMatchObject([{ rule: 'WORKTREE-001' }]);
});
