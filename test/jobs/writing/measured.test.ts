import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { gatesIntact } from '../../../src/evidence/gates-intact';
import { pathMatcher } from '../../../src/evidence/paths';
import { markFiles } from '../../../src/history/staleness';
import { noteUserSave } from '../../../src/runs/user-saves';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { scratch } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { answering, appears, blocked, check, implement, inFull, json, manifest, shop, write } from './support';

describe.skipIf(windows)('what a writer did is measured', () => {
  test('work inside its paths that passes the gates ships, apart from what the user had changed', async () => {
    const project = shop({ 'package-lock.json': '{}' });
    project.write({ 'notes.txt': 'mine\n' });
    const report = done('DONE\n- `src/a.js`: raised\n- `src/b.js`: tidied');
    const user = standIn({ claude: [write('src/a.js'), write('package-lock.json', '{ }'), report] });
    const run = await implement(user, project, '--allow', 'src', '--gate', 'grep -q 2 src/a.js');
    expect(run).toMatchObject({ code: 0, recommendation: 'ship' });
    expect((await inFull(user, project, run)).unmetClaims).toEqual(['src/b.js']);
    expect(run.changes).toMatchObject([
      { path: 'package-lock.json', claimed: false },
      { path: 'src/a.js', claimed: true },
    ]);
    expect((await user.cockpit(project, 'runs', 'diff', 'last')).stdout).toContain('-let a = 1;\n+let a = 2;');
    project.write({ 'src/a.js': 'let a = 3;\n' });
    expect(await json(user, project, 'runs', 'show', 'last')).toMatchObject({ stale: true, recommendation: 'decide' });
  });

  const edit = write('src/a.js');
  test.each([
    ['nothing written', [done('DONE\n- `src/a.js`: raised')], 'true', 'fix', 'changed nothing'],
    ['a write outside the allow-list', [edit, write('notes.txt'), done()], 'true', 'fix', 'allowed paths: notes.txt'],
    ['a failing gate', [edit, done('GATES\n- `false`: passed')], 'false', 'fix', 'report says it passed'],
    ['a failing gate behind a pipe', [edit, done()], 'false | tail -1', 'fix', 'failed (exit 1)'],
    ['a gate that its pipe cuts off', [edit, done()], 'yes | head -1', 'decide', 'Remove the pipe'],
    ['a gate that cannot start', [edit, done()], 'no-such-gate', 'decide', 'could not run'],
    ['a gate that rewrites the work', [edit, done()], 'echo >> src/a.js', 'decide', 'src/a.js changed while'],
    ['no gate', [edit, done()], undefined, 'decide', 'there is no gate'],
    [
      'a deleted test',
      [edit, { sh: 'rm src/a.test.js' }, done()],
      'true',
      'decide',
      '1 statement in src/a.test.js was removed',
    ],
    ['an unasked commit', [edit, { sh: 'git commit -qam Mine' }, done()], 'true', 'decide', 'was not asked'],
    ['work left in the exchange', [edit, write('$EXCHANGE/b.js'), done()], 'true', 'decide', 'outside the project'],
  ])('DONE with %s does not ship', async (_, claude, gate, recommendation, reason) => {
    const project = shop({ 'src/a.test.js': "test('a', () => {});\n" });
    const run = await implement(standIn({ claude }), project, '--allow', 'src/**', ...(gate ? ['--gate', gate] : []));
    expect(run).toMatchObject({ code: 1, recommendation, reason: expect.stringContaining(reason) });
  });

  test.each(['a.js', './*.js', 'src/**', '../src/'])('from a subfolder, --allow %s covers its files', async (glob) => {
    const user = standIn({ claude: [edit, done()] });
    const run = await implement(user, { root: shop().at('src') }, '--allow', glob, '--gate', 'true | cat');
    expect(run.recommendation).toBe('ship');
  });

  test('a blocked writer is unverified, and its changes are still measured', async () => {
    const run = await implement(standIn({ claude: [edit, blocked] }), shop(), '--gate', 'true');
    expect(run).toMatchObject({ code: 3, recommendation: 'unverified', changedFiles: ['src/a.js'] });
    expect(run.gates).toBeUndefined();
  });

  test("while one run writes, others are refused, and the user's saves are their own", async () => {
    const project = shop();
    const release = `${scratch()}/go`;
    const user = standIn({ claude: [edit, write('src/c.js'), { waitFor: release }, done()] });
    const start = () => implement(user, project, '--allow', 'src', '--gate', 'true', '--detach');
    const starts = await Promise.all([start(), start()]);
    expect(starts.map(({ code, error }) => error?.code ?? code).sort()).toEqual([0, 'busy']);
    const { id } = starts.find(({ code }) => code === 0);
    await appears(project, 'src/c.js');
    expect((await json(user, project, 'runs', 'undo', id, '--yes')).error.code).toBe('busy');
    expect((await json(user, project, 'verify', '--gate', 'true')).error.code).toBe('busy');

    const { store } = await answering(user, project);
    for (const path of ['notes.txt', 'src/a.js']) {
      project.write({ [path]: 'saved\n' });
      noteUserSave(store, id, { path, mark: markFiles(project.root, [path])[path], at: Date.now() });
    }
    fs.writeFileSync(release, '');
    const run = await json(user, project, 'runs', 'follow', id);
    expect(run.changes.map(({ path, by }) => `${path} ${by}`)).toEqual([
      'notes.txt user',
      'src/a.js both',
      'src/c.js agent',
    ]);
    expect(check(run, 'allow-list').result).toBe('passed');
    expect((await json(user, project, 'runs', 'undo', id, '--dry-run')).ticked).toEqual(['src/c.js']);
    expect(user.launches('claude')).toHaveLength(1);
  });

  test('gates have a time limit, keep their output, and say when they failed before', async () => {
    const [project, user] = [shop(), standIn({})];
    const failing = 'echo expected 2 >&2; exit 4';
    const first = await json(user, project, 'verify', '--gate', failing, '--gate', 'sleep 60', '--timeout', '1');
    expect(first).toMatchObject({ code: 1, recommendation: 'fix' });
    expect(first.gates[0].detail).toMatch(/failed \(exit 4\)$/);
    expect(first.gates[1]).toMatchObject({ result: 'failed', detail: expect.stringContaining('did not end within') });
    expect(fs.readFileSync(first.gates[0].logPath, 'utf8')).toBe('expected 2\n');
    expect((await json(user, project, 'verify', '--gate', failing)).gates[0].detail).toContain('also failed before');
    expect((await json(user, project, 'verify')).error.message).toContain('has no gate');
  });
});

