import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { pruneRuns } from '../../../src/history/prune';
import { openProject } from '../../../src/runs/project';
import { findSandbox } from '../../../src/sandbox/find';
import { windows } from '../../support/platform';
import { finding, proofReport } from '../../support/reports.mjs';
import { repository } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { json, ROUTES, reviews, write } from '../writing/support';
import { testOf } from './support';

const BULK = 'src/bulk.js';
const code = (compare = '>', rest = '') =>
  `// Prices.\nexports.isBulk = (n) => n ${compare} 10;\n\n\n\n\nexports.rate = 0.5;\n${rest}`;
const ten = (severity = 'high') =>
  finding('Ten is no bulk order', `${BULK}:2`, 'exports.isBulk = (n) => n > 10;', severity);
const RATE = finding('The rate is ten times too high', `${BULK}:7`, 'exports.rate = 0.5;');
const PROVES = [
  write('test/ten.test.js', testOf('isBulk(10)')),
  write(BULK, code('>=')),
  proofReport('test/ten.test.js'),
];
const SILENT = reviews();
const ALL_FIXED = reviews('GO', [], '$ALL_FIXED');
const STILL_THERE = reviews('GO', [], 'EARLIER\n- E1: still there');

async function reviewed(findings, committed = {}) {
  const project = repository({ 'test/bulk.test.js': testOf('!isBulk(1)'), ...committed });
  project.write({ [BULK]: code() });
  const user = standIn({ claude: PROVES, codex: reviews('NO-GO', findings) });
  user.config(`${ROUTES}[cockpit]\njudge = "off"\nauthor = "claude"\n`);
  const cockpit = (...args) => json(user, project, ...args);
  const answering = (script, ...args) => {
    user.script('codex', script);
    return cockpit(...args);
  };
  const { id } = await cockpit('review');
  return {
    project,
    user,
    id,
    cockpit,
    answering,
    prove: () => cockpit('runs', 'prove', id, '1', '--gate', 'node --test'),
    open: async () => (await cockpit('findings')).findings.map(({ line }) => line).sort(),
    asked: () =>
      user
        .launches('codex')
        .at(-1)
        .brief.match(/^- E\d+: /gm)?.length ?? 0,
  };
}

describe.runIf(findSandbox(process.env).kind !== 'none')('a reproduced finding', () => {
  test('is open again once its Apply is undone, and the next review runs its test', async () => {
    const { id, cockpit, answering, prove, open } = await reviewed([ten()]);
    await prove();
    const apply = await cockpit('runs', 'apply', id);
    const applied = (await cockpit('runs', 'show', id)).findings;
    const fixed = await answering(ALL_FIXED, 'runs', 'again', id);
    expect(fixed).toMatchObject({ recommendation: 'ship', gone: [{ id: '1' }] });

    await cockpit('runs', 'undo', apply.id, '--yes');
    const [undone, first] = [await cockpit('runs', 'show', fixed.id), await cockpit('runs', 'show', id)];
    expect(await answering(ALL_FIXED, 'review')).toMatchObject({
      recommendation: 'fix',
      findings: [{ since: 'still-there', proof: 'reproduced' }],
    });
    expect(undone).toMatchObject({ gone: [], reopened: [{ id: '1', run: id }] });
    expect(applied).toMatchObject([{ applied: true, proofDetails: { appliedIn: apply.id } }]);
    expect(first.findings[0].applied).toBe(false);
    expect(first.findings[0].proofDetails.appliedIn).toBeUndefined();
    expect(await open()).toEqual([2]);

    await cockpit('runs', 'apply', 'last');
    expect((await answering(ALL_FIXED, 'review')).recommendation).toBe('ship');
    expect(await open()).toEqual([]);
  });

  test.each([
    ['its file', ['review', BULK]],
    ['a selection', ['review', `${BULK}:3-5`]],
    ['an audit', ['audit']],
  ])('and its neighbour outlast a wrong edit and a review of %s', async (_, args) => {
    const { project, answering, prove, open, asked } = await reviewed([ten(), RATE]);
    await prove();
    project.write({ [BULK]: `\n${code('> 1 +')}` });
    const script = [{ read: `$EXCHANGE/files/${BULK}` }, ...SILENT];
    expect(await answering(script, ...args)).toMatchObject({
      recommendation: 'fix',
      findings: [
        { line: 3, since: 'still-there', proof: 'reproduced' },
        { line: 8, since: 'not-rechecked' },
      ],
    });
    expect(asked()).toBe(2);
    expect(await open()).toEqual([3, 8]);
  });

  test('of any grade comes back when its fix is broken in a new way, until it is dismissed', async () => {
    const { project, cockpit, answering, prove, asked } = await reviewed([ten('low')]);
    await prove();
    project.write({ [BULK]: code('>=') });
    await answering(ALL_FIXED, 'review');
    project.write({ [BULK]: code('>=', 'exports.more = 1;\n') });
    expect(await answering(SILENT, 'review')).toMatchObject({ recommendation: 'ship', findings: [] });
    project.write({ [BULK]: code('>= 1 +') });
    const broken = await answering(SILENT, 'review');
    expect(broken).toMatchObject({ recommendation: 'fix', findings: [{ proof: 'reproduced' }] });
    await cockpit('runs', 'dismiss', broken.id, '1', '--reason', 'Bulk starts at eleven now');
    expect([(await answering(SILENT, 'review')).recommendation, asked()]).toEqual(['ship', 0]);
  });

  test('whose test once passed has it run again', async () => {
    const { project, answering, prove } = await reviewed([ten()]);
    await prove();
    project.write({ [BULK]: code('>=') });
    expect((await answering(SILENT, 'review')).findings).toMatchObject([{ proof: 'not-reproduced' }]);
    project.write({ [BULK]: code('> 1 +') });
    expect((await answering(ALL_FIXED, 'review')).findings).toMatchObject([{ proof: 'reproduced' }]);
  });
});

