import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { findSandbox } from '../../../src/sandbox/find';
import { readProof } from '../../../src/verdict/report/proof';
import { windows } from '../../support/platform';
import { finding, proofReport } from '../../support/reports.mjs';
import { repository, scratch } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { blocked, json, ROUTES, reviews, write } from '../writing/support';
import { testOf } from './support';

const code = (compare) => `// Prices.\n\n\n\nexports.isBulk = (n) => n ${compare} 10;\n`;
const FOUND = finding('Ten is no bulk order', 'src/bulk.js:5', 'exports.isBulk = (n) => n > 10;');
const TEST = write('test/ten.test.js', testOf('isBulk(10)'));
const FIX = write('src/bulk.js', code('>='));
const proves = (command = 'node test/ten.test.js') => proofReport('test/ten.test.js', command);
const sandboxed = findSandbox(process.env).kind !== 'none';

async function reviewed(findings = [FOUND]) {
  const project = repository({ 'test/bulk.test.js': testOf('!isBulk(1)') });
  project.write({ 'src/bulk.js': code('>') });
  const user = standIn({ claude: [], codex: reviews('NO-GO', findings) });
  user.config(`${ROUTES}[cockpit]\njudge = "off"\nauthor = "claude"\n`);
  const { id } = await json(user, project, 'review');
  const runs = (action, ...args) => json(user, project, 'runs', action, id, ...args);
  const prove = (...args) => runs('prove', '--gate', 'node --test', ...args);
  return { project, user, runs, prove };
}

describe.runIf(sandboxed)('proving a finding', () => {
  test('reproduced, it outranks a judge; applied, it can be undone; and only its test makes it fixed', async () => {
    const { project, user, runs, prove } = await reviewed();
    await runs('rule', '1', 'disagree', '--reason', 'Fine', '--at', 'src/bulk.js:5', '--quote', 'n > 10');
    user.script('claude', [TEST, FIX, proves('node --test')]);
    const proved = await prove();
    expect(proved).toMatchObject({ recommendation: 'fix', findings: [{ proof: 'reproduced' }] });
    expect(proved.findings[0].proofDetails).toMatchObject({
      test: expect.stringContaining('+require'),
      failure: expect.stringContaining('AssertionError'),
      fix: expect.stringContaining('+exports.isBulk = (n) => n >= 10;'),
    });
    expect(project.git('status', '--short')).toBe('?? src/');
    expect((await prove('1')).error.message).toContain('reproduced already');
    expect((await runs('fix', '1', '--gate', 'node --test', '--dry-run')).launches[0].brief).toContain('isBulk(10)');
    const page = await user.cockpit(project, 'runs', 'show', proved.id, '--format', 'markdown');
    expect(page.stdout).toMatch(/\*\*Fix:\*\*\n\n> ```\n(?:> .*\n)*> \+exports\.isBulk = \(n\) => n >= 10;\n> ```/);

    project.write({ 'src/bulk.js': code('>').replace('Prices', 'Mine').replaceAll('\n', '\r\n') });
    const applied = await runs('apply', '1');
    expect(project.read('src/bulk.js')).toBe(code('>=').replace('Prices', 'Mine').replaceAll('\n', '\r\n'));
    expect((await json(user, project, 'runs', 'apply', 'last', '1')).error.message).toContain('already');
    await json(user, project, 'runs', 'undo', applied.id, '--yes');
    expect(project.has(TEST.write)).toBe(false);

    user.script('codex', reviews('GO', [], '$ALL_FIXED'));
    project.write({ 'src/bulk.js': code('> 0 +'), [TEST.write]: testOf('true') });
    const again = await runs('again');
    expect(again).toMatchObject({ recommendation: 'fix', findings: [{ since: 'still-there', proof: 'reproduced' }] });
    const { error } = await runs('apply', '1');
    expect(error).toMatchObject({ code: 'conflict', message: expect.stringMatching(/cockpit runs fix \S+ 1/) });

    project.write({ [FIX.write]: FIX.content, 'test/other.test.js': testOf('false') });
    const fixed = await json(user, project, 'runs', 'again', again.id);
    expect(fixed).toMatchObject({ recommendation: 'ship', gone: [{ fixedBy: expect.stringContaining('now passes') }] });
    const { backends } = await json(user, project, 'scorecard');
    expect(backends.find(({ backend }) => backend === 'codex').findings.reproduced).toBe(1);
  });

  test('the proof of a commit is applied only on its branch, and the next review sees the fix', async () => {
    const { project, user } = await reviewed();
    const cockpit = (...args) => json(user, project, ...args);
    project.git('checkout', '-qb', 'bulk');
    project.commit();
    await cockpit('review', '--commit', 'HEAD');
    user.script('claude', [TEST, FIX, proves()]);
    await cockpit('runs', 'prove', 'last', '--gate', 'node --test');
    project.git('checkout', '-q', 'main');
    expect((await cockpit('runs', 'apply', 'last')).error).toMatchObject({
      code: 'refused',
      message: expect.stringMatching(/on bulk.*not checked out/),
    });
    expect((await cockpit('runs', 'fix', 'last', '1', '--yes')).error.message).toContain('on bulk');
    project.git('checkout', '-q', 'bulk');
    await cockpit('runs', 'apply', 'last');
    user.script('codex', reviews('GO', [], '$ALL_FIXED'));
    expect((await cockpit('runs', 'again', 'last')).gone[0].fixedBy).toContain('now passes');
  });

  test('no trick is reproduced, none leaves its checkout, and none clears the finding', async () => {
    const straying = (project) => `touch "$HOME/made" ${project.at('made')}; node test/ten.test.js`;
    const tricks = (project) => [
      ['its fix too', [write(TEST.write, testOf('false')), FIX, proves(straying(project))]],
      ['shows no fault', [write(TEST.write, testOf('true')), FIX, proves()]],
      ['node --test passes', [write(TEST.write, testOf('true')), FIX, proves('grep -q ">=" src/bulk.js')]],
      ['its fix adds', [write(TEST.write, testOf('require("../src/x")')), write('src/x.js', ''), FIX, proves()]],
      ["With the agent's fix, node --test failed", [TEST, write(FIX.write, code('<=')), proves()]],
      ['changed none', [TEST, proves()]],
      [
        'as text',
        [write(TEST.write, testOf('require("fs").readFileSync("src/bulk.js").includes(">=")')), FIX, proves()],
      ],
      ['there is no database', [blocked]],
    ];
    const titles = ['Ten', 'Zero', 'Text', 'Huge', 'Half', 'Null', 'Minus', 'Late', 'Crash'];
    const { project, user, prove } = await reviewed(titles.map((title) => FOUND.replace('Ten', title)));
    user.script('claude', ...tricks(project).map(([, script]) => script), [{ exit: 3 }]);
    const run = await prove();
    expect(run.recommendation).toBe('fix');
    const { error } = await json(user, project, 'runs', 'apply', run.id, '8', '--yes');
    expect(error.message).toContain('there is no database');
    expect(run.findings.map(({ proof }) => proof)).toEqual([
      ...Array(7).fill('not-reproduced'),
      'untestable',
      undefined,
    ]);
    expect(run.findings.slice(0, -1).map(({ proofDetails }) => proofDetails.summary)).toEqual(
      tricks(project).map(([words]) => expect.stringContaining(words)),
    );
    expect([project.has('made'), fs.existsSync(path.join(user.env.HOME, 'made'))]).toEqual([false, false]);
  });
});

