// These assert what a user sees. Where a checkout lies, what kind it is, and how Land joins two histories are free to change.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { pack, workingFiles } from './archive.mjs';
import { APPROVES, FEE, OWN_EDIT, QUESTION, QUEUE_RUN, RATES, REFUND, readme, TAX, TIP } from './shop.mjs';
import { releasesWith, thaw } from './support';
import { onPath } from './world.mjs';

const MACHINES = [['as it was'], ...(onPath('bwrap') ? [['with bubblewrap', 'bwrap']] : [])];

const promptOf = (name) => `docs/plan/sessions/PHASE-${name}.md`;
const results = ({ slices }) => slices.map(({ result }) => result);
const prompts = (slices) => slices.map(({ prompt }) => prompt).sort();
const packages = (user) => pack(user.at('shop/node_modules'), () => true);
const namesAt = (user, commit) => user.git('ls-tree', '-r', '--name-only', commit).split('\n');
const logsAt = (user, commit) =>
  namesAt(user, commit)
    .flatMap((name) => /^session-logs\/.*-(\w+)\.md$/.exec(name)?.[1] ?? [])
    .sort();
const worktrees = (user) =>
  [...user.git('worktree', 'list', '--porcelain').matchAll(/^worktree (.*)/gm)].map(([, folder]) => folder);

function expectCommitted(user, commit, files) {
  for (const [file, content] of Object.entries(files))
    expect(`${user.git('show', `${commit}:${file}`)}\n`).toBe(content);
}

/** The names of the files, anywhere in the user's home, that hold just this text. */
const copiesOf = (user, content) =>
  Object.entries(pack(user.at('home'), () => true)).flatMap(([name, { lines }]) =>
    lines?.join('\n') === content ? name : [],
  );

async function land(user) {
  const { exit, stdout } = await user.run(['queue', 'land', '--yes', '--json']);
  const landing = JSON.parse(stdout);
  expect({ exit, ...landing }).toMatchObject({ exit: 0, result: 'landed', into: 'main', check: { ok: true } });
  expect(landing.commit).toBe(user.git('rev-parse', 'main'));
  return landing;
}

/** The writer adds one file, which it can make only if the tests pass beside it and its ignored file is still there. */
function answer(user, parked) {
  user.script('claude', [{ sh: 'node --test && cp rates.local docs/rates.txt' }, done()]);
  user.script('codex', APPROVES);
  return user.json(['runs', 'continue', parked, '--message', 'In euros, please']);
}
const ANSWERED = { ...REFUND, ...OWN_EDIT, 'docs/rates.txt': RATES['rates.local'] };

function runAgain(user) {
  user.script('claude', [done()]);
  user.script('codex', APPROVES);
  return user.json(QUEUE_RUN);
}

