import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { prepareReview } from '../../../src/jobs/review';
import { healthy, NEXT } from '../../cockpit/project';
import { windows } from '../../support/platform';
import { repository } from '../../support/sandbox';
import { until } from '../../support/until.mjs';
import { answering, check, inFull } from '../writing/support';
import { AFTER, APPROVES, changedProject, finding, READ, report, scene } from './support';

const GO = { report: report('GO') };
const text = (name, count) =>
  Array.from({ length: count }, (_, at) => `export const ${name}_${at} = compute(${at}, 'of ${name}');\n`).join('');

/** 40 new files, of `lines` lines each. */
function wide(lines, folders = ['src']) {
  const project = repository({ 'README.md': 'Hello\n' });
  project.write(
    Object.fromEntries(
      Array.from({ length: 40 }, (_, at) => [`${folders[at % folders.length]}/m${at}.js`, text(`m${at}`, lines)]),
    ),
  );
  return project;
}

describe.skipIf(windows)('an approval of what was not read', () => {
  test('is unverified when its only command printed nothing, after one request to read', async () => {
    const { review, user, project } = scene([{ sh: 'git diff HEAD' }, GO]);
    project.commit();
    const run = await review('--commit', 'HEAD');
    expect(run).toMatchObject({ recommendation: 'unverified', exit: 3, unread: ['src/a.ts'] });
    expect(user.launches('codex')).toHaveLength(2);
  });

  test('names the files, and ships once the same session has read them', async () => {
    const { review, user, cockpit } = scene([], { project: wide(3) });
    user.script('codex', [{ read: 'src/m7.js' }, GO]);
    const lazy = await review();
    expect(lazy.recommendation).toBe('decide');
    expect(check(lazy, 'read-the-change').detail).toMatch(/^the reviewer read 1 of 40 files.*src\/m0\.js/);
    expect(lazy.unread).toHaveLength(39);

    user.script('claude', [{ read: 'src/m7.js' }, GO], [{ readParts: true }, GO]);
    const { stdout, stderr, code } = await cockpit('review', '--backend', 'claude');
    expect([code, stdout]).toEqual([0, expect.stringMatching(/240 tokens[\s\S]*read 40 of 40 files/)]);
    expect(stderr).toContain('Asking Claude once more, to read the 39 files');
    const [first, second] = user.launches('claude');
    expect(second.args).toEqual(
      expect.arrayContaining(['--resume', first.args[first.args.indexOf('--session-id') + 1]]),
    );
    expect([second.brief.includes('`src/m8.js`'), second.brief.includes('`src/m7.js`')]).toEqual([true, false]);
  });

  test('comes of one cat of a large diff, and not of reading its parts', async () => {
    const { review, user } = scene([READ, GO], { project: wide(140) });
    expect((await review()).recommendation).toBe('decide');
    user.script('claude', [{ readParts: true }, GO]);
    expect((await review('--backend', 'claude')).recommendation).toBe('ship');
    expect(user.launches('claude')).toMatchObject([{ brief: expect.stringMatching(/it comes in \d+ parts/) }]);
  });

  test('is foreseen for a change that no model could read, which can be narrowed', async () => {
    const { user, project, cockpit } = scene(APPROVES, { project: wide(700, ['api', 'api', 'api', 'web']) });
    expect((await cockpit('review', '--dry-run')).stderr).toMatch(/1\.\d MB to read.*Name some paths/);
    const context = await answering(user, project, 'web');
    const { facts, warning } = await prepareReview(context, { target: { kind: 'uncommitted' } });
    expect([context.asked[0].title, facts.subject.files.length, warning]).toEqual([
      expect.stringContaining('more than a model'),
      10,
      undefined,
    ]);
  });

  test('an image or a font is named, and is no obstacle; another binary is', async () => {
    const { review, project } = scene();
    project.write({ 'logo.png': Buffer.from([0, 1]), 'type.woff2': Buffer.from([0, 2]) });
    expect(await review()).toMatchObject({ recommendation: 'ship', subject: { leftOut: [{ path: 'logo.png' }, {}] } });
    project.write({ 'tool.bin': Buffer.from([0, 3]) });
    expect((await review()).recommendation).toBe('decide');
  });
});

