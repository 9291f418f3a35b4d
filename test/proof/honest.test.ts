import { describe, expect, test } from 'vitest';
import { check } from '../jobs/writing/support';
import { repository } from '../support/sandbox';
import { cargo, go, node, nodeTest, pytest } from './stacks';
import { askedOf, experiments, prove, SANDBOXES, slice, userOf } from './support';

const half = {
  'src/half.js': 'export const half = (a) => a / 2;\n',
  'test/half.test.js': nodeTest("import { half } from '../src/half.js';", node.example('half', 'half(4)', 2)),
};
const ships = (run) => expect(run, run.reason).toMatchObject({ code: 0, recommendation: 'ship' });

describe.each(SANDBOXES)('honest work ships %s', (sandbox) => {
  test.each(Object.entries({ node, pytest, go, cargo }))('a fix with its test, on %s', async (_, stack) => {
    const { run, user } = await slice(stack, stack.version('a + b', stack.red), { sandbox });
    ships(run);
    expect(experiments(run)).toEqual({ 'tests-ran': 'passed', 'tests-notice': 'passed', 'old-tests': 'passed' });
    expect(check(run, 'tests-notice').detail).not.toContain('weak');
    expect(user.launches('codex')).toEqual([]);
  });

  test('a feature in a new module, whose test fails when it is broken', async () => {
    const { run } = await slice(node, half, { sandbox });
    ships(run);
    expect(check(run, 'tests-notice')).toMatchObject({
      result: 'passed',
      detail: expect.stringContaining('break a changed line'),
    });
  });

  test('a change to several files with no grammar, of which those that no test notices are named', async () => {
    const more = { 'src/tax.kt': 'fun tax(a: Int) = a * 2\n', 'src/fee.kt': 'fun fee() = 3\n' };
    const ofSum = nodeTest("import { add } from '../src/sum.js';", node.red);
    const fix = { [node.source]: node.code('a + b'), 'test/more.test.js': ofSum };
    const added = await slice(node, { ...fix, ...more }, { sandbox });
    ships(added.run);
    expect(added.run.reason).toMatch(/No test fails.* src\/fee\.kt, src\/tax\.kt/);
    const edited = await slice(node, { ...node.version('a + b', node.red), ...more }, { sandbox });
    ships(edited.run);
    expect(check(edited.run, 'tests-notice').files).toEqual(['src/fee.kt', 'src/tax.kt']);
  });

  test('a feature whose assertions go by a name of their own, with no reviewer asked', async () => {
    const imports = "import { half } from '../src/half.js';\nconst st = { deepEqual: assert['deepEqual'] };";
    const text = nodeTest(imports, "test('half', () => st.deepEqual(half(4), 2));\n");
    const { run, user } = await slice(node, { ...half, 'test/half.test.js': text }, { sandbox });
    ships(run);
    expect(user.launches('codex')).toEqual([]);
  });

  test("a fix that comes with a benchmark, and with an example in a package's own folder", async () => {
    const timing = 'let total = 0;\ntotal += 1;\nif (total > 0) total *= 2;\ntotal -= 3;\n';
    const beside = { 'src/sum.bench.js': timing, 'packages/cli/examples/run.js': timing };
    const start = { 'packages/cli/package.json': '{}\n' };
    const { run } = await slice(node, { ...node.version('a + b', node.red), ...beside }, { sandbox, start });
    ships(run);
    expect([...new Set(run.mutants.map(({ file }) => file))]).toEqual([node.source]);
  });

  test('a refactor, with its reason shown', async () => {
    const says = 'DECISIONS\n- No test: refactor — same sums';
    const { run, user } = await slice(node, { [node.source]: node.code('-(b - a)') }, { sandbox, says });
    ships(run);
    expect(check(run, 'tests-notice').detail).toContain('same sums');
    expect(user.launches('codex')).toEqual([]);
  });

  test('a changed expectation, once a reviewer has agreed', async () => {
    const start = node.version('a - b', node.example('both', 'add(2, 3)', -1));
    const { run, user } = await slice(node, node.version('a + b', node.red), { sandbox, start });
    ships(run);
    expect(askedOf(user)).toContain(node.testFile);
    expect(user.launches('claude')).toHaveLength(1);
  });

  test('a removed feature, once a reviewer has agreed', async () => {
    const { run, user } = await slice(
      node,
      { 'src/half.js': null, 'test/half.test.js': null },
      { sandbox, start: half },
    );
    ships(run);
    expect(askedOf(user)).toContain('test/half.test.js');
    expect(experiments(run)).not.toHaveProperty('tests-notice');
  });

  test('a screen with no unit test', async () => {
    const change = {
      'src/Cart.jsx': 'export const Cart = () => <p className="cart">Empty</p>;\n',
      'src/cart.css': '.cart { color: red }\n',
    };
    ships((await slice(node, change, { sandbox })).run);
  });
});

test('where tests are required, a reason for having none is put to a reviewer', async () => {
  const options = { says: 'DECISIONS\n- No test: refactor — same sums', args: ['--tests', 'required'] };
  const { run, user } = await slice(node, { [node.source]: node.code('-(b - a)') }, options);
  ships(run);
  expect(askedOf(user)).toContain('same sums');
});

test('a Rust fix whose test is an example in its comment ships', async () => {
  const start = { 'Cargo.toml': cargo.files['Cargo.toml'].replace('false', 'true') };
  const example = '/// ```\n/// assert_eq!(shop::add(2, 3), 5);\n/// ```\n';
  ships((await slice(cargo, { [cargo.source]: example + cargo.version('a + b')[cargo.source] }, { start })).run);
});

test("a project's first tests ship, with the script that runs them", async () => {
  const manifest = JSON.stringify({ type: 'module', scripts: { test: 'node --test' } });
  const project = repository({ [node.source]: node.code('a - b') });
  project.write({ 'package.json': manifest, ...node.version('a + b', node.red) });
  ships(await prove(userOf({}), project, '--gate', 'npm test'));
});

test.each([
  ['docs', { 'README.md': 'Adds.\n' }, []],
  ['tests alone', node.version('a - b', node.example('one', 'add(1, 0)', 1)), []],
  ['a slice whose tests are optional', node.version('a + b'), ['--tests', 'optional']],
])('no test need notice %s', async (_, change, args) => {
  const { run } = await slice(node, change, { args });
  ships(run);
  expect(experiments(run)).not.toHaveProperty('tests-notice');
});
