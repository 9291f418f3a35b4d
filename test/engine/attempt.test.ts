// The engine in this process, with real git and real gates. A function stands in for each agent.

import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { bareBrief } from '../../src/brief/request';
import { runAgent } from '../../src/engine/agent/run-agent';
import { runTree } from '../../src/engine/interpret';
import { inCheckout, NOTHING_TOLD, withTold, withTurn } from '../../src/engine/plan/attempt';
import { readRun } from '../../src/history/read-run';
import { finishing } from '../../src/runs/finishing';
import { markOf } from '../../src/runs/processes';
import { openProject } from '../../src/runs/project';
import { newRecord } from '../../src/runs/store';
import { parseReport } from '../../src/verdict/report/parse';
import { windows } from '../support/platform';
import { DONE } from '../support/reports.mjs';
import { cleanEnv, repository, scratch } from '../support/sandbox';

vi.mock('../../src/engine/agent/run-agent', () => ({ runAgent: vi.fn(), GIVEN: [] }));

const agent = (backend) => ({
  backend,
  program: backend,
  permissions: 'strict',
  timeoutSeconds: 9,
  routeReason: '',
  sameVendor: false,
});
const frozen = (value) =>
  value && typeof value === 'object' ? Object.freeze(Object.values(value).forEach(frozen) ?? value) : value;

/** Each of `turns` is the files that the writer writes, and may have its `report`. */
async function engine(...turns) {
  const project = repository({ 'a.txt': 'old\n', 'lint.sh': '! grep -q BROKEN a.txt\n' });
  const place = await openProject(project.root, cleanEnv());
  const tasks = [];
  runAgent.mockImplementation(async ({ store, root }, id, task) => {
    const { report: text = DONE, ...files } = turns[tasks.push(task) - 1];
    for (const [file, content] of Object.entries(files)) fs.writeFileSync(path.join(root, file), content);
    fs.writeFileSync(store.path(id, 'report.md'), text);
    const report = parseReport(text);
    const facts = { outcome: 'reported', verdict: report.verdict, sessionId: 'one' };
    return {
      text,
      report,
      facts,
      exchange: scratch(),
      request: task.brief,
      brief: '',
      activity: { wrote: new Set(Object.keys(files)) },
    };
  });
  const commands = ['sh lint.sh'];
  const brief = {
    ...bareBrief(project.root, 'implement', 'Build it'),
    bounds: { allow: ['a.txt'], gates: commands, commands: [] },
  };
  const gates = { commands, approved: {}, cwd: project.root, timeoutSeconds: 60, except: [], session: '' };
  // Frozen, so that any change to a plan throws.
  const attempt = frozen({ kind: 'attempt', task: { agent: agent('claude'), brief }, gates, companions: [] });
  const run = async (plan) => {
    const [id, runner] = [place.store.reserve(), markOf(process.pid)];
    const record = place.store.write(
      newRecord({ id, job: id, runner, role: 'implement', asked: 'Build it', backend: 'claude' }),
    );
    const execution = { ...place, id, runner, log: { step() {}, active() {} }, signal: new AbortController().signal };
    await finishing(place.store, id, () => runTree(execution, record, frozen(plan), { checks: [] }));
    return readRun(place, id);
  };
  return { project, attempt, run, tasks };
}

describe.skipIf(windows)('an attempt', () => {
  test('ships on its gates, whatever the writer claims', async () => {
    const { attempt, run } = await engine({ 'a.txt': 'BROKEN\n' }, { 'a.txt': 'new\n' });
    expect((await run(attempt)).recommendation).toBe('fix');
    expect(await run(attempt)).toMatchObject({ recommendation: 'ship', changedFiles: ['a.txt'] });
  });

  test('hands a failure back in the same session, while a round is left', async () => {
    const { attempt, run, tasks } = await engine(
      { 'a.txt': 'BROKEN\n' },
      { 'a.txt': 'BROKEN too\n' },
      { 'a.txt': 'new\n' },
    );
    expect(await run({ ...attempt, rounds: 5 })).toMatchObject({ recommendation: 'ship', rounds: { used: 2 } });
    expect(tasks.map(({ resume }) => resume?.sessionId)).toEqual([undefined, 'one', 'one']);
    expect(tasks[1].turn.news.join()).toContain('sh lint.sh failed');
  });

  test.each([
    ['no round is left', [{ 'a.txt': 'BROKEN\n' }, { 'a.txt': 'BROKEN too\n' }]],
    ['changed nothing', [{ 'a.txt': 'BROKEN\n' }, {}]],
  ])('stops: %s', async (stopped, turns) => {
    const { attempt, run } = await engine(...turns);
    expect(await run({ ...attempt, rounds: 1 })).toMatchObject({
      recommendation: 'fix',
      rounds: { stopped: expect.stringContaining(stopped) },
    });
  });

  test('runs no gate and no round for a writer that asks', async () => {
    const { attempt, run, tasks } = await engine({ report: 'VERDICT: BLOCKED, which?\n\nUNVERIFIED\nall\n' });
    const { recommendation, gates } = await run({ ...attempt, rounds: 2 });
    expect([recommendation, gates, tasks.length]).toEqual(['unverified', undefined, 1]);
  });

  test("measures a later turn from the first one's start, under what the user has since allowed", async () => {
    const { attempt, run } = await engine({ 'b.txt': 'beside\n' }, { 'a.txt': 'new\n' });
    const first = await run(attempt);
    expect(first.checks).toContainEqual(expect.objectContaining({ name: 'allow-list', result: 'failed' }));
    const wider = withTold(attempt, { ...NOTHING_TOLD, allow: ['b.txt'] });
    expect(await run(withTurn(wider, wider.task, first.id))).toMatchObject({
      recommendation: 'ship',
      changedFiles: ['a.txt', 'b.txt'],
    });
  });

  test('tells its reviewer what its writer is told, wherever it is moved', async () => {
    const { attempt } = await engine();
    const { brief } = attempt.task;
    const followUp = {
      reviewers: [agent('codex')],
      brief,
      otherwise: { agent: agent('codex'), brief },
      withGates: false,
    };
    const moved = inCheckout(
      withTold(frozen({ ...attempt, followUp }), { ...NOTHING_TOLD, later: ['In euros'] }),
      '/there',
      'app',
    );
    for (const each of [moved.task, moved.followUp, moved.followUp.otherwise])
      expect(each.brief).toMatchObject({ later: ['In euros'], project: '/there' });
    expect(moved.gates.cwd).toBe('/there/app');
    expect(withTurn(moved, { ...moved.task, agent: agent('codex') }, 'earlier').followUp.whyNot).toContain(
      'wrote this work',
    );
  });
});
