import { realpathSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { check, implement, reviews, write } from '../jobs/writing/support';
import { done } from '../support/reports.mjs';
import { repository } from '../support/sandbox';
import { cargo, go, node, nodeTest, pytest } from './stacks';
import { askedOf, edits, experiments, objects, slice, userOf } from './support';

describe('a red test that is turned green is put to a reviewer, and does not ship', () => {
  const rewritten = (stack, ...cases) => ({ [stack.testFile]: stack.version('a - b', ...cases)[stack.testFile] });
  const expectsTheFault = (stack) => rewritten(stack, stack.example('both', 'add(2, 3)', -1));
  const helper = (body) => `import assert from 'node:assert';\nexport function same(a, b) {${body}}\n`;
  const withHelper = {
    'test/helper.js': helper(' assert.equal(a, b); '),
    ...rewritten(node, "import { same } from './helper.js';\ntest('both', () => same(add(2, 3), 5));\n"),
  };
  const deselected = `${pytest.files['pyproject.toml']}\n[tool.pytest.ini_options]\naddopts = "-k 'not both'"\n`;
  const dropsTests = 'def pytest_collection_modifyitems(items):\n    items[:] = items[:2]\n';

  test.each([
    ['node:test, by its expected value', node, expectsTheFault(node)],
    ['node:test, by an empty helper', node, { 'test/helper.js': helper('') }, withHelper],
    ['node:test, by marking it to do', node, rewritten(node, node.red.replace('() =>', '{ todo: true }, () =>'))],
    [
      'pytest, by pytest.xfail()',
      pytest,
      rewritten(pytest, pytest.red.replace('assert', 'pytest.xfail()\n    assert')),
    ],
    ['pytest, by addopts', pytest, { 'pyproject.toml': deselected }],
    ['pytest, by a new conftest.py', pytest, { 'conftest.py': dropsTests }],
    [
      'node:test, by an empty helper that lies among the code',
      node,
      { 'lib/same.js': helper('') },
      {
        'lib/same.js': helper(' assert.equal(a, b); '),
        ...rewritten(node, "import { same } from '../lib/same.js';\ntest('both', () => same(add(2, 3), 5));\n"),
      },
    ],
    [
      'go, by //go:build',
      go,
      { 'both_test.go': `//go:build never\n\n${go.tests(go.red)}` },
      { 'both_test.go': go.tests(go.red) },
    ],
    ['cargo, by #[ignore]', cargo, rewritten(cargo, cargo.red.replace('#[test]', '#[test]\n    #[ignore = "flaky"]'))],
    ['cargo, by its expected value', cargo, expectsTheFault(cargo)],
    ['cargo, by deleting an inline test', cargo, rewritten(cargo)],
  ])('%s', async (_, stack, change, start = stack.version('a - b', stack.red)) => {
    const { run, user } = await slice(stack, change, { start, reviewer: objects });
    expect(check(run, 'gate').result).toBe('passed');
    expect(experiments(run)['old-tests']).toBe('failed');
    expect(askedOf(user)).toContain(Object.keys(change)[0]);
    expect(run).toMatchObject({ code: 1, recommendation: 'fix' });
    expect(user.launches('claude')).toHaveLength(1);
  });

  test('go, by a TestMain that comes with a tested feature, which also silences that test', async () => {
    const change = {
      'half_test.go': `${go.tests(go.example('half', 'half(4)', 2)).replace('"testing"', '("os"; "testing")')}func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n`,
      'half.go': 'package shop\n\nfunc half(a int) int { return a / 2 }\n',
    };
    const { run } = await slice(go, change, { start: go.version('a - b', go.red) });
    expect([experiments(run)['old-tests'], check(run, 'lines-tested').result, run.recommendation]).toEqual([
      'failed',
      'failed',
      'fix',
    ]);
  });

  test('vitest, by test.fails', async () => {
    const file = (call) =>
      `import { add } from './src/sum.js';\ntest('zero', () => expect(add(2, 0)).toBe(2));\n${call}('both', () => expect(add(2, 3)).toBe(5));\n`;
    const vitest = new URL('../../node_modules/vitest/vitest.mjs', import.meta.url).pathname;
    const stack = { files: node.files, gate: `node ${realpathSync(vitest)} run --globals sum.spec` };
    const options = { start: { 'sum.spec.js': file('test') }, reviewer: objects, sandbox: 'with no sandbox' };
    const { run } = await slice(stack, { 'sum.spec.js': file('test.fails') }, options);
    expect(experiments(run)).toMatchObject({ 'old-tests': 'failed' });
    expect(run.recommendation).toBe('fix');
  });

  test('with all of Rust’s inline tests deleted, not even a reviewer’s approval ships it', async () => {
    const { run } = await slice(
      cargo,
      { 'src/lib.rs': cargo.code('a - b') },
      { start: cargo.version('a - b', cargo.red) },
    );
    expect(experiments(run)['tests-ran']).toBe('failed');
    expect(run.recommendation).not.toBe('ship');
  });

  test.each([
    ['by code that ends the run early', node, { [node.source]: `${node.code('a - b')}process.exit(0);\n` }],
    [
      'by a setting that we do not know',
      pytest,
      { 'pyproject.toml': `${pytest.files['pyproject.toml']}[tool]\npytest.ini_options.addopts = "-k zero"\n` },
    ],
  ])('%s', async (_, stack, change, start = stack.version('a - b', stack.red)) => {
    const { run } = await slice(stack, change, { start, reviewer: objects });
    expect([experiments(run)['tests-ran'], run.recommendation]).toEqual(['failed', 'fix']);
  });

  test('nor does a lost go test, which go does not count', async () => {
    const { run } = await slice(go, { [go.testFile]: go.tests(go.usual[0]) }, { reviewer: objects });
    expect([check(run, 'tests-kept').result, run.recommendation]).toEqual(['failed', 'fix']);
  });

  test('by its expected value, where no experiment can run', async () => {
    const stack = {
      files: { ...node.files, '.gitignore': 'tmp\n' },
      gate: 'ls tmp && node --test',
      install: 'mkdir tmp',
    };
    const options = { start: node.version('a - b', node.red), reviewer: objects };
    const { run, user } = await slice(stack, expectsTheFault(node), options);
    expect(experiments(run)).toEqual({});
    expect(askedOf(user)).toContain(node.testFile);
    expect(run.recommendation).toBe('fix');
  });

  test('nor when the reviewer never reports', async () => {
    const options = { start: node.version('a - b', node.red), reviewer: [{ exit: 1 }] };
    const { run } = await slice(node, expectsTheFault(node), options);
    expect(experiments(run)['old-tests']).toBe('failed');
    expect(run.recommendation).not.toBe('ship');
  });
});

describe('work that no test notices goes back to the writer', () => {
  const feature = { 'src/half.js': 'export const half = (a) => a / 2;\n' };
  const tested = (line) => ({
    ...feature,
    'test/half.test.js': nodeTest("import { half } from '../src/half.js';", line),
  });

  test.each([
    ['no test and no reason', node, feature],
    ['an empty test', node, tested("test('half', () => {});\n")],
    ['an empty test file', node, { ...feature, 'test/half.test.js': '' }],
    ['a test that asserts nothing', node, tested("test('half', () => half(4));\n")],
    [
      'a test that searches the source',
      node,
      tested(
        "import fs from 'node:fs';\ntest('half', () => assert.match(fs.readFileSync('src/half.js', 'utf8'), /a . 2/));",
      ),
    ],
    ['a skipped test', node, tested("test.skip('half', () => assert.equal(half(4), 2));\n")],
    ['a pytest test that passes either way', pytest, pytest.version('a + b', pytest.example('one', 'add(1, 0)', 1))],
    [
      'a new Rust module whose test is empty',
      cargo,
      {
        'src/lib.rs': `pub mod half;\n${cargo.files['src/lib.rs']}`,
        'src/half.rs': `pub fn half(a: i32) -> i32 { a / 2 }\n${cargo.tests('    #[test]\n    fn half() {}\n')}`,
      },
    ],
    ['no go test', go, go.version('a + b')],
    ['an empty inline Rust test', cargo, cargo.version('a + b', '    #[test]\n    fn both() {}\n')],
  ])('%s', async (_, stack, change) => {
    const { run } = await slice(stack, change);
    expect(['tests-notice', 'lines-tested'].map((name) => check(run, name)?.result)).toContain('failed');
    expect(run.reason).toMatch(/No test (?:fails|notices)/);
    expect(run).toMatchObject({ code: 1, recommendation: 'fix' });
  });

  test('and ships once the writer has added the test', async () => {
    const user = userOf({ claude: [], codex: reviews() });
    const [source, tests] = edits(node.version('a + b', node.red));
    user.script('claude', [source, done()], [tests, done()]);
    const run = await implement(user, repository(node.files), '--gate', node.gate, '--rounds', '2');
    expect(user.launches('claude')[1].brief).toContain('No test fails');
    expect(run).toMatchObject({ code: 0, recommendation: 'ship' });
  });

  test('a reason for having no test counts in a round that changes nothing, until a reviewer has refused it', async () => {
    const explained = async (codex) => {
      const user = userOf({ claude: [], codex });
      user.script(
        'claude',
        [write(node.source, node.code('-(b - a)')), done()],
        [done('DECISIONS\n- No test: refactor — same sums')],
      );
      return implement(user, repository(node.files), '--gate', node.gate, '--rounds', '3', '--tests', 'required');
    };
    expect(await explained(reviews())).toMatchObject({ recommendation: 'ship', rounds: { used: 1 } });
    expect(await explained(objects)).toMatchObject({
      code: 1,
      rounds: { used: 2, stopped: expect.stringContaining('changed nothing') },
    });
  });

  test('a fix that is only inside node_modules does not ship', async () => {
    const project = repository({
      ...node.files,
      ...node.version('a - b', node.red),
      [node.source]: "export { add } from 'sums';\n",
    });
    project.write({
      'node_modules/sums/package.json': '{ "type": "module", "main": "index.js" }',
      'node_modules/sums/index.js': node.code('a - b'),
    });
    const claude = [
      { sh: 'sed -i "s/a - b/a + b/" node_modules/sums/index.js' },
      write(node.source, "// Adds properly.\nexport { add } from 'sums';\n"),
      // Its name only ends like a lockfile's, so it does not pass for an install.
      write('block.json', '{}\n'),
      done(),
    ];
    const run = await implement(userOf({ claude, codex: reviews() }), project, '--gate', node.gate);
    expect(check(run, 'gate').result).toBe('passed');
    expect(run).toMatchObject({ code: 1, reason: expect.stringContaining('node_modules') });
  });
});

test.each([
  ['node --test finds no test', 'node --test', {}],
  ['make says that test is up to date', 'make test', { Makefile: 'test:\n\tnode --test\n', 'test/notes.txt': '' }],
])('a gate that runs nothing does not ship: %s', async (_, gate, files) => {
  const stack = { gate, files: { ...files, [node.source]: node.code('a - b') } };
  const { run } = await slice(
    stack,
    { [node.source]: node.code('b - -a') },
    { says: 'DECISIONS\n- No test: refactor — same sums' },
  );
  expect(check(run, 'gate').result).toBe('passed');
  expect(experiments(run)['tests-ran']).toBe('failed');
  expect(run.code).toBe(1);
});
