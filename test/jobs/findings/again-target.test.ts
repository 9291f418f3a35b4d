import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { movedRange } from '../../../src/history/selection';
import { prepareReview } from '../../../src/jobs/review';
import { prepareReviewAgain } from '../../../src/jobs/review-again';
import { previewJob, withEditedBrief } from '../../../src/jobs/setup/preview';
import { startJob } from '../../../src/jobs/setup/start';
import { done, finding } from '../../support/reports.mjs';
import { scratch } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { answering, json, reviews, shop, write } from '../writing/support';
import { CODE, RACE, reviewed, TIMER } from './support';

const FIXED = CODE.replace('unlock()', 'await unlock()');
const CLI = path.join(import.meta.dirname, '../../../dist/cli.js');

function scene(steps = reviews('NO-GO', [RACE]), claude = []) {
  const project = shop();
  project.write({ 'src/a.js': CODE });
  return { project, user: standIn({ codex: steps, claude }) };
}

describe('a selection follows its code', () => {
  const BEFORE = 'a\nb\nc\nd\ne\n';
  test.each([
    ['lines added above', 'x\ny\na\nb\nc\nd\ne\n', { start: 4, end: 6 }],
    ['a line taken out above', 'b\nc\nd\ne\n', { start: 1, end: 3 }],
    ['a line put inside', 'a\nb\nx\nc\nd\ne\n', { start: 2, end: 5 }],
    ['its first line rewritten as two', 'a\nx\ny\nc\nd\ne\n', { start: 2, end: 5 }],
    ['all of it rewritten', 'a\nx\ne\n', { start: 2, end: 2 }],
    ['other indentation and line endings', 'x\r\na\r\n  b\r\n  c\r\n  d\r\ne\r\n', { start: 3, end: 5 }],
    ['all of it deleted', 'a\ne\n', undefined],
  ])('%s', (_, now, expected) => expect(movedRange({ start: 2, end: 4 }, BEFORE, now)).toEqual(expected));

  test('in Review again, and in the review after a fix', async () => {
    const steps = [{ read: '$EXCHANGE/files/src/a.js' }, reviews('NO-GO', [RACE])[1]];
    const { project, user } = scene(steps, [write('src/a.js', `${'// above\n'.repeat(8)}${FIXED}`), done()]);
    await json(user, project, 'review', 'src/a.js:2-3', '--backend', 'codex');
    project.write({ 'src/a.js': `${'// above\n'.repeat(6)}${CODE}` });
    const again = await json(user, project, 'runs', 'again', 'last');
    expect(again.subject.target.lines).toEqual({ start: 8, end: 9 });
    const fix = await json(user, project, 'runs', 'fix', again.id, '1', '--backend', 'claude', '--yes');
    expect(fix.children.at(-1).subject.target.lines).toEqual({ start: 10, end: 11 });
  });
});

describe.each([
  ['staged', ['--staged'], (project) => project.git('add', '-A'), 'not staged'],
  [
    'branch',
    ['--base', 'main'],
    (project) => [project.git('switch', '-qc', 'work'), project.commit('Lock')],
    'not committed',
  ],
])('a fix that is only saved, after a %s review', (_, flags, prepare, words) => {
  test('is pointed out before a run is spent, and can be taken in', async () => {
    const { project, user } = scene();
    prepare(project);
    const first = await json(user, project, 'review', ...flags, '--backend', 'codex');
    project.write({ 'src/a.js': FIXED });
    const refused = await json(user, project, 'runs', 'again', first.id);
    expect(refused.error.message).toContain(`src/a.js are ${words}`);
    expect(user.launches('codex')).toHaveLength(1);

    user.script('codex', reviews('GO', [], '$ALL_FIXED'));
    const context = await answering(user, project, 'wider');
    const id = await startJob(context, await prepareReviewAgain(context, first.id));
    expect(await json(user, project, 'runs', 'follow', id)).toMatchObject({
      recommendation: 'ship',
      gone: [{ id: '1' }],
    });
    expect((await json(user, project, 'runs', 'again', first.id, '--yes')).recommendation).toBe('decide');
  });

  test('is pointed out when it lies in a file that was not reviewed, and older changes are not', async () => {
    const { project, user } = scene();
    prepare(project);
    project.write({ 'notes.txt': 'two\n' });
    const first = await json(user, project, 'review', ...flags, '--backend', 'codex');
    project.write({ 'src/b.js': 'flush();\n', 'src/c.js': 'wait();\n' });
    const { message } = (await json(user, project, 'runs', 'again', first.id)).error;
    expect(message).toMatch(new RegExp(`^Your changes to src/b.js(,| and) src/c.js are ${words}`));
    expect(user.launches('codex')).toHaveLength(1);
  });
});

