import { expect, test } from 'vitest';
import { promptAt } from '../cockpit/project';
import { reviews, write } from '../jobs/writing/support';
import { windows } from '../support/platform';
import { done, finding } from '../support/reports.mjs';
import { asks, builds, night, plan, sliceOf } from './run-support';

const ZERO = 'A budget of 0 is valid, so never divide by it';
const report = `VERDICT: DONE\n\nREQUIREMENTS\n- R1: done\n- R2: done\n- R3: needs a person\n\nFOR LATER SLICES\n- ${ZERO}\n\nUNVERIFIED\nnone\n`;
const VAGUE = finding('The name is vague', 'src/a.js:1', 'const password = input;', 'low');

test.skipIf(windows)('a later slice is told what stands, and Land leaves it all with the user', async () => {
  const { project, run, cockpit, launches, user } = await night(
    { a: [], b: ['a'], c: ['b'] },
    {
      writers: { a: [[write('src/a.js', 'const password = input;\n'), { report }]], b: [asks, builds('b')] },
      reviewers: { a: [reviews('GO', [VAGUE], 'DEFERRED\n- A rate limit can wait')], b: [reviews()], c: [reviews()] },
      goal: 'Monthly budgets',
    },
  );
  await cockpit('runs', 'continue', sliceOf(await run(), 'b').runId, '--message', 'Euros');
  await run();
  for (const backend of ['claude', 'codex']) {
    const { brief } = launches(backend, 'c')[0];
    for (const part of [`> - “${ZERO}”`, '> - To “which currency?”: Euros', '> Monthly budgets', '> - a (built)'])
      expect(brief).toContain(part);
  }
  expect((await cockpit('findings')).findings).toEqual([]);

  await cockpit('queue', 'land', '--yes');
  const { findings } = await cockpit('findings');
  expect(findings).toMatchObject([{ title: 'The name is vague', file: 'src/a.js', line: 1 }]);
  expect(project.read('cockpit/architecture.md')).toContain(ZERO);
  const opening = (await user.cockpit(project, 'open')).stdout;
  for (const part of ['The name is vague', 'A rate limit can wait', 'to check: “It reads well.”']) {
    expect(project.read('cockpit/roadmap.md')).toContain(part);
    expect(opening).toContain(part);
  }

  user.script('claude', [write('src/a.js', 'const secret = input;\n'), done()]);
  user.script('codex', reviews('GO', [], '$ALL_FIXED'));
  await cockpit('runs', 'fix', findings[0].run, '1', '--yes', '--gate', 'true');
  expect((await cockpit('findings')).findings).toEqual([]);
  await cockpit('close', '--yes', '--other-work', '--override', 'A test');
  expect(project.read('cockpit/roadmap.md')).not.toContain('The name is vague');
});

test.skipIf(windows)("a later night's reviewer answers for the open findings, which Land then settles", async () => {
  const { project, run, cockpit, launches } = await night(
    { a: [] },
    {
      writers: {
        a: [builds('a', 'const password = input;\n')],
        b: [builds('b', 'const secret = input;\n', 'src/a.js')],
      },
      reviewers: { a: [reviews('GO', [VAGUE])], b: [reviews('GO', [], '$ALL_FIXED')] },
    },
  );
  await run();
  await cockpit('queue', 'land', '--yes');
  await plan(project, { b: [] });
  expect((await run()).recommendation).toBe('ship');
  expect(launches('codex', 'b')[0].brief).toMatch(/E1\b.*The name is vague/);
  expect((await cockpit('findings')).findings).toHaveLength(1);
  await cockpit('queue', 'land', '--yes');
  expect((await cockpit('findings')).findings).toEqual([]);
  expect(project.read('cockpit/roadmap.md')).not.toMatch(/The name is vague|PHASE-B\.md/);
});

test.skipIf(windows)(
  "a slice's log keeps every message, though the user's session has moved on between its turns",
  async () => {
    const writers = { b: [builds('b'), builds('b', 'euros\n'), [{ exit: 1 }], builds('b', 'cents\n')] };
    const { project, run, cockpit } = await night({ a: [], b: [], c: ['b'] }, { writers });
    await run('--max', '2');
    await cockpit('runs', 'continue', 'PHASE-B', '--message', 'Use euros');
    await cockpit('runs', 'continue', 'PHASE-B', '--message', 'Round it');
    await cockpit('queue', 'land', '--through', 'a', '--yes');
    const after = await run();
    const log = project.git('show', `${after.branch}:${sliceOf(after, 'b').logFile}`);
    for (const said of ['Use euros', 'Round it']) expect(log).toContain(said);
  },
);

test.skipIf(windows)('what the user answered in the evening reaches the later slices and the logs', async () => {
  const { project, run, cockpit, launches } = await night({ a: [], b: ['a'] });
  const answer = (name, ...lines) => {
    const file = promptAt(`PHASE-${name}`);
    project.write({ [file]: `${project.read(file)}\n## The user's answers\n\n${lines.join('\n')}\n` });
  };
  const both = '- Asked: "Which month?" The user answered: March';
  answer('A', both, '- Asked: "In cents?" The user answered: Yes, always.');
  answer('B', both);
  await run();
  const { brief } = launches('claude', 'b')[0];
  expect([brief.includes('> - To “In cents?”: Yes, always.'), brief.match(/March/g).length]).toEqual([true, 1]);
  await cockpit('queue', 'land', '--yes');
  expect(project.git('grep', '-h', 'In cents', 'session-logs')).toBe(
    '- The planner asked: “In cents?” The user answered: Yes, always.',
  );
  const [next] = (await cockpit('plan', 'More', '--dry-run')).launches;
  expect(next.brief.match(/(?<=> - To ).*/g)).toEqual(['“Which month?”: March', '“In cents?”: Yes, always.']);
});

test.skipIf(windows)('a finding is shown once in a night, and not at all once a later slice has fixed it', async () => {
  const line = 'const password = input;\n';
  const { project, run, cockpit, user } = await night(
    { a: [], b: ['a'], c: ['b'] },
    {
      writers: {
        a: [builds('a', line)],
        b: [builds('b', `${line}more();\n`, 'src/a.js')],
        c: [builds('c', 'const secret = input;\nmore();\n', 'src/a.js')],
      },
      reviewers: {
        a: [reviews('GO', [VAGUE])],
        b: [reviews('GO', [], 'EARLIER\n- E1: still there')],
        c: [reviews('GO', [], '$ALL_FIXED')],
      },
    },
  );
  const shown = async ({ id }) => (await user.cockpit(project, 'runs', 'show', id)).stdout.match(/^Finding.*vague/gm);
  expect(await shown(await run('--max', '2'))).toHaveLength(1);
  const whole = await run();
  expect([whole.recommendation, await shown(whole)]).toEqual(['ship', null]);
  await cockpit('queue', 'land', '--yes');
  expect((await cockpit('findings')).findings).toEqual([]);
  expect(project.read('cockpit/roadmap.md')).not.toContain('The name is vague');
});
