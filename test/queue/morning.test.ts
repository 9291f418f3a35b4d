// What the morning page says, how a night is read, and comments that go back to the writers.
import { describe, expect, test } from 'vitest';
import { changeReading, markSeen, nightReadingOf } from '../../src/history/reading';
import { sendComments } from '../../src/jobs/morning/comments';
import { readingGuide } from '../../src/jobs/morning/guide';
import { startJob } from '../../src/jobs/setup/start';
import { verdictView } from '../../src/verdict/show/view';
import { answering, implement, inFull, reviews, shop, write } from '../jobs/writing/support';
import { windows } from '../support/platform';
import { done, finding } from '../support/reports.mjs';
import { standIn } from '../support/stand-in';
import { builds, night, sliceOf } from './run-support';

const says = (name, more = '', detail = '') => [
  write(`src/${name}.js`, `${name}\n`),
  done(`DONE\n- \`src/${name}.js\`: a customer can now see the ${name}${detail}\n\n${more}`),
];
const ASKS = 'VERDICT: BLOCKED\n- Which currency?\n- Is tax included? The prompt says both.\n\nUNVERIFIED\nall\n';

describe.skipIf(windows).concurrent('the morning', { timeout: 180_000 }, () => {
  test('four clean slices fit 40 lines, each with what it does, and their Markdown is short', async () => {
    const names = ['cart', 'tax', 'stock', 'total'];
    const detail = '. It is also kept in the store between two visits of the same customer'.repeat(8);
    const writers = Object.fromEntries(names.map((name) => [name, [says(name, '', name === 'tax' ? '' : detail)]]));
    const { run, user, project } = await night(Object.fromEntries(names.map((name) => [name, []])), { writers });
    const { id } = await run();
    const shown = async (...args) => (await user.cockpit(project, 'runs', 'show', id, ...args)).stdout;
    const [text, markdown] = [await shown(), await shown('--format', 'markdown')];
    expect(text.trimEnd().split('\n').length).toBeLessThanOrEqual(40);
    expect(text).toMatch(
      /SHIPPED +tax.*\nBuilt +A customer can now see the tax\.\nChecks +\+1 −0 in 1 file; Codex says GO, \d+ checks passed\n/,
    );
    expect(markdown.split('\n').length).toBeLessThanOrEqual(30);
    expect(markdown).toContain('- **tax**: A customer can now see the tax.');
    expect(markdown).not.toContain(id.slice(0, 8).concat('.'));

    await user.cockpit(project, 'queue', 'discard', '--yes');
    expect(await shown()).toMatch(/^DISCARDED/m);
  });

  test('what needs the user comes first, and each card says what happened', async () => {
    const writers = {
      clean: [says('clean')],
      admits: [
        [write('db/migrations/0002_cap.sql', 'alter table a;\n'), ...says('admits', 'ASSUMPTIONS\n- Tax is 8%')],
      ],
      refused: [says('refused')],
      asks: [[{ report: ASKS }]],
    };
    const reviewers = { refused: [reviews('NO-GO', [finding('It overcharges', 'src/refused.js:1', 'refused')])] };
    const { run, user, project } = await night(
      { clean: [], admits: [], refused: [], asks: [] },
      { writers, reviewers },
    );
    const queue = await run('--rounds', '0');
    const { groups } = verdictView(await inFull(user, project, queue)).morning;
    const [[asks], [refused], [admits]] = groups.map(({ slices }) => slices);
    expect(groups.flatMap(({ slices }) => slices.map(({ title }) => title))).toEqual([
      'asks',
      'refused',
      'admits',
      'clean',
    ]);
    expect(asks.questions).toEqual(['Which currency?', 'Is tax included? The prompt says both.']);
    expect(refused.standing).toBe('Codex says NO-GO');
    expect(admits.admitted.map(({ label }) => label)).toEqual(['Assumed', 'Migration']);
    const { stdout } = await user.cockpit(project, 'runs', 'show', sliceOf(queue, 'clean').runId);
    expect(stdout).toContain('avoided: Under "Do not" — Hurry.');
  });

  test("a flaky gate is on its slice's card, and a failed one is not buried in what waited for it", async () => {
    const lint =
      '! grep -rq BROKEN src || exit 1\n[ ! -f src/a.js ] || [ -f seen ] || { touch seen; echo not ok 3 the clock; exit 1; }\n';
    const files = { '.gitignore': 'seen\n', 'lint.sh': lint };
    const { run, user, project } = await night({ a: [], b: [] }, { files, writers: { b: [builds('b', 'BROKEN\n')] } });
    const [a, b] = verdictView(await inFull(user, project, await run('--rounds', '0'))).morning.slices;
    expect(a).toMatchObject({
      status: 'shipped',
      cautions: expect.arrayContaining([
        expect.stringContaining('sh lint.sh is flaky: it failed (not ok 3 the clock)'),
      ]),
      flakyGates: ['sh lint.sh'],
    });
    expect(b).toMatchObject({
      reason: expect.stringContaining('lint.sh failed'),
      openChecks: [],
      standing: '1 check did not pass',
    });
  });

  test("a blocked writer's verdict opens with its questions, and says that it is blocked", async () => {
    const [user, project] = [standIn({ claude: [{ report: ASKS }] }), shop()];
    const { id, recommendation } = await implement(user, project, '--gate', 'true');
    expect(recommendation).toBe('unverified');
    expect((await user.cockpit(project, 'runs', 'show', id)).stdout).toMatch(
      /^Asked.*\nQuestion .*Which currency\?[\s\S]*^BLOCKED/m,
    );
  });

  test('the guide leads with the places worth a look; comments go back in one action; then only what changed is shown', async () => {
    const first = [
      write('src/a.js', 'a\n'),
      write('src/z.js', 'one\ntwo\n'),
      write('migrations/0001_a.sql', 'create;\n'),
      done(),
    ];
    const writers = { a: [first, builds('a', 'one\n2\n', 'src/z.js')], b: [builds('b'), builds('b', 'better\n')] };
    const reviewers = {
      a: [reviews('GO', [finding('Spelled out', 'src/z.js:2', 'two', 'low')]), reviews('GO', [], '$ALL_FIXED')],
    };
    const { run, user, project, store, launches, cockpit } = await night(
      { a: [], b: [], c: [] },
      { writers, reviewers },
    );
    const { id, slices } = await run();
    const context = await answering(user, project);
    const guide = async (...args) =>
      (await readingGuide(context, await inFull(user, project, { id }), ...args)).map(({ path, looks }) =>
        [path, ...looks.map(({ kind, line }) => `${kind}:${line}`)].join(' '),
      );
    expect(await guide()).toEqual([
      'src/z.js finding:2',
      'migrations/0001_a.sql migration:1',
      'src/a.js',
      'src/b.js',
      'src/c.js',
    ]);

    const full = await inFull(user, project, { id });
    full.children.find((each) => each.id === slices[2].runId).mutants = [1, 2].map((line) => ({
      file: 'src/c.js',
      line,
      result: 'not-tried',
    }));
    expect((await readingGuide(context, full))[2].looks).toMatchObject([
      { line: 1, why: expect.stringContaining('and 1 more') },
    ]);

    const on = ({ prompt, workCommit }, file, text) => ({
      id: text,
      prompt,
      commit: workCommit,
      file,
      line: 1,
      quote: 'x',
      text,
    });
    markSeen(store, id, slices, true);
    changeReading(store, id, () => ({
      comments: [on(slices[0], 'src/z.js', 'Use a digit'), on(slices[1], 'src/b.js', 'Do better')],
    }));
    await sendComments(context, id, (job) => startJob(context, job));
    expect((await cockpit('runs', 'follow', id)).recommendation).toBe('ship');
    expect(nightReadingOf(store, id).comments).toEqual([]);
    for (const backend of ['claude', 'codex'])
      expect(launches(backend, 'b').at(-1).brief).toMatch(
        /^- R\d+: The user's comment on src\/b\.js line 1: Do better/m,
      );
    const { morning } = verdictView(await inFull(user, project, { id }));
    expect(morning.slices[0].comments).toEqual([
      { text: 'src/z.js line 1: Use a digit', result: 'PASS', note: 'looked at it' },
    ]);
    expect(await guide(slices[0].prompt)).toEqual(['src/z.js']);
    expect(await guide()).toEqual(['src/z.js', 'src/b.js']);
    expect(await guide(slices[0].prompt, true)).toHaveLength(3);
  });
});
