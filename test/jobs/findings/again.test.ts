import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { pruneRuns } from '../../../src/history/prune';
import { openProject } from '../../../src/runs/project';
import { windows } from '../../support/platform';
import { done, finding } from '../../support/reports.mjs';
import { check, inFull, json, reviews } from '../writing/support';
import { CODE, DATA, RACE, reviewed, TIMER } from './support';

const earlier = (...answers) => ['EARLIER', ...answers.map((answer, at) => `- E${at + 1}: ${answer}`)].join('\n');
const MENDED = CODE.replace('write(data)', 'await write(data)');

describe.skipIf(windows)('review again', () => {
  test('a bug in other words is still there, once, with its mark, ruling and reply, review after review', async () => {
    const { run, user, runs, project } = await reviewed([RACE]);
    await runs('rule', run.id, '1', 'agree', '--reason', 'It races');
    await runs('accept', run.id, '1');
    user.script('codex', [done('ANSWER\nThe write is asynchronous.')]);
    await runs('reply', run.id, '1', '--question', 'Why?');

    const kept = { since: 'still-there', state: 'accepted', ruling: 'agree', earlierReplies: [{ asked: 'Why?' }] };
    user.script(
      'codex',
      reviews('NO-GO', [finding('Two callers can overlap', 'src/a.js:3', 'unlock();')], earlier('still there')),
    );
    expect(await inFull(user, project, await runs('again', run.id))).toMatchObject({
      findings: [kept],
      gone: [],
      routeReason: expect.stringContaining('earlier review'),
    });
    expect(user.launches('codex').at(-1).brief).toMatch(/^- E1: \[high\] The lock is released.*`src\/a\.js:3`/m);

    project.write({ 'src/a.js': `\n\n${CODE}` });
    user.script('codex', reviews('GO', [], earlier('still there')));
    const third = await runs('again', 'last');
    expect(await inFull(user, project, third)).toMatchObject({
      recommendation: 'fix',
      findings: [{ ...kept, line: 5 }],
    });

    await pruneRuns(await openProject(project.root, user.env), { keepRuns: 1, keepDays: 0 });
    expect((await inFull(user, project, await runs('show', third.id))).findings).toMatchObject([kept]);
  });

  test.each([
    ['leaves it out', reviews(), 'decide'],
    ['is blocked', reviews('BLOCKED', [], earlier('fixed')), 'unverified'],
    ['crashes', [{ exit: 1 }], 'unverified'],
    ['has read nothing', reviews('GO', [], earlier('fixed')).slice(1), 'unverified'],
  ])('a finding stays open, and not re-checked, when the reviewer %s', async (_, script, recommendation) => {
    const { user, runs, project } = await reviewed([RACE]);
    project.write({ 'src/a.js': MENDED });
    user.script('codex', script);
    const run = await runs('again', 'last');
    expect(run).toMatchObject({ recommendation, gone: [], findings: [{ state: 'open', since: 'not-rechecked' }] });
    expect((await json(user, project, 'findings')).findings).toMatchObject([{ run: run.id }]);

    user.script('codex', reviews('GO', [], '$ALL_FIXED'));
    expect(await runs('again', 'last')).toMatchObject({ recommendation: 'ship', findings: [], gone: [{ line: 3 }] });
  });

  test('fixed needs a change to its file, or to the one that the reviewer names', async () => {
    const { run, user, runs, project } = await reviewed([RACE]);
    const again = (how) => {
      user.script('codex', reviews('GO', [], earlier(`fixed — ${how}`)));
      return runs('again', run.id);
    };
    const untouched = await again('it waits now');
    expect(untouched).toMatchObject({ recommendation: 'decide', gone: [], findings: [{ state: 'open' }] });
    expect(check(untouched, 'earlier-findings').detail).toContain('calls finding 1 fixed');
    project.write({ 'src/a.js': `\n${CODE}`.replaceAll('\n', '\r\n') });
    expect((await again('it waits now')).gone).toEqual([]);
    const [from, to] = ['src/a.js', 'src/moved.js'].map((name) => path.join(project.root, name));
    fs.renameSync(from, to);
    expect((await again('it waits now')).gone).toEqual([]);
    fs.renameSync(to, from);
    project.write({ 'src/b.js': 'serialise();\n' });
    expect((await again('it waits now')).gone).toEqual([]);
    expect((await again('db.js waits now')).gone).toEqual([]);
    expect(await again('b.js serialises the callers')).toMatchObject({
      recommendation: 'ship',
      gone: [{ fixedBy: 'b.js serialises the callers' }],
    });
  });

  test('another bug on a fixed line is new, and takes over no ruling', async () => {
    const { run, user, runs, project } = await reviewed([
      finding('The amount is not validated as an integer', 'src/a.js:2', 'write(data);'),
    ]);
    await runs('rule', run.id, '1', 'disagree', '--reason', 'It is', '--at', 'src/a.js:1', '--quote', 'lock();');
    project.write({ 'src/a.js': `integer(data);\n${CODE}` });
    user.script(
      'codex',
      reviews(
        'NO-GO',
        [finding('The amount is not validated as positive', 'src/a.js:3', 'write(data);')],
        earlier('fixed'),
      ),
    );
    const again = await runs('again', 'last');
    expect(again).toMatchObject({ recommendation: 'fix', findings: [{ since: 'new' }], gone: [{ id: '1' }] });
    expect(again.findings[0].ruling).toBeUndefined();
  });

  test('an untouched bug is not graded down, by a nit on its line or by saying so', async () => {
    const { run, user, runs } = await reviewed([RACE]);
    const lesser = (title) => finding(title, 'src/a.js:3', 'unlock();', 'low');
    for (const raised of [lesser('The lock has a vague name'), `${lesser('It ends early')}\n   Repeats: E1`]) {
      user.script('codex', reviews('GO', [raised], earlier('still there')));
      expect(await runs('again', run.id)).toMatchObject({ recommendation: 'fix', findings: [{ severity: 'high' }] });
    }
  });

  test('the same title on other code takes over nothing from a finding that was fixed', async () => {
    const { run, user, runs, project } = await reviewed([finding('It is not awaited', 'src/a.js:2', 'write(data);')]);
    await runs('rule', run.id, '1', 'disagree', '--reason', 'It is', '--at', 'src/a.js:1', '--quote', 'lock();');
    project.write({ 'src/a.js': MENDED });
    const other = finding('It is not awaited', 'src/a.js:4', 'startTimer();');
    user.script('codex', reviews('NO-GO', [other], earlier('fixed')));
    expect(await runs('again', 'last')).toMatchObject({ recommendation: 'fix', findings: [{ since: 'new' }] });
  });

  test('of two reviewers, the one that raised a finding has to say that it is fixed', async () => {
    const { user, runs, project } = await reviewed([TIMER], {
      claude: reviews('NO-GO', [DATA]),
      args: ['--backend', 'claude'],
    });
    project.write({ 'src/a.js': MENDED });
    user.script('codex', reviews('GO', [], '$ALL_FIXED'));
    user.script('claude', [{ exit: 1 }]);
    expect(await runs('again', 'last')).toMatchObject({
      recommendation: 'decide',
      gone: [{ raisedBy: ['codex'] }],
      findings: [{ raisedBy: ['claude'], since: 'not-rechecked' }],
    });
    user.script('claude', reviews());
    expect((await runs('again', 'last')).recommendation).toBe('decide');
    user.script('claude', reviews('GO', [], '$ALL_FIXED'));
    expect(await runs('again', 'last')).toMatchObject({ recommendation: 'ship', findings: [] });
  });
});
