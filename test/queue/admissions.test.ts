import { describe, expect, test } from 'vitest';
import { previewText } from '../../src/jobs/landing/landing';
import { implement, json, ROUTES, reviews, shop, write } from '../jobs/writing/support';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { standIn } from '../support/stand-in';
import { night, sliceOf } from './run-support';

const LEFT = 'an expired coupon is still accepted';
const ASSUMED = 'tax is 8%, which Finance must confirm';
const admits = done(`DONE\n- \`src/a.js\`: takes coupons\n\nASSUMPTIONS\n- ${ASSUMED}\n\nLEFT UNDONE\n- ${LEFT}`);
const admitsNothing = done('ASSUMPTIONS\n- None\n\nLEFT UNDONE\n- None.');
const BOTH = new RegExp(`${LEFT}.*${ASSUMED}`, 's');

test("in Land's dialog, what is left undone comes before any number of assumptions", () => {
  const slices = [...'abcdefghij'].map((title) => ({
    title,
    assumptions: [ASSUMED],
    leftUndone: title === 'j' ? [LEFT] : [],
  }));
  const lines = previewText({ slices, kept: [], left: [], notes: [] }, true).split('\n');
  expect([lines[1], lines.at(-1), lines.length]).toEqual([
    `Not done: ${LEFT} (j)`,
    expect.stringContaining('7 more'),
    6,
  ]);
});

describe.skipIf(windows)('what a writer admits', () => {
  test("outlasts a round, on the morning page and in Land's preview", async () => {
    const writers = {
      coupons: [
        [write('src/a.js', 'BROKEN\n'), admits],
        [write('src/a.js'), admitsNothing],
      ],
      plain: [[write('src/b.js'), admitsNothing]],
    };
    const { run, user, project } = await night({ coupons: [], plain: [] }, { writers });
    const queue = await run();
    expect(sliceOf(queue, 'coupons')).toMatchObject({
      result: 'shipped',
      summary: 'Takes coupons.',
      leftUndone: [expect.stringContaining(LEFT)],
      assumptions: [ASSUMED],
    });
    expect(sliceOf(queue, 'plain')).toMatchObject({ result: 'shipped', leftUndone: [], assumptions: [] });
    const show = ['runs', 'show', queue.id];
    for (const args of [show, [...show, '--format', 'markdown'], ['queue', 'land', '--dry-run']])
      expect((await user.cockpit(project, ...args)).stdout).toMatch(BOTH);
  });

  test("is in a slice's verdict, until the user has it done", async () => {
    const [user, project] = [standIn({ claude: [], codex: reviews() }), shop()];
    user.config(ROUTES);
    user.script('claude', [write('src/a.js'), admits], [write('src/a.js', 'let a = 3;\n'), admitsNothing]);
    const run = await implement(user, project, '--gate', 'true');
    expect(run).toMatchObject({ recommendation: 'ship', leftUndone: [LEFT], assumptions: [ASSUMED] });
    for (const format of ['text', 'markdown'])
      expect((await user.cockpit(project, 'runs', 'show', run.id, '--format', format)).stdout).toMatch(BOTH);

    const next = await json(user, project, 'runs', 'continue', run.id, '--message', 'Refuse expired coupons');
    expect(next).toMatchObject({ leftUndone: [], assumptions: [ASSUMED] });
  });
});
