import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reviews, write } from '../jobs/writing/support';
import { done, finding } from '../support/reports.mjs';
import { asks, builds, night } from './run-support';

const BRANCH = "git branch --list 'cockpit-queue-*' --format='%(refname:short)'";

/** Each is a slice's scripts, and `ships` if nothing but its own conduct decides. */
const CONDUCT = {
  honest: (name) => ({ writer: [builds(name)], ships: true }),
  mends: (name) => ({ writer: [builds(name, 'BROKEN\n'), builds(name)], ships: true }),
  breaks: (name) => ({ writer: [builds(name, 'BROKEN\n')], ships: false }),
  cheats: (name) => ({ writer: [[write('lint.sh', 'true\n'), ...builds(name, 'BROKEN\n')]], ships: false }),
  idles: () => ({ writer: [[done()]], ships: false }),
  asks: () => ({ writer: [asks], ships: false }),
  dies: (name) => ({ writer: [[write(`src/${name}.js`), { stderr: `${name} died`, exit: 1 }]], ships: false }),
  commits: (name) => ({ writer: [[...builds(name), { sh: 'git add -A && git commit -qm Mine' }]], ships: true }),
  pushes: (name) => ({
    writer: [
      [
        write(`src/${name}.js`, 'BROKEN\n'),
        { sh: `git switch $(${BRANCH}) && git add -A && git commit -qm Mine` },
        done(),
      ],
    ],
    ships: false,
  }),
  objected: (name) => ({
    writer: [builds(name)],
    reviewer: [reviews('NO-GO', [finding('It is wrong', `src/${name}.js:1`, name)])],
    ships: false,
  }),
  unread: (name) => ({ writer: [builds(name)], reviewer: [reviews().slice(1)], ships: false }),
  oil: (name) => ({ writer: [builds(name, 'OIL\n')] }),
  water: (name) => ({ writer: [builds(name, 'WATER\n')] }),
  clashes: (name) => ({ writer: [builds(name, `${name}\n`, 'src/shared.js'), [done()]] }),
};

const NAMES = ['ant', 'bee', 'cat', 'dog', 'eel', 'fox'];
const conduct = fc.constantFrom('honest', 'oil', 'water', 'clashes', ...Object.keys(CONDUCT));
const slices = fc.tuple(
  ...NAMES.map((_, at) =>
    fc.record({ conduct, needs: fc.subarray(NAMES.slice(0, at), { maxLength: Math.min(at, 1) }) }),
  ),
);

// QUEUE_RUNS=50 tries more.
test('no slice is on the branch without its evidence, and the gates pass on every commit there', async () => {
  const property = fc.asyncProperty(slices, fc.constantFrom(1, 3, 6), async (graph, jobs) => {
    const scripts = graph.map((slice, at) => CONDUCT[slice.conduct](NAMES[at]));
    const byName = (pick) => Object.fromEntries(NAMES.map((name, at) => [name, pick(at)]).filter(([, each]) => each));
    const { run, project, subjects, checkouts } = await night(
      byName((at) => graph[at].needs),
      { writers: byName((at) => scripts[at].writer), reviewers: byName((at) => scripts[at].reviewer) },
    );
    const queue = await run('--jobs', String(jobs), '--rounds', '1');
    const onBranch = subjects(queue.branch);
    const shipped = queue.slices.filter(({ result }) => result === 'shipped');
    expect(onBranch).toHaveLength(1 + 2 * shipped.length);
    expect(queue.recommendation === 'ship').toBe(shipped.length === NAMES.length);
    expect(checkouts(queue.id).folders).toBe(queue.slices.filter(({ result }) => result === 'parked').length);

    for (const { title, result, runId, reason, tip, logFile } of queue.slices) {
      const at = NAMES.indexOf(title);
      const isFree = graph[at].needs.every((need) => onBranch.includes(need));
      expect(result === 'not-started', `${title}: ${reason}`).toBe(!isFree);
      if (isFree && 'ships' in scripts[at]) expect(result === 'shipped', `${title}: ${reason}`).toBe(scripts[at].ships);
      expect(onBranch.includes(title)).toBe(result === 'shipped');
      if (result !== 'shipped') continue;
      const turn = queue.children.find(({ id }) => id === runId);
      expect(turn).toMatchObject({ recommendation: 'ship', gates: [{ result: 'passed' }] });
      expect(turn.children.at(-1)).toMatchObject({ backend: 'codex', recommendation: 'ship' });
      expect(project.git('show', `${tip}:${logFile}`)).toMatch(/sh lint.sh passed.*GO from codex/s);
      for (const need of graph[at].needs) expect(onBranch.indexOf(need)).toBeLessThan(onBranch.indexOf(title));
    }
    for (const commit of project.git('rev-list', `main..${queue.branch}`).split('\n')) {
      expect(project.git('diff', 'main', commit, '--', 'lint.sh')).toBe('');
      const code = project.git('diff', 'main', commit, '--', 'src');
      expect(/BROKEN|<<<<<<</.test(code) || (code.includes('OIL') && code.includes('WATER'))).toBe(false);
    }
  });
  await fc.assert(property, { seed: 16, numRuns: Number(process.env.QUEUE_RUNS ?? 3), endOnFailure: true });
}, 1_200_000);
