import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readPlan } from '../../src/engine/plan/stored-plan';
import { readRun } from '../../src/history/read-run';
import { openProject } from '../../src/runs/project';
import { timeOfId } from '../../src/runs/store';
import { windows } from '../support/platform';
import { done, finding } from '../support/reports.mjs';
import { standIn } from '../support/stand-in';
import { until } from '../support/until.mjs';
import { RACE, reviewed } from './findings/support';
import { implement, json, ROUTES, shop, write } from './writing/support';

/** The value with each of its parts in turn replaced by one of the wrong kind. */
function* spoiled(value) {
  yield typeof value === 'object' ? 7 : { wrong: 'kind' };
  if (typeof value !== 'object' || value === null) return;
  for (const key of Object.keys(value))
    for (const part of spoiled(value[key])) yield Object.assign(structuredClone(value), { [key]: part });
}

describe.skipIf(windows)('a damaged file', () => {
  test('a plan that is wrong anywhere is refused by name, and a damaged snapshot file too', async () => {
    const [project, user] = [shop(), standIn({ claude: [write('src/a.js'), done()], codex: [] })];
    user.config(ROUTES);
    const { id } = await implement(user, project, '--gate', 'true');
    const opened = await openProject(project.root, user.env);
    const file = opened.store.path(id, 'plan.json');
    const plans = [...spoiled(JSON.parse(fs.readFileSync(file, 'utf8')))];
    expect(plans.length).toBeGreaterThan(50);
    for (const plan of plans) {
      fs.writeFileSync(file, JSON.stringify(plan));
      expect(() => readPlan(opened, id)).toThrow(/plan\.json is missing, damaged.*Start the job afresh/);
    }
    expect(await json(user, project, 'runs', 'resume', id)).toMatchObject({ code: 2, error: { code: 'unreadable' } });

    fs.writeFileSync(opened.store.path(id, 'snapshots.json'), '{"before":{"id":"x"}}');
    expect((await json(user, project, 'runs', 'undo', id, '--yes')).error.message).toMatch(/snapshots\.json.*before\./);
    expect(project.read('src/a.js')).toBe('let a = 2;\n');
  });

  test('a note with a state or ruling that does not exist leaves its finding open and unjudged', async () => {
    const { project, user, run } = await reviewed([RACE]);
    const opened = await openProject(project.root, user.env);
    fs.mkdirSync(opened.store.path(run.id, 'notes'));
    const note = (name, value) => fs.writeFileSync(opened.store.path(run.id, 'notes', name), JSON.stringify(value));
    note('mark-1.json', { findingId: '1', state: 'bogus' });
    note('ruling-1.json', { findingId: '1', ruling: 'bogus', reason: '', by: 'claude', byAuthor: false });
    expect(await readRun(opened, run.id)).toMatchObject({
      recommendation: 'fix',
      findings: [{ state: 'open', ruling: undefined }],
    });
  });

  test('a record that cannot be read stops the close, which then forgets it', async () => {
    const [project, user] = [shop(), standIn({})];
    await user.cockpit(project, 'init', '--yes');
    project.commit('Add the cockpit');
    project.write({ 'src/a.js': 'broken' });
    const { id } = await json(user, project, 'verify', '--gate', 'false');
    const { store } = await openProject(project.root, user.env);
    fs.truncateSync(store.path(id, 'run.json'), 200);
    const close = (...args) => json(user, project, 'close', '--yes', '--other-work', ...args);
    expect((await close()).error.message).toMatch(new RegExp(`${id}.*run.json.*damaged`));

    // Git dates the close to the second.
    await until(() => Date.now() > timeOfId(id).getTime() + 1000, 'the next second');
    const { logFile } = await close('--override', 'I ran the gate again');
    expect(project.read(logFile)).toMatch(/Override.*is damaged.*I ran the gate again/);
    project.write({ 'src/a.js': 'more' });
    expect((await close()).code).toBe(0);
  });

  test('a profile is refused by name, and is not saved over', async () => {
    const [project, user] = [shop(), standIn({})];
    await user.cockpit(project, 'profile', '--gate', 'make lint');
    const { store } = await openProject(project.root, user.env);
    const file = store.shared('profiles', fs.readdirSync(store.shared('profiles'))[0]);
    const damaged = fs.readFileSync(file, 'utf8').replace(/}\n$/, ',}');
    fs.writeFileSync(file, damaged);
    for (const args of [['profile', '--show'], ['profile', '--allow', 'gen/'], ['verify']])
      expect((await json(user, project, ...args)).error.message).toContain(`${file} is missing, damaged`);
    expect(fs.readFileSync(file, 'utf8')).toBe(damaged);
    fs.rmSync(file);
    expect((await user.cockpit(project, 'profile', '--gate', 'true')).code).toBe(0);
  });

  test('is not what an absurd line number, or a file named like a built-in, makes of a record', async () => {
    const { run } = await reviewed([finding('Far away', `src/a.js:${'9'.repeat(400)}`, 'nowhere();')]);
    expect(run).toMatchObject({ recommendation: 'fix', findings: [{ title: 'Far away' }] });

    const [project, user] = [shop(), standIn({ claude: [write('constructor'), done()] })];
    await implement(user, project, '--gate', 'true');
    project.write({ constructor: 'edited' });
    expect((await json(user, project, 'runs', 'show', 'last')).staleFiles).toEqual(['constructor']);
  });
});
