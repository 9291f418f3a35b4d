// Sending back, leaving out, mending by hand, and what a landing brings.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { reviews, write } from '../jobs/writing/support';
import { windows } from '../support/platform';
import { done, finding } from '../support/reports.mjs';
import { folder, scratch } from '../support/sandbox';
import { commitOnly, stateOf } from './land-support';
import { asks, builds, goalOf, night, results, sliceOf } from './run-support';

const onUnix = describe.skipIf(windows);
const works = (subjects) => subjects.filter((subject) => !subject.includes('(cockpit)'));
const gateRuns = (store, id) => fs.readFileSync(store.path(id, 'events.jsonl'), 'utf8').match(/Gate: sh lint/g).length;

onUnix('a shipped slice that is sent back', { timeout: 240_000 }, () => {
  test('stays one commit in its place, and the later slices are replayed with no agent', async () => {
    const writers = { b: [builds('b'), builds('b', 'better\n')] };
    const { run, cockpit, project, subjects, launches, user } = await night(
      { a: [], b: [], c: ['b'], d: [] },
      { writers },
    );
    const before = await run();
    const { runId } = sliceOf(before, 'b');
    expect((await cockpit('runs', 'continue', runId)).error.message).toContain('needs a message');
    const after = await cockpit('runs', 'continue', runId, '--message', 'Make it better');
    expect([after.recommendation, works(subjects(after.branch))]).toEqual(['ship', ['a', 'b', 'c', 'd']]);
    expect([sliceOf(after, 'a').tip, project.git('show', `${sliceOf(after, 'b').workCommit}:src/b.js`)]).toEqual([
      sliceOf(before, 'a').tip,
      'better',
    ]);
    expect(launches('claude', 'b')[1]).toMatchObject({
      brief: expect.stringContaining('Make it better'),
      args: expect.arrayContaining(['--resume']),
    });
    expect([user.launches('claude').length, user.launches('codex').length]).toEqual([5, 5]);
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({ result: 'landed', check: { ok: true } });
    for (const refused of [
      ['runs', 'continue', runId, '--message', 'Again'],
      ['queue', 'drop', 'b', '--yes'],
    ])
      expect((await cockpit(...refused)).error.message).toContain('has landed');
  });

  test('takes chosen findings, and a later slice that then conflicts goes to its own writer', async () => {
    const writers = {
      a: [builds('a', 'a\n', 'src/shared.js'), builds('a', 'A\n', 'src/shared.js')],
      b: [builds('b', 'a b\n', 'src/shared.js'), builds('b', 'A b\n', 'src/shared.js')],
    };
    const nits = ['Too small', 'Too plain'].map((title) => finding(title, 'src/shared.js:1', 'a', 'low'));
    const reviewers = { a: [reviews('GO', nits), reviews('GO', [], '$ALL_FIXED')] };
    const { run, cockpit, project, subjects, launches } = await night({ a: [], b: [], c: [] }, { writers, reviewers });
    const after = await cockpit('runs', 'fix', sliceOf(await run(), 'a').runId, '1', '--yes');
    expect([results(after), works(subjects(after.branch))]).toEqual([
      { a: 'shipped', b: 'shipped', c: 'shipped' },
      ['a', 'b', 'c'],
    ]);
    // The other finding is still open, so the brief has it among what stands.
    const asked = launches('claude', 'a')[1].brief.replace(/Open follow-ups.*(?:\n>.*)+/, '');
    expect(['Too small', 'Too plain'].map((title) => asked.includes(title))).toEqual([true, false]);
    expect([project.git('show', `${after.branch}:src/shared.js`), launches('claude', 'c').length]).toEqual(['A b', 1]);
  });

  test("tells a later slice's writer what the user asked, and keeps that slice's own words", async () => {
    const says = (subject, what) => done(`DONE\n- ${what}\n\nCOMMIT SUBJECT\n${subject}`);
    const writers = {
      a: [
        [write('src/shared.js', 'a\n'), says('Show prices', 'Prices show')],
        [write('src/shared.js', 'A\n'), done()],
      ],
      b: [
        [write('src/shared.js', 'a b\n'), says('Print receipts', 'Receipts print')],
        [write('src/shared.js', 'A b\n'), says('Resolve the conflict', 'Resolved it')],
      ],
    };
    const { run, cockpit, project, subjects, launches } = await night({ a: [], b: ['a'] }, { writers });
    const after = await cockpit('runs', 'continue', sliceOf(await run(), 'a').runId, '--message', 'Use euros');
    expect(launches('claude', 'a')[1].brief).toContain('> Show prices');
    expect(launches('claude', 'b')[1].brief).toContain('> Use euros');
    expect(works(subjects(after.branch))).toEqual(['Show prices', 'Print receipts']);
    expect(project.git('log', '-1', '--format=%b', sliceOf(after, 'b').workCommit)).toMatch(/^Receipts print\./);
    expect(project.git('show', `${after.branch}:${sliceOf(after, 'a').logFile}`)).toContain(
      '## Shipped this session\n\n- “Prices show.”\n\n',
    );
  });

  test('is as it shipped again once its new work is dropped', async () => {
    const writers = { a: [builds('a'), [write('src/a.js', 'half\n'), ...asks], builds('a', 'better\n')] };
    const { run, cockpit, project, launches, checkouts } = await night({ a: [], b: ['a'] }, { writers });
    const before = await run();
    const { runId, tip } = sliceOf(before, 'a');
    await cockpit('runs', 'continue', runId, '--message', 'Make it worse');
    const after = await cockpit('queue', 'drop', 'a', '--yes');
    expect([sliceOf(after, 'a'), checkouts(after.id).folders]).toMatchObject([{ result: 'shipped', runId, tip }, 0]);
    expect(await cockpit('queue', 'land', '--dry-run')).toMatchObject({ result: 'ready', left: [] });
    await cockpit('runs', 'continue', runId, '--message', 'Make it better');
    expect(launches('claude', 'a')[2].brief).not.toContain('Make it worse');
    await cockpit('queue', 'land', '--yes');
    expect(project.read('src/a.js')).toBe('better\n');
  });

  test.for([
    ['conflict', builds('b', 'a b\n', 'src/shared.js')],
    ['gates-failed', [...builds('b', 'b\n').slice(0, 1), write('src/NEEDS', 'a\n'), done()]],
  ])('is named as the cause when a later slice cannot land without it: %s', async ([result, b]) => {
    const writers = { a: [builds('a', 'a\n', 'src/shared.js'), asks], b: [b] };
    const files = { 'lint.sh': '[ ! -e src/NEEDS ] || grep -q a src/shared.js\n' };
    const { run, cockpit, user, project } = await night({ a: [], b: [], c: ['a'] }, { writers, files });
    const { id } = await run();
    await cockpit('runs', 'continue', 'PHASE-A', '--message', 'Make it better');
    expect((await user.cockpit(project, 'runs', 'show', id)).stdout).toMatch(/SHIPPED +c .*\nWhy .*"a"/);
    expect((await cockpit('open')).orientation.questions).toEqual([expect.stringContaining('which currency?')]);
    expect(await cockpit('queue', 'land', '--yes', '--round')).toMatchObject({
      result,
      without: ['a'],
      next: [`cockpit runs show ${id}`],
    });
    await cockpit('queue', 'drop', 'a', '--yes');
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({ result: 'landed', left: [] });
  });

  test('leaves the branch as it was while it is parked, and neither it nor what needs it lands', async () => {
    const writers = { a: [builds('a'), asks, builds('a', 'better\n')] };
    const { run, cockpit, project } = await night({ a: [], b: ['a'], c: [] }, { writers });
    const before = await run();
    const tip = project.git('rev-parse', before.branch);
    const parked = await cockpit('runs', 'continue', sliceOf(before, 'a').runId, '--message', 'Make it better');
    expect([results(parked).a, project.git('rev-parse', before.branch)]).toEqual(['parked', tip]);
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({
      slices: [{ title: 'c' }],
      left: ['PHASE-A', 'PHASE-B'],
      check: { ok: true },
    });
    await cockpit('runs', 'continue', sliceOf(parked, 'a').runId, '--message', 'Euros');
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({
      slices: [{ title: 'a' }, { title: 'b' }],
      check: { ok: true },
    });
    expect([project.read('src/a.js'), works(project.git('log', '-7', '--format=%s').split('\n'))]).toEqual([
      'better\n',
      ['b', 'a', 'c'],
    ]);
  });
});

