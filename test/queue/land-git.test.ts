// How a landing treats branches, the index and files. test/queue/land.test.ts has real queues, and real gates.

import fs from 'node:fs';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { gatesOnResult } from '../../src/jobs/landing/gates';
import { promptAt } from '../cockpit/project';
import { cockpit } from '../support/cli';
import { windows } from '../support/platform';
import { folder } from '../support/sandbox';
import { BRANCH, close, lines, plan, queued, stateOf, status } from './land-support';

vi.mock('../../src/jobs/landing/gates', () => ({ gatesOnResult: vi.fn() }));
beforeEach(() => {
  gatesOnResult.mockReset().mockResolvedValue({ run: 'gates', problems: [] });
});

const [ALPHA, GAMMA] = ['PHASE-ALPHA', 'PHASE-GAMMA'].map(promptAt);
const refusal = (promise) =>
  promise.then(
    () => 'it went through',
    ({ code, message }) => `${code}: ${message}`,
  );
const logs = (project) =>
  fs
    .readdirSync(project.at('session-logs'))
    .slice(2)
    .map((name) => name.slice(9, -3));

describe.skipIf(windows)('landing', () => {
  test('goes slice by slice, keeps what is staged and what is not, and then has nothing to do', async () => {
    const { project, user, land, slices } = await queued();
    user.config('[cockpit]\nafter_close = "echo $COCKPIT_SESSION_ID >> closed.local"\n');
    project.write({ 'src/long.js': lines({ 10: 'staged' }), 'notes.txt': 'staged\n' });
    project.git('add', 'src/long.js', 'notes.txt');
    project.write({ 'src/long.js': lines({ 10: 'staged', 20: 'unstaged' }), 'mine.txt': 'new\n' });
    project.replace(ALPHA, 'It works.', 'It works, as I now see.');
    const before = stateOf(project);
    expect(await land({}, undefined, true)).toMatchObject({
      result: 'ready',
      needsGates: false,
      commits: { length: 7 },
      notes: [expect.stringMatching(/^You have reworded PHASE-ALPHA since/), expect.stringContaining('after_close')],
    });
    expect(await refusal(land({}, async () => false))).toMatch(/^dismissed/);
    expect(await refusal(land({ through: 'gamma' }))).toMatch(/not a slice.*PHASE-2, PHASE-ALPHA, PHASE-BETA/);
    expect(stateOf(project)).toEqual(before);

    expect(await land({ through: 'alpha' })).toMatchObject({
      result: 'landed',
      commit: slices[1].tip,
      left: ['PHASE-BETA'],
    });
    expect(project.has('src/beta.js')).toBe(false);
    expect((await land({ through: ALPHA })).result).toBe('already-landed');
    expect(await land()).toMatchObject({ result: 'landed', commit: slices[2].tip, check: { ok: true } });
    expect(status(project)).toEqual([` M ${ALPHA}`, 'M  notes.txt', 'MM src/long.js', '?? mine.txt']);
    expect(`${project.git('show', ':src/long.js')}\n`).toBe(lines({ 2: 'alpha', 10: 'staged' }));
    expect(project.read('src/long.js')).toBe(lines({ 2: 'alpha', 10: 'staged', 20: 'unstaged' }));
    expect(project.git('diff', '-U0', ALPHA)).toMatch(
      /@\n-It works\.\n\+It works, as I now see\.$|\n-It works\.\n\+It works, as I now see\.$/,
    );

    const after = stateOf(project);
    expect((await land()).result).toBe('already-landed');
    expect(stateOf(project)).toEqual(after);
    expect(project.read('closed.local').trim().split('\n')).toEqual(slices.map(({ sessionId }) => sessionId));
    expect(gatesOnResult).not.toHaveBeenCalled();
  });

  test("replays after the user's own sessions, whose numbers collide, in two steps", async () => {
    const { project, user, land } = await queued();
    user.config('[cockpit]\nafter_close = "ls $COCKPIT_LOG >> closed.local"\n');
    const other = { prompt: '', shipped: false, slug: 'mine' };
    project.replace(ALPHA, 'It works.', 'It works well.');
    await close(project, user.env, { 'src/long.js': lines({ 25: 'mine' }) }, other);
    const first = await land({ through: 'PHASE-2' });
    expect(first).toMatchObject({ result: 'landed', needsGates: true, check: { findings: [] } });
    expect(gatesOnResult.mock.calls[0][2]).toBe(first.commit);

    await close(project, user.env, { 'src/more.js': '' }, { ...other, slug: 'more' });
    const unclosed = project.commit('Unclosed', { 'src/later.js': '' });
    const { result, check, notes } = await land();
    expect([result, check.findings, notes.join()]).toEqual([
      'landed',
      [],
      expect.stringContaining(`No session log records ${unclosed.slice(0, 7)} Unclosed`),
    ]);
    expect(logs(project).slice(1)).toEqual(['002-mine', '003-phase-2', '004-more', '005-alpha', '006-beta']);
    expect(project.read('closed.local').match(/\d{3}-[\w-]+/g)).toEqual(['003-phase-2', '005-alpha', '006-beta']);
    expect(project.state()).toMatchObject({ next_prompt: GAMMA, phases_queued: ['gamma'] });
    expect(project.read(ALPHA)).toMatch(/status: shipped.*005-alpha.*It works well\./s);
    expect(project.read(ALPHA)).not.toContain('It works.');
    expect(project.read('src/long.js')).toBe(lines({ 2: 'alpha', 25: 'mine' }));
    expect([status(project), project.git('rev-list', '--merges', 'HEAD')]).toEqual([[], '']);
  });

  test('keeps slices that were planned meanwhile uncommitted, and in the queue', async () => {
    const { project, land } = await queued();
    project.replace(ALPHA, 'status: queued', 'status: archived');
    expect((await land({}, undefined, true)).notes).toContainEqual(
      expect.stringMatching(/archived PHASE-ALPHA yourself/),
    );
    project.replace(ALPHA, 'status: archived', 'status: queued');
    project.git('add', '-A');
    await plan(project, 'Delta');
    project.replace('cockpit/now.md', 'Make invoice totals exact', 'Make it all exact');
    expect(await land()).toMatchObject({ result: 'landed', check: { ok: true } });
    expect(project.state().phases_queued).toEqual(['gamma', 'delta']);
    expect(status(project)).toContain(`?? ${promptAt('PHASE-DELTA')}`);
    expect(project.git('diff', '--cached')).toBe('');
    expect(project.git('diff', 'cockpit/now.md')).toContain('+Make it all exact');
    expect(project.read('cockpit/roadmap.md').match(/Credit notes/g)).toHaveLength(1);
  });

  test('leaves a prompt deleted that the user has deleted, unless its slice has shipped', async () => {
    for (const commits of [false, true]) {
      const { project, land } = await queued();
      project.git('clean', '-qf', GAMMA, promptAt('PHASE-BETA'));
      if (commits) project.commit('My plan');
      expect(await land()).toMatchObject({ result: 'landed', check: { ok: true } });
      expect([project.has(GAMMA), project.state().next_prompt]).toEqual([false, null]);
      expect(project.read(promptAt('PHASE-BETA'))).toContain('status: shipped');
      expect(status(project).filter((line) => commits || line.includes('GAMMA'))).toEqual(
        commits ? [] : [` D ${GAMMA}`],
      );
    }
  });

  test('changes nothing for a conflict, red gates, or a branch that moves under it', async () => {
    const { project, land } = await queued((checkout) => {
      checkout.write({ 'kept.local': 'theirs\n', 'lib/a.js': '', spot: '' });
      checkout.git('add', '-f', 'kept.local');
    });
    const stopped = async (files, ...answering) => {
      project.write(files);
      const before = stateOf(project);
      const { result, problems } = await land({}, ...answering);
      expect(stateOf(project)).toEqual(before);
      for (const file of Object.keys(files)) fs.rmSync(project.at(file));
      project.git('checkout', 'src');
      return [result, ...problems];
    };
    for (const file of ['src/long.js', 'src/beta.js', 'kept.local', 'lib', 'spot/x.local'])
      expect(await stopped({ [file]: 'mine\n' })).toEqual(['uncommitted-conflict', file.replace('/x.local', '')]);
    fs.rmdirSync(project.at('spot'));

    const commit = (files) => {
      project.write(files);
      project.git('commit', '-qm', 'Mine', ...Object.keys(files));
      return true;
    };
    expect(await refusal(land({}, async () => commit({ 'notes.txt': '1\n' })))).toMatch(/^conflict: main has changed/);
    gatesOnResult.mockResolvedValue({ run: 'gates', problems: ['npm test failed'] });
    expect(await stopped({})).toEqual(['gates-failed', 'npm test failed']);
    commit({ 'src/long.js': lines({ 2: 'mine' }) });
    expect(await stopped({})).toEqual(['conflict', 'src/long.js']);
  });

  test('waits for git to be at rest, and asks by name before it lands on another branch', async () => {
    const { project, land, slices } = await queued();
    project.git('stash', '-u');
    project.git('switch', '-q', '--detach');
    expect(await refusal(land())).toMatch(/HEAD is detached.*Switch to main/);
    project.git('switch', '-q', BRANCH);
    expect(await refusal(land())).toMatch(/own branch. Switch to main/);
    project.git('switch', '-q', '-c', 'side', 'main');
    project.commit('Side', { 'side.txt': '' });
    project.git('switch', '-q', '-c', 'other', 'main');
    project.git('merge', '-q', '--no-ff', '--no-commit', 'side');
    expect(await refusal(land())).toMatch(/A merge is unfinished/);
    project.git('merge', '--abort');
    project.git('branch', '-m', BRANCH, 'renamed');
    expect(await refusal(land())).toContain(`again at ${slices[2].tip.slice(0, 12)}`);
    project.git('branch', '-m', 'renamed', BRANCH);

    const asked = [];
    const { into } = await land({}, async (question) => asked.push(question));
    expect([into, asked[0].explicit, asked[0].detail]).toEqual([
      'other',
      true,
      expect.stringContaining('started from main'),
    ]);
    project.git('switch', '-q', 'main');
    expect(await land()).toMatchObject({ result: 'landed', into: 'main', check: { findings: [] } });
  });

  test('knows its slices after a squash, and after the user has taken a landing back', async () => {
    const { project, land, slices } = await queued();
    const start = project.git('rev-parse', 'HEAD');
    await land();
    project.git('reset', '-q', '--hard', start);
    expect((await land({ through: 'Alpha' })).slices).toHaveLength(2);
    project.git('reset', '-q', '--soft', start);
    project.commit('Squashed');
    project.commit('Mine', { 'src/long.js': lines({ 2: 'alpha, improved' }) });
    const rest = await land();
    expect(rest).toMatchObject({ result: 'landed', slices: [{ prompt: slices[2].prompt }], commits: { length: 2 } });
    expect([rest.check.ok, project.read('src/long.js')]).toEqual([true, lines({ 2: 'alpha, improved' })]);
  });

  test('follows renames, links, modes, line ends and flags, and goes on after a failed after_close', async () => {
    const { project, user, land } = await queued((checkout) => {
      checkout.commit('Slipped in');
      checkout.git('mv', 'notes.txt', 'a name\twith é.txt');
      fs.symlinkSync('src/total.js', checkout.at('link'));
      fs.chmodSync(checkout.at('src/total.js'), 0o755);
    });
    user.config('[cockpit]\nafter_close = "test -f go.local && echo . >> go.local"\n');
    project.git('config', 'core.autocrlf', 'true');
    project.git('update-index', '--assume-unchanged', 'src/long.js');
    const crlf = (changes) => lines(changes).replaceAll('\n', '\r\n');
    project.write({ 'notes.txt': crlf({ 5: 'mine' }), 'src/long.js': crlf({ 20: 'hidden' }), 'meant.txt': 'x\r\n' });
    project.git('add', '-N', 'meant.txt');
    const landed = await land();
    expect(landed).toMatchObject({ result: 'landed', afterCloseFailure: expect.stringContaining('exit 1') });
    expect(landed.notes[0]).toMatch(/ on cockpit\/queue.*no slice.*: \w{8} Slipped in\.$/);
    expect(project.git('log', '--format=%s')).not.toContain('Slipped in');
    expect(project.read('a name\twith é.txt')).toBe(crlf({ 5: 'mine' }));
    expect(project.read('src/long.js')).toBe(crlf({ 2: 'alpha', 20: 'hidden' }));
    expect(project.git('ls-files', '-v', 'src/long.js')).toBe('h src/long.js');
    expect([fs.readlinkSync(project.at('link')), fs.statSync(project.at('src/total.js')).mode & 0o100]).toEqual([
      'src/total.js',
      0o100,
    ]);
    expect(status(project).map((line) => line.slice(0, 9))).toEqual([' M "a nam', ' A meant.']);
    project.write({ 'go.local': '' });
    expect(await land()).toMatchObject({ result: 'already-landed', afterCloseFailure: undefined });
    expect(project.read('go.local')).toBe('.\n.\n.\n');
  });
});

