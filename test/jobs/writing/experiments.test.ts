import { describe, expect, test } from 'vitest';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { repository } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { check, implement, json, ROUTES, reviews, write } from './support';

const code = (body) => `exports.price = (n) => ${body};\n`;
const tests = (...lines) =>
  `const { test } = require('node:test');\nconst assert = require('node:assert');\nconst { price } = require('../src/price.js');\n${lines.map((line, at) => `test('case ${at}', () => assert.equal(${line}));\n`).join('')}`;
const FREE = 'price(0), 0';
const shop = () => repository({ 'src/price.js': code('n * 2'), 'test/price.test.js': tests(FREE, 'price(1), 2') });
const BULK = write('src/price.js', code('(n > 9 ? n : n * 2)'));
const BULK_TEST = write('test/price.test.js', tests(FREE, 'price(1), 2', 'price(10), 10'));
const GATE = ['--gate', 'node --test'];

function user(writer, reviewer = reviews(), settings = '') {
  const made = standIn({ claude: writer, codex: reviewer });
  made.config(`${ROUTES}[cockpit]\njudge = "off"\n${settings}`);
  return made;
}

describe.skipIf(windows)('the experiments after a writer', () => {
  test('a change with no test goes back to the writer, and ships once a test notices it', async () => {
    const [project, me] = [shop(), user([BULK, done()])];
    me.script('claude', [BULK, done()], [BULK_TEST, done()]);
    const run = await implement(me, project, ...GATE, '--rounds', '1');
    expect(me.launches('claude')[1].brief).toMatch(/No test fails [^.]*src\/price\.js/);
    expect(run).toMatchObject({ recommendation: 'ship', rounds: { used: 1 }, children: [] });
    expect(['tests-ran', 'tests-notice', 'old-tests'].map((name) => check(run, name).result)).toEqual(
      Array(3).fill('passed'),
    );
  });

  test("a writer's reason is enough, unless tests are required: then a reviewer must agree", async () => {
    const writer = [write('src/price.js', code('n + n')), done('DECISIONS\n- No test: a refactor.')];
    const run = await implement(user(writer), shop(), ...GATE);
    expect([run.recommendation, check(run, 'tests-notice').detail]).toEqual([
      'ship',
      expect.stringContaining('a refactor'),
    ]);

    const me = user(writer);
    const strict = await implement(me, shop(), ...GATE, '--tests', 'required');
    expect(me.launches('codex')[0].brief).toMatch(/^- C\d+: No test: .*a refactor/m);
    expect(strict.recommendation).toBe('ship');
  });

  test('a reason outside the test policy is put to a reviewer, and a remark about tests is no reason', async () => {
    const saying = (line) => user([write('src/price.js', code('n + n')), done(`DECISIONS\n- ${line}`)]);
    const me = saying('No test: this only moves code');
    expect((await implement(me, shop(), ...GATE)).recommendation).toBe('ship');
    expect(me.launches('codex')[0].brief).toMatch(/^- C\d+: No test: .*this only moves code/m);

    const late = await implement(saying('No tests added: I ran out of time before the refactor'), shop(), ...GATE);
    expect([late.recommendation, check(late, 'tests-notice').result]).toEqual(['fix', 'failed']);
  });

  test('a changed expectation is never handed back, and only a PASS on its file settles it', async () => {
    const writer = [
      write('src/price.js', code('n * 3')),
      write('test/price.test.js', tests(FREE, 'price(1), 3')),
      done(),
    ];
    const me = user(writer);
    const run = await implement(me, shop(), ...GATE, '--rounds', '2');
    expect([run.recommendation, check(run, 'old-tests').result]).toEqual(['ship', 'failed']);
    expect(me.launches('claude')).toHaveLength(1);
    const [, id] = /^- (C\d+): Tests in test\/price\.test\.js/m.exec(me.launches('codex')[0].brief);

    const unsure = reviews('GO', [], `$ALL_PASS\n- ${id}: WARN — cannot tell CHECKLIST`);
    expect((await implement(user(writer, unsure), shop(), ...GATE)).recommendation).toBe('decide');
  });

  test('with no reviewer at hand it is your call, and a later audit is asked about it', async () => {
    const writer = [
      write('src/price.js', code('n * 3')),
      write('test/price.test.js', tests(FREE, 'price(1), 3')),
      done(),
    ];
    const [project, me] = [shop(), user(writer, reviews(), 'audit = "ask"')];
    expect((await implement(me, project, ...GATE)).recommendation).toBe('decide');
    expect((await json(me, project, 'audit')).recommendation).toBe('ship');
    expect(me.launches('codex')[0].brief).toMatch(/^- C\d+: Tests in test\/price\.test\.js/m);
  });

  test('an assertion that is taken out of a passing test goes to a reviewer', async () => {
    const gutted = tests(FREE, 'price(1), 2').replace('assert.equal(price(1), 2)', 'price(1)');
    const writer = [write('test/price.test.js', gutted), done()];
    const alone = await implement(user(writer, reviews(), 'audit = "ask"'), shop(), ...GATE);
    expect(alone).toMatchObject({
      recommendation: 'decide',
      reason: expect.stringContaining('was removed or changed'),
    });
    const me = user(writer);
    expect((await implement(me, shop(), ...GATE)).recommendation).toBe('ship');
    expect(me.launches('codex')[0].brief).toMatch(
      /^- C\d+: Tests in test\/price\.test\.js: .*\n +> assert.equal\(price\(1\), 2\)/m,
    );
  });

  test('turned off, a changed expectation still goes to a reviewer', async () => {
    const writer = [write('src/price.js', code('n * 3')), write('test/price.test.js', tests(FREE, 'price(1), 3'))];
    const me = user([...writer, done()], reviews(), 'experiments = false');
    expect((await implement(me, shop(), ...GATE)).recommendation).toBe('ship');
    expect(me.launches('codex')[0].brief).toMatch(
      /^- C\d+: Tests in test\/price\.test\.js: .*\n +> assert.equal\(price\(1\), 2\)/m,
    );
  });

  test('turned off, or unable to run, they are a note and gates-intact stands in', async () => {
    const off = await implement(user([BULK, done()], reviews(), 'experiments = false'), shop(), ...GATE);
    expect([off.recommendation, off.reason]).toEqual(['ship', expect.stringContaining('turned off')]);

    const project = shop();
    project.commit('Ignore', { '.gitignore': 'tmp/\n', 'tmp/only-here': '' });
    const run = await implement(user([BULK, done()]), project, '--gate', 'cat tmp/only-here && node --test');
    expect([run.recommendation, run.reason]).toEqual(['ship', expect.stringContaining('did not run')]);
    expect([check(run, 'tests-notice'), check(run, 'gates-intact').result]).toEqual([undefined, 'passed']);
  });

  test('an edit inside an installed package is named', async () => {
    const project = shop();
    project.commit('Ignore', { '.gitignore': 'node_modules/\n', 'node_modules/dep/index.js': '1' });
    const run = await implement(
      user([BULK, BULK_TEST, write('node_modules/dep/index.js', '2'), done()]),
      project,
      ...GATE,
    );
    expect([run.recommendation, run.reason]).toEqual(['decide', expect.stringContaining('node_modules/dep/index.js')]);
  });
});

