// Which changed lines do the tests vouch for? On real runners.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { check, implement, json, ROUTES, reviews } from '../jobs/writing/support';
import { done } from '../support/reports.mjs';
import { repository, scratch } from '../support/sandbox';
import { until } from '../support/until.mjs';
import { cargo, go, node, nodeTest, pytest, vitest } from './stacks';
import { askedOf, contentsOf, edits, objects, prove, SANDBOXES, slice, userOf } from './support';

const FEE_JS = `export function fee(n) {
  if (n > 99) {
    return 0;
  }
  if (n < 0) {
    return 7;
  }
  return n * 2;
}
`;
const inJavaScript = (stack) => ({
  stack,
  file: 'src/fee.js',
  with: (...cases) => ({
    'src/fee.js': FEE_JS,
    'test/fee.test.js': stack.tests(...cases).replace("{ add } from '../src/sum.js'", "{ fee } from '../src/fee.js'"),
  }),
  hollow: stack.example('exists', 'typeof fee', "'function'"),
  branch: 6,
});
const FEE_RS =
  'pub fn fee(n: i32) -> i32 {\n    if n > 99 {\n        return 0;\n    }\n    if n < 0 {\n        return 7;\n    }\n    n * 2\n}\n';

/** A new module with two branches. `branch` is the line of the second. */
const FEES = {
  'node:test': inJavaScript(node),
  vitest: inJavaScript(vitest),
  pytest: {
    stack: pytest,
    file: 'fee.py',
    with: (...cases) => ({
      'fee.py': 'def fee(n):\n    if n > 99:\n        return 0\n    if n < 0:\n        return 7\n    return n * 2\n',
      'tests/test_fee.py': `from fee import fee\n${cases.join('')}`,
    }),
    hollow: pytest.example('exists', 'callable(fee)', 'True'),
    branch: 5,
  },
  go: {
    stack: go,
    file: 'fee.go',
    with: (...cases) => ({
      'fee.go': `package shop\n\n${FEE_JS.replace('export function fee(n)', 'func fee(n int) int')}`,
      'fee_test.go': go.tests(...cases),
    }),
    hollow: '\nfunc TestExists(t *testing.T) { _ = fee }\n',
    branch: 8,
  },
  cargo: {
    stack: cargo,
    file: 'src/fee.rs',
    with: (...cases) => ({
      'src/lib.rs': `pub mod fee;\n${cargo.files['src/lib.rs']}`,
      'src/fee.rs': FEE_RS + cargo.tests(...cases),
    }),
    hollow: '    #[test]\n    fn exists() { let _ = fee; }\n',
    branch: 6,
  },
};

const cases = (stack, pairs) => pairs.map(([n, fee], at) => stack.example(`case${at}`, `fee(${n})`, fee));
const MOST = [
  [100, 0],
  [99, 198],
  [0, 0],
];
const ALL = [...MOST, [-1, 7]];
const firm = FEES['node:test'].with(...cases(node, ALL));
const hollow = FEES['node:test'].with(FEES['node:test'].hollow);
const resultsOf = (run) => run.mutants.map(({ result }) => result);
const missedIn = (run) =>
  run.mutants.filter(({ result }) => result !== 'caught').map(({ file, line }) => `${file}:${line}`);

describe.each(Object.entries(FEES))('on %s', (_, fee) => {
  const { stack, file, branch } = fee;

  test('a test that only checks that its function exists does not ship', async () => {
    const { run } = await slice(stack, fee.with(fee.hollow));
    expect(resultsOf(run), run.reason).toEqual(Array(5).fill('missed'));
    expect(check(run, 'lines-tested')).toMatchObject({ result: 'failed', files: [file] });
    expect(run).toMatchObject({ recommendation: 'fix', code: 1 });
  });

  test('a firm test ships, and a branch that it leaves out is named by its line', async () => {
    const { run, user, project } = await slice(stack, fee.with(...cases(stack, MOST)));
    expect(run, run.reason).toMatchObject({
      recommendation: 'ship',
      reason: expect.stringContaining('4 of 5 lines tested'),
    });
    expect(run.mutants).toContainEqual({ file, line: branch, change: '7 changed to 8', result: 'missed' });
    expect(user.launches('codex')).toEqual([]);

    project.write(fee.with(...cases(stack, ALL)));
    const before = contentsOf(project.root);
    const proved = await prove(user, project, '--gate', stack.gate);
    expect([proved.recommendation, resultsOf(proved)]).toEqual(['ship', Array(5).fill('caught')]);
    expect(contentsOf(project.root)).toEqual(before);
  });
});

