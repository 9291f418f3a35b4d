import fs from 'node:fs';
import { expect, test } from 'vitest';
import { applyEdit } from '../../src/cockpit/edit/edit';
import { answeredSlices } from '../../src/cockpit/edit/plan-questions';
import { planEdit } from '../../src/cockpit/edit/planned-slices';
import { followRun } from '../../src/history/follow';
import { readRun } from '../../src/history/read-run';
import { landQueue } from '../../src/jobs/landing/land';
import { preparePlan } from '../../src/jobs/plan-opinion';
import { planDraftOf } from '../../src/jobs/plan-slices';
import { prepareQueue } from '../../src/jobs/queue/run';
import { openContext } from '../../src/jobs/setup/context';
import { startJob } from '../../src/jobs/setup/start';
import { plannedSlice, withCockpit } from '../cockpit/project';
import { reviews } from '../jobs/writing/support';
import { done } from '../support/reports.mjs';
import { repository } from '../support/sandbox';
import { standIn } from '../support/stand-in';
import { builds, GATE } from './run-support';

// The other five of the eight actions are Plan slices, the goal, Queue these slices, Run the queue and Land.
test('from no config, a plan is made, run and landed with three questions', async () => {
  const user = standIn({ claude: [], codex: [] });
  const plan = done(
    `ANSWER\n${Array.from({ length: 10 }, (_, at) => plannedSlice(`Part ${at}`).replace('`node --test`', 'It reads well.')).join('\n')}`,
  );
  user.script('claude', [plan], [plan], builds('a'));
  user.script('codex', [done('ANSWER\nIt is sound.')], reviews());
  const project = withCockpit(repository({ 'lint.sh': 'true\n' }));
  await user.cockpit(project, 'init', '--yes');
  project.commit('Add the cockpit');

  const asked = [];
  const ask = {
    interactive: true,
    choose: async ({ title }, [first]) => asked.push(title) && first.value,
    confirm: async ({ title }) => asked.push(title) > 0,
    confirmOrChange: async ({ title }) => asked.push(title) && 'yes',
  };
  const context = await openContext({ cwd: project.root, env: user.env, ask });
  const ran = async (job) => {
    const id = await startJob(context, await job);
    await followRun(context, id);
    return readRun(context, id);
  };
  const draft = planDraftOf(context.store, await ran(preparePlan(context, 'Build it')));
  applyEdit(await planEdit(await project.model(), answeredSlices(fs.readFileSync(draft, 'utf8')), 'plan'));
  const queue = await ran(prepareQueue(context, { gates: [GATE], max: 1, allowUnconfined: true }));
  await landQueue(context, { run: queue.id, followGates: (id) => followRun(context, id) });
  expect(project.has('src/a.js')).toBe(true);
  expect(asked.map((title) => title.split(' ')[0])).toEqual(['Who', 'Build', 'Land']);
}, 120_000);