onUnix('a shipped slice that is left out', { timeout: 240_000 }, () => {
  test('takes those that need it along, for one run of the gates and no agent', async () => {
    const { run, cockpit, project, subjects, user, store } = await night({ a: [], b: [], c: ['b'], d: [], e: [] });
    const before = await run();
    const gates = gateRuns(store, before.id);
    expect((await user.cockpit(project, 'queue', 'drop', 'b')).stderr).toMatch(/left out too: "c".*--yes/s);
    const { code, stdout } = await user.cockpit(project, 'queue', 'drop', 'b', '--yes');
    expect([code, works(subjects(before.branch))]).toEqual([0, ['a', 'd', 'e']]);
    expect([gateRuns(store, before.id) - gates, user.launches('claude').length]).toEqual([1, 5]);
    project.git('reflog', 'expire', '--expire=now', '--all');
    project.git('gc', '--prune=now', '-q');
    const kept = [...stdout.matchAll(/git branch NAME (\w+)/g)].map(([, id]) =>
      project.git('show', '-s', '--format=%s', id),
    );
    expect(kept).toEqual(['b', 'c']);

    expect(await cockpit('queue', 'land', '--yes', '--through', 'd')).toMatchObject({
      gatesRun: expect.any(String),
      check: { findings: [] },
    });
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({ result: 'landed', check: { findings: [] } });
    expect([project.has('src/b.js'), project.state().phases_queued]).toEqual([false, ['b', 'c']]);
    expect(results(await run())).toEqual({ b: 'shipped', c: 'shipped' });
  });

  test('sends a later slice that is red without it to its writer', async () => {
    const files = { 'lint.sh': '! grep -qs needs-a src/b.js || test -e src/a.js\n' };
    const writers = { b: [builds('b', 'needs-a\n'), builds('b')] };
    const { run, cockpit, subjects, launches } = await night({ a: [], b: [], c: [] }, { writers, files });
    const { branch } = await run();
    expect(results(await cockpit('queue', 'drop', 'a', '--yes'))).toEqual({
      a: 'not-started',
      b: 'shipped',
      c: 'shipped',
    });
    expect([works(subjects(branch)), launches('claude', 'b').length, launches('claude', 'c').length]).toEqual([
      ['b', 'c'],
      2,
      1,
    ]);
  });

  test('is wholly on the branch or wholly off it, wherever the queue is killed', async () => {
    const died = path.join(scratch(), 'died');
    fs.writeFileSync(died, '');
    const { run, cockpit, subjects, user } = await night({ a: [], b: [] });
    const { id, branch } = await run();
    const DIE_AT = 'after git (cherry-pick|commit-tree|unpack-objects)|before command|before git update-ref branch';
    Object.assign(user.env, {
      NODE_OPTIONS: `--require ${path.join(import.meta.dirname, 'run-die.cjs')}`,
      DIE_AT,
      DIED: died,
    });
    let queue = await cockpit('runs', 'show', id);
    for (; results(queue).a === 'shipped'; queue = await cockpit('runs', 'show', id)) {
      expect(works(subjects(branch))).toEqual(['a', 'b']);
      await cockpit('queue', 'drop', 'a', '--yes');
    }
    expect([works(subjects(branch)), results(queue).b]).toEqual([['b'], 'shipped']);
    expect(fs.readFileSync(died, 'utf8').trim().split('\n')).toHaveLength(5);
  });
});

