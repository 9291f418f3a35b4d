import fs from 'node:fs';
import { verdictView } from '../../src/verdict/show/view';
import { commitOnly } from './land-support';
// Land, Discard and the morning page, on real queues and through the built command.

import { describe, expect, test } from 'vitest';
import { timeOfId } from '../../src/runs/store';
import { withCockpit } from '../cockpit/project';
import { inFull, json, ROUTES, reviews, shop, write } from '../jobs/writing/support';
import { windows } from '../support/platform';
import { done, finding } from '../support/reports.mjs';
import { folder, repository, scratch } from '../support/sandbox';
import { standIn } from '../support/stand-in';
import { until } from '../support/until.mjs';
import { stateOf, status } from './land-support';
import { builds, GATE, goalOf, night, plan, results, sliceOf } from './run-support';

describe.skipIf(windows)('in the morning', () => {
  test('the page leads with the question, and a conflict and a red gate each take a round before the work lands', async () => {
    const writers = {
      a: [builds('a', 'theirs\n', 'src/shared.js'), builds('a', 'both\n', 'src/shared.js')],
      b: [builds('b', 'OIL\n'), builds('b')],
      c: [[{ report: 'VERDICT: BLOCKED, is <img src=x> for @all\x1b[2J?\n\nUNVERIFIED\nall\n' }]],
    };
    const reviewers = {
      a: [reviews('GO', [finding('Terse', 'src/shared.js:1', 'theirs', 'low')]), reviews('GO', [], '$ALL_FIXED')],
    };
    const { user, project, cockpit, flags, checkouts } = await night({ a: [], b: [], c: [] }, { writers, reviewers });
    const remote = repository();
    project.git('remote', 'add', 'origin', remote.root);
    user.config(`${ROUTES}[cockpit]\nafter_close = "echo $COCKPIT_SESSION_ID >> ${remote.at('closed')}"\n`);
    const page = (await user.cockpit(project, ...flags)).stdout;
    const run = await cockpit('runs', 'show', 'last');
    expect(page).toMatch(
      /2 shipped, 1 parked.*PARKED +c .*Question +is <img.*1\. +SHIPPED +a .*Codex says GO, \d+ checks passed.*Terse/s,
    );
    const whole = (await user.cockpit(project, 'runs', 'show', sliceOf(run, 'a').runId)).stdout;
    expect(whole).toMatch(/lint\.sh passed.*src\/shared\.js.*R1 +done/s);
    expect(page).toContain(
      `Next     cockpit runs continue ${sliceOf(run, 'c').runId} --message ANSWER\n         cockpit queue land ${run.id}\n`,
    );
    const markdown = (await user.cockpit(project, 'runs', 'show', 'last', '--format', 'markdown')).stdout;
    expect(markdown).toMatch(/### What changes.*Terse.*### Not in this change.*img src/s);
    for (const raw of [' <img', '@all', user.env.HOME]) expect(markdown).not.toContain(raw);
    expect(page + markdown).not.toContain('\x1b');

    commitOnly(project, { 'src/shared.js': 'mine\n' });
    const before = stateOf(project);
    const next = [`cockpit queue land ${run.id} --round`];
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({
      code: 1,
      result: 'conflict',
      problems: ['src/shared.js'],
      next,
    });
    expect([stateOf(project), user.launches('claude').length, remote.has('closed')]).toEqual([before, 3, false]);
    const again = await cockpit('queue', 'land', '--yes', '--round');
    expect(results(again), sliceOf(again, 'a').reason).toEqual({ a: 'shipped', b: 'shipped', c: 'parked' });

    commitOnly(project, { 'src/mine.js': 'WATER\n' });
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({
      code: 1,
      result: 'gates-failed',
      problems: [expect.stringContaining(GATE)],
    });
    expect(await cockpit('queue', 'land', 'last', '--yes', '--through', 'a')).toMatchObject({
      code: 0,
      needsGates: true,
      left: ['PHASE-B'],
    });
    await cockpit('queue', 'land', '--yes', '--round');
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({ code: 0, needsGates: false, check: { ok: true } });
    expect([project.read('src/shared.js'), project.read('src/b.js'), status(project)]).toEqual(['both\n', 'b\n', []]);
    expect([remote.read('closed').match(/\d{3}-\w+/g), remote.git('for-each-ref')]).toEqual([['001-a', '002-b'], '']);
    expect((await user.cockpit(project, 'runs', 'show', run.id)).stdout).toContain('2 landed, 1 parked');

    const { lost } = await cockpit('queue', 'discard', '--yes');
    expect(lost).toMatchObject({ shipped: [], unfinished: [{ title: 'c' }], commits: [] });
    expect([project.git('for-each-ref', '--format=%(refname)'), checkouts(run.id)]).toEqual([
      'refs/heads/main',
      { known: 0, folders: 0 },
    ]);
  }, 240_000);

  test('a running queue is shown live, lands what it has, and is stopped by Discard, which names what is lost', async () => {
    const gate = folder();
    const writers = { b: [[{ waitFor: gate.at('go') }, ...builds('b')]], c: [[write('src/c.js'), { hang: true }]] };
    const { user, project, cockpit, run, launches, checkouts } = await night({ a: [], b: [], c: [] }, { writers });
    expect((await cockpit('queue', 'land', '--yes')).error.code).toBe('not-found');
    const { id, branch } = await run('--detach');
    await until(() => launches('claude', 'b').length > 0, "b's writer", 60_000);
    expect((await user.cockpit(project, 'runs', 'show', id)).stdout).toMatch(
      /1 shipped, 1 under way.*WRITING +b.*Next +cockpit queue land/s,
    );
    expect((await cockpit('queue', 'land', '--yes', '--max', '1')).error.message).toContain('--max is for "queue run"');
    expect((await cockpit('queue', 'land', '--yes', '--through', 'b')).error.message).toContain('has not shipped');
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({
      code: 0,
      slices: [{ title: 'a' }],
      check: { findings: [] },
    });
    gate.write({ go: '' });
    await until(() => launches('claude', 'c').length > 0, "c's writer", 60_000);

    const before = stateOf(project);
    const asked = await user.cockpit(project, 'queue', 'discard');
    expect([asked.code, asked.stderr]).toEqual([
      2,
      expect.stringMatching(/still running.*\n- b: shipped, and not landed\n- c: .*--yes/s),
    ]);
    expect((await cockpit('queue', 'discard', '--dry-run')).result).toBe('ready');
    expect(stateOf(project)).toEqual(before);
    const { result, tip } = await cockpit('queue', 'discard', '--yes');
    expect([result, project.git('branch', '--list', branch), checkouts(id)]).toEqual([
      'discarded',
      '',
      { known: 0, folders: 0 },
    ]);
    expect([project.git('show', `${tip}:src/b.js`), stateOf(project).files]).toEqual(['b', before.files]);
    expect((await cockpit('queue', 'discard', '--yes')).result).toBe('already-discarded');
    expect((await cockpit('queue', 'land', '--yes')).error.message).toContain('was discarded');
  });

  test("the user's own open session still answers for its gates, and the page has the gates on the combined code", async () => {
    const writers = { mine: [builds('mine', 'BROKEN\n')] };
    const { user, project, cockpit, run } = await night({ a: [], b: [] }, { writers });
    commitOnly(project, { 'src/early.js': '' });
    const { id } = await run('--jobs', '2');
    const { morning } = verdictView(await inFull(user, project, { id }));
    expect(morning.groups.flatMap(({ slices }) => slices.flatMap(({ evidence }) => evidence))).toContainEqual(
      expect.objectContaining({
        detail: expect.stringMatching(/added to the branch.*sh lint\.sh passed/),
      }),
    );
    expect((await user.cockpit(project, 'queue')).stderr).toContain(`"a", "b" that has not landed`);
    await cockpit('implement', goalOf('mine'), '--yes', '--gate', GATE);
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({
      code: 0,
      notes: [expect.stringMatching(/^No session log records \w+ Mine\b/)],
    });
    expect((await cockpit('close', '--yes')).error.message).toMatch(/changed since the gates/);
    expect((await user.cockpit(project, 'queue')).stderr).toBe('');
  });

  test("a damaged record of the user's open session still stops its close after a landing", async () => {
    const { project, cockpit, run, store } = await night({ a: [], b: [] });
    project.write({ 'src/mine.js': 'BROKEN\n' });
    const { id } = await cockpit('verify', '--gate', GATE);
    // Git dates a close to the second.
    await until(() => Date.now() > timeOfId(id).getTime() + 1000, 'the next second');
    await run('--max', '1');
    expect((await cockpit('queue', 'land', '--yes')).code).toBe(0);
    fs.truncateSync(store.path(id, 'run.json'), 5);
    expect((await cockpit('close', '--yes')).error.message).toMatch(new RegExp(`${id}.*run.json.*damaged`));
  });

  test('a cockpit that was never committed lands from a subfolder of a linked worktree', async () => {
    const user = standIn({ claude: builds('a'), codex: reviews() });
    user.config(ROUTES);
    const [main, tree] = [repository({ 'app/src/x.js': '' }), folder({}, `${scratch()}/tree`)];
    main.git('worktree', 'add', '-q', '-b', 'feature', tree.root);
    const project = withCockpit(folder({}, tree.at('app')));
    await user.cockpit(project, 'init', '--yes', '--agent-file', 'none');
    await plan(project, { a: [] });
    expect((await json(user, project, 'queue', 'run', '--yes', '--gate', 'true', '--allow-unconfined')).code).toBe(0);
    commitOnly(tree, { 'other.txt': '' });
    expect(await json(user, project, 'queue', 'land', '--yes')).toMatchObject({
      code: 0,
      into: 'feature',
      needsGates: true,
      check: { ok: true },
    });
    expect([status(tree), project.state().phases_shipped, main.has('app/cockpit')]).toEqual([[], ['a'], false]);
  });

  test('an isolated task lands in a project with no cockpit, on another branch only when told to', async () => {
    const [project, user] = [shop(), standIn({ claude: [write('src/a.js'), done()], codex: reviews() })];
    user.config(ROUTES);
    await json(user, project, 'implement', 'Raise a', '--isolated', '--yes', '--gate', 'true', '--allow-unconfined');
    project.git('switch', '-qc', 'other');
    commitOnly(project, { 'notes.txt': 'two\n' });
    expect((await json(user, project, 'queue', 'land', '--yes')).error.message).toContain('pass --here');
    expect(await json(user, project, 'queue', 'land', '--yes', '--here')).toMatchObject({ code: 0, into: 'other' });
    expect([project.read('src/a.js'), status(project)]).toEqual(['let a = 2;\n', []]);
    expect((await user.cockpit(project, 'queue', 'discard', '--yes')).stdout).toContain('No work was lost');
  });
});