describe.skipIf(windows)('a report outside the layout', () => {
  const CHATTY = {
    report: '**Findings**\nNone.\n\n**Verified**\nThe constant is exported (src/a.ts:2).\n\nVERDICT: GO',
  };
  async function after(...turns) {
    const made = scene();
    made.user.script('codex', ...turns);
    return { ...made, run: await made.review(), launches: made.user.launches('codex') };
  }

  test('ships once restated, and both reports are kept', async () => {
    const { run, launches, store } = await after([READ, CHATTY], [GO]);
    expect(run).toMatchObject({ recommendation: 'ship', findings: [] });
    expect(check(run, 'findings-read').detail).toMatch(/first report .*The constant is exported/);
    expect(launches[1].brief).toMatch(/> The constant is exported[\s\S]*Do not review again/);
    const kept = ['report-1.md', 'report.md'].map((name) => fs.readFileSync(store.path(run.id, name), 'utf8'));
    expect(kept).toEqual([CHATTY.report, GO.report]);
  });

  test('gets one turn for that and its reading together, and is then shown', async () => {
    const { run, launches, cockpit } = await after([CHATTY], [READ, CHATTY]);
    expect(launches).toHaveLength(2);
    expect(launches[1].brief).toMatch(/have not reached you[\s\S]*Restate/);
    expect(run).toMatchObject({ recommendation: 'decide', findings: [] });
    expect((await cockpit('runs', 'show', 'last')).stdout).toMatch(/Extra text.*The constant is exported/);
  });

  test.each([
    ['crashes', [{ exit: 1 }]],
    ['has lost its session', [{ session: 'another' }, GO]],
    ['only says that it stands by it', [{ text: 'As I said.' }]],
    ['is cut short after its report', [GO, { exit: 1 }]],
  ])('is decide when the extra turn %s', async (_, second) => {
    const { run } = await after([READ, CHATTY], second);
    expect(run).toMatchObject({
      outcome: 'reported',
      recommendation: 'decide',
      reason: expect.stringContaining('gave no report'),
    });
  });

  test('an approval given before the reading does not stand for it', async () => {
    expect((await after([GO], [READ, { text: 'I have read it now.' }])).run.recommendation).toBe('decide');
  });

  test('a verdict that cannot be read is asked for, and its findings are kept', async () => {
    const { run } = await after([READ, { report: report('REVISE', finding()) }], [{ report: report('GO-WITH-FIXES') }]);
    expect(run).toMatchObject({
      recommendation: 'fix',
      verdict: { decision: 'GO-WITH-FIXES' },
      findings: [{ title: 'Subtracts' }],
    });
  });

  test('what it raised outlasts a cancel in the extra turn, and the resume', async () => {
    const { user, json, project } = scene();
    const first = `${report('GO', finding(undefined, undefined, undefined, 'medium'))}\nP.S. do not merge.`;
    user.script('codex', [READ, { report: first }], [{ hang: true }], [GO]);
    const { id } = await json('review', '--detach');
    await until(() => user.launches('codex').length === 2, 'the extra turn');
    await json('runs', 'cancel', id);
    expect(await json('runs', 'follow', id)).toMatchObject({ outcome: 'cancelled', recommendation: 'unverified' });
    expect(await inFull(user, project, await json('runs', 'resume', id))).toMatchObject({
      recommendation: 'decide',
      findings: [{ title: 'Subtracts' }],
      leftOver: ['P.S. do not merge.'],
    });
  });

  test('an objection is never asked again', async () => {
    const { run, launches } = await after([{ report: `${report('NO-GO', finding())}\nP.S. Good luck.` }]);
    expect([run.recommendation, launches.length]).toEqual(['fix', 1]);
  });

  test('an audit that skips its items is told which', async () => {
    const { json } = scene();
    const run = await json('audit');
    expect([run.recommendation, check(run, 'checklist').detail]).toEqual([
      'decide',
      expect.stringMatching(/no answer on C1 \(Error contracts\), C2 \(Dead code\)$/),
    ]);
  });
});

describe.skipIf(windows)('the reviewer', () => {
  test('answers the question under the question, and its ship repeats what it did not check', async () => {
    const said =
      'VERDICT: GO\n\nANSWER\nNo: the Canary Islands have their own.\n\nFINDINGS\nnone\n\nUNVERIFIED\nThe tests.\n';
    const { cockpit, user } = scene([READ, { report: said }]);
    const { stdout } = await cockpit('review', '--question', 'Can I use this VAT rate in all of Spain?');
    expect(stdout).toMatch(/all of Spain\?.*\nAnswer +No: the Canary[\s\S]*SHIP.*Not checked by Codex: The tests\./);
    expect(user.launches('codex')).toMatchObject([
      { brief: expect.stringMatching(/^ANSWER$[\s\S]*GO may carry low findings/m) },
    ]);
  });

  test('is told the prompt being built, or else the commit messages', async () => {
    const briefOf = async (project, ...args) =>
      (await scene(APPROVES, { project }).review('--dry-run', ...args)).launches[0].brief;
    const underCockpit = healthy();
    underCockpit.write({ 'src/a.ts': AFTER });
    expect(await briefOf(underCockpit)).toContain(`next prompt is \`${NEXT}\``);
    const plain = changedProject();
    plain.commit('Subtract the refund\n\nAccounting asked for it.');
    expect(await briefOf(plain, '--commit', 'HEAD')).toMatch(
      /> \w+ Subtract the refund\n> Accounting asked for it\.\n\n/,
    );
  });
});
