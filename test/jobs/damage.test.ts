import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readPlan } from '../../src/engine/plan/stored-plan';
import { readRun } from '../../src/history/read-run';
import { openProject } from '../../src/runs/project';
import { windows } from '../support/platform';
import { standIn } from '../support/stand-in';
import { RACE, reviewed } from './findings/support';
import { done, finding, implement, json, ROUTES, shop, write } from './writing/support';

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

  test('is not what an absurd line number, or a file named like a built-in, makes of a record', async () => {
    const { run } = await reviewed([finding('Far away', `src/a.js:${'9'.repeat(400)}`, 'nowhere();')]);
    expect(run).toMatchObject({ recommendation: 'fix', findings: [{ title: 'Far away' }] });

    const [project, user] = [shop(), standIn({ claude: [write('constructor'), done()] })];
    await implement(user, project, '--gate', 'true');
    project.write({ constructor: 'edited' });
    expect((await json(user, project, 'runs', 'show', 'last')).staleFiles).toEqual(['constructor']);
  });
});
