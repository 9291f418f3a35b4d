// The user goes on working while a queue's slices wait to land.

import { describe, expect, test } from 'vitest';
import { windows } from '../support/platform';
import { folder } from '../support/sandbox';
import { commitOnly } from './land-support';
import { night } from './run-support';

async function withOwnCommit(files) {
  const made = await night({ a: [] }, { files });
  made.project.commit('Plan');
  const { id } = await made.run();
  commitOnly(made.project, { 'src/mine.js': 'mine\n' });
  return { ...made, id, shown: async () => (await made.user.cockpit(made.project, 'runs', 'show', id)).stdout };
}

describe.skipIf(windows).concurrent("the user's own commit", { timeout: 180_000 }, () => {
  test('is closed as other work, and the slice still lands', async () => {
    const { cockpit, project } = await withOwnCommit();
    await cockpit('close', '--yes');
    expect(await cockpit('queue', 'land', '--yes')).toMatchObject({ result: 'landed', check: { ok: true } });
    expect([project.read('src/a.js'), project.git('grep', '-l', 'mine', 'session-logs')]).toEqual([
      'a\n',
      expect.stringContaining('-001-'),
    ]);
  });

  test("can ship the prompt, and the queue's work then counts as left out", async () => {
    const { cockpit, id, shown } = await withOwnCommit();
    await cockpit('close', '--yes', '--shipped', '--prompt', 'a');
    expect((await cockpit('queue', 'land', '--yes')).result).toBe('already-landed');
    expect((await cockpit('runs', 'show', id)).landed).toEqual([]);
    expect(await shown()).toMatch(/LEFT OUT +a /);
    expect((await cockpit('queue', 'discard', '--dry-run')).lost.shipped).toMatchObject([{ title: 'a' }]);
  });

  test("can fail a landing's gates, which changes no slice's own checks", async () => {
    const { cockpit, shown } = await withOwnCommit({ 'lint.sh': '[ ! -e src/mine.js ]\n' });
    const checks = async () => (await shown()).match(/^Checks.*/gm);
    const before = await checks();
    expect((await cockpit('queue', 'land', '--yes')).result).toBe('gates-failed');
    expect(await checks()).toEqual(before);
  });
});

test.skipIf(windows)(
  "a second worktree is told that the next prompt has shipped on the first one's queue",
  async () => {
    const { project, run, user, flags } = await night({ a: [] });
    project.commit('Plan');
    const { branch } = await run();
    const second = folder();
    project.git('worktree', 'add', '-q', '-b', 'side', second.root);
    const { stderr } = await user.cockpit(second, ...flags.filter((flag) => flag !== '--yes'));
    expect(stderr).toContain(`shipped on ${branch}`);
  },
);
