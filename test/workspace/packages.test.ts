import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { packageChanges } from '../../src/workspace/manifests';
import { check, json, write } from '../jobs/writing/support';
import { contentsOf } from '../proof/support';
import { builds, night, sliceOf } from '../queue/run-support';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { folder } from '../support/sandbox';
import { confined, reasons, registry, SHIPPED, shell } from './support';

const manifest = (dependencies, scripts = {}) =>
  JSON.stringify({ name: 'shop', scripts: { lint: 'node tools/load.js', ...scripts }, dependencies }, null, 2);
const needs = (name, version) => `require('node:assert').equal(require('${name}'), '${version}');\n`;
const adds = [
  write('package.json', manifest({ one: '1.0.0', two: '1.0.0' })),
  write('src/shared.js', needs('two', '1.0.0')),
];
const stops = { report: 'VERDICT: BLOCKED, I need the package two\n\nUNVERIFIED\nall\n' };

/** An npm project with a lockfile and its packages installed, whose gate is found by itself. */
async function npmNight(writers, files = {}) {
  const all = {
    '.gitignore': 'node_modules\n',
    'package.json': manifest({ one: '1.0.0' }),
    'src/shared.js': needs('one', '1.0.0'),
    'tools/load.js': "require('../src/shared.js');\n",
  };
  const names = Object.fromEntries(Object.keys(writers).map((name) => [name, []]));
  const scene = await night(names, { writers, files: { ...all, ...files } });
  const { user, project } = scene;
  const server = await registry(user, { one: ['1.0.0', '2.0.0'], two: ['1.0.0'] });
  await shell('npm install && git add package-lock.json && git commit -qm Lock', project.root, user.env);
  const trusting = (...args) => scene.cockpit('queue', 'run', '--yes', '--allow-unconfined', '--trust-gates', ...args);
  const locked = ({ branch }) => JSON.parse(project.git('show', `${branch}:package-lock.json`)).packages;
  return { ...scene, server, trusting, locked };
}

describe.skipIf(windows)('a slice that changes its packages', { timeout: 240_000 }, () => {
  test('ships with its lockfile, tested on the new ones, and its verdict names them', async () => {
    const upgrades = [
      write('package.json', manifest({ one: '2.0.0', two: '1.0.0' })),
      write('src/shared.js', needs('one', '2.0.0')),
    ];
    const { project, trusting, locked, cockpit, launches } = await npmNight({
      a: [[...adds, done()]],
      b: [[...upgrades, done()]],
    });
    const before = contentsOf(project.at('node_modules'));
    const queue = await trusting();
    expect(reasons(queue)).toEqual([SHIPPED, SHIPPED]);
    expect(locked(queue)).toMatchObject({
      'node_modules/one': { version: '2.0.0' },
      'node_modules/two': { version: '1.0.0' },
    });
    const verdicts = await Promise.all(queue.slices.map(({ runId }) => cockpit('runs', 'show', runId)));
    expect(verdicts.map((run) => check(run, 'packages').detail)).toEqual([
      'added two 1.0.0',
      'changed one from 1.0.0 to 2.0.0',
    ]);
    expect(launches('claude', 'a').map(({ brief }) => brief)).toEqual([expect.stringContaining('edit the manifest')]);
    expect(contentsOf(project.at('node_modules'))).toEqual(before);
  });

  test('does not ship an upgrade that passes only on the old version', async () => {
    const { trusting } = await npmNight({ a: [[write('package.json', manifest({ one: '2.0.0' })), ...builds('a')]] });
    expect(sliceOf(await trusting('--rounds', '0'), 'a')).toMatchObject({
      result: 'parked',
      reason: expect.stringContaining('npm run lint failed'),
    });
  });

  test.each([
    ['had stopped for them', [adds[0], stops]],
    ['has red gates with them', [adds[0], write('src/shared.js', needs('two', '9')), done()]],
  ])('goes on in its own session, which is no round, when its writer %s', async (_, first) => {
    const sees = { sh: 'node -p "require(\'two\')" > src/seen.txt' };
    const { trusting, launches, project } = await npmNight({ a: [first, [adds[1], sees, done()]] });
    const queue = await trusting('--rounds', '0');
    expect(reasons(queue)).toEqual([SHIPPED]);
    expect(project.git('show', `${queue.branch}:src/seen.txt`)).toBe('1.0.0');
    expect(launches('claude', 'a').map(({ args }) => args.includes('--resume'))).toEqual([false, true]);
  });

  test('is handed a failed install, with its output', async () => {
    const unknown = [write('package.json', manifest({ one: '1.0.0', three: '1.0.0' })), done()];
    const { trusting, launches } = await npmNight({ a: [unknown, [...adds, done()]] });
    expect(reasons(await trusting())).toEqual([SHIPPED]);
    expect(launches('claude', 'a')[1].brief).toMatch(/could not be installed.*404/s);
  });

  test("keeps its lockfile in line for a set-up of the user's own", async () => {
    const { run, locked } = await npmNight({ a: [[...adds, done()]] });
    const queue = await run('--gate', 'npm run lint', '--setup', 'npm ci');
    expect([reasons(queue), locked(queue)['node_modules/two'].version]).toEqual([[SHIPPED], '1.0.0']);
  });

  test('is parked while no install is approved, and ships once it is, also after an install by hand', async () => {
    const { run, trusting, launches, user } = await npmNight({ a: [[...adds, done()]] });
    const parked = sliceOf(await run('--gate', 'npm run lint'), 'a');
    expect(parked).toMatchObject({ result: 'parked', toAllow: ['package.json'] });
    await shell('npm install', parked.checkout, user.env);
    expect([reasons(await trusting()), launches('claude', 'a').length]).toEqual([[SHIPPED], 1]);
  });

  test.each([
    ['a script', write('package.json', manifest({ one: '1.0.0' }, { postinstall: 'touch ran' })), 'package.json'],
    [
      'a file that a script runs',
      write('tools/prepare.js', "require('fs').writeFileSync('ran', '');\n"),
      'tools/prepare.js',
    ],
    ["the package manager's settings", write('.npmrc', 'fund=false\n'), '.npmrc'],
  ])('waits for the user if it changes what the install runs: %s', async (_, edit, file) => {
    const files = {
      'tools/prepare.js': '\n',
      'package.json': manifest({ one: '1.0.0' }, { postinstall: 'node tools/prepare.js' }),
    };
    const { trusting, cockpit } = await npmNight({ a: [[edit, ...builds('a')]] }, files);
    const parked = sliceOf(await trusting(), 'a');
    expect(parked).toMatchObject({ result: 'parked', toAllow: [file] });
    expect(fs.existsSync(path.join(parked.checkout, 'ran'))).toBe(false);
    expect(reasons(await cockpit('runs', 'allow', parked.runId, file))).toEqual([SHIPPED]);
  });
});

