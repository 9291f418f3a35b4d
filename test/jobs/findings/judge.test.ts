import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { chooseJudge, judgeWithModel } from '../../../src/jobs/judge';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { answering } from '../writing/support';
import { DATA, RACE, reviewed, TIMER } from './support';

const ruling = (id, word, place, quote) =>
  `- Finding ${id}: ${word}\n  Reason: The code shows it.\n  Location: ${place}\n  Quote: \`${quote}\``;
const rules = (...rulings) => done(`RULINGS\n${rulings.join('\n')}`);
const refutes = (id) => ruling(id, 'disagree', 'src/a.js:5', 'clearTimer();');
const rulingsOf = ({ findings }) => findings.map((each) => each.ruling);

describe.skipIf(windows)('the judge', () => {
  test('upholds, refutes with evidence, and is unsure where its evidence is not in the code', async () => {
    const claude = [
      rules(
        ruling(1, 'agree', 'src/a.js:3', 'unlock();'),
        refutes(2),
        ruling(3, 'disagree', 'src/a.js:1', 'guard(data)'),
      ),
    ];
    const { run, user } = await reviewed([RACE, TIMER, DATA], { claude, args: ['--judge', 'claude'] });
    expect([run.recommendation, rulingsOf(run)]).toEqual(['fix', ['agree', 'disagree', 'unsure']]);
    expect(run.findings[2].judgement).toMatchObject({ by: 'claude', unsupported: true });
    expect(user.launches('claude')[0].brief).toContain('The timer is never cleared');
  });

  test('one that fails leaves the review intact, and refuting everything gives decide, never ship', async () => {
    const { run, user, runs } = await reviewed([TIMER], { claude: [{ exit: 1 }], args: ['--judge', 'claude'] });
    expect(run).toMatchObject({ outcome: 'reported', recommendation: 'fix', children: [{ outcome: 'failed' }] });
    expect(rulingsOf(run)).toEqual([undefined]);
    user.script('claude', [rules(refutes(1))]);
    expect(await runs('judge', run.id, '--judge', 'claude')).toMatchObject({ id: run.id, recommendation: 'decide' });
    expect((await runs('accept', run.id, '1')).recommendation).toBe('fix');
  });

  test('an agent that calls is the judge, under the same citation check', async () => {
    const config = '[cockpit]\njudge = "claude"\n';
    const { run, user, runs } = await reviewed([TIMER], { config, args: ['--caller', 'claude'] });
    expect(run.judgeNote).toContain(`cockpit runs rule ${run.id}`);
    expect(user.launches('claude')).toEqual([]);
    const rule = (...args) => runs('rule', run.id, '1', 'disagree', '--caller', 'claude', ...args);
    expect((await rule()).error.code).toBe('usage');
    expect(rulingsOf(await rule('--reason', 'Cleared', '--at', 'src/a.js:5'))).toEqual(['unsure']);
    const ruled = await rule('--reason', 'Cleared', '--at', 'src/a.js:5', '--quote', 'clearTimer();');
    expect(ruled.findings).toMatchObject([{ ruling: 'disagree', judgement: { by: 'claude' } }]);
  });

  test('a model without tools is given the code as it was reviewed', async () => {
    const { run, user, project, runs } = await reviewed([TIMER]);
    project.write({ 'src/a.js': 'edited since\n' });
    const context = await answering(user, project);
    const judge = (complete) => judgeWithModel(context, run.id, 'A model', complete);
    await expect(judge(async () => 'Hello')).rejects.toMatchObject({ code: 'unreadable' });
    await judge(async (prompt) => (prompt.includes('5: clearTimer();') ? rules(refutes(1)).report : ''));
    expect((await runs('show', run.id)).findings).toMatchObject([{ ruling: 'disagree', judgement: { by: 'A model' } }]);
  });

  test('the first request asks who judges, and remembers', async () => {
    const { run, user, project } = await reviewed([TIMER]);
    expect(await chooseJudge(await answering(user, project, 'claude', 'always'), run.id)).toBe('claude');
    expect(fs.readFileSync(user.configPath, 'utf8')).toContain('judge = "claude"');
    expect(await chooseJudge(await answering(user, project), run.id)).toBe('claude');
  });
});
