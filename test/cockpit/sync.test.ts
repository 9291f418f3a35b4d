import fs from 'node:fs';
import { expect, test } from 'vitest';
import { isOpen } from '../../src/cockpit/base/names';
import { queueOf } from '../../src/cockpit/base/queue';
import { planClose } from '../../src/cockpit/close/plan';
import { applyEdit } from '../../src/cockpit/edit/edit';
import { isOwnWording } from '../../src/cockpit/edit/next-in-now';
import { parsePlan, planEdit } from '../../src/cockpit/edit/planned-slices';
import { syncCockpit } from '../../src/cockpit/edit/sync';
import { mergedPage, mergedRecord } from '../../src/cockpit/edit/sync-conflicts';
import { sessionWork } from '../../src/cockpit/work';
import { finishClose, prepareClose } from '../../src/session/close-cockpit';
import { cockpit } from '../support/cli';
import { cleanEnv, scratch } from '../support/sandbox';
import { cloneOf, healthy, NEXT, plannedSlice, prompt, promptAt, STATE } from './project';

const env = cleanEnv();
const at = (slug) => promptAt(`PHASE-${slug.toUpperCase()}`);
let made = 0;

async function planned(...slugs) {
  const project = healthy();
  const plan = parsePlan(slugs.map((slug) => plannedSlice(slug, 'depends_on: none')).join('\n'));
  applyEdit(await planEdit(await project.model(), plan, 'plan'));
  project.commit('Plan');
  return project;
}

async function close(project, given = {}) {
  project.write({ [`src/work-${made++}.js`]: '' });
  const { cockpit, draft } = await prepareClose(project.location, { env, given });
  return finishClose(await planClose(cockpit, draft), { env });
}

async function sync(project) {
  const { edit, left } = await syncCockpit(project.location);
  applyEdit(edit);
  expect(left).toEqual([]);
  return edit.files;
}

function succeeds(project, ...args) {
  try {
    project.git('-c', 'core.editor=true', ...args);
    return true;
  } catch {
    return false;
  }
}

/** Takes in FETCH_HEAD, and repairs the cockpit wherever git stops. */
async function takeIn(project, how) {
  if (how === 'rebase') {
    for (let done = succeeds(project, 'rebase', 'FETCH_HEAD'), stops = 0; !done; stops++) {
      expect(stops).toBeLessThan(12);
      await sync(project);
      project.git('add', '-A');
      done = succeeds(project, 'rebase', '--continue');
    }
  } else if (!succeeds(project, 'merge', how === 'squash' ? '--squash' : '--no-commit', 'FETCH_HEAD'))
    await sync(project);
  if (how !== 'rebase') project.commit(how);
}

const shipped = (project) => project.state().phases_shipped.slice(2).sort();

test.each(['squash', 'rebase'])('a close needs no repair after a %s, and later work awaits its own', async (how) => {
  const project = await planned('a');
  project.git('checkout', '-qb', 'side');
  await close(project);
  project.git('checkout', '-q', 'main');
  project.commit('Meanwhile', { 'other.js': '' });
  if (how === 'squash') project.git('merge', '--squash', 'side');
  else project.git('cherry-pick', 'main..side');
  project.commit('Land');
  for (const each of [project, cloneOf(project, '--single-branch')]) expect(await each.findings()).toEqual([]);
  project.commit('Later', { 'later.js': '' });
  const clone = cloneOf(project, '--single-branch');
  expect(await clone.verdicts()).toEqual(['warn GIT-002']);
  expect((await sessionWork(await clone.model())).files).toEqual(['later.js']);
  expect(await sync(clone)).toEqual([]);

  clone.setState({ last_commit: 'abc1234' });
  expect(await clone.verdicts()).toEqual(['fail GIT-001']);
  await clone.repair('GIT-001');
  expect(await clone.verdicts()).toEqual(['warn GIT-002']);
});

async function twoCloses(theirs = { prompt: at('b') }, ours = {}) {
  const project = await planned('a', 'b', 'c');
  const other = cloneOf(project, '--single-branch');
  await close(project, { focus: 'Mind the ledger.', ...ours });
  await close(other, { focus: 'Call the bank.', ...theirs });
  project.git('fetch', '-q', other.root);
  return project;
}

