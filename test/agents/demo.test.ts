import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { makeSample } from '../demo/sample.mjs';
import { scriptedUser } from '../demo/scripted-user.mjs';
import { furnish } from '../demo/slices.mjs';
import { cockpit } from '../support/cli';
import { scratch } from '../support/sandbox';

test("the demo's model serves one role after another, and says that it is scripted", async () => {
  const cwd = makeSample(scratch());
  const { env, close } = await scriptedUser(scratch(), cwd, 0);
  onTestFinished(close);
  const run = async (...args) => (await cockpit([...args, '--json'], { cwd, env })).json;

  const review = await run('review', '--judge', 'codex');
  expect(review).toMatchObject({
    recommendation: 'fix',
    findings: [0, 1].map(() => ({ location: 'matches', ruling: 'agree' })),
    sections: { unverified: expect.stringContaining('scripted model') },
  });
  expect(await run('runs', 'reply', review.id, '1', '--question', 'Why?')).toMatchObject({ recommendation: 'read' });
  expect(await run('role', 'unstuck', '--question', 'It throws')).toMatchObject({ findings: [{}, {}] });
  expect(await run('runs', 'fix', review.id, '1', '2', '--gate', 'node --test test/*.check.js', '--yes')).toMatchObject(
    {
      asked: expect.stringContaining('fix "The percentage is never divided by 100", "An order'),
      recommendation: 'ship',
      reason: expect.not.stringMatching(/Not checked.*Not checked/),
      changedFiles: ['src/cart.js', 'test/coupon-percent.check.js', 'test/no-coupon.check.js'],
      gates: [{ result: 'passed' }],
    },
  );
  expect(await run('review')).toMatchObject({ recommendation: 'ship' });
  expect(await run('role', 'spec', 'Gift cards', '--allow', 'docs/**', '--yes')).toMatchObject({
    changedFiles: ['docs/scripted-note.md'],
  });
});

test("the demo's queue has a question, a picture, a missed line and a slice sent back, and lands beside the uncommitted change", async () => {
  const cwd = scratch();
  const { env, close } = await scriptedUser(scratch(), cwd, 0);
  onTestFinished(close);
  makeSample(cwd, () => furnish(cwd, env));
  const run = async (...args) => (await cockpit([...args, '--json'], { cwd, env })).json;

  const queue = await run('queue', 'run', '--yes', '--trust-gates', '--allow-unconfined');
  expect(queue.slices).toMatchObject([
    { result: 'shipped' },
    { result: 'parked', question: expect.stringContaining('gift wrap') },
    { result: 'shipped' },
  ]);
  expect(await run('runs', 'continue', queue.slices[1].runId, '--message', 'Once.', '--yes')).toMatchObject({
    recommendation: 'ship',
  });
  const receipt = async () => (await run('runs', 'show', queue.id)).slices[2];
  const missed = async () =>
    (await run('runs', 'show', (await receipt()).runId)).mutants.filter(({ result }) => result === 'missed');
  const picture = async () => fs.readFileSync((await receipt()).screens[0].image).toString('base64');
  const [first, line] = [await picture(), await missed()];
  expect(line).toMatchObject([4, 5].map((at) => ({ file: 'src/receipt.js', line: at })));
  await run('runs', 'test', (await receipt()).runId, '--yes');
  expect([(await receipt()).result, await missed()]).toEqual(['shipped', []]);
  await run('runs', 'continue', (await receipt()).runId, '--message', 'Thank the customer.', '--yes');
  expect([(await receipt()).result, (await picture()) === first]).toEqual(['shipped', false]);
  expect(await run('queue', 'land', '--yes')).toMatchObject({ result: 'landed', check: { ok: true } });
  await run('plan', 'Anything', '--yes');
  expect(JSON.stringify(await run('queue'))).toContain('Count the items');
});
