import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { editProfile } from '../../src/jobs/slice/profile';
import { RunStore } from '../../src/runs/store';
import { openSession } from '../../src/session/session';
import { healthy } from '../cockpit/project';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { cleanEnv, folder, repository, scratch } from '../support/sandbox';
import { standIn } from '../support/stand-in';
import { CODE, RACE, reviewed } from './findings/support';
import { answering, json, manifest, reviews, shop, write } from './writing/support';

function renamed(project, to = `${project.root}-renamed`) {
  fs.renameSync(project.root, to);
  return folder({}, to);
}

/** As a move to another disk does it: new files, and the old ones gone. */
function copiedAway(project) {
  const to = scratch('elsewhere');
  fs.cpSync(project.root, to, { recursive: true });
  fs.rmSync(project.root, { recursive: true });
  return folder({}, to);
}

function startedAgainAt(root) {
  fs.mkdirSync(root);
  return repository({ 'a.txt': '' }, root);
}

function worktreeOf(project, name = 'side') {
  const root = path.join(scratch('trees'), name);
  project.git('worktree', 'add', '-q', root);
  return folder({}, root);
}

test('two first commands share one state folder, whenever the other one makes it', () => {
  const [{ root }, env] = [shop(), cleanEnv()];
  const other = new RunStore(root, env);
  const list = fs.readdirSync;
  const listing = vi.spyOn(fs, 'readdirSync').mockImplementation((where, ...rest) => {
    try {
      return list(where, ...rest);
    } finally {
      if (where === path.dirname(other.folder)) other.reserve();
    }
  });
  onTestFinished(() => {
    listing.mockRestore();
    syncBuiltinESMExports();
  });
  syncBuiltinESMExports();
  expect(new RunStore(root, env).folder).toBe(other.folder);
  expect(other.ids()).toHaveLength(1);
});

describe.skipIf(windows)('a renamed folder', () => {
  test('keeps its runs, and the failed gate that stops its close', async () => {
    const [before, user] = [healthy(), standIn({})];
    before.write({ 'src/total.js': 'exports.total = () => 1;\n' });
    const { id } = await json(user, before, 'verify', '--gate', 'false');
    const project = renamed(before);
    expect(await json(user, project, 'runs', 'show', 'last')).toMatchObject({ id, recommendation: 'fix' });
    expect((await json(user, project, 'close', '--yes')).error.message).toContain('`false` did not pass');
  });

  test('undoes a writer, and continues a loop, in its new place', async () => {
    const [before, user] = [shop(), standIn({ claude: [write('src/a.js'), done()], codex: reviews() })];
    user.config('[defaults]\nresearch = "self"\nimplement = "claude"\ncode-review = "codex"\n');
    const args = ['--gate', 'test -f notes.txt', '--skip', 'coherence', '--yes'];
    const { id } = await json(user, before, 'loop', 'Raise a', ...args);
    const project = renamed(before);
    expect(await json(user, project, 'loop', '--continue', id, '--result', 'Keep it small')).toMatchObject({
      recommendation: 'ship',
    });
    expect(user.launches('claude')).toMatchObject([
      { cwd: project.root, brief: expect.stringContaining(`\`${project.root}\``) },
    ]);
    await json(user, project, 'runs', 'undo', id, '--yes');
    expect(project.read('src/a.js')).toBe('let a = 1;\n');
  });

  test('is found by its commits when the first release made its state', async () => {
    const { project, user, run } = await reviewed([RACE]);
    fs.rmSync(new RunStore(project.root, user.env).shared('checkout.json'));
    expect((await json(user, renamed(project), 'runs', 'show', 'last')).id).toBe(run.id);
  });

  test('is found when the first release ran only gates in it, and not by its neighbour', async () => {
    const [before, neighbour, user] = [shop(), shop(), standIn({})];
    const { id } = await json(user, before, 'verify', '--gate', 'false');
    fs.rmSync(new RunStore(before.root, user.env).shared('checkout.json'));
    const project = renamed(before);
    expect(new RunStore(neighbour.root, user.env).ids()).toEqual([]);
    expect(new RunStore(project.root, user.env).ids()).toEqual([id]);
  });

  test('is found again when the note of whose it is has been damaged', async () => {
    const [before, user] = [shop(), standIn({})];
    await json(user, before, 'verify', '--gate', 'true');
    const project = renamed(before);
    const { id } = await json(user, project, 'verify', '--gate', 'false');
    fs.writeFileSync(new RunStore(project.root, user.env).shared('checkout.json'), '');
    expect((await json(user, project, 'runs', 'show', 'last')).id).toBe(id);
  });
});