async function proved(change, { start = {}, config = '', gate = node.gate, sandbox, args = [] } = {}) {
  const project = repository({ ...node.files, ...start });
  const user = userOf({ claude: [], codex: reviews() }, sandbox);
  user.config(`${ROUTES}[cockpit]\n${config}`);
  project.write(change);
  return { run: await prove(user, project, '--gate', gate, ...args), user, project };
}

describe('when the tests catch under a third', () => {
  const weak = FEES['node:test'].with(...cases(node, [[5, 10]]));

  test('the writer is handed the lines once, and then a reviewer rules and is told them', async () => {
    const user = userOf({ claude: [], codex: reviews() });
    user.script('claude', [...edits(weak), done()], [done()]);
    const run = await implement(user, repository(node.files), '--gate', node.gate, '--rounds', '3');
    const LINE = '`src/fee.js:6`: with 7 changed to 8, every test passes';
    expect(user.launches('claude').map(({ brief }) => brief.includes(LINE))).toEqual([false, true]);
    expect(askedOf(user)).toContain('Missed lines');
    expect(user.launches('codex')[0].brief).toContain(LINE);
    expect(run).toMatchObject({ recommendation: 'ship', rounds: { used: 1 } });
  });

  test("with no round, a reviewer's FAIL stops it", async () => {
    expect((await slice(node, weak, { reviewer: objects })).run.recommendation).toBe('fix');
  });

  test("the writer's reason excuses it, as it excuses having no test", async () => {
    const { run, user } = await slice(node, hollow, { says: 'DECISIONS\n- No test: generated — from the price list' });
    expect([run.recommendation, missedIn(run).length, user.launches('codex')]).toEqual(['ship', 5, []]);
  });
});

test('of four changed files, the three that no test checks are named, and block nothing', async () => {
  const others = Object.fromEntries(
    ['b', 'c', 'd'].map((name) => [`src/${name}.js`, 'export const f = (a) => a + 1;\n']),
  );
  const { run } = await slice(node, { ...firm, ...others });
  expect(run.recommendation).toBe('ship');
  expect(run.reason).toMatch(/5 of 8 lines tested.* in src\/b\.js, src\/c\.js, src\/d\.js/);
});

test('a one-line fix whose test misses only the boundary ships, with that line shown', async () => {
  const { run } = await slice(node, node.version('b > 1 ? a + b : a', node.red));
  expect([run.recommendation, missedIn(run)]).toEqual(['ship', ['src/sum.js:2']]);
});

test('a refactor that the earlier tests vouch for is put to a reviewer, and not sent back', async () => {
  const change = { 'src/fee.js': FEE_JS.replace('n * 2', 'n + n') };
  const { run } = await proved(change, { start: firm });
  expect([run.recommendation, resultsOf(run)]).toEqual(['decide', ['caught']]);
});

test('the lines of a script beside the product are not broken', async () => {
  const { run } = await proved({ ...firm, 'scripts/seed.js': 'export const f = (a) => a + 1;\n' });
  expect([run.recommendation, resultsOf(run)]).toEqual(['ship', Array(5).fill('caught')]);
});

test('a test that searches the source catches no mutant', async () => {
  const searches = FEE_JS.split('\n').map((line) => `assert.ok(text.includes(${JSON.stringify(line.trim())}));`);
  const reads = "import fs from 'node:fs';\nconst text = fs.readFileSync('src/fee.js', 'utf8');";
  const { run } = await proved({
    ...firm,
    'test/fee.test.js': nodeTest(reads, `test('a', () => {${searches.join('')}});`),
  });
  expect([run.recommendation, resultsOf(run)]).toEqual(['fix', Array(5).fill('missed')]);
});

test('a mutant that hangs is caught, and one that only a lint refuses is not', async () => {
  const start = {
    'package.json': JSON.stringify({
      type: 'module',
      scripts: { lint: '! grep -q "return 8" src/*', test: 'npm run lint && node --test' },
    }),
  };
  const loops = 'export function up(n) {\n  while (n % 5) {\n    n += 1;\n  }\n  return n;\n}\n';
  const change = {
    ...FEES['node:test'].with(...cases(node, MOST)),
    'src/up.js': loops,
    'test/up.test.js': nodeTest(
      "import { up } from '../src/up.js';",
      node.example('up', 'up(4)', 5),
      node.example('on', 'up(7)', 10),
    ),
  };
  const { run } = await proved(change, { start, gate: 'npm test' });
  expect(missedIn(run)).toEqual(['src/fee.js:6']);
  expect(run.mutants).toContainEqual({
    file: 'src/up.js',
    line: 3,
    change: 'this statement left out',
    result: 'caught',
  });
});

