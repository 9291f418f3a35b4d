import { describe, expect, test } from 'vitest';
import { readRun } from '../../../src/history/read-run';
import { prepareReview } from '../../../src/jobs/review';
import { noteLimit } from '../../../src/runs/limits';
import { nextActions } from '../../../src/verdict/show/next-actions';
import { paint } from '../../../src/verdict/show/styled';
import { verdictLines } from '../../../src/verdict/show/text';
import { verdictView } from '../../../src/verdict/show/view';
import { finding } from '../../support/reports.mjs';
import { standIn } from '../../support/stand-in';
import { answering, inFull, json, reviews, shop } from '../writing/support';
import { CODE, DATA, RACE, reviewed } from './support';

const LIMITED = [reviews()[0], { stderr: "You've hit your usage limit. Try again in 2 hours.\n", exit: 1 }];

async function jointly(scripts) {
  const project = shop();
  project.write({ 'src/a.js': CODE });
  const user = standIn(scripts);
  const run = await json(user, project, 'review', '--backend', 'claude', '--backend', 'codex');
  const text = async (id) => (await user.cockpit(project, 'runs', 'show', id)).stdout;
  return { project, user, run, text, runs: (...words) => json(user, project, 'runs', ...words) };
}

describe('one of two reviewers hits a limit', () => {
  test('it is resumed in its own session, and the other is not run again', async () => {
    const { project, user, run, runs, text } = await jointly({ claude: reviews(), codex: LIMITED });
    expect(await text(run.id)).toContain('1 of 2 opinions: GO');
    expect(nextActions(await inFull(user, project, run)).slice(0, 2)).toEqual(['resume', 'send-afresh']);
    user.script('codex', reviews().slice(1));
    const resumed = await runs('resume', run.id, '--yes');
    expect(resumed).toMatchObject({ recommendation: 'ship', children: [{ backend: 'claude' }, { backend: 'codex' }] });
    expect(user.launches('codex').at(-1).args).toContain(run.children[1].sessionId);
    expect(user.launches('claude')).toHaveLength(1);
    expect((await runs('resume', run.id, '--yes')).error.message).toContain(`has answered in run ${resumed.id}`);
    expect((await json(user, project, 'scorecard')).backends.map((each) => each.runs)).toEqual([1, 2]);
  });

  test("it is replaced, and the other's objection and the user's marks stand", async () => {
    const { user, run, runs } = await jointly({ claude: reviews('NO-GO', [DATA]), codex: LIMITED, gemini: [] });
    await runs('accept', run.id, '1');
    expect((await runs('resume', run.id, '--backend', 'claude')).error).toMatchObject({
      code: 'usage',
      message: expect.stringMatching(/^claude .*other reviewers/),
    });
    user.script('codex', reviews('NO-GO', [RACE]));
    const replaced = await runs('resume', run.children[1].id, '--backend', 'codex', '--yes');
    expect(replaced.recommendation).toBe('fix');
    expect(replaced.findings.map(({ raisedBy, state }) => [raisedBy, state])).toEqual([
      [['codex'], 'open'],
      [['claude'], 'accepted'],
    ]);
  });
});

test('of three reviewers two fail, and resuming from the first run loses nothing that was gained since', async () => {
  const project = shop();
  project.write({ 'src/a.js': CODE });
  const user = standIn({ claude: [{ exit: 1 }], codex: LIMITED, gemini: [] });
  const backends = ['claude', 'codex', 'gemini'].flatMap((id) => ['--backend', id]);
  const run = await json(user, project, 'review', ...backends);
  user.script('claude', reviews('NO-GO', [DATA]));
  user.script('codex', reviews().slice(1));
  await json(user, project, 'runs', 'resume', run.id);
  const second = await json(user, project, 'runs', 'resume', run.children[1].id, '--yes');
  expect(second.children.map(({ outcome }) => outcome)).toEqual(['reported', 'reported', 'failed']);
  expect(second).toMatchObject({ recommendation: 'fix', findings: [{ raisedBy: ['claude'] }] });
  const again = await json(user, project, 'runs', 'resume', run.children[0].id);
  expect(again.error.message).toContain(`Run ${second.children[0].id} finished`);
});

test("Review again on one reviewer's own run keeps the question", async () => {
  const project = shop();
  project.write({ 'src/a.js': CODE });
  const user = standIn({ claude: reviews('NO-GO', [DATA]), codex: reviews('NO-GO', [RACE]) });
  const run = await json(
    user,
    project,
    'review',
    '--backend',
    'claude',
    '--backend',
    'codex',
    '--question',
    'Is it fair?',
  );
  await json(user, project, 'runs', 'again', run.children[0].id);
  expect(user.launches('claude').at(-1).brief).toMatch(/Is it fair\?.*E1: /s);
});

test('a merged finding shows each grade and text by name, and neither reviewer alone says to go ahead', async () => {
  const mild = finding('The lock is released before the write', 'src/a.js:3', 'unlock();', 'low');
  const { run, text } = await jointly({ claude: reviews('GO', [mild]), codex: reviews('NO-GO', [RACE]) });
  expect(await text(run.id)).toMatch(
    /Claude, low: The lock is released before the write —.*Codex, high: .*write ends/s,
  );
  const own = await text(run.children[0].id);
  expect(own).toMatch(/FIX +All the reviewers together/);
  expect(own).not.toMatch(/SHIP|Go ahead/);
});

test('in place of a limited backend, another can be picked', async () => {
  const project = shop();
  project.write({ 'src/a.js': CODE });
  const user = standIn({ codex: [], claude: [] });
  noteLimit(user.env, 'codex', '2999-01-01T00:00:00Z');
  const context = await answering(user, project, 'change', 'claude');
  const job = await prepareReview(context, { target: { kind: 'uncommitted' }, backends: ['codex'], model: 'gpt-5' });
  expect(context.asked[0].title).toContain('usage limit until');
  expect(job.facts.backend).toBe('claude');
  expect(job.facts.model).not.toBe('gpt-5');
});

test('a judge at work, or one that failed, is named apart from the notes', async () => {
  const { project, user, run } = await reviewed([RACE], { claude: [{ exit: 1 }], args: ['--judge', 'claude'] });
  const read = await readRun(await answering(user, project), run.id);
  expect(verdictView(read).judging).toContain('no rulings');
  const [judge] = read.children;
  const atWork = { ...read, children: [{ ...judge, outcome: 'running' }] };
  expect(verdictView(atWork).judging).toMatch(/^Claude is judging/);
});

test('the terminal breaks a long title between words', async () => {
  const title = 'The lock is released long before the write has ended, so that a second writer can overwrite the data';
  const { run } = await reviewed([finding(title, 'src/a.js:3', 'unlock();')]);
  const rows = paint(verdictLines(verdictView(run), 60), false).split('\n');
  const titled = rows.slice(rows.findIndex((row) => row.includes('The lock is released'))).slice(0, 3);
  expect(titled.every((row) => row.length < 60)).toBe(true);
  expect(titled.map((row) => row.slice(9)).join(' ')).toContain(title);
});