test.skipIf(windows)(
  'a landing that is killed or fails at any step is taken back or finished by the next',
  async () => {
    const { project, user, slices } = await queued();
    user.config('[cockpit]\nafter_close = "echo $COCKPIT_SESSION_ID >> closed.local"\n');
    project.write({ 'src/long.js': lines({ 10: 'staged' }) });
    project.git('add', 'src/long.js');
    project.write({ 'src/long.js': lines({ 10: 'staged', 20: 'unstaged' }) });
    const before = stateOf(project);
    const git = user.env.PATH.split(':')
      .map((each) => `${each}/git`)
      .find((each) => fs.existsSync(each));
    const shim = folder();
    /** Lands with a git that runs `then` in place of the first call in the project that has these words. */
    const landWith = (words, then) => {
      const script = `case "$PWD $GIT_INDEX_FILE $*" in "${project.root} "${words}) if mkdir "${shim.at('once')}" 2>/dev/null; then ${then}; fi;; esac`;
      fs.writeFileSync(shim.at('git'), `#!/bin/sh\ngit() { "${git}" "$@"; }\n${script}\nexec "${git}" "$@"\n`, {
        mode: 0o755,
      });
      fs.rmSync(shim.at('once'), { recursive: true, force: true });
      return cockpit(['queue', 'land', '--yes'], {
        cwd: project.root,
        env: { ...user.env, PATH: `${shim.root}:${user.env.PATH}` },
      });
    };
    const [files, index, branch] = ['*"-m -u"*', '" "*--index-info*', '*update-ref*'];
    for (const step of [index, branch]) {
      expect((await landWith(step, 'exit 1')).stderr).toContain('Nothing was landed');
      expect(stateOf(project)).toEqual(before);
    }
    const torn = 'printf "line 0\\nli" > src/long.js; rm cockpit/state.json';
    for (const [step, damage] of [
      [files, torn],
      [index, ':'],
    ]) {
      expect((await landWith(step, `git "$@"; ${damage}; kill -9 $PPID; exit`)).code).toBe(null);
      expect(stateOf(project)).not.toEqual(before);
      expect((await user.cockpit(project, 'queue', 'land')).stderr).toMatch(/have been undone.*Pass --yes/s);
      expect(stateOf(project)).toEqual(before);
    }
    await landWith(files, 'git "$@"; echo since >> src/long.js; kill -9 $PPID; exit');
    await landWith(branch, 'git "$@"; kill -9 $PPID; exit');
    const last = await user.cockpit(project, 'queue', 'land', '--json');
    expect([last.code, last.json.result, status(project)]).toEqual([0, 'already-landed', ['MM src/long.js']]);
    expect(project.read('src/long.js')).toBe(`${lines({ 2: 'alpha', 10: 'staged', 20: 'unstaged' })}since\n`);
    expect(project.read('closed.local').trim().split('\n')).toEqual(slices.map(({ sessionId }) => sessionId));
  },
);

test.skipIf(windows)(
  'the preview says when the dependencies may need installing again',
  async () => {
    const { land } = await queued((checkout) => checkout.write({ 'package-lock.json': '{}\n' }));
    expect((await land({}, undefined, true)).notes.join()).toContain('changes package-lock.json');
  },
  60_000,
);