onUnix("the user's own mend of a parked slice", { timeout: 240_000 }, () => {
  test('costs no turn if it passes and is credited to them, and the writer hears only of what still fails', async () => {
    const writers = { a: [builds('a', 'BROKEN\n')], b: [builds('b', 'BROKEN\n'), builds('b')], c: [asks] };
    const { run, cockpit, project, launches, user } = await night({ a: [], b: [], c: [] }, { writers });
    const parked = await run('--rounds', '0');
    const mend = (name, content) => {
      const { checkout, runId } = sliceOf(parked, name);
      folder({ [`src/${name}.js`]: content }, checkout);
      return cockpit('runs', 'continue', runId);
    };
    await mend('a', 'mine\n');
    await mend('b', 'BROKEN by me\n');
    const after = await mend('c', 'all mine\n');
    expect(results(after), JSON.stringify(after.slices)).toEqual({ a: 'shipped', b: 'shipped', c: 'shipped' });
    expect(['a', 'b', 'c'].map((name) => launches('claude', name).length)).toEqual([1, 2, 1]);
    expect(launches('claude', 'b')[1].brief).toContain('The user has changed `src/b.js` by hand');
    const { workCommit, tip, logFile } = sliceOf(after, 'a');
    for (const text of [project.git('show', '-s', workCommit), project.git('show', `${tip}:${logFile}`)])
      expect(text).toMatch(/Mended by hand.*src\/a\.js/);
    expect((await user.cockpit(project, 'runs', 'show', after.id)).stdout).toContain('Fixed by you: src/a.js');
  });
});

