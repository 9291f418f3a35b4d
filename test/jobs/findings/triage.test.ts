import { describe, expect, test } from 'vitest';
import { windows } from '../../support/platform';
import { done, finding } from '../../support/reports.mjs';
import { check, inFull, reviews, write } from '../writing/support';
import { CODE, DATA, RACE, reviewed, TIMER } from './support';

const BOTH = ['--backend', 'claude'];

describe.skipIf(windows)('working through findings', () => {
  test('a dismissal goes into the next brief, outlasts a shift and new words, and reopens when the code changes', async () => {
    const { run, user, project, runs } = await reviewed([TIMER]);
    expect((await runs('dismiss', run.id, '1')).error.message).toContain('needs a reason');
    expect((await runs('dismiss', run.id, '1', '7', '--reason', 'No')).error.message).toContain('Its findings are 1.');
    await runs('dismiss', run.id, '1', '--reason', 'It is cleared below');

    const again = (quote) => {
      project.write({ 'src/a.js': '\n'.repeat(10) + CODE.replace('startTimer();', quote) });
      const titles = ['Timer is not cleared', 'No delay is passed'];
      user.script(
        'codex',
        reviews(
          'NO-GO',
          titles.map((title) => finding(title, 'src/a.js:14', quote)),
        ),
      );
      return runs('again', 'last');
    };
    expect((await again('startTimer();')).findings).toMatchObject([
      { state: 'dismissed', stateReason: 'It is cleared below' },
      { state: 'open', since: 'new' },
    ]);
    expect(user.launches('codex')[1].brief).toMatch(/already tried[\s\S]*D1: The timer is never.*cleared below/i);
    expect((await again('startTimer(poll);')).findings.map(({ state }) => state)).toEqual(['open', 'open']);
  });

  test('review again says what is still there, new and not re-checked, even once the work is committed', async () => {
    const { user, project, runs } = await reviewed([RACE, TIMER]);
    project.commit();
    user.script('codex', reviews('NO-GO', [TIMER, DATA]));
    const run = await runs('again', 'last');
    expect(run.findings.map(({ since }) => since)).toEqual(['still-there', 'new', 'not-rechecked']);
    expect(run.gone).toEqual([]);
  });

  test("a reply goes to the reviewer's own session", async () => {
    const { run, user, runs, project } = await reviewed([RACE]);
    user.script('codex', [done('ANSWER\nThe write is asynchronous.')]);
    expect((await runs('reply', run.id, '1')).error.code).toBe('usage');
    const reply = await runs('reply', run.id, '1', '--question', 'Why?');
    expect((await inFull(user, project, reply)).replyTo).toMatchObject({ findingId: '1' });
    expect(reply).toMatchObject({
      code: 0,
      sections: { answer: 'The write is asynchronous.' },
    });
    expect(user.launches('codex')[1].args).toEqual(expect.arrayContaining(['resume', run.sessionId]));
    expect(await runs('show', run.id)).toMatchObject({ recommendation: 'fix', children: [{ role: 'reply' }] });
  });

  test('deferring needs a cockpit', async () => {
    const { run, runs } = await reviewed([RACE]);
    expect((await runs('defer', run.id, '1')).error.code).toBe('no-cockpit');
    expect((await runs('show', run.id)).findings[0].state).toBe('open');
  });

  test('a fix is bounded to the picked findings, then the gates and the review run again', async () => {
    const claude = [write('src/a.js', CODE.replace('write', 'await write')), write('test/a.test.js'), done()];
    const { run, user, runs } = await reviewed([RACE, TIMER], { claude });
    const fix = (...args) => runs('fix', run.id, ...args, '--backend', 'claude', '--gate', 'true', '--yes');
    expect((await fix()).error.code).toBe('usage');
    user.script('codex', reviews('NO-GO', [TIMER], 'EARLIER\n- E1: fixed — it waits\n- E2: still there'));
    const fixed = await fix('1');
    const [{ brief }] = user.launches('claude');
    expect([brief.includes('The lock is released'), brief.includes('The timer')]).toEqual([true, false]);
    expect([check(fixed, 'allow-list'), check(fixed, 'gate').result]).toEqual([undefined, 'passed']);
    expect(fixed).toMatchObject({
      recommendation: 'fix',
      children: [{ backend: 'codex', gone: [{ line: 3 }], findings: [{ since: 'still-there' }] }],
    });
    expect((await runs('accept', fixed.id, '1')).error.message).toContain(`Use run ${fixed.id}.1`);
  });
});

describe.skipIf(windows)('several opinions', () => {
  test('findings about the same code are merged, and a fix goes back to every reviewer', async () => {
    const claude = reviews('GO-WITH-FIXES', [
      finding('Lock released before the write', 'src/a.js:3', 'unlock();'),
      DATA,
    ]);
    const { run, user, runs } = await reviewed([RACE], { claude, args: BOTH });
    expect(run).toMatchObject({ backend: null, recommendation: 'fix' });
    expect(run.findings.map(({ raisedBy }) => raisedBy)).toEqual([['codex', 'claude'], ['claude']]);

    user.script(
      'claude',
      [write('src/a.js', CODE.replace('unlock', 'await unlock')), done()],
      reviews('NO-GO', [DATA], 'EARLIER\n- E1: fixed'),
    );
    user.script('codex', reviews('GO', [], '$ALL_FIXED'));
    const fixed = await runs('fix', run.id, '1', '--backend', 'claude', '--gate', 'true', '--yes');
    expect(fixed).toMatchObject({ recommendation: 'fix', children: [{ findings: [{ since: 'still-there' }] }] });
  });

  test('a reviewer that fails never counts as agreement', async () => {
    const { user, runs } = await reviewed([RACE], { claude: [{ exit: 1 }], args: BOTH });
    user.script('codex', reviews());
    expect(await runs('again', 'last')).toMatchObject({
      recommendation: 'decide',
      reason: expect.stringContaining('claude gave no opinion'),
    });
  });
});