describe.skipIf(windows).each(releasesWith('queue'))('a queue begun with %s', (release) => {
  test('is shown, with its question and its parked work', async () => {
    const { user, id, parked } = thaw(release, 'queue');
    const page = await user.run(['runs', 'show', id]);
    expect(page).toMatchObject({ exit: 1, stdout: expect.stringContaining(QUESTION) });
    expect(Object.values(await user.run(['queue'])).join('\n')).toContain(id);
    expect((await user.run(['runs', 'diff', parked])).stdout).toContain(`+${REFUND['src/refund.js']}`);
    const { checkout } = (await user.json(['runs', 'show', id])).slices[1];
    for (const [file, content] of Object.entries({ ...REFUND, ...RATES, ...OWN_EDIT }))
      expect(fs.readFileSync(`${checkout}/${file}`, 'utf8')).toBe(content);
  });

  test.each(MACHINES)(
    'takes up its paused slice, ships the parked one with all its work, and lands: %s',
    { timeout: 240_000 },
    async (_, ...tools) => {
      const { user, id, branch, parked, sessionId } = thaw(release, 'queue');
      user.install(...tools);
      const [files, installed, head] = [workingFiles(user), packages(user), user.git('rev-parse', 'main')];

      const resumed = await runAgain(user);
      expect([resumed.id, resumed.branch, results(resumed)]).toEqual([id, branch, ['shipped', 'parked', 'shipped']]);
      expect(user.launches('claude')).toMatchObject([{ args: expect.arrayContaining([sessionId]) }]);
      expectCommitted(user, branch, { ...TAX, ...TIP });

      const answered = await answer(user, parked);
      expect([answered.recommendation, results(answered)]).toEqual(['ship', ['shipped', 'shipped', 'shipped']]);
      expect(user.launches('claude').slice(1)).toMatchObject([{ brief: expect.stringContaining('In euros, please') }]);
      expect([workingFiles(user), user.git('rev-parse', 'main')]).toEqual([files, head]);

      const all = ['REFUND', 'TAX', 'TIP'].map(promptOf);
      expect(prompts((await land(user)).slices)).toEqual(all);
      expectCommitted(user, 'main', { ...TAX, ...TIP, ...ANSWERED });
      expect(namesAt(user, 'main').filter((name) => /old\.js|\.local$|node_modules/.test(name))).toEqual([]);
      expect(logsAt(user, 'main')).toEqual(['refund', 'tax', 'tip']);
      expect(prompts((await user.json(['runs', 'show', id])).landed)).toEqual(all);
      expect([user.git('status', '--porcelain'), packages(user)]).toEqual(['', installed]);
      expect(worktrees(user)).toEqual([user.at('shop')]);
    },
  );

  test('lands what has shipped, and the parked slice later', { timeout: 240_000 }, async () => {
    const { user, parked } = thaw(release, 'queue');
    expect(prompts((await land(user)).slices)).toEqual([promptOf('TAX')]);
    expectCommitted(user, 'main', TAX);
    expect(namesAt(user, 'main').filter((name) => /^src\/(refund|tip)/.test(name))).toEqual([]);

    expect(results(await answer(user, parked))[1]).toBe('shipped');
    expect(prompts((await land(user)).slices)).toContain(promptOf('REFUND'));
    expectCommitted(user, 'main', { ...TAX, ...ANSWERED });
    expect(user.git('status', '--porcelain')).toBe('');
  });

  test("Drop gives up one slice's work, and leaves no stale worktree", { timeout: 240_000 }, async () => {
    const { user, branch } = thaw(release, 'queue');
    const files = workingFiles(user);
    const drop = async (name) => expect((await user.run(['queue', 'drop', promptOf(name), '--yes'])).exit).toBe(0);
    expect(copiesOf(user, OWN_EDIT['notes.txt'])).not.toEqual([]);
    await drop('REFUND');
    expect(copiesOf(user, OWN_EDIT['notes.txt'])).toEqual([]);
    expect(worktrees(user).filter((folder) => !fs.existsSync(`${folder}/.git`))).toEqual([]);
    expect(copiesOf(user, TIP['src/tip.js'])).not.toEqual([]);
    await drop('TIP');
    expect([worktrees(user), workingFiles(user)]).toEqual([[user.at('shop')], files]);
    expectCommitted(user, branch, TAX);
    expect(prompts((await land(user)).slices)).toEqual([promptOf('TAX')]);
  });

  test('Discard names what is lost, and leaves no branch and no worktree', async () => {
    const { user, id, branch } = thaw(release, 'queue');
    const files = workingFiles(user);
    const { result, lost } = await user.json(['queue', 'discard', '--yes']);
    expect([result, prompts(lost.shipped)]).toEqual(['discarded', [promptOf('TAX')]]);
    expect(lost.unfinished).toMatchObject([
      { prompt: promptOf('REFUND'), files: expect.arrayContaining(Object.keys(REFUND)) },
      { prompt: promptOf('TIP'), files: expect.arrayContaining(Object.keys(TIP)) },
    ]);
    expect([worktrees(user), user.git('branch', '--list', branch)]).toEqual([[user.at('shop')], '']);
    expect([workingFiles(user), copiesOf(user, OWN_EDIT['notes.txt'])]).toEqual([files, []]);
    expect((await user.json(['queue', 'discard', id, '--yes'])).result).toBe('already-discarded');
  });
});

describe.skipIf(windows).each(releasesWith('land-killed'))('a Land that was killed in %s', (release) => {
  test("is finished by landing again, on top of the user's commit and under their edits", async () => {
    const { user } = thaw(release, 'land-killed');
    const [own, installed] = [user.git('rev-parse', 'main'), packages(user)];
    expect(user.read('shop/src/tax.js')).toBe(TAX['src/tax.js']);
    expect(namesAt(user, 'main')).not.toContain('src/tax.js');

    expect(prompts((await land(user)).slices)).toEqual([promptOf('TAX')]);
    expectCommitted(user, 'main', { ...TAX, ...FEE });
    expect([user.git('merge-base', own, 'main'), logsAt(user, 'main')]).toEqual([own, ['tax']]);
    expect(user.git('status', '--porcelain', '--branch').split('\n')).toEqual([
      '## main',
      ' M README.md',
      '?? todo.txt',
    ]);
    expect(user.read('shop/README.md')).toBe(readme('# Shop, with tax', 'MIT licence.'));
    expect([user.read('shop/todo.txt'), packages(user)]).toEqual(['Ask about tips.\n', installed]);
    expect(worktrees(user)).toEqual([user.at('shop')]);
    expect((await user.json(['queue', 'land', '--yes'])).result).toBe('already-landed');
  });
});
