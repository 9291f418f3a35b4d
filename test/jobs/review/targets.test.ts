import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { windows } from '../../support/platform';
import { folder, repository, scratch } from '../../support/sandbox';
import { AFTER, APPROVES, BEFORE, changedProject, finding, OBJECTS, READ, report, scene } from './support';

const pathsOf = (files) => files.map((file) => file.path);

describe.skipIf(windows)('what a review covers', () => {
  test('the model, the effort, the exchange folder and the four parts of a verdict', async () => {
    const { cockpit, user, store } = scene(OBJECTS);
    const { code, stdout, stderr } = await cockpit('review', '--model', 'org/m:1[x]', '--effort', 'low');
    const [{ args, exchange }] = user.launches('codex');
    expect(args.join(' ')).toContain('-m org/m:1[x] -c model_reasoning_effort="low"');
    expect(code).toBe(1);
    expect(stderr).toContain('changes.diff');
    expect(stdout).toMatch(/^Asked .*1 file, \+1 -1\)\nCodex +VERDICT: NO-GO +org\/m:1\[x\] \(low\)/);
    expect(stdout).toMatch(/read 1 of 1 file[\s\S]*src\/a\.ts:2 +location checked, not judged[\s\S]*\nFIX +Finding 1 /);

    const [id] = store.ids();
    const mode = (file) => fs.statSync(file).mode & 0o777;
    expect(exchange).toBe(path.join(user.env.TMPDIR, 'harness-subagent', id));
    const names = ['brief.md', 'capture-status.txt', 'changes.diff', 'files', 'last.md', 'report.md', 'stderr.log'];
    expect(fs.readdirSync(exchange).sort()).toEqual(names);
    expect(fs.readFileSync(path.join(exchange, 'files/src/a.ts'), 'utf8')).toBe(AFTER);
    expect([exchange, store.path(id), store.path(id, 'run.json')].map(mode)).toEqual([0o700, 0o700, 0o600]);
  });

  test('a long brief and 3,000 changed paths arrive whole, on a command line that does not grow', async () => {
    const project = changedProject();
    project.write(Object.fromEntries(Array.from({ length: 3000 }, (_, at) => [`many/${at}.ts`, `${at}\n`])));
    const words = `"double" 'single' $HOME \`id\`\n`.repeat(3600).trim();
    const { review, user } = scene([{ readParts: true }, ...APPROVES], { project });
    const run = await review('--question', words, '--tried', words);
    const [{ args, brief, exchange }] = user.launches('codex');
    expect([run.recommendation, run.subject.files.length]).toEqual(['ship', 3001]);
    expect(brief.split(`> "double" 'single' $HOME \`id\`\n`)).toHaveLength(7201);
    expect(brief).toBe(fs.readFileSync(path.join(exchange, 'brief.md'), 'utf8'));
    expect(args.join(' ').length).toBeLessThan(2000);
  });

  test.each(['behind', 'ahead of', 'without'])('a branch review with main %s its remote', async (state) => {
    const project = repository({ 'src/a.ts': BEFORE });
    const start = project.git('rev-parse', 'HEAD');
    const later = project.commit('Elsewhere', { 'other.ts': 'other\n' });
    project.git('switch', '-qc', 'feature');
    project.commit('Feature', { 'src/a.ts': AFTER });
    if (state !== 'without') {
      project.git('remote', 'add', 'origin', scratch());
      project.git('update-ref', 'refs/remotes/origin/main', state === 'behind' ? later : start);
      project.git('branch', '-q', '-u', 'origin/main', 'main');
    }
    if (state === 'behind') project.git('update-ref', 'refs/heads/main', start);
    const { review } = scene(APPROVES, { project });
    const clean = await review();
    expect(clean).toMatchObject({ exit: 2, error: { code: 'nothing-to-review' } });
    const run = await review('--base', /--base (\S+),/.exec(clean.error.message)[1]);
    expect(pathsOf(run.subject.files)).toEqual(['src/a.ts']);
    expect(run.asked).toMatch(/feature against (origin\/)?main.*1 file/);
    expect(run.reason).toContain('merge');
  });

  test('odd untracked files are reviewed before the first commit, and what is left out is named', async () => {
    const project = repository();
    project.write({ 'résumé.ts': 'a\n', 'a b.ts': 'b\n' });
    fs.mkdirSync(project.at('nested'));
    repository({ 'inner.ts': 'c\n' }, project.at('nested'));
    fs.symlinkSync('nowhere', project.at('dangling'));
    const run = await scene(APPROVES, { project }).review();
    expect(pathsOf(run.subject.files)).toEqual(expect.arrayContaining(['a b.ts', 'résumé.ts']));
    expect(pathsOf([...run.subject.files, ...run.subject.leftOut])).toContain('dangling');
    expect(run).toMatchObject({ recommendation: 'decide', reason: expect.stringContaining('nested') });
  });

  test('a huge lockfile is left out by name, and does not stand in the way of ship', async () => {
    const project = changedProject();
    project.write({ 'package-lock.json': '"a": "1.0.0",\n'.repeat(370_000) });
    const { code, stdout } = await scene(APPROVES, { project }).cockpit('review');
    expect([code, stdout]).toEqual([0, expect.stringContaining('Left out: package-lock.json')]);
  });

  test('a linked worktree has its own change, citations and history', async () => {
    const main = changedProject();
    const linked = folder({}, scratch('linked'));
    main.git('worktree', 'add', '-q', linked.root);
    linked.write({ 'src/a.ts': BEFORE.replace('+', '*') });
    const script = [READ, { report: report('NO-GO', finding('src/a.ts:2', 'return a * b;')) }];
    const { review, user } = scene(script, { project: linked });
    expect((await review()).findings).toMatchObject([{ location: 'matches' }]);
    expect(user.launches('codex')[0].cwd).toBe(linked.root);
    expect((await user.cockpit(main, 'runs', '--json')).json).toEqual([]);
  });

  test('a folder without git gets file reviews and questions', async () => {
    const { review, user } = scene([{ read: 'src/a.ts' }, { report: report('GO') }], {
      project: folder({ 'src/a.ts': AFTER }),
    });
    expect(await review()).toMatchObject({
      exit: 2,
      error: { code: 'no-git', message: expect.stringContaining('git init') },
    });
    expect((await review('src/a.ts:1-2')).recommendation).toBe('ship');
    user.script('codex', [{ report: 'VERDICT: DONE\n\nANSWER\nIt subtracts.\n\nUNVERIFIED\nnone' }]);
    expect(await review('--question', 'What does it do?')).toMatchObject({ exit: 0, recommendation: 'read' });
  });

  test('screenshots alone count as seen only when they were attached or opened', async () => {
    const silent = [{ report: report('GO') }];
    const { json } = scene(silent, { claude: silent, project: repository({ 'shot.png': 'png' }) });
    const by = async (id) =>
      (await json('role', 'code-review-visual', '--image', 'shot.png', '--backend', id)).recommendation;
    expect([await by('codex'), await by('claude')]).toEqual(['ship', 'unverified']);
  });

  test('no finding is dropped for its location', async () => {
    const findings = [
      finding('src/a.ts:300', 'nothing like it'),
      finding('src/a.ts:1'),
      finding('src/gone.ts:1', 'gone()'),
      finding('src/b.ts:1', 'export const other = 1;'),
    ];
    const run = await scene([READ, { report: report('NO-GO', ...findings) }]).review();
    expect(run.findings).toMatchObject([
      { location: 'out-of-range' },
      { location: 'moved', line: 2, inDiff: true },
      { location: 'missing-file' },
      { location: 'matches', inDiff: false },
    ]);
  });
});