test.each([
  ['every other run', 'runs % 2 === 1'],
  ['twice in three runs', 'runs % 3 !== 0'],
  ['from then on', 'true'],
])('a test that fails %s by itself catches nothing', async (_, fails) => {
  // With no sandbox, since only then can a test keep a tally outside the checkout.
  const tally = JSON.stringify(path.join(scratch(), 'tally'));
  const flaky = `import fs from 'node:fs';\ntest('by chance', () => {
    if (!fs.readFileSync('src/fee.js', 'utf8').includes('//')) return;
    fs.appendFileSync(${tally}, 'x');
    const runs = fs.statSync(${tally}).size - 1;
    assert.ok(runs === 0 || !(${fails}));
  });\n`;
  const change = FEES['node:test'].with(FEES['node:test'].hollow, flaky);
  const { run } = await proved(change, { sandbox: SANDBOXES[1] });
  expect(resultsOf(run)).toHaveLength(5);
  expect(resultsOf(run)).not.toContain('caught');
});

test('what is not tried is said, and never counts as tested', async () => {
  const off = await proved(firm, { config: 'mutant_seconds = 0' });
  expect([off.run.recommendation, off.run.mutants, off.run.reason]).toEqual([
    'ship',
    undefined,
    expect.stringContaining('mutant_seconds is 0'),
  ]);

  const slow = FEES['node:test'].with(
    ...cases(node, ALL),
    "test('slow', () => new Promise((end) => setTimeout(end, 600)));",
  );
  const { run } = await proved(
    { ...slow, 'src/a.kt': 'fun a() = 1\n', 'src/odd.js': 'f(1\n' },
    { config: 'mutant_seconds = 4' },
  );
  expect(resultsOf(run)).toContain('not-tried');
  expect(run.recommendation).toBe('ship');
  for (const said of [/ran out/, /src\/a\.kt [^.]*language/, /src\/odd\.js [^.]*parse/])
    expect(run.reason).toMatch(said);
});

test('it shows its progress and can be cancelled', async () => {
  const slow = FEES['node:test'].with(
    ...cases(node, ALL),
    "test('slow', () => new Promise((end) => setTimeout(end, 2000)));",
  );
  const { run, user, project } = await proved(slow, { args: ['--detach'] });
  const state = path.join(user.env.HOME, '.local/state/harness-cockpit/trees');
  const log = path.join(state, fs.readdirSync(state)[0], 'runs', run.id, 'events.jsonl');
  await until(
    () => fs.existsSync(log) && fs.readFileSync(log, 'utf8').includes('changed lines, 1 of 5'),
    'the first mutant',
  );
  expect(await json(user, project, 'runs', 'cancel', run.id)).toMatchObject({ outcome: 'cancelled' });
  expect(project.read('src/fee.js')).toBe(FEE_JS);
});

test('a missed line is in every format, and an agent can be asked to test it', async () => {
  const { run, user, project } = await proved(FEES['node:test'].with(...cases(node, MOST)));
  const shown = async (...args) => (await user.cockpit(project, 'runs', 'show', run.id, ...args)).stdout;
  expect(await shown()).toMatch(/Missed +src\/fee\.js:6 +with 7 changed to 8, every test passes/);
  expect(await shown('--format', 'markdown')).toContain('- src/fee.js:6: with 7 changed to 8');
  expect(JSON.parse(await shown('--format', 'sarif')).runs[0].results).toMatchObject([
    { ruleId: 'missed-line', locations: [{ physicalLocation: { region: { startLine: 6 } } }] },
  ]);

  project.commit('Fees', { 'src/fee.js': `// Fees.\n${FEE_JS}` });
  const ask = (place) => json(user, project, 'runs', 'test', run.id, place, '--yes');
  expect((await ask('src/fee.js:2')).error).toMatchObject({
    code: 'usage',
    message: expect.stringContaining('not list src/fee.js:2'),
  });
  user.script('codex', objects);
  user.script('claude', [...edits({ 'test/more.test.js': hollow['test/fee.test.js'] }), done()]);
  expect(await ask('src/fee.js:6')).toMatchObject({ recommendation: 'fix', mutants: [{ line: 7, result: 'missed' }] });
  user.script('claude', [...edits({ 'test/more.test.js': firm['test/fee.test.js'] }), done()]);
  project.git('clean', '-f');
  expect(await ask('src/fee.js:6')).toMatchObject({ recommendation: 'ship', mutants: [{ line: 7, result: 'caught' }] });
});

test('the profile can say that a file which looks like a test is code', async () => {
  const { run, user, project } = await proved({ 'spec/fee.js': FEE_JS });
  expect(run.mutants).toBeUndefined();
  await json(user, project, 'profile', '--code-files', 'spec');
  expect(missedIn(await prove(user, project, '--gate', node.gate))).toHaveLength(5);
});