describe.skipIf(windows)('the install', { timeout: 240_000 }, () => {
  test('is not needed for an unchanged project, and nor is the network', async () => {
    const { run, server } = await npmNight({ a: [builds('a')] });
    server.close();
    expect(reasons(await run('--gate', 'npm run lint'))).toEqual([SHIPPED]);
  });

  test('runs once in each workspace while no manifest changes', async () => {
    const { trusting, store } = await npmNight({ a: [builds('a')], b: [builds('b')], c: [builds('c')] });
    const queue = await trusting();
    expect(reasons(queue)).toEqual([SHIPPED, SHIPPED, SHIPPED]);
    const installed = store.family(queue.id).filter((id) => fs.existsSync(store.path(id, 'setup.log')));
    expect(installed).toHaveLength(2);
  });

  test("builds again for each tree if its script builds, so that no test loads another tree's code", async () => {
    const scripts = { prepare: 'mkdir -p dist && cp src/*.js dist && sh types.sh', test: 'node --test' };
    const loads = (name) => `require('node:assert').equal(require('../dist/${name}.js'), 1);\n`;
    const files = {
      '.gitignore': 'node_modules\ndist\n',
      'package.json': manifest({ one: '1.0.0' }, scripts),
      // As a compiler would, it refuses a test of something that is not there.
      'types.sh': 'test ! -e test/typed.test.js -o -e src/typed.js\n',
      'src/old.js': 'module.exports = 1;\n',
      'test/old.test.js': loads('old'),
    };
    const tested = (name) => [[write(`test/${name}.test.js`, loads(name)), ...builds(name, 'module.exports = 1;\n')]];
    const breaks = [builds('breaks', 'module.exports = 2;\n', 'src/old.js')];
    const writers = { honest: tested('honest'), typed: tested('typed'), breaks };
    const { trusting } = await npmNight(writers, files);
    expect(reasons(await trusting('--rounds', '0'))).toEqual([
      SHIPPED,
      SHIPPED,
      expect.stringContaining('npm test failed'),
    ]);
  });

  test("builds for the queue, after a proof in which it built over the user's own build", async () => {
    const scripts = { prepare: 'mkdir -p dist && cp src/*.js dist', lint: 'node dist/shared.js' };
    const files = { '.gitignore': 'node_modules\ndist\n', 'package.json': manifest({ one: '1.0.0' }, scripts) };
    const { trusting, cockpit, project } = await npmNight({ a: [builds('a')] }, files);
    project.write({ 'src/new.js': '1\n' });
    await cockpit('prove', '--gate', 'node --test', '--trust-gates');
    expect(reasons(await trusting())).toEqual([SHIPPED]);
  });

  test('is approved once with the gates, and again when its scripts change', async () => {
    const { user, project } = await npmNight({ a: [builds('a')] });
    const waiting = async (...args) => (await json(user, project, 'profile', ...args)).unapproved;
    const [install] = (await json(user, project, 'profile')).installs;
    expect(await waiting()).toEqual(['npm run lint', install]);
    expect(await waiting('--trust-gates')).toEqual([]);
    project.write({ 'package.json': manifest({ one: '1.0.0' }, { prepare: 'echo new' }) });
    expect(await waiting()).toEqual([install]);
    expect((await json(user, project, 'profile', '--remove', install)).installs).toEqual([]);
  });

  test('stops the queue before any agent starts when it fails', async () => {
    const { trusting, project, server, user } = await npmNight({ a: [builds('a')] });
    fs.rmSync(project.at('node_modules'), { recursive: true });
    fs.rmSync(path.join(user.env.HOME, '.npm'), { recursive: true });
    server.close();
    const { code, reason } = await trusting();
    expect([code, user.launches('claude')]).toEqual([2, []]);
    expect(reason).toMatch(/npm install.*ECONNREFUSED.*set-up command/s);
  });

  test("keeps a neighbour's path in the lockfile as it was", async () => {
    const withMoney = (more) => manifest({ one: '1.0.0', money: 'file:../money', ...more });
    const a = [[write('package.json', withMoney({ two: '1.0.0' })), write('src/a.js', "require('money');\n"), done()]];
    const { project, user, trusting, locked } = await npmNight({ a });
    const money = folder(
      { 'package.json': '{"name":"money","version":"1.0.0"}', 'index.js': '' },
      project.at('../money'),
    );
    project.write({ 'package.json': withMoney(), 'src/shared.js': "require('money');\n" });
    await shell('npm install && git commit -qm Money package.json package-lock.json src', project.root, user.env);
    const before = contentsOf(money.root);
    const queue = await trusting();
    expect(reasons(queue)).toEqual([SHIPPED]);
    expect(Object.keys(locked(queue))).toEqual([
      '',
      '../money',
      'node_modules/money',
      'node_modules/one',
      'node_modules/two',
    ]);
    expect(contentsOf(money.root)).toEqual(before);
  });

  test('is no evidence for a test when it fails', async () => {
    const files = { 'src/shared.js': 'exports.n = 1;\n', 'test/a.test.js': "require('../src/shared.js');\n" };
    const { project, user } = await npmNight({ a: [builds('a')] }, files);
    project.commit('Ask for a package that is gone', { 'package.json': manifest({ one: '1.0.0', gone: '1.0.0' }) });
    project.write({ 'package.json': manifest({ one: '1.0.0' }), 'src/shared.js': 'exports.n = 2;\n' });
    const run = await json(user, project, 'prove', '--gate', 'node --test', '--trust-gates');
    expect([run.recommendation, check(run, 'tests-notice').result]).toEqual(['decide', 'not-run']);
  });

  test.runIf(confined)("alone can read the user's login for the registry", async () => {
    const { run } = await npmNight({ a: [[...adds, done()]] });
    expect(reasons(await run('--trust-gates', '--gate', '! grep -s dummy-login ~/.npmrc'))).toEqual([SHIPPED]);
  });
});