test('what the user changed in a brief holds for every repeat of that review', async () => {
  const { project, user } = scene();
  const context = await answering(user, project);
  const job = await prepareReview(context, { target: { kind: 'uncommitted' }, backends: ['codex'] });
  const { brief } = previewJob(context, job)[0];
  const struck = brief.split('\n').find((line) => line.includes('Superpowers'));
  await json(
    user,
    project,
    'runs',
    'follow',
    await startJob(context, withEditedBrief(context, job, `${brief.replace(struck, '')}\nMind the half cents.\n`)),
  );
  project.write({ 'src/b.js': 'let b = 2;\n' });
  await json(user, project, 'runs', 'again', 'last');
  await json(user, project, 'runs', 'again', 'last');
  const sent = user.launches('codex').at(-1).brief;
  expect(sent).toMatch(/Mind the half cents\..*src\/b\.js.*E1: /s);
  expect(sent).not.toContain(struck);
});

test("a line that the user wrote more on stays in its place, and names no earlier run's folder", async () => {
  const { project, user } = scene();
  const context = await answering(user, project);
  const job = await prepareReview(context, { target: { kind: 'uncommitted' }, backends: ['codex'] });
  const { brief } = previewJob(context, job)[0];
  const listed = brief.split('\n').find((line) => line.startsWith('- ') && line.includes('src/a.js'));
  const edited = brief.replace(listed, `${listed} Mind the cents.`).replace(/Write your report to .*/, '$& Be short.');
  await json(user, project, 'runs', 'follow', await startJob(context, withEditedBrief(context, job, edited)));
  expect((await json(user, project, 'runs', 'again', 'last')).recommendation).toBe('fix');
  const sent = user.launches('codex').at(-1).brief;
  expect(sent).toMatch(/Mind the cents\..*Be short\./s);
  expect(sent.split('\n')).toContain(listed);
  expect(sent).not.toContain(job.id);
});

test('a comment far from a finding does not make it fixed', async () => {
  const { project, user, runs } = await reviewed([RACE]);
  project.write({ 'src/a.js': `${CODE}\n// a comment\n` });
  user.script('codex', reviews('GO', [], '$ALL_FIXED'));
  expect(await runs('again', 'last')).toMatchObject({
    recommendation: 'decide',
    findings: [{ since: 'not-rechecked' }],
  });
});

test('the scorecard counts a carried finding once, and a fixed one as accepted', async () => {
  const { project, user, runs } = await reviewed([RACE, TIMER]);
  await runs('again', 'last');
  project.write({ 'src/a.js': FIXED });
  user.script('codex', reviews('NO-GO', [], 'EARLIER\n- E1: fixed — it waits\n- E2: still there'));
  expect((await runs('again', 'last')).recommendation).toBe('fix');
  const [codex] = (await json(user, project, 'scorecard')).backends;
  expect(codex).toMatchObject({ findings: { raised: 2, accepted: 1, open: 1 }, acceptedShare: 1 });
});

test.each([
  [['-a'], ['src/a.js', 'src/b.js']],
  [['src/b.js'], ['src/b.js']],
])('in a pre-commit hook under git commit %s, --staged is what is being committed', (args, files) => {
  const { project, user } = scene(reviews());
  project.write({ 'src/b.js': 'let b = 2;\n' });
  const result = path.join(scratch(), 'result.json');
  const hook = `#!/bin/sh\n"${process.execPath}" "${CLI}" review --staged --backend codex --json > "${result}"\n`;
  fs.writeFileSync(path.join(project.root, '.git/hooks/pre-commit'), hook, { mode: 0o755 });
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test'];
  const commit = spawnSync('git', [...identity, 'commit', '-m', 'Lock', ...args], { cwd: project.root, env: user.env });
  const run = JSON.parse(fs.readFileSync(result, 'utf8'));
  expect(run).toMatchObject({ recommendation: 'ship', stale: false });
  expect(run.subject.files.map((file) => file.path)).toEqual(files);
  expect(commit.status).toBe(0);
});

test('a citation through the link that the project was opened by is checked', async () => {
  const link = path.join(scratch(), 'linked');
  const cited = (file) => finding('It is released early', `${file}:3`, 'unlock();');
  const { project, user } = scene(reviews('NO-GO', [cited(`${link}/src/a.js`), cited(`${link}-other/src/a.js`)]));
  fs.symlinkSync(project.root, link);
  const run = await json(user, { root: link }, 'review', '--backend', 'codex');
  expect(run.findings).toMatchObject([{ file: 'src/a.js', location: 'matches' }, { location: 'missing-file' }]);
});