test("a merge of a close with a person's own focus keeps their words, and each row once", async () => {
  const project = await planned('a', 'b');
  await close(project);
  const other = cloneOf(project, '--single-branch');
  await close(other);
  project.replace('cockpit/now.md', /phase-2 is shipped; next is .*/, 'Make it all exact.');
  project.commit('Focus');
  project.git('fetch', '-q', other.root);
  await takeIn(project, 'merge');
  expect((await project.model()).now.focus.text).toContain('Make it all exact.');
  const cockpit = await project.model();
  const texts = ['a is shipped; next is b. Mind the VAT.', 'Ship it.', 'a is shipped; next is v1.2.', 'Ship b.'];
  expect(texts.map((text) => isOwnWording(cockpit, text))).toEqual([false, false, true, true]);

  const page = (day, number) => `> **Updated** : 2026-01-0${day}\n\n| ${number} | Credit notes |\n`;
  expect(await mergedPage({ ours: page(1, 2), theirs: page(2, 3) })).toMatch(
    /^> \*\*Updated\*\* : 2026-01-02\n> \*\*Prior\*\* : 2026-01-01\n\n\| \d \| Credit notes \|\n$/,
  );
});

test.each(['merge', 'diff3'])('a merge of two closes keeps both, with %s markers', async (style) => {
  const project = await twoCloses();
  expect(succeeds(project, '-c', `merge.conflictStyle=${style}`, 'merge', 'FETCH_HEAD')).toBe(false);
  const run = (...args) => cockpit(['sync', ...args], { cwd: project.root });
  if (style === 'merge')
    expect([(await run()).code, project.read(STATE)]).toEqual([2, expect.stringContaining('<<<<')]);
  expect((await run('--yes')).code).toBe(0);
  project.commit('Merge');
  expect([await project.findings(), shipped(project)]).toEqual([[], ['b', 'phase-2']]);
  const { logs, roadmap } = await project.model();
  expect(logs.slice(2).map(({ id }) => id.slice(9))).toEqual(['001-phase-2', '002-b']);
  expect(roadmap.next.map((row) => row.prompt?.target ?? row.text)).toEqual([at('a'), at('c'), 'Credit notes']);
  expect(roadmap.shipped).toHaveLength(2);
  expect(project.read('cockpit/now.md')).toMatch(/Mind the ledger.*Call the bank/s);
  expect(await sync(project)).toEqual([]);
});

test('keeping one side of that merge fails the check, until it is repaired', async () => {
  const project = await twoCloses();
  succeeds(project, 'merge', 'FETCH_HEAD');
  project.git('checkout', 'HEAD', '--', 'cockpit', at('a'), at('c'));
  project.commit('Merge');
  expect(await project.verdicts()).toContain('fail STATE-007');
  await project.repair('STATE-007');
  project.commit('Repair');
  expect([await project.findings(), shipped(project)]).toEqual([[], ['b', 'phase-2']]);
});

test('two logs of one name stay two, and a conflict that needs a person changes nothing', async () => {
  const project = await twoCloses({ shipped: true }, { shipped: false });
  await takeIn(project, 'merge');
  const { prompts } = await project.model();
  expect(prompts.find(({ file }) => file === NEXT)).toMatchObject({ status: 'shipped', logs: { length: 2 } });
  expect(await project.findings()).toEqual([]);
  project.replace(NEXT, 'status:', '<<<<<<< a\nowner: Ann\n=======\nowner: Bo\n>>>>>>> b\nstatus:');
  await expect(sync(project)).rejects.toThrow('"owner" different values');
});

test.each([
  ['git mv', (project, to) => project.git('mv', NEXT, to)],
  ['a committed git mv', (project, to) => [project.git('mv', NEXT, to), project.commit()]],
  ['a plain move', (project, to) => fs.renameSync(project.at(NEXT), project.at(to))],
])('a prompt that was renamed by %s is followed by a repair, and by a close', async (_, rename) => {
  for (const mend of [sync, close]) {
    const project = await planned('a');
    rename(project, promptAt('ROUNDING'));
    await mend(project);
    expect([await project.verdicts(), project.has(NEXT)]).toEqual([[], false]);
    expect(project.read('cockpit/roadmap.md')).not.toContain(NEXT);
    expect(project.state()).toMatchObject(
      mend === sync
        ? { next_phase: 'phase-2', next_prompt: promptAt('ROUNDING') }
        : { current_phase: 'phase-2', next_phase: 'a' },
    );
  }
});