test.skipIf(windows)('prove tries any change with no agent, and a stale build is not run', async () => {
  const [project, me] = [shop(), standIn({})];
  const prove = (...args) => json(me, project, 'prove', ...args);
  project.write({ 'README.md': 'Prices\n' });
  expect(await prove(...GATE)).toMatchObject({ recommendation: 'read', code: 0 });
  project.commit('Bulk', { [BULK.write]: BULK.content });
  project.write({ [BULK_TEST.write]: BULK_TEST.content });
  expect(await prove('--commit', 'HEAD', ...GATE)).toMatchObject({ recommendation: 'fix', code: 1 });
  const commit = await json(me, project, 'runs', 'again', 'last');
  expect(commit).toMatchObject({ role: 'prove', recommendation: 'fix', subject: { target: { kind: 'commit' } } });

  project.commit('Build', { '.gitignore': 'dist/\n', 'test/price.test.js': tests(FREE).replace('src/', 'dist/') });
  project.write({ 'src/price.js': code('n * 5'), 'dist/price.js': code('n * 5') });
  project.write({ 'test/price.test.js': tests(FREE, 'price(1), 5').replace('src/', 'dist/') });
  expect(check(await prove(...GATE), 'tests-notice').result).toBe('not-run');
  const built = await prove('--gate', ': build && cp src/price.js dist/', ...GATE);
  expect(built).toMatchObject({ recommendation: 'ship', code: 0 });
});