onUnix('Land', { timeout: 240_000 }, () => {
  test('brings only the slices, in the style of the project, and signed where the user signs', async () => {
    const { run, cockpit, project } = await night({ a: [], b: [] });
    for (const subject of ['feat: list totals', 'fix: round totals', 'chore: tidy', 'docs: explain', 'test: cover'])
      project.git('commit', '-q', '--allow-empty', '-m', subject);
    commitOnly(project, { 'keys.txt': 'secret\n', 'notes.txt': '' });
    commitOnly(project, { 'dropped.txt': '' });
    const key = path.join(scratch(), 'key');
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    await run('--gate', 'true');
    project.git('reset', '-q', '--keep', 'HEAD^');
    project.git('rm', '-q', 'keys.txt');
    project.git('commit', '-q', '--amend', '--no-edit');
    const head = project.git('rev-parse', 'HEAD');
    const settings = {
      'commit.gpgSign': 'true',
      'gpg.format': 'ssh',
      'user.signingKey': key,
      'gpg.ssh.program': execFileSync('which', ['ssh-keygen']).toString().trim(),
    };
    for (const [name, value] of Object.entries(settings)) project.git('config', name, value);

    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({ result: 'landed', check: { ok: true } });
    expect(project.git('log', '--format=', '--name-only', 'main')).not.toMatch(/keys|dropped/);
    const commits = project
      .git('rev-list', '--reverse', `${head}..main`)
      .split('\n')
      .map((id) => project.git('cat-file', 'commit', id));
    expect(commits.map((text) => [text.match(/^parent /gm).length, text.includes('\ngpgsig ')])).toEqual(
      Array(5).fill([1, true]),
    );
    expect(commits[1]).toMatch(/\n\nfeat: a\n\n.+\n\nGoal: Build the a part\.\n\nCo-authored-by: Claude/);
    expect((await cockpit('queue', 'land', '--yes')).result).toBe('already-landed');
    expect((await cockpit('queue', 'discard', '--yes')).lost.shipped).toEqual([]);
  });

  test("on a new branch leaves the user's alone, and the queue builds nothing twice", async () => {
    const { run, cockpit, project, user } = await night({ a: [], b: [] });
    await run();
    commitOnly(project, { 'mine.txt': '' });
    project.write({ 'src/a.js': 'in the way\n' });
    const { refs, ...before } = stateOf(project);
    for (const name of ['main', 'a..b', ''])
      expect((await cockpit('queue', 'land', '--yes', '--branch', name)).code).toBe(2);
    expect(await cockpit('queue', 'land', '--yes', '--branch', 'team/night')).toMatchObject({
      code: 0,
      result: 'landed',
      into: 'team/night',
    });
    expect(stateOf(project)).toMatchObject(before);
    expect([project.git('rev-parse', 'team/night~5'), project.git('show', 'team/night:src/a.js')]).toEqual([
      project.git('rev-parse', 'main'),
      'a',
    ]);
    expect((await cockpit('check', '--ref', 'team/night')).code).toBe(0);
    await run();
    expect(user.launches('claude')).toHaveLength(2);
  });

  test('sends the later of two migrations with one number back to its writer', async () => {
    const adds = (name) => [write(`migrations/${name}.sql`, 'select 1;\n'), done()];
    const renumbers = (from, to) => [{ sh: `mv migrations/${from}.sql migrations/${to}.sql` }, done()];
    const writers = {
      a: [adds('0002_a'), renumbers('0002_a', '0004_a')],
      b: [adds('0002_b'), renumbers('0002_b', '0003_b')],
    };
    const { run, cockpit, project, launches } = await night(
      { a: [], b: [] },
      { writers, files: { 'migrations/0001_start.sql': '' } },
    );
    expect(results(await run())).toEqual({ a: 'shipped', b: 'shipped' });
    expect(launches('claude', 'b')[1].brief).toMatch(/same number.*0002_a\.sql.*0002_b\.sql/s);
    commitOnly(project, { 'migrations/0002_mine.sql': '' });
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({
      result: 'conflict',
      problems: [expect.stringContaining('0002_mine.sql')],
    });
    await cockpit('queue', 'land', '--yes', '--round');
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({ result: 'landed', check: { ok: true } });
    expect(fs.readdirSync(project.at('migrations'))).toEqual([
      '0001_start.sql',
      '0002_mine.sql',
      '0003_b.sql',
      '0004_a.sql',
    ]);
  });
});

