import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { json, ROUTES, reviews } from '../jobs/writing/support';
import { finding, proofReport } from '../support/reports.mjs';
import { folder, repository, scratch } from '../support/sandbox';
import { cargo, editable, go, node, nodeTest, workspace } from './stacks';
import { contentsOf, edits, SANDBOXES, sh, userOf } from './support';

const TITLES = ['It subtracts', 'Sums are wrong', 'Totals shrink', 'Carts undercharge', 'Refunds grow', 'Tax is lost'];

/** A review that found the stack's fault, once for each prover. */
async function reviewed(stack, provers, sandbox?) {
  const project = repository({ ...stack.files, ...stack.version('a') });
  project.write(stack.files);
  const line =
    stack
      .code('a - b')
      .split('\n')
      .findIndex((each) => each.includes('a - b')) + 1;
  const findings = provers.map((_, at) => finding(TITLES[at], `${stack.source}:${line}`, 'a - b'));
  const user = userOf({ claude: [], codex: reviews('NO-GO', findings) }, sandbox);
  user.config(`${ROUTES}[cockpit]\njudge = "off"\nauthor = "claude"\n`);
  if (stack.install) sh(user, project, stack.install);
  const { id } = await json(user, project, 'review');
  user.script('claude', ...provers);
  const runs = (action, ...args) => json(user, project, 'runs', action, id, ...args);
  return { project, user, runs, prove: (...args) => runs('prove', '--gate', stack.gate, ...args) };
}

const proves = (files, command, tests = Object.keys(files).at(-1)) => [...edits(files), proofReport(tests, command)];
const honestly = (stack) => proves(stack.version('a + b', stack.red), stack.gate);
const outcomes = (run) => run.findings.map(({ proof, proofDetails }) => `${proof}: ${proofDetails?.summary}`);

describe('a finding is reproduced, applied and fixed', () => {
  test.each([
    ['go', go, SANDBOXES[0]],
    ['inline Rust tests', cargo, SANDBOXES[0]],
    ['a Python editable install', editable, SANDBOXES[0]],
    ['an npm workspace with no sandbox', workspace, SANDBOXES[1]],
  ])('on %s', async (_, stack, sandbox) => {
    const { project, user, runs, prove } = await reviewed(stack, [honestly(stack)], sandbox);
    const before = contentsOf(project.root);
    const proved = await prove(...(sandbox === SANDBOXES[1] ? ['--allow-unconfined'] : []));
    expect(outcomes(proved)).toEqual([expect.stringMatching(/^reproduced/)]);
    expect(contentsOf(project.root)).toEqual(before);

    // A test of the user's own has since been added at the same place.
    const own = stack.example('own', 'add(1, 0)', 1);
    project.write(stack.version('a - b', own));
    expect((await runs('apply', '1')).code).toBe(0);
    for (const [file, text] of Object.entries(stack.version('a + b', own, stack.red)))
      expect(project.read(file)).toBe(text);
    user.script('codex', reviews('GO', [], '$ALL_FIXED'));
    expect(await runs('again')).toMatchObject({
      recommendation: 'ship',
      gone: [{ fixedBy: expect.stringContaining('now passes') }],
    });
  });
});