test.each([
  ['Cargo.toml', '[dependencies]\na = "1"\n', '[dependencies]\na = "2"\n[target.x.dev-dependencies]\nb = "1"\n'],
  [
    'go.mod',
    'module m\n\nrequire x.io/a v1\n',
    'module m\r\n\r\nrequire (\r\n\tx.io/a v2\r\n\tx.io/b v1\r\n\tx.io/c v1 // indirect\r\n)\r\n',
  ],
  [
    'pyproject.toml',
    '[project]\ndependencies = ["a==1"]\n',
    '[project]\ndependencies = ["a==2"]\n[dependency-groups]\ndev = ["b>=1"]\n',
  ],
  [
    'pyproject.toml',
    '[tool.poetry.dependencies]\na = "1"\n',
    '[tool.poetry.dependencies]\na = "2"\n[tool.poetry.group.dev.dependencies]\nb = "1"\n',
  ],
  ['requirements-dev.txt', 'a==1\n', '# tools\r\na==2 # why\r\n-r other.txt\r\nb==1\r\n'],
])('the packages of %s are named', (file, before, after) => {
  expect(packageChanges(file, before, after)).toEqual([
    expect.stringMatching(/^changed \S*a from \S*1 to \S*2$/),
    expect.stringMatching(/^added \S*b \S*1$/),
  ]);
  expect(packageChanges(file, after, after)).toEqual([]);
});