onUnix('a landing that is taken back', { timeout: 240_000 }, () => {
  test('no longer counts as landed, while one that is rebased still does', async () => {
    const { run, cockpit, project } = await night({ a: [] });
    const start = project.git('rev-parse', 'HEAD');
    const { id } = await run();
    const landed = async () => (await cockpit('runs', 'show', id)).landed.map(({ into }) => into);
    await cockpit('queue', 'land', '--yes', '--branch', 'team/a');
    expect(await landed()).toEqual(['team/a']);
    project.git('branch', '-D', 'team/a');
    expect(await landed()).toEqual([]);
    await cockpit('queue', 'land', '--yes');
    project.git(
      'rebase',
      '-q',
      '--onto',
      project.git('commit-tree', '-p', start, '-m', 'Up', `${start}^{tree}`),
      start,
    );
    expect(await landed()).toEqual(['main']);
    project.git('reset', '-q', '--hard', start);
    expect(await landed()).toEqual([]);
  });

  test('takes the uncommitted prompts along, and a round still lands each with its words', async () => {
    const writers = { a: [builds('a', 'a\n', 'src/shared.js'), builds('a', 'mine a\n', 'src/shared.js')] };
    const { run, cockpit, project } = await night({ a: [] }, { writers });
    const start = project.git('rev-parse', 'HEAD');
    const { prompt } = sliceOf(await run(), 'a');
    await cockpit('queue', 'land', '--yes');
    project.git('reset', '-q', '--hard', start);
    commitOnly(project, { 'src/shared.js': 'mine\n' });
    await cockpit('queue', 'land', '--round', '--yes');
    commitOnly(project, { 'later.txt': '' });
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({ result: 'landed', check: { ok: true } });
    expect([project.read('src/shared.js'), project.read(prompt)]).toEqual([
      'mine a\n',
      expect.stringContaining(goalOf('a')),
    ]);
  });
});