describe('the state folder', () => {
  function used(project = shop()) {
    const env = cleanEnv();
    const stateOf = ({ root }) => {
      const store = new RunStore(root, env);
      store.claim();
      return store.folder;
    };
    return { project, stateOf, state: stateOf(project) };
  }

  test.each([
    ['a rename', renamed],
    ['a move to another folder', (project) => renamed(project, path.join(scratch(), 'moved'))],
    ['a move to another disk', copiedAway],
    ['two renames', (project) => renamed(renamed(project))],
  ])('follows %s', (_, move) => {
    const { project, stateOf, state } = used();
    expect(stateOf(move(project))).toBe(state);
  });

  test('follows a folder that has no git', () => {
    const { project, stateOf, state } = used(folder({ 'a.txt': '' }));
    expect(stateOf(renamed(project))).toBe(state);
  });

  test('stays with its path when the project is cloned again there', () => {
    const { project, stateOf, state } = used();
    fs.rmSync(project.root, { recursive: true });
    expect(stateOf(startedAgainAt(project.root))).toBe(state);
  });

  test.each([true, false])('stays with a folder that was set aside for a new one (opened first: %s)', (first) => {
    const { project, stateOf, state } = used();
    const aside = renamed(project);
    if (first) stateOf(aside);
    const fresh = startedAgainAt(project.root);
    const own = stateOf(fresh);
    expect(own).not.toBe(state);
    expect([stateOf(aside), stateOf(fresh)]).toEqual([state, own]);
  });

  test.each([true, false])('parts a moved checkout from a clone at its old path (cloned from it: %s)', (direct) => {
    const { project, stateOf, state } = used();
    const moved = renamed(project, path.join(scratch(), 'moved'));
    moved.git('clone', '-q', direct ? moved.root : shop().root, project.root);
    // Otherwise nothing tells it from a checkout that was deleted and cloned again, until the moved one is opened.
    expect(stateOf(project) === state).toBe(!direct);
    expect(stateOf(moved)).toBe(state);
    const own = stateOf(project);
    expect(own).not.toBe(state);
    expect([stateOf(moved), stateOf(project)]).toEqual([state, own]);
  });

  test('is shared with no copy, and with no other project once its own is deleted', () => {
    const { project, stateOf, state } = used();
    const copy = scratch('copy');
    fs.cpSync(project.root, copy, { recursive: true });
    expect(stateOf({ root: copy })).not.toBe(state);
    fs.rmSync(project.root, { recursive: true });
    expect(stateOf(repository({ 'other.txt': '' }))).not.toBe(state);
  });

  test('of a trial copy that is deleted does not pass to the original', () => {
    const [original, trial] = [shop(), scratch('trial')];
    fs.cpSync(original.root, trial, { recursive: true });
    const { stateOf, state } = used(folder({}, trial));
    fs.rmSync(trial, { recursive: true });
    expect(stateOf(original)).not.toBe(state);
  });

  test('of a removed worktree does not pass to one that was made in the same second', () => {
    vi.stubEnv('GIT_COMMITTER_DATE', '2026-01-01T00:00:00Z');
    const project = shop();
    const [second, first] = [worktreeOf(project, 'second'), worktreeOf(project, 'first')];
    vi.unstubAllEnvs();
    const { stateOf, state } = used(first);
    project.git('worktree', 'remove', first.root);
    expect(stateOf(second)).not.toBe(state);
  });

  test("keeps a submodule's home when the whole project moves to another disk", () => {
    const project = shop();
    project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', shop().root, 'lib');
    const env = cleanEnv();
    const homeOf = ({ root }) => {
      const store = new RunStore(root, env);
      store.claim();
      return store.home;
    };
    const home = homeOf({ root: project.at('lib') });
    const moved = copiedAway(project);
    const lib = folder({}, moved.at('lib'));
    expect([homeOf(lib), homeOf(worktreeOf(lib))]).toEqual([home, home]);
    expect(homeOf(moved)).not.toBe(home);
  });
});

describe.skipIf(windows)("a repository's worktrees", () => {
  test('share dismissals, and keep their own runs', async () => {
    const { project, user, run, runs } = await reviewed([RACE]);
    await runs('dismiss', run.id, '1', '--reason', 'One writer only');
    const side = worktreeOf(project);
    side.write({ 'src/a.js': CODE });
    const there = await json(user, side, 'review', '--backend', 'codex');
    expect(there.findings).toMatchObject([{ state: 'dismissed', stateReason: 'One writer only' }]);
    expect(user.launches('codex')[1].brief).toContain('One writer only');
    expect((await runs('show', 'last')).id).toBe(run.id);
    await runs('reopen', run.id, '1');
    expect((await json(user, side, 'runs', 'show', 'last')).findings).toMatchObject([{ state: 'open' }]);
  });

  test('share the profile, and each keeps the approval of its own scripts', async () => {
    const [project, user] = [shop({ 'package.json': manifest({ test: 'true' }) }), standIn({})];
    const approve = async (where) => {
      const context = await answering(user, where, 'yes');
      await editProfile(context, await openSession(context));
    };
    const planned = async (where) => {
      const { id, error } = await json(user, where, 'verify', '--detach');
      if (id) await json(user, where, 'runs', 'cancel', id);
      return error?.code ?? 'started';
    };
    await approve(project);
    const side = worktreeOf(project);
    expect(await planned(side)).toBe('started');
    side.write({ 'package.json': manifest({ test: 'true other' }) });
    expect(await planned(side)).toBe('ask');
    await approve(side);
    expect([await planned(side), await planned(project)]).toEqual(['started', 'started']);
  });
});