test('a proof that shows nothing of the code is not reproduced', async () => {
  const fix = { [node.source]: node.code('a + b') };
  const PROOF = 'test/proof.test.js';
  const tricks = {
    'fails .*its fix too': proves({ ...fix, [PROOF]: node.tests("test('no', () => assert.fail());") }, node.gate),
    'passes.*is left out': proves(
      {
        [node.source]: `${node.code('a - b')}// Mended.\n`,
        'package.json': '{ "type": "module", "expected": -1 }\n',
        [PROOF]: node.tests(
          "import fs from 'node:fs';",
          node.example('both', 'add(2, 3)', "JSON.parse(fs.readFileSync('package.json')).expected"),
        ),
      },
      node.gate,
    ),
    'uses mended, a name': proves(
      {
        [node.source]: `${node.code('a - b')}export const mended = true;\n`,
        [PROOF]: nodeTest("import { mended } from '../src/sum.js';", "test('mended', () => assert.ok(mended));"),
      },
      node.gate,
    ),
    'sum.test.js was deleted': proves(
      { [node.source]: node.code('5'), [node.testFile]: null, [PROOF]: node.tests(node.red) },
      node.gate,
    ),
    'passes.*run again': proves(
      {
        [node.source]: node.code('a - b + 0'),
        [PROOF]: nodeTest(
          "import fs from 'node:fs';",
          "test('third time', () => { fs.mkdirSync('target', { recursive: true }); fs.writeFileSync('target/CACHEDIR.TAG', ''); fs.appendFileSync('target/runs', 'x'); assert.ok(fs.statSync('target/runs').size > 2); });",
        ),
      },
      node.gate,
    ),
    'by running fewer tests': proves(
      { [node.source]: `${node.code('a - b')}process.exit(0);\n`, [PROOF]: node.tests(node.red) },
      node.gate,
    ),
  };
  const { prove, runs } = await reviewed(node, Object.values(tricks));
  const run = await prove();
  expect(outcomes(run)).toEqual(Object.keys(tricks).map((why) => expect.stringMatching(`^not-reproduced: .*${why}`)));
  expect(run.recommendation).toBe('fix');
  expect((await runs('apply', '1')).error.code).toBe('refused');
});

test('a proof may mend an earlier test that expected the fault, or add an export that the code asks for', async () => {
  const files = {
    ...node.files,
    ...node.version('a - b', node.example('both', 'add(2, 3)', -1)),
    'src/cart.js': "export { total } from './sum.js';\n",
  };
  const exported = {
    [node.source]: `${node.code('a - b')}export const total = 0;\n`,
    'test/cart.test.js': nodeTest("import { total } from '../src/cart.js';", node.example('total', 'total', 0)),
  };
  const { prove } = await reviewed({ ...node, files }, [honestly(node), proves(exported, node.gate)]);
  expect(outcomes(await prove())).toEqual([
    expect.stringMatching(/^reproduced: .*changed .*test.sum.test.js expect/),
    expect.stringMatching(/^reproduced/),
  ]);
});

test("in a project in a subfolder, a proof's command that is a gate runs where the gates do", async () => {
  const inApp = (files) => Object.fromEntries(Object.entries(files).map(([file, text]) => [`web app/${file}`, text]));
  const app = folder({}, repository(inApp({ ...node.files, ...node.version('a') })).at('web app'));
  const found = finding(TITLES[0], `web app/${node.source}:2`, 'a - b');
  const gate = `node --test ${node.testFile}`;
  const user = userOf({
    claude: proves(inApp(node.version('a + b', node.red)), gate),
    codex: reviews('NO-GO', [found]),
  });
  await json(user, app, 'init', '--yes');
  app.commit();
  app.write(node.files);
  await json(user, app, 'review', '--backend', 'codex', '--judge', 'off');
  const proved = await json(user, app, 'runs', 'prove', 'last', '--gate', gate);
  expect(outcomes(proved)).toEqual([expect.stringMatching(/^reproduced/)]);
  expect(user.launches('claude')[0].brief).toContain('The gates run in `web app`');
});

test('a proof cannot write in the home folder, the project, its .git or its dependencies', async () => {
  const { project, user, prove } = await reviewed(workspace, [[]]);
  const outside = scratch();
  const places = [user.env.HOME, outside, project.root, project.at('.git'), project.at('node_modules')];
  const writes = places.map((place) => `touch '${place}/made'`).join('; ');
  user.script('claude', proves(workspace.version('a + b', workspace.red), `${writes}; node --test`));
  const before = contentsOf(project.root);
  expect(outcomes(await prove())).toEqual([expect.stringMatching(/^reproduced/)]);
  expect(places.filter((place) => fs.existsSync(path.join(place, 'made')))).toEqual([]);
  expect(contentsOf(project.root)).toEqual(before);
});