test('a close goes on to the hand-written prompt that follows', async () => {
  const project = healthy();
  project.commit('Plan', {
    [promptAt('z')]: prompt('status: queued\nnext_after: PHASE-2', '# Z\n'),
    [promptAt('y')]: prompt('status: queued\nnext_after: z', '# Y\n'),
  });
  expect((await close(project)).check.findings).toEqual([]);
  expect(project.state()).toMatchObject({ next_prompt: promptAt('z'), phases_queued: ['z', 'y'] });
});

test('a state that was never committed is rebuilt from the prompts and the logs', async () => {
  const project = await planned('a');
  await close(project);
  const { phases_shipped, phases_queued, last_commit, last_session_id, next_prompt } = project.state();
  project.git('rm', '-q', STATE);
  project.commit();
  await sync(project);
  expect(project.state()).toMatchObject({ phases_shipped, phases_queued, last_commit, last_session_id, next_prompt });
});

const SEEDS = [1, 2, 3];

test.each(SEEDS)(
  'two clones that close, squash, rebase and merge end green with the finished slices shipped (seed %i)',
  async (seed) => {
    let state = seed * 7919;
    const pick = (choices) => {
      state = (state * 48271) % 2147483647;
      return choices[state % choices.length];
    };
    const main = await planned(...'abcdefghijkl');
    const other = cloneOf(main, '--single-branch');
    const finished = new Set();
    for (let round = 0; round < 3; round++) {
      other.git('checkout', '-qb', `round-${round}`);
      for (const clone of pick([[other], [main, other], [main, other], [other, main, other], [main, main, other]])) {
        const slice = pick(queueOf(await clone.model()).slice(0, 3));
        const kind = pick(['finished', 'finished', 'unfinished', 'other work']);
        const given = { prompt: kind === 'other work' ? '' : slice.prompt.file, shipped: kind === 'finished' };
        expect((await close(clone, given)).check.ok).toBe(true);
        if (given.shipped) finished.add(slice.phase);
      }
      const how = ['merge', 'squash', 'rebase'][(seed + round) % 3];
      if (how === 'rebase') {
        other.git('fetch', '-q', main.root, 'main');
        await takeIn(other, how);
      }
      main.git('fetch', '-q', other.root, 'HEAD');
      await takeIn(main, how === 'rebase' ? 'merge' : how);
      if ((await sync(main)).length > 0) main.commit('Repair');

      const fresh = cloneOf(main, '--single-branch');
      const failing = (await fresh.findings()).filter(
        ({ rule, severity }) => severity === 'fail' || rule === 'GIT-002',
      );
      expect([failing, shipped(fresh)]).toEqual([[], [...finished].sort()]);
      expect((await fresh.model()).prompts.filter(isOpen)).toHaveLength(13 - finished.size);
      other.git('fetch', '-q', main.root, 'main');
      other.git('checkout', '-q', '--detach', 'FETCH_HEAD');
    }
  },
  180_000,
);

test("a prompt in conflict keeps the comments of both sides' front matter, once each", async () => {
  const prompt = (...lines) => ['---', '# shared', ...lines, '---', '', '# Title', ''].join('\n');
  const ours = prompt('status: in-progress # half done', '# ask legal', 'risk: |', '  # no comment', 'tag: "a # b"');
  const merged = await mergedRecord({ ours, theirs: prompt('status: shipped # live') }, 'x.md');
  expect(merged).toBe(
    prompt('status: shipped # live', 'risk: |', '  # no comment', 'tag: "a # b"', '# half done', '# ask legal'),
  );
});

test('a UTF-16 prompt that git left unmerged is not passed off as repaired', async () => {
  const project = healthy();
  const saved = (line) => ({ [NEXT]: Buffer.from(`\ufeff${text}${line}\n`, 'utf16le') });
  const text = project.read(NEXT);
  project.git('checkout', '-qb', 'other');
  project.commit('Theirs', saved('Theirs.'));
  project.git('checkout', '-q', 'main');
  project.commit('Ours', saved('Ours.'));
  expect(succeeds(project, 'merge', 'other')).toBe(false);
  await expect(syncCockpit(project.location)).rejects.toThrow(`${NEXT}: Git cannot merge UTF-16`);
  project.git('add', NEXT);
  await sync(project);
});

test('a repair needs no git', async () => {
  const { code, stdout } = await cockpit(['sync', '--yes'], { cwd: healthy().root, env: { ...env, PATH: scratch() } });
  expect([code, stdout]).toEqual([0, expect.stringContaining('There is nothing')]);
});
