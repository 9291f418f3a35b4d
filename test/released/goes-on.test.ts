import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { builds, DATA, GUIDANCE, RACE, reviews, TIMER } from './agents.mjs';
import { workingFiles } from './archive.mjs';
import { releasesWith, thaw } from './support';
import { CONFIG } from './world.mjs';

const stages = ({ children }) => children.map(({ stage, recommendation }) => `${stage} ${recommendation}`);
const states = ({ findings }) => findings.map(({ quote, state, stateReason }) => [quote, state, stateReason]);
const undo = (user, id, ...paths) => user.json(['runs', 'undo', id, ...paths, '--yes']);
const ALL_STAGES = ['practices read', 'implement ship', 'validate ship', 'coherence ship'];

describe.skipIf(windows).each(releasesWith('writer'))('work begun with %s', (release) => {
  test.each(['writer', 'writer-limited', 'loop-after-implement', 'fix'])('%s is undone byte for byte', async (name) => {
    const { user, id, before } = thaw(release, name);
    expect(workingFiles(user)).not.toEqual(before);
    await undo(user, id);
    expect(workingFiles(user)).toEqual(before);
  });

  test('a killed writer is undone byte for byte', async () => {
    const { user, id, before } = thaw(release, 'writer-killed');
    const { changedFiles } = await user.json(['runs', 'show', id]);
    await undo(user, id, ...changedFiles);
    expect(workingFiles(user)).toEqual(before);
  });

  test("a writer's changes are shown, and its runs outlast a later job", async () => {
    const { user, id } = thaw(release, 'writer');
    await user.json(['verify', '--gate', 'true']);
    expect((await user.run(['runs', 'diff', id])).stdout).toContain('-let a = 1;\n+const password = input;');
    expect(await user.json(['runs'])).toMatchObject([{ role: 'verify' }, { id, children: [{ role: 'audit' }] }]);
  });

  test('an undo is undone', async () => {
    const { user, id, before, after } = thaw(release, 'undo');
    expect(workingFiles(user)).toEqual(before);
    await undo(user, id);
    expect(workingFiles(user)).toEqual(after);
  });

  test.each(['writer-limited', 'writer-killed'])('%s resumes its session, gates and audit', async (name) => {
    const { user, id, sessionId, before } = thaw(release, name);
    user.script('claude', [{ write: 'src/rest.js', content: 'let rest = 1;\n' }, done()]);
    user.script('codex', reviews());
    const run = await user.json(['runs', 'resume', id, '--yes']);
    expect(user.launches('claude')).toMatchObject([{ args: expect.arrayContaining([sessionId, 'sonnet']) }]);
    expect(run).toMatchObject({
      outcome: 'reported',
      changedFiles: expect.arrayContaining(['src/a.js', 'src/old.js', 'src/rest.js']),
      gates: [{ command: 'grep -q . src/a.js', result: 'passed' }],
      children: [{ role: 'audit', backend: 'codex', outcome: 'reported' }],
    });
    await undo(user, run.id, ...run.changedFiles);
    expect(workingFiles(user)).toEqual(before);
  });

  test('a review resumes its session', async () => {
    const { user, id, sessionId } = thaw(release, 'review-limited');
    user.script('codex', reviews(RACE));
    const run = await user.json(['runs', 'resume', id, '--yes']);
    expect(run).toMatchObject({ recommendation: 'fix', findings: [{ location: 'matches', inDiff: true }] });
    expect(user.launches('codex')).toMatchObject([{ args: expect.arrayContaining([sessionId]) }]);
  });

  test("a review's brief goes afresh to another backend", async () => {
    const { user, id } = thaw(release, 'review-limited');
    user.script('claude', reviews(RACE));
    const run = await user.json(['runs', 'resume', id, '--backend', 'claude', '--yes']);
    expect(run).toMatchObject({ backend: 'claude', findings: [{ location: 'matches' }] });
    expect(user.launches('claude')[0].brief).toContain('Is the lock held long enough?');
  });

  test('a loop that waits at its first stage runs to its end', async () => {
    const { user, id, before } = thaw(release, 'loop-at-first-stage');
    user.script('claude', builds());
    user.script('codex', reviews());
    expect((await user.json(['loop', '--continue', id, `--result=${GUIDANCE}`])).outcome).toBe('waiting');
    const run = await user.json(['loop', '--continue', id, '--result', 'VERDICT: GO']);
    expect([run.id, run.recommendation, stages(run)]).toEqual([id, 'ship', ALL_STAGES]);
    expect(user.launches('claude')[0].brief).toMatch(/Raise a[\s\S]*Keep it small|Keep it small[\s\S]*Raise a/);
    await undo(user, id);
    expect(workingFiles(user)).toEqual(before);
  });

  test('a loop that waits after its implement stage ends without repeating one', async () => {
    const { user, id } = thaw(release, 'loop-after-implement');
    const run = await user.json(['loop', '--continue', id, '--result', 'VERDICT: GO']);
    expect([run.id, run.recommendation, stages(run)]).toEqual([id, 'ship', ALL_STAGES]);
    expect([...user.launches('claude'), ...user.launches('codex')]).toEqual([]);
  });

  test('a loop that stopped goes on from that stage, with what the last one delivered', async () => {
    const { user, id } = thaw(release, 'loop-stopped');
    user.script('codex', reviews());
    const run = await user.json(['loop', '--continue', id, '--yes']);
    expect([run.recommendation, stages(run).at(-1), user.launches('claude')]).toEqual(['ship', 'validate ship', []]);
    expect(user.launches('codex')[0].brief).toContain('grep -q . src/a.js passed');
  });

  test('several opinions are asked again, and only the dismissal that stands folds', async () => {
    const { user, id } = thaw(release, 'opinions');
    user.script('codex', reviews(TIMER));
    user.script('claude', reviews(DATA));
    const run = await user.json(['runs', 'again', id, '--judge', 'off']);
    expect(states(run)).toEqual([
      ['startTimer();', 'dismissed', 'It is cleared below'],
      ['write(data);', 'open', undefined],
      ['unlock();', 'accepted', undefined],
    ]);
    expect(run.findings.map(({ since }) => since)).toEqual(['still-there', 'still-there', 'not-rechecked']);
    const [{ brief }] = user.launches('codex');
    expect(brief).toContain('It is cleared below');
    expect(brief).not.toContain('Data is never empty');
  });

  test('a dismissal is withdrawn, and a reviewer is asked about its finding', async () => {
    const { user, id } = thaw(release, 'opinions');
    const run = await user.json(['runs', 'reopen', id, '2']);
    expect(run.findings[1]).toMatchObject({ quote: 'startTimer();', state: 'open' });
    user.script('codex', [done('ANSWER\nNever.')], reviews(TIMER));
    await user.json(['runs', 'reply', id, '2', '--question', 'And on failure?']);
    expect(user.launches('codex')[0].args).toContain(run.children[0].sessionId);
    // The findings that the review carries follow its own.
    expect(states(await user.json(['review']))[0]).toEqual(['startTimer();', 'open', undefined]);
  });

  test('a fixed review is judged, fixed further and reviewed again', async () => {
    const { user, review } = thaw(release, 'fix');
    user.script('claude', [done('RULINGS\n- Finding 2: unsure\n  Reason: It depends.')], builds());
    expect((await user.json(['runs', 'judge', review, '--judge', 'claude'])).findings[1].ruling).toBe('unsure');
    user.script('codex', [
      reviews()[0],
      { report: 'VERDICT: GO\n\nFINDINGS\nnone\n\n$ALL_FIXED\n\nUNVERIFIED\nnone\n' },
    ]);
    const run = await user.json(['runs', 'fix', review, '2', '--gate', 'true', '--yes']);
    expect(run).toMatchObject({ recommendation: 'ship', children: [{ backend: 'codex', findings: [] }] });
  });

  test('a failed verify still stops the close, whose log has the audit', async () => {
    const { user } = thaw(release, 'audit-and-verify');
    const { obstacles, evidence } = await user.json(['close', '--draft']);
    expect(obstacles).toMatchObject([{ problem: expect.stringContaining('grep -q absent src/a.js') }]);
    expect(evidence.join('\n')).toContain('GO from codex');
  });

  test('an audit is repeated', async () => {
    const { user, id } = thaw(release, 'audit-and-verify');
    user.script('codex', reviews());
    expect(await user.json(['runs', 'again', id])).toMatchObject({ role: 'audit', outcome: 'reported' });
  });

  test('each working tree runs the gates of its profile without asking', async () => {
    const { user } = thaw(release, 'worktrees');
    const gates = async (cwd) => (await user.json(['verify'], { cwd })).gates.map(({ command }) => command);
    expect(await gates('shop')).toEqual(['npm test']);
    expect(await gates('linked')).toEqual(['npm run lint', 'npm test', 'grep -q lock src/a.js']);
  });

  test('a profile keeps its other parts, and still asks about a script that has changed', async () => {
    const { user } = thaw(release, 'worktrees');
    expect((await user.run(['profile'], { answers: ['n'] })).stderr).toMatch(/make db[\s\S]*gen\/[\s\S]*: yes/);
    user.write({ 'shop/package.json': JSON.stringify({ scripts: { test: 'node other.js' } }) });
    expect(JSON.parse((await user.run(['verify', '--json'])).stdout).error.code).toBe('ask');
  });

  test('each working tree folds by its dismissal, though both have one id', async () => {
    const { user } = thaw(release, 'worktrees');
    user.script('codex', reviews(RACE, TIMER));
    const folded = async (cwd) => states(await user.json(['review'], { cwd }));
    expect(await folded('linked')).toContainEqual(['unlock();', 'dismissed', 'Settled in linked']);
    expect(await folded('shop')).toContainEqual(['startTimer();', 'dismissed', 'Settled in shop']);
  });

  test('config.toml routes a job, and stays as it was written', async () => {
    const { user } = thaw(release, 'review-limited');
    const written = user.read(CONFIG);
    user.script('codex', reviews());
    expect(await user.json(['review'])).toMatchObject({ backend: 'codex', effort: 'low', recommendation: 'ship' });
    expect(user.read(CONFIG)).toBe(written);
  });

  test.each([
    ['close-draft', /^(?![\s\S]*interrupted)/],
    ['close-killed-before-commit', /interrupted.*rolled back/],
    ['close-killed-after-commit', /interrupted.*now complete/],
  ])('%s ends in one close, from the draft', async (name, note) => {
    const { user } = thaw(release, name);
    const close = () => user.run(['close', '--from', user.at('home/close.md'), '--yes', '--json']);
    const { exit, stdout, stderr } = await close();
    expect(stderr).toMatch(note);
    expect([exit, JSON.parse(stdout).check?.findings, user.git('status', '--porcelain')]).toEqual([0, [], '']);
    expect(user.git('log', '--format=%s').split('\n').slice(1)).toEqual([
      'Raise a: from 1 to 2',
      'Add the cockpit',
      'Start',
    ]);
    const logs = fs.readdirSync(user.at('shop/session-logs')).filter((file) => file.includes('raise-a'));
    expect(logs).toHaveLength(1);
    for (const text of ['Raised a, as drafted.', 'Left b alone.', 'grep -q . src/a.js passed'])
      expect(user.read(`shop/session-logs/${logs[0]}`)).toContain(text);
    expect((await user.json(['status'])).nextPrompt.title).toBe('Credit notes');
    expect((await close()).stderr).not.toContain('interrupted');
  });
});
