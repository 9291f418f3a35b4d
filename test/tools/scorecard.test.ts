import fs from 'node:fs';
import { expect, test } from 'vitest';
import { projectAt } from '../../src/runs/project';
import { newRecord } from '../../src/runs/store';
import { scorecard } from '../../src/tools/scorecard';
import { scorecardDocument } from '../../src/tools/scorecard-page';
import { makeSample, SAMPLE_REPORT } from '../demo/sample.mjs';
import { windows } from '../support/platform';
import { cleanEnv, folder, scratch } from '../support/sandbox';
import { standIn } from '../support/stand-in';

/** A project whose `run(from, to, facts, parent)` stores a record that spans those seconds. */
function history() {
  const project = projectAt({ root: scratch(), git: false }, cleanEnv());
  const at = (second) => (second === undefined ? undefined : new Date(second * 1000).toISOString());
  const run = (from, to, facts, parent?) => {
    const id = project.store.reserve(parent);
    const base = { id, job: id, role: 'code-review', asked: '', runner: { pid: 1, started: '', scope: '' } };
    project.store.write(newRecord({ ...base, outcome: 'reported', startedAt: at(from), endedAt: at(to), ...facts }));
    return id;
  };
  return { project, run, score: (id) => scorecard(project).backends.find(({ backend }) => backend === id) };
}

test.skipIf(windows)('a merged finding counts once for each reviewer who raised it', async () => {
  const onlyTheFirst = SAMPLE_REPORT.replace(/^2\. .*?\n\n/ms, '\n');
  const user = standIn({ codex: [{ report: SAMPLE_REPORT }], claude: [{ report: onlyTheFirst }] });
  const project = folder({}, makeSample(scratch()));
  expect((await user.cockpit(project, 'scorecard')).stdout).toContain('No agent has finished');
  await user.cockpit(project, 'review', '--backend', 'codex', '--backend', 'claude');
  await user.cockpit(project, 'runs', 'accept', 'last', '1');
  await user.cockpit(project, 'runs', 'dismiss', 'last', '2', '--reason', 'Every caller has a coupon');

  expect((await user.cockpit(project, 'scorecard', '--json')).json.backends).toMatchObject([
    { backend: 'claude', runs: 1, findings: { raised: 1, accepted: 1, dismissed: 0 }, acceptedShare: 1 },
    { backend: 'codex', runs: 1, findings: { raised: 2, accepted: 1, dismissed: 1 }, acceptedShare: 0.5 },
  ]);
  expect((await user.cockpit(project, 'scorecard')).stdout).toMatch(/Codex +2 +0 +1 +1 +0 +0 +50% \(1 of 2\)/);
});

test("a resumed session's cumulative usage counts once, and usage per launch adds up", () => {
  const { run, score } = history();
  const review = run(0, 10, { backend: 'codex', sessionId: 'a', usage: { inputTokens: 100 } });
  run(20, 30, { backend: 'codex', role: 'reply', sessionId: 'a', usage: { inputTokens: 250 } }, review);
  run(40, 50, { backend: 'codex', sessionId: 'b', usage: { inputTokens: 300 } });
  run(0, 10, { backend: 'claude', sessionId: 'c', usage: { inputTokens: 100, costUsd: 1 } });
  run(20, 30, { backend: 'claude', sessionId: 'c', usage: { inputTokens: 150, costUsd: 3 } });
  expect(score('codex').inputTokens).toEqual({ total: 550, runs: 3 });
  expect(score('claude')).toMatchObject({ inputTokens: { total: 250 }, costUsd: { total: 3 } });
});

test("a judge's time is its own, and unfinished or damaged runs add nothing", () => {
  const { project, run, score } = history();
  const review = run(0, 100, { backend: 'codex' });
  run(70, 100, { backend: 'claude', role: 'judge' }, review);
  run(200, 205, { backend: 'claude', role: 'judge' }, review);
  run(300, 90_000, { backend: 'codex', outcome: 'interrupted' });
  run(400, undefined, { backend: 'codex', outcome: 'running' });
  fs.writeFileSync(project.store.path(run(500, 600, { backend: 'codex' }), 'run.json'), '{');
  expect(score('codex')).toMatchObject({ runs: 2, reported: 1, milliseconds: { total: 70_000, runs: 1 } });
  expect(score('claude')).toMatchObject({ runs: 2, milliseconds: { total: 35_000, runs: 2 } });
});

test('what was not reported is never shown as zero', () => {
  const { project, run } = history();
  run(0, 10, { backend: 'codex', usage: { inputTokens: 1200 } });
  run(20, 30, { backend: 'codex', outcome: 'failed' });
  const [, runs, findings] = scorecardDocument(scorecard(project)).sections;
  expect(runs.blocks[0].rows).toEqual([
    ['Codex', '2', '1', '20s', '1,200 (1 of 2 runs)', 'not reported', 'not reported'],
  ]);
  expect(findings.blocks[0].rows[0].at(-1)).toBe('none decided');
});