describe.skipIf(windows)('a tree that moves', () => {
  test('a GO goes stale only while a reviewed file differs', async () => {
    const { review, show, project } = scene();
    await review();
    project.write({ 'src/a.ts': 'edited\n' });
    expect(await show()).toMatchObject({ exit: 1, stale: true, recommendation: 'decide' });
    project.commit('The same content', { 'src/a.ts': AFTER });
    project.write({ 'src/b.ts': 'edited\n' });
    expect(await show()).toMatchObject({ exit: 0, stale: false, recommendation: 'ship' });
  });

  test.each([
    ['edits a modified file', 'sed -i.bak s/-/*/ src/a.ts', 'src/a.ts'],
    ['stashes', 'git stash', 'the stash changed'],
    ['switches branch', 'git switch -c elsewhere', 'the branch changed'],
  ])('an unconfined reviewer that %s is unverified, and nothing is lost', async (_, sh, listed) => {
    const { review, cockpit, project } = scene([{ sh }, ...APPROVES]);
    const run = await review('--permissions', 'auto');
    expect(run).toMatchObject({ exit: 3, confinement: 'none', reason: expect.stringContaining(listed) });
    if (run.changedFiles.length > 0) await cockpit('runs', 'undo', run.id, '--yes');
    expect(project.read('src/a.ts')).toBe(AFTER);
  });

  test.each([
    ['a write tool', { write: 'src/b.ts', content: 'mine\n' }],
    ['a redirection', { sh: 'echo mine > src/b.ts' }],
  ])('a confined reviewer that writes with %s is unverified', async (_, step) => {
    const run = await scene([step, ...APPROVES]).review();
    expect(run).toMatchObject({ exit: 3, reason: expect.stringContaining('wrote in the project: src/b.ts') });
  });

  test('the findings of a confined review survive a save, a commit and git gc', async () => {
    const go = path.join(scratch(), 'go');
    const { started, json, project } = scene([READ, { waitFor: go }, ...OBJECTS]);
    project.git('add', '-A');
    const id = await started('--staged');
    project.commit('Meanwhile', { 'src/a.ts': 'rewritten\n' });
    project.git('gc', '-q', '--prune=now');
    fs.writeFileSync(go, '');
    expect(await json('runs', 'follow', id)).toMatchObject({
      recommendation: 'fix',
      stale: true,
      findings: [{ location: 'matches' }],
    });
  });
});

describe.skipIf(windows)('several reviewers', () => {
  test.each([
    ['both approve', APPROVES, 'ship'],
    ['one objects', OBJECTS, 'fix'],
    ['one fails', [{ exit: 1 }], 'decide'],
    ['one writes and then fails', [{ write: 'src/b.ts', content: '' }, { exit: 1 }], 'unverified'],
  ])('%s', async (_, claude, recommendation) => {
    const run = await scene(APPROVES, { claude }).review('--backend', 'codex', '--backend', 'claude');
    expect(run).toMatchObject({
      backend: null,
      recommendation,
      children: [{ backend: 'codex' }, { backend: 'claude' }],
    });
  });
});
