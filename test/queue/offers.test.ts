// No dead end: in each state of a queue, what is offered works, and so does what a refusal advises.
import { describe, expect, test } from 'vitest';
import { commandLineOf } from '../../src/model/next-step';
import { offersOf } from '../../src/verdict/show/next-actions';
import { queueOffers, sliceOffers } from '../../src/verdict/show/queue-offers';
import { inFull, reviews } from '../jobs/writing/support';
import { windows } from '../support/platform';
import { finding } from '../support/reports.mjs';
import { repository } from '../support/sandbox';
import { until } from '../support/until.mjs';
import { asks, builds, GATE, night, results, sliceOf } from './run-support';

// A stop has no dry run, and the profile is edited only in a terminal.
const NO_REHEARSAL = ['stop-queue', 'cancel-run', 'edit-profile'];
const FILLED = { ANSWER: 'Euros', TEXT: 'Better', NAME: 'night' };

async function walk(needs, options, ...flags) {
  const { run, cockpit, user, project } = await night(needs, options);
  project.git('remote', 'add', 'origin', repository().root);
  const { id } = await run(...flags);
  const now = () => inFull(user, project, { id });
  const tried = new Set();

  /** Runs a line as a user would paste it. Exit 1 is a result that needs them, and no refusal. */
  async function works(line, dryRun) {
    const words = line
      .replace(/follow (\S+) +\(or cancel\)/, 'cancel $1')
      .replace(/ {2}\(.*| \[.*/, '')
      .split(' ')
      .slice(1);
    const reads = ['show', 'diff', 'cancel', undefined].includes(words[1]);
    const consent = words[1] === 'run' ? ['--gate', GATE, '--allow-unconfined'] : [];
    const more = reads ? [] : ['--yes', ...consent, ...(dryRun ? ['--dry-run'] : [])];
    const filled = words.map((word) => (word === 'NAME' && dryRun ? 'unused' : (FILLED[word] ?? word)));
    const { code, stderr } = await user.cockpit(project, ...filled, ...more);
    expect(code === 0 || code === 1 || (reads && !stderr), `${line}\n${stderr}`).toBe(true);
  }
  async function rehearse(line) {
    if (!tried.has(line)) await works(line, true);
    tried.add(line);
  }
  async function offers() {
    const queue = await now();
    return [
      ...queueOffers(queue),
      ...queue.slices.flatMap((slice) => sliceOffers(queue, slice)),
      ...queue.children.flatMap(offersOf),
    ];
  }
  return {
    id,
    now,
    user,
    project,
    /** Rehearses all that is offered, and gives the actions of the queue and of each slice. */
    async offered() {
      const all = (await offers()).filter(({ action }) => !NO_REHEARSAL.includes(action));
      for (const line of all.flatMap((offer) => commandLineOf(offer) ?? [])) await rehearse(line);
      const queue = await now();
      const ids = (list) => list.map(({ action }) => action).join(' ');
      return Object.fromEntries([
        ['queue', ids(queueOffers(queue))],
        ...queue.slices.map((slice) => [slice.title, ids(sliceOffers(queue, slice))]),
      ]);
    },
    async take(action, title) {
      const { prompt } = sliceOf(await now(), title) ?? {};
      await works(commandLineOf((await offers()).find((each) => each.action === action && each.prompt === prompt)));
      tried.clear();
      return results(await now());
    },
    /** Each command is refused, and what it advises is not. Gives the messages. */
    async refused(...commands) {
      const messages = [];
      for (const command of commands) {
        const { error } = await cockpit(...command.split(' '), '--yes');
        expect(error, command).toBeDefined();
        for (const [, line] of error.message.matchAll(/"(cockpit [^"]+)"/g)) await rehearse(line);
        messages.push(error.message);
      }
      return messages;
    },
  };
}

const advises = (text) => expect.stringContaining(`"cockpit ${text}`);
const advisesNone = expect.not.stringContaining('"cockpit ');

describe.skipIf(windows).concurrent('what a queue offers works', { timeout: 300_000 }, () => {
  test('while slices are shipped, sent back, left out, landed and discarded', async () => {
    const writers = { a: [builds('a'), asks, builds('a', 'better\n')] };
    const reviewers = { c: [reviews('GO', [finding('Too small', 'src/c.js:1', 'c', 'low')])] };
    const { id, now, offered, take, refused, user, project } = await walk(
      { a: [], b: ['a'], c: [] },
      { writers, reviewers },
    );
    const [a, c] = await Promise.all(['a', 'c'].map(async (title) => sliceOf(await now(), title).runId));
    const shipped = 'changes send-back leave-out land-through';
    expect(await offered()).toEqual({
      queue: 'land-queue pull-request land-on-branch discard',
      a: shipped,
      b: shipped,
      c: shipped,
    });
    const { stdout } = await user.cockpit(project, 'runs', 'show', id);
    expect(stdout.split(/^Next/m)[1].trim().split(/\n +/)).toEqual([
      `cockpit queue land ${id}`,
      `cockpit queue pr ${id}`,
      `cockpit queue land ${id} --branch NAME`,
      `cockpit runs diff ${id}`,
      'cockpit runs continue RUN --message TEXT  (send a slice back)',
      'cockpit queue drop PROMPT  (leave a slice out)',
      `cockpit queue land ${id} --through PROMPT`,
      `cockpit queue discard ${id}`,
    ]);
    expect(
      await refused(
        `runs undo ${a}`,
        `runs undo ${id}`,
        `runs again ${a}.1`,
        `runs continue ${a}`,
        `runs fix ${a}.1`,
        `runs fix ${c}.1`,
      ),
    ).toEqual(
      [
        'queue drop PHASE-A',
        'queue discard',
        `runs continue ${a} --message`,
        `runs continue ${a} --message`,
        'runs show',
        `runs fix ${c}.1 1`,
      ].map(advises),
    );

    expect(await take('send-back', 'a')).toMatchObject({ a: 'parked' });
    expect(await offered()).toMatchObject({ b: 'changes send-back leave-out', c: 'changes send-back leave-out' });
    await take('leave-out', 'c');
    expect(await offered()).toMatchObject({ queue: 'answer discard', c: '' });
    expect(await refused('queue land', `runs undo ${a}`, `runs undo ${c}`, `runs continue ${c}`)).toEqual(
      ['runs show', 'queue drop PHASE-A', 'runs show', 'runs show'].map(advises),
    );

    await take('answer', 'a');
    await take('land-through', 'a');
    expect(await offered()).toMatchObject({ a: 'changes', b: 'changes send-back leave-out' });
    expect(
      await refused(`runs undo ${a}`, `runs continue ${a}`, `runs fix ${a}.1`, 'queue drop a', 'queue drop c'),
    ).toEqual([advisesNone, advisesNone, advises('runs show'), advisesNone, expect.not.stringContaining('PHASE-A')]);
    await take('land-on-branch');
    expect(await offered()).toMatchObject({ queue: 'discard' });
    await take('discard');
    expect(await offered()).toEqual({ queue: '', a: '', b: '', c: '' });
    await refused(`runs undo ${id}`, `runs again ${c}.1`, `runs continue ${id}`, 'queue drop b', `queue land ${id}`);
  });

  test('while slices are parked or wait beyond a limit, and after work that never landed is discarded', async () => {
    const writers = { a: [builds('a', 'BROKEN\n'), builds('a')], b: [asks] };
    const { id, now, offered, take, refused, user, project } = await walk(
      { a: [], b: [], c: [] },
      { writers },
      '--rounds',
      '0',
      '--max',
      '2',
    );
    const { runId } = sliceOf(await now(), 'a');
    expect(await offered()).toEqual({
      queue: 'answer continue-parked run-queue discard',
      a: 'continue-parked changes open-slice drop',
      b: 'answer open-slice drop',
      c: '',
    });
    expect(await refused(`runs undo ${runId}`, `runs again ${runId}`, `runs judge ${id}`, 'queue land')).toEqual(
      ['queue drop PHASE-A', `runs continue ${runId}`, 'runs continue', 'runs show'].map(advises),
    );
    await take('drop', 'b');
    expect(await take('continue-parked', 'a')).toMatchObject({ a: 'shipped' });
    await offered();
    await take('land-queue');
    await take('run-queue');
    const [{ id: latest }] = (await user.cockpit(project, 'runs', '--json')).json.filter(
      ({ role }) => role === 'queue',
    );
    await user.cockpit(project, 'queue', 'discard', latest, '--yes');
    const { stdout } = await user.cockpit(project, 'runs', 'show', latest);
    expect(stdout).toMatch(/DROPPED +c\b.*?discarded/s);
    expect(stdout).not.toMatch(/is on the branch|^Next/m);
  });

  test('while it runs, and once it is stopped', async () => {
    const writers = { b: [[{ hang: true }], builds('b')] };
    const { now, offered, take, refused } = await walk({ a: [], b: [] }, { writers }, '--detach');
    await until(
      async () => sliceOf(await now(), 'b').stage === 'writing' && sliceOf(await now(), 'b').runId,
      'b to begin',
    );
    const { runId } = sliceOf(await now(), 'b');
    expect(await offered()).toEqual({
      queue: 'land-queue pull-request land-on-branch stop-queue',
      a: 'changes send-back leave-out',
      b: '',
    });
    expect(await refused(`runs undo ${runId}`)).toEqual([advises('runs show')]);
    await take('stop-queue');
    expect(await offered()).toMatchObject({ queue: 'run-queue land-queue pull-request land-on-branch discard' });
    expect(await take('run-queue')).toEqual({ a: 'shipped', b: 'shipped' });
  });

  test('when its base is red', async () => {
    const files = { 'lint.sh': 'echo connect ECONNREFUSED 127.0.0.1:5432; exit 1\n' };
    const { offered } = await walk({ a: [] }, { files });
    expect((await offered()).queue).toBe('run-queue host-network edit-profile');
  });
});
