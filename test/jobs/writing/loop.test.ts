import { describe, expect, test } from 'vitest';
import { missingGuidance } from '../../../src/evidence/sources';
import { windows } from '../../support/platform';
import { done, finding } from '../../support/reports.mjs';
import { standIn } from '../../support/stand-in';
import { AUTH, appears, blocked, crash, json, ROUTES, reviews, shop, write } from './support';

const GUIDANCE =
  '- Keep it small: https://docs.anthropic.com/a (2026-01-02)\n- Test it: https://openai.com/b, May 2026';
const practices = [done(`ANSWER\n${GUIDANCE}`)];
const builds = [write('src/a.js'), done()];
const loop = (user, project, ...args) => json(user, project, 'loop', 'Raise a', '--gate', 'true', '--yes', ...args);
const goOn = (user, project, ...args) => json(user, project, 'loop', '--continue', 'last', ...args);
const stages = ({ children }) => children.map(({ stage, recommendation }) => `${stage} ${recommendation}`);
const SHORT = ['--skip', 'practices', '--skip', 'coherence'];

function routed(scripts, config = ROUTES) {
  const user = standIn({ claude: builds, codex: reviews(), ...scripts });
  user.config(config);
  return user;
}

describe.skipIf(windows)('the full loop', () => {
  test('a named backend pins every stage, each gets what the last delivered, and UI adds the visual review', async () => {
    const [project, user] = [shop(), routed({})];
    user.script('claude', practices, [write('src/page.html', '<p>'), done()], reviews());
    const run = await loop(user, project, '--backend', 'claude');
    expect(stages(run)).toEqual(['practices read', 'implement ship', 'validate ship', 'visual ship', 'coherence ship']);
    expect([run.code, user.launches('codex')]).toEqual([0, []]);
    const briefs = user.launches('claude').map(({ brief }) => brief);
    expect(briefs[1]).toContain('Keep it small');
    expect(briefs[2]).toContain('true passed');
    expect(briefs[4]).toContain('The review said');
    await json(user, project, 'runs', 'undo', 'last', '--yes');
    expect(project.git('status', '--porcelain')).toBe('');
  });

  test('a finished loop that is not ship leads with the way on of the stage that holds it', async () => {
    const user = routed({});
    const { stdout } = await user.cockpit(shop(), 'loop', 'Raise a', '--yes', ...SHORT);
    expect(stdout).toMatch(/DECIDE.*no gate.*Next +cockpit profile/s);
  });

  test('nothing is launched until every route is settled', async () => {
    const [project, user] = [shop(), routed({}, '[defaults]\nresearch = "claude"\nimplement = "claude"\n')];
    expect((await loop(user, project)).error.code).toBe('ask');
    expect((await loop(user, project, '--skip', 'tests')).error.message).toContain('not a stage');
    expect(user.launches('claude')).toEqual([]);
  });

  test('coherence is self by default, and waits for a verdict', async () => {
    const [project, user] = [shop(), routed({})];
    const run = await loop(user, project, '--skip', 'practices');
    expect(run).toMatchObject({ outcome: 'waiting', code: 1, reason: expect.stringContaining('--continue') });
    expect((await goOn(user, project, '--result', 'Fine')).error.message).toContain('VERDICT: GO');
    expect((await goOn(user, project, '--backend', 'codex')).error.code).toBe('usage');
    const ended = await goOn(user, project, '--result', 'VERDICT: GO');
    expect([ended.code, stages(ended)]).toEqual([0, ['implement ship', 'validate ship', 'coherence ship']]);
    expect(user.launches('codex')).toHaveLength(1);
  });

  test('your NO-GO goes to the writer, the later stages run again, and the page agrees with itself', async () => {
    const [project, user] = [shop(), routed({})];
    user.script('claude', builds, [write('src/a.js', 'let a = 3;\n'), done()]);
    const { id } = await loop(user, project, '--skip', 'practices');
    expect((await json(user, project, 'runs', 'continue', id)).error.message).toContain(`loop --continue ${id}`);
    const stopped = await user.cockpit(project, 'loop', '--continue', id, '--result', 'VERDICT: NO-GO\n\nToo low');
    expect(stopped.stdout).toMatch(new RegExp(`Next +cockpit runs continue ${id} `));

    const again = await json(user, project, 'runs', 'continue', id, '--message', 'Make it three');
    expect(again.outcome).toBe('waiting');
    expect(user.launches('claude')[1].brief).toMatch(/Too low.*Make it three/s);
    expect(user.launches('codex')).toHaveLength(2);

    const { stdout, code } = await user.cockpit(project, 'loop', '--continue', id, '--result', 'VERDICT: GO');
    expect([code, user.launches('claude').length]).toEqual([0, 2]);
    expect(stdout).toContain('Every stage passed');
    expect(stdout).not.toMatch(/FIX|NO-GO|stale/i);
    await json(user, project, 'runs', 'undo', id, '--yes');
    expect(project.git('status', '--porcelain')).toBe('');
  }, 60_000);

  test("a review's findings go to the writer too", async () => {
    const [project, user] = [shop(), routed({})];
    user.script('codex', reviews('NO-GO', [finding('Too high', 'src/a.js:1', 'let a = 2;')]), [{ hang: true }]);
    const { id } = await loop(user, project, ...SHORT, '--judge', 'off');
    user.script('claude', [blocked]);
    await json(user, project, 'runs', 'continue', id);
    // It is not forgotten when the writer has to start again.
    await goOn(user, project);
    expect(user.launches('claude').map(({ brief }) => brief.includes('Too high'))).toEqual([false, true, true]);
  }, 60_000);

  test('work done by hand passes the gates before it is reviewed', async () => {
    const [project, user] = [shop(), routed({}, ROUTES.replace('claude', 'self'))];
    await loop(user, project, ...SHORT, '--gate', 'grep -q 2 src/a.js');
    expect((await goOn(user, project, '--result', 'Raised')).recommendation).toBe('fix');
    expect(user.launches('codex')).toEqual([]);
    project.write({ 'src/a.js': 'let a = 2;\n' });
    expect((await goOn(user, project)).recommendation).toBe('ship');
  });

  test('work done before the loop is gated too, and a due audit keeps it from shipping', async () => {
    const project = shop();
    project.write({ 'src/a.js': AUTH });
    const run = await loop(routed({}), project, ...SHORT, '--skip', 'implement');
    expect(run.children.map(({ role }) => role)).toEqual(['verify', 'code-review']);
    expect(run).toMatchObject({ recommendation: 'decide', reason: expect.stringContaining('an audit is due') });
  });

  test('a blocked stage stops it, it goes on from there, and a waived objection never ships', async () => {
    const codex = reviews('NO-GO', [finding('Too high', 'src/a.js:1', 'let a = 2;')]);
    const [project, user] = [shop(), routed({ claude: [blocked], codex })];
    expect(stages(await loop(user, project, ...SHORT))).toEqual(['implement unverified']);
    user.script('claude', builds);
    expect(stages(await goOn(user, project)).slice(1)).toEqual(['implement ship', 'validate fix']);
    expect((await goOn(user, project, '--skip', 'validate')).recommendation).toBe('decide');
  });

  test('after a crash it goes on without repeating a finished stage', async () => {
    const [project, user] = [shop(), routed({ codex: [{ sh: 'touch .git/reviewing' }, { hang: true }] })];
    const { id } = await loop(user, project, ...SHORT, '--detach');
    await appears(project, '.git/reviewing');
    expect(await crash(user, project, id)).toMatchObject({ outcome: 'interrupted', code: 3 });
    user.script('codex', reviews());
    expect((await goOn(user, project)).recommendation).toBe('ship');
    expect(user.launches('claude')).toHaveLength(1);
  });
});

test('the practices owe a dated link to each vendor', () => {
  expect(missingGuidance(GUIDANCE)).toBeUndefined();
  expect(missingGuidance(GUIDANCE.replace(', May 2026', '/2026'))).toContain('of OpenAI');
  expect(missingGuidance(GUIDANCE.replace('anthropic.com', 'anthropic.com.example'))).toContain('of Anthropic');
});