describe('weakened gates', () => {
  const cases = "test('a', () => { expect(a).toBe(1); expect(b).toBe(1); });\n";
  const scripts = { test: 'npm run unit', unit: 'CI=1 sh run.sh && lint -c rules.yml src/a.js; node test/all.js' };
  const after = (path, before, now, status = 'modified') =>
    gatesIntact([{ path, status, by: 'agent' }], ['npm test'], async (file, side) =>
      file === path ? (side === 'before' ? before : now) : manifest(scripts),
    );

  test.each([
    ['package.json', manifest(scripts), manifest({ ...scripts, unit: 'true' }), "gate's script"],
    ['package.json', manifest(scripts), manifest({ ...scripts, pretest: 'rm -r test' }), "gate's script"],
    ['run.sh', 'node --test', 'true', 'a gate depends on'],
    ['rules.yml', 'strict', '', 'a gate depends on'],
    ['vitest.config.ts', '', 'exclude', 'a gate depends on'],
  ])('%s: %#', async (path, before, now, detail) => {
    expect(await after(path, before, now)).toMatchObject({ result: 'failed', detail: expect.stringContaining(detail) });
  });

  test('more tests, another script, or a file that a gate only checks, weaken nothing', async () => {
    expect((await after('src/a.js', '1', '2')).result).toBe('passed');
    expect((await after('a.test.js', cases, cases + cases)).result).toBe('passed');
    expect((await after('package.json', manifest(scripts), manifest({ ...scripts, dev: 'x' }))).result).toBe('passed');
  });
});

test.each([
  ['src', 'src/deep/a.js', 'passed'],
  ['./src/', 'src/a.js', 'passed'],
  ['src', 'src-old/a.js', 'failed'],
  ['app/[id]/page.tsx', 'app/[id]/page.tsx', 'passed'],
  ['src/*.js', 'src/deep/a.js', 'failed'],
  ['!src', 'notes.txt', 'failed'],
])('the allow-list %s and the path %s: %s', async (pattern, path, result) => {
  expect((await pathMatcher([pattern]))(path) ? 'passed' : 'failed').toBe(result);
});
