import { describe, expect, test } from 'vitest';
import { healthy, NEXT } from '../../cockpit/project';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { standIn } from '../../support/stand-in';
import { json, write } from './support';

const total = (value) => `exports.total = () => ${value};\n`;
const asserting = (claim) =>
  `require('node:test')('total', () => require('node:assert').ok(require('../src/total.js').total() ${claim}));\n`;
const CHANGE = write('src/total.js', total(2));
const TEST = write('test/two.test.js', asserting('=== 2'));

/** A cockpit whose next prompt a writer has just built. */
async function built(...steps) {
  const project = healthy();
  project.commit('Start', {
    '.gitignore': '.env\n',
    'src/total.js': total(1),
    'test/total.test.js': asserting('> 0'),
  });
  project.write({ '.env': 'A=1\n' });
  const user = standIn({ claude: [...steps, done()] });
  user.config('[defaults]\nimplement = "claude"\n');
  const cockpit = (...args) => json(user, project, ...args, '--yes');
  await cockpit('close', '--other-work');
  const run = await cockpit('implement', '--gate', 'node --test', '--rounds', '0');
  const obstacles = async () => (await cockpit('close', '--draft')).obstacles;
  return { project, user, cockpit, run, obstacles };
}

describe.skipIf(windows)("a close follows the writer's verdict", () => {
  test.each([
    ['no test notices the change', 'fix', [CHANGE]],
    ['it changed an ignored file', 'decide', [CHANGE, TEST, write('.env', 'A=2\n')]],
    ['it made a commit', 'decide', [CHANGE, TEST, { sh: 'git commit -qam Unasked' }]],
    ['it left work in the exchange', 'decide', [CHANGE, TEST, write('$EXCHANGE/more.js')]],
  ])('it stops when %s, and only an override passes', async (_, recommendation, steps) => {
    const { project, cockpit, run, obstacles } = await built(...steps);
    expect(run.recommendation).toBe(recommendation);
    await cockpit('verify', '--gate', 'node --test');
    for (const said of [[], ['--shipped']]) expect((await cockpit('close', ...said)).error?.code).toBe('refused');
    expect(await obstacles()).toMatchObject([{ run: run.id }]);
    expect(project.read(NEXT)).toContain('status: queued');

    const closed = await cockpit('close', '--override', 'Seen');
    expect(closed.session).toEqual({ kind: 'shipped', prompt: NEXT });
    expect(project.read(closed.logFile)).toMatch(new RegExp(`Override.*${run.id}.*Seen`));
  });

  test('a later turn that ships clears it, until that turn is undone', async () => {
    const { user, cockpit, run, obstacles } = await built(CHANGE);
    user.script('claude', [TEST, done()]);
    const turn = await cockpit('runs', 'continue', run.id);
    expect([turn.recommendation, await obstacles()]).toEqual(['ship', []]);
    await cockpit('runs', 'undo', turn.id, '--turn');
    expect(await obstacles()).toContainEqual(expect.objectContaining({ run: run.id }));
  });

  test('a new run that ships clears what it has checked again, and nothing else', async () => {
    const { user, cockpit, run, obstacles } = await built(CHANGE, write('.env', 'A=2\n'));
    expect(await obstacles()).toHaveLength(2);
    user.script('claude', [TEST, done()]);
    expect((await cockpit('implement', 'Add a test', '--gate', 'node --test')).recommendation).toBe('ship');
    expect(await obstacles()).toMatchObject([{ run: run.id, problem: expect.stringContaining('.env') }]);
  });

  test('a test written by hand clears it once it is proved', async () => {
    const { project, cockpit, obstacles } = await built(CHANGE);
    await cockpit('prove', '--gate', 'node --test');
    expect(await obstacles()).toMatchObject([{ job: 'prove' }]);
    project.write({ [TEST.write]: TEST.content });
    for (const job of ['verify', 'prove']) await cockpit(job, '--gate', 'node --test');
    expect((await cockpit('close')).session).toEqual({ kind: 'shipped', prompt: NEXT });
  });

  test('ignored code is cleared by allowing it', async () => {
    const hide = write('.gitignore', '.env\nsrc/hidden.js\n');
    const { cockpit, run, obstacles } = await built(CHANGE, TEST, write('src/hidden.js'), hide);
    expect(await obstacles()).toMatchObject([{ job: 'audit' }]);
    await cockpit('runs', 'allow', run.id, 'src/hidden.js');
    expect(await obstacles()).toEqual([]);
  });

  test('a close as not finished vouches for nothing, and goes ahead', async () => {
    const { cockpit } = await built(CHANGE);
    expect((await cockpit('close', '--unfinished')).session).toEqual({ kind: 'unfinished', prompt: NEXT });
  });
});