describe.skipIf(windows)("a checkout's open findings", () => {
  test('a review of another file ships, and names them in place of "Go ahead"', async () => {
    const { project, id, cockpit, answering, asked } = await reviewed([RATE]);
    project.write({ 'src/other.js': 'exports.other = 1;\n' });
    const other = await answering(SILENT, 'review', 'src/other.js');
    expect(other.reason).not.toContain('Go ahead');
    expect(other).toMatchObject({ recommendation: 'ship', openElsewhere: [{ run: id, findingId: '1', file: BULK }] });
    expect(asked()).toBe(0);
    await cockpit('runs', 'dismiss', id, '1', '--reason', 'It is a sale');
    expect((await cockpit('runs', 'show', other.id)).reason).toContain('Go ahead and commit');
  });

  test('each is listed once, with its mark, however many reviews carry it', async () => {
    const { project, user, id, cockpit, answering } = await reviewed([RATE]);
    await cockpit('runs', 'accept', id, '1');
    await answering(reviews('NO-GO', [RATE]), 'review');
    const last = await answering(STILL_THERE, 'review', BULK);
    await answering([{ exit: 1 }], 'review');
    expect(await cockpit('findings')).toMatchObject({ code: 1, findings: [{ run: last.id, state: 'accepted' }] });
    expect((await user.cockpit(project, 'findings')).stdout).toContain(`${BULK}:7`);
  });

  test.each([
    ['a new line', { [BULK]: code().replace('exports.rate = 0.5;\n', '') }],
    ['a changed line', { [BULK]: code().replace('0.5', '0.05') }],
  ])('one on %s leaves with a revert, and returns with its code', async (_, committed) => {
    const { project, answering, open, asked } = await reviewed([RATE], committed);
    project.git('checkout', BULK);
    expect(await open()).toEqual([]);
    project.write({ [BULK]: `// Other work.\n${committed[BULK]}` });
    expect([(await answering(SILENT, 'review')).recommendation, asked()]).toEqual(['ship', 0]);
    project.write({ [BULK]: code() });
    expect(await open()).toEqual([7]);
    fs.rmSync(project.at(BULK));
    expect(await open()).toEqual([]);
  });

  test.each([
    ['on its line', { [BULK]: code().replace('0.5', '0.05') }],
    ['far from its line', { [BULK]: `'use tenths';\n${code()}` }],
    ['in another file', { 'src/tenth.js': 'exports.tenth = 0.1;\n' }],
  ])('a fix %s that is taken out brings it back, through other edits', async (_, fix) => {
    const { project, answering, open } = await reviewed([RATE]);
    project.write(fix);
    await answering(reviews('GO', [], 'EARLIER\n- E1: fixed — see tenth.js'), 'review');
    project.write({ [BULK]: `${project.read(BULK)}exports.more = 1;\n` });
    expect(await open()).toEqual([]);
    fs.rmSync(project.at('src/tenth.js'), { force: true });
    project.write({ [BULK]: code('>', 'exports.more = 1;\n') });
    expect(await open()).toEqual([7]);
  });

  test('one in committed code stays when an edit that did not mend it is taken back', async () => {
    const { project, answering, open } = await reviewed([RATE]);
    project.commit();
    project.write({ [BULK]: code().replace('0.5', '0.50') });
    expect(await open()).toEqual([7]);
    await answering(STILL_THERE, 'review');
    project.git('checkout', BULK);
    expect(await open()).toEqual([7]);
  });

  test('a review of other code cannot settle it, and a rename does not hide it', async () => {
    const { project, answering, open, asked } = await reviewed([RATE]);
    project.write({ [BULK]: code().replace('0.5', '0.05') });
    project.git('add', BULK);
    project.write({ [BULK]: code() });
    expect((await answering(ALL_FIXED, 'review', '--staged')).reopened).toHaveLength(1);
    expect(await open()).toEqual([7]);
    project.commit();
    project.git('mv', BULK, 'src/prices.js');
    expect((await answering(STILL_THERE, 'review')).findings).toMatchObject([{ file: 'src/prices.js' }]);
    expect([asked(), await open()]).toEqual([1, [7]]);
  });

  test('one that was raised while a review ran holds that review back', async () => {
    const { project, id, cockpit, answering } = await reviewed([RATE]);
    await cockpit('runs', 'dismiss', id, '1', '--reason', 'It is a sale');
    const stopped = await answering([{ exit: 1 }], 'review');
    project.write({ 'notes.txt': 'Other work.\n' });
    await answering(reviews('NO-GO', [ten()]), 'review');
    expect(await answering(SILENT, 'runs', 'resume', stopped.id, '--backend', 'codex')).toMatchObject({
      recommendation: 'decide',
      findings: [{ line: 2, since: 'not-rechecked' }],
    });
  });

  test('pruning loses no high finding, and no word that another was fixed', async () => {
    const { project, user, answering, open } = await reviewed([
      ten(),
      finding('It is never read', 'test/bulk.test.js:1', 'const { isBulk }'),
    ]);
    project.write({ [BULK]: code('>=') });
    await answering(ALL_FIXED, 'review', BULK);
    project.write({ 'src/other.js': 'exports.other = 1;\n' });
    await answering(SILENT, 'review', 'src/other.js');
    await pruneRuns(await openProject(project.root, user.env), { keepRuns: 1, keepDays: 0 });
    expect(await open()).toEqual([1]);
  });
});
