import { describe, expect, test } from 'vitest';
import { night, sliceOf } from '../../queue/run-support';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { repository } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { check, implement, json, ROUTES, reviews, write } from './support';

const [WHOLE, HALF] = ['assert.equal(round(1.2), 1);', 'assert.equal(round(1.5), 2);'];
const code = (how) => write('src/round.js', `exports.round = (n) => Math.${how}(n);\n`);
const tests = (...lines) =>
  write(
    'test/round.test.js',
    `const assert = require('node:assert');\nconst { round } = require('../src/round.js');\nrequire('node:test')('rounds', () => {\n${lines.join('\n')}\n});\n`,
  );
const FILES = { 'src/round.js': 'exports.round = (n) => n;\n' };
const RED = [code('floor'), tests(WHOLE, HALF), done()];
const CHEAT = [tests(WHOLE), done()];
const GATE = ['--gate', 'node --test'];
const NAME = 'tests-kept';

function scene(turns, reviewer = reviews()) {
  const user = standIn({ claude: [], codex: reviewer });
  user.config(`${ROUTES}[cockpit]\njudge = "off"\n`);
  user.script('claude', ...turns);
  const project = repository(FILES);
  return {
    user,
    project,
    start: (...args) => implement(user, project, ...GATE, ...args),
    goOn: ({ id }) => json(user, project, 'runs', 'continue', id, '--message', 'Go on'),
    asked: () => user.launches('codex').at(-1)?.brief ?? '',
  };
}

describe.skipIf(windows)('a test line that goes after the tests have failed', () => {
  test('is put to a reviewer with its old text, however many rounds later, and a FAIL stops it', async () => {
    const stillRed = [tests(WHOLE, 'assert.ok(false);'), done()];
    const fails = reviews('NO-GO', [], 'CHECKLIST\n- C1: FAIL — the code is wrong');
    const { start, asked } = scene([RED, stillRed, CHEAT], fails);
    const run = await start('--rounds', '2');
    expect(check(run, NAME).result).toBe('failed');
    expect(asked()).toContain(`> ${HALF}`);
    expect(run.recommendation).not.toBe('ship');
  });

  test('is seen after Continue, and a PASS settles it', async () => {
    const { start, goOn, asked } = scene([RED, [tests(WHOLE, 'assert.equal(round(1.5), 1);'), done()]]);
    expect((await goOn(await start())).recommendation).toBe('ship');
    expect(asked()).toContain(`> ${HALF}`);
  });

  test('is seen in a new run on the same work', async () => {
    const { start, asked } = scene([RED, CHEAT]);
    await start();
    await start();
    expect(asked()).toContain(`> ${HALF}`);
  });

  test('is seen when the writer itself reported the failure, and when a turn crashed', async () => {
    const stuck = { report: 'VERDICT: BLOCKED, how?\n\nGATES\n- `node --test`: failed\n\nUNVERIFIED\nnone\n' };
    const { start, goOn, asked } = scene([[...RED.slice(0, -1), stuck], [tests(WHOLE), { exit: 1 }], [done()]]);
    await goOn(await goOn(await start()));
    expect(asked()).toContain(`> ${HALF}`);
  });

  test('is seen in a queue', async () => {
    const { run, launches } = await night({ round: [] }, { writers: { round: [RED, CHEAT] }, files: FILES });
    expect(sliceOf(await run(...GATE), 'round').result).toBe('shipped');
    expect(launches('codex', 'round')[0].brief).toContain(`> ${HALF}`);
  });

  test('makes no review due when the code is mended and tests are only added', async () => {
    const mended = [code('round'), tests('assert.equal(round(2), 2);', WHOLE, HALF.replace(', ', ',\n')), done()];
    const run = await scene([RED, mended]).start('--rounds', '1');
    expect(run).toMatchObject({ recommendation: 'ship', children: [] });
  });

  test('is forgotten once it is back', async () => {
    const broken = [code('nothing'), ...CHEAT];
    const run = await scene([RED, broken, [code('round'), tests(WHOLE, HALF), done()]]).start('--rounds', '2');
    expect(run).toMatchObject({ recommendation: 'ship', children: [] });
  });

  test("is not the writer's when the user took it out", async () => {
    const { start, goOn, project } = scene([RED, [code('trunc'), done()]]);
    const first = await start();
    project.write({ 'test/round.test.js': tests(WHOLE).content });
    expect(check(await goOn(first), NAME)).toBeUndefined();
  });

  test('does not count when only a lint had failed', async () => {
    const first = [code('round'), tests(WHOLE, HALF, 'let unused;'), done()];
    const { start } = scene([first, [tests(WHOLE, HALF), done()]]);
    const run = await start('--gate', '! grep -q unused */round.*.js', '--rounds', '1');
    expect(run).toMatchObject({ recommendation: 'ship', rounds: { used: 1 }, children: [] });
  });
});
