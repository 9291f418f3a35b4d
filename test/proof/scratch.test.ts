import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { implement, ROUTES } from '../jobs/writing/support';
import { done } from '../support/reports.mjs';
import { repository, scratch } from '../support/sandbox';
import { editable, node, workspace } from './stacks';
import { contentsOf, edits, experiments, prove, SANDBOXES, sh, userOf } from './support';

describe.each(Object.entries({ 'an npm workspace': workspace, 'a Python editable install': editable }))(
  '%s',
  (_, stack) => {
    test('is tested against the scratch code, and the project is left as it was', async () => {
      const project = repository(stack.files);
      sh(userOf({}), project, stack.install);
      for (const sandbox of SANDBOXES) {
        const user = userOf({}, sandbox);
        // Were the project's own code loaded, the new test would pass without the fix too.
        project.write(stack.version('a + b', stack.red));
        const before = contentsOf(project.root);
        const tested = await prove(user, project, '--gate', stack.gate);
        expect(experiments(tested), sandbox).toEqual({
          'tests-ran': 'passed',
          'tests-notice': 'passed',
          'old-tests': 'passed',
        });
        expect(tested.code).toBe(0);
        expect(contentsOf(project.root)).toEqual(before);

        project.write(stack.version('a + b'));
        const untested = await prove(user, project, '--gate', stack.gate);
        expect(experiments(untested)['tests-notice'], sandbox).toBe('failed');
        expect(untested.code).toBe(1);
      }
    });
  },
);

test.each(SANDBOXES)('tests of an earlier build are not trusted, %s', async (sandbox) => {
  const fixed = node.version('a + b', node.red);
  const ofBuild = (files) => ({ ...files, [node.testFile]: files[node.testFile].replace('../src/', '../dist/') });
  const project = repository({ ...ofBuild(node.files), '.gitignore': 'dist\n' });
  project.write({ ...ofBuild(fixed), 'dist/sum.js': fixed[node.source] });
  const run = await prove(userOf({}, sandbox), project, '--gate', node.gate);
  expect(experiments(run)['tests-notice']).toBe('not-run');
  expect(run.recommendation).not.toBe('ship');
});

test.each(['\n', '\r\n'])("under a repository's own core.autocrlf, the tests see the line ends %j", async (end) => {
  const reads = `process.exitCode = require('node:fs').readFileSync('rows.txt', 'utf8') === ${JSON.stringify(`a${end}`)} ? 0 : 1;\n`;
  const project = repository({ ...node.files, 'rows.txt': 'a\n', 'test/rows.test.cjs': reads });
  project.git('config', 'core.autocrlf', 'true');
  if (end !== '\n') sh(userOf({}), project, 'git ls-files -z | xargs -0 rm && git checkout .');
  project.write(node.version('a + b', node.red));
  expect((await prove(userOf({}), project, '--gate', node.gate)).recommendation).toBe('ship');
});

test('in SARIF, each failed experiment has a place', async () => {
  const project = repository({ ...node.files, ...node.version('a - b', node.red) });
  project.write(node.version('a * 1 - b'));
  const { json: log } = await userOf({}).cockpit(project, 'prove', '--gate', node.gate, '--format', 'sarif');
  const placed = log.runs[0].results.map(({ ruleId, locations }) => [
    ruleId,
    locations?.[0].physicalLocation.artifactLocation.uri,
  ]);
  expect(placed).toEqual([
    ['verdict/fix', undefined],
    ['check/tests-ran', node.testFile],
    ['check/tests-notice', node.source],
    ['check/old-tests', node.testFile],
    ['check/tests-kept', node.testFile],
    ['missed-line', node.source],
  ]);
});

test('tests that are simply red are not put down to the sandbox, and Markdown shows them as code', async () => {
  const project = repository(node.files);
  project.write(node.version('a * b'));
  const { stdout } = await userOf({}).cockpit(project, 'prove', '--gate', node.gate, '--format', 'markdown');
  expect(stdout).toMatch(/in your project too.*\n\n> ```\n> not ok/);
});

test('beside the broken lines, the experiments add three runs of the test gate at most, and none of a lint', async () => {
  const tally = path.join(scratch(), 'tally');
  const scripts = { lint: `echo lint >> ${tally}`, test: `echo test >> ${tally} && node --test` };
  const project = repository({ ...node.files, 'package.json': JSON.stringify({ type: 'module', scripts }) });
  // With no sandbox, since only then can a gate keep a tally outside the checkout.
  const user = userOf({ claude: [] }, SANDBOXES[1]);
  user.config(`${ROUTES}[cockpit]\nmutant_seconds = 0\n`);
  const runsOf = async (change, says = '') => {
    fs.writeFileSync(tally, '');
    user.script('claude', [...edits(change), done(says)]);
    const run = await implement(user, project, '--gate', 'npm run lint', '--gate', 'npm test');
    expect(run.recommendation, run.reason).toBe('ship');
    project.commit();
    const lines = fs.readFileSync(tally, 'utf8').split('\n');
    expect(lines.filter((line) => line === 'lint')).toHaveLength(1);
    return lines.filter((line) => line === 'test').length - 1;
  };
  const refactor = (sum, ...names) => [
    node.version(sum, node.red, ...names.map((name) => node.example(name, 'add(1, 0)', 1))),
    'DECISIONS\n- No test: refactor — same sums',
  ];
  // The first slice has a baseline to take, and the first that no test notices has the checkout to vouch for.
  expect(await runsOf(node.version('a + b', node.red))).toBeLessThanOrEqual(4);
  expect(await runsOf(...refactor('b + a', 'one'))).toBeLessThanOrEqual(4);
  expect(await runsOf(...refactor('0 + a + b', 'one', 'unit'))).toBeLessThanOrEqual(3);
});