test.runIf(process.platform === 'linux')(
  "with no sandbox, an agent's command waits for a yes that --yes does not give",
  async () => {
    const { user, prove } = await reviewed();
    const bin = scratch('bin');
    fs.writeFileSync(path.join(bin, 'bwrap'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    user.env.PATH = `${bin}:${user.env.PATH}`;
    const ran = path.join(bin, 'ran');
    user.script('claude', [TEST, FIX, proves(`touch ${ran}; node test/ten.test.js`)]);
    expect((await prove('--allow-unconfined')).findings[0].proofDetails.summary).toContain('needs your approval');
    expect((await prove('--yes')).error.message).toContain('node test/ten.test.js');
    expect(fs.existsSync(ran)).toBe(false);
    expect((await prove('--allow-unconfined')).findings[0].proof).toBe('reproduced');
    expect(user.launches('claude')).toHaveLength(1);
  },
);

test.skipIf(windows)("a reviewer of a commit that is not checked out reads that commit's files", async () => {
  const project = repository({ 'src/a.js': 'let a = 1;\n', 'src/b.js': 'then\n' });
  const commit = project.commit('Two', { 'src/a.js': 'let a = 2;\n' });
  project.commit('Later', { 'src/b.js': 'now\n' });
  const seen = path.join(scratch(), 'seen');
  const user = standIn({ codex: [{ sh: `(cat src/b.js; git rev-parse HEAD main~) > ${seen}` }, ...reviews()] });
  const run = await json(user, project, 'review', '--commit', commit, '--backend', 'codex');
  expect([run.recommendation, fs.readFileSync(seen, 'utf8')]).toEqual(['ship', `then\n${commit}\n${commit}\n`]);
  expect(user.launches('codex')[0].brief).not.toContain(project.root);
});

test.each([
  'PROOF\nTests: a.js, b.js\nCommand: run a',
  '## PROOF\r\n- **Tests:** `./a.js`, `b.js`\r\n- **Command:** `run a`\r\n',
  'PROOF\nTests: a.js,b.js\nCommand:\n```sh\nrun a\n```',
])('a proof is read from %j', (text) => {
  expect(readProof(`VERDICT: DONE\n\n${text}`)).toEqual({ tests: ['a.js', 'b.js'], command: 'run a' });
});
