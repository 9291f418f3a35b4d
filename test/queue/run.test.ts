import { expect, test } from 'vitest';
import { AUTH, reviews, write } from '../jobs/writing/support';
import { done, finding } from '../support/reports.mjs';
import { stateOf } from './land-support';
import { asks, builds, night, results, sliceOf } from './run-support';

test('a night: clean, mended, cheating, asking and waiting slices, then an answer, a drop and a landing', async () => {
  const { project, run, cockpit, launches, subjects, checkouts, user, flags } = await night(
    { clean: [], mended: ['clean'], cheat: [], asking: [], waiting: ['asking'] },
    {
      writers: {
        mended: [[{ sh: 'cp src/clean.js src/mended.js' }, done()], builds('mended', AUTH)],
        cheat: [builds('cheat', 'BROKEN\n'), [write('lint.sh', 'true\n'), done()]],
        asking: [[write('src/begun.js'), ...asks], builds('asking')],
      },
      reviewers: {
        mended: [
          reviews('NO-GO', [finding('It is a copy', 'src/mended.js:1', 'clean')]),
          reviews('GO', [], '$ALL_FIXED'),
        ],
      },
    },
  );
  project.git('branch', 'cockpit');
  project.commit('Earlier work', { 'src/earlier.js': 'earlier\n' });
  project.git('reset', '-q', 'HEAD^', '--', 'docs', 'cockpit');
  project.git('commit', '-q', '--amend', '--no-edit');
  project.write({ 'src/shared.js': 'BROKEN, and mine\n' });
  const { refs, ...before } = stateOf(project);

  const started = await user.cockpit(project, ...flags, '--json');
  const first = started.json;
  expect(started.stderr).toContain('will not see: src/shared.js');
  expect(results(first)).toEqual({
    clean: 'shipped',
    mended: 'shipped',
    cheat: 'parked',
    asking: 'parked',
    waiting: 'not-started',
  });
  expect([started.code, first.recommendation]).toEqual([1, 'decide']);
  expect(stateOf(project)).toMatchObject(before);
  expect(sliceOf(first, 'asking').question).toBe('which currency?');
  expect(sliceOf(first, 'waiting').reason).toMatch(/needs "asking"/);
  expect(sliceOf(first, 'mended').tokens).toBe(480);
  expect(subjects(first.branch)).toEqual([
    'docs(cockpit): queue the prompts',
    'clean',
    expect.stringContaining('close'),
    'mended',
    expect.stringContaining('close'),
  ]);
  const reviewsOf = (name) => first.children.find(({ id }) => id === sliceOf(first, name).runId).children;
  expect(reviewsOf('mended').map(({ role, backend }) => `${role} ${backend}`)).toEqual([
    'code-review codex',
    'audit codex',
  ]);
  const log = project.git('show', `${first.branch}:${sliceOf(first, 'clean').logFile}`);
  expect(log).toMatch(/sh lint.sh passed.*GO from codex/s);
  expect(log).not.toMatch(/earlier/i);
  expect(checkouts(first.id)).toEqual({ known: 0, folders: 2 });

  const spent = user.launches('claude').length;
  expect(await run()).toMatchObject({ id: first.id, slices: first.slices.map(({ result }) => ({ result })) });
  expect(user.launches('claude')).toHaveLength(spent);
  expect((await user.cockpit(project, 'runs', 'undo', sliceOf(first, 'cheat').runId, '--yes')).code).toBe(2);

  const second = await cockpit('runs', 'continue', sliceOf(first, 'asking').runId, '--message', 'Use euros');
  expect(results(second)).toMatchObject({ asking: 'shipped', waiting: 'shipped', cheat: 'parked' });
  expect(launches('claude', 'asking')[1]).toMatchObject({ args: expect.arrayContaining(['--resume']) });
  expect(launches('codex', 'asking')[0].brief).toContain('Use euros');

  expect(sliceOf(await cockpit('queue', 'drop', 'cheat', '--yes'), 'cheat')).toMatchObject({ dropped: true });
  expect(checkouts(first.id)).toEqual({ known: 0, folders: 0 });
  expect((await user.cockpit(project, 'queue', 'land', '--yes')).code).toBe(0);
  expect(project.git('ls-files', 'src').split('\n')).toEqual(
    ['asking', 'begun', 'clean', 'earlier', 'mended', 'shared', 'waiting'].map((name) => `src/${name}.js`),
  );
  expect((await user.cockpit(project, 'check')).code).toBe(0);
}, 120_000);
