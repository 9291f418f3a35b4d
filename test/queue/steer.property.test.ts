import fc from 'fast-check';
import { expect, test } from 'vitest';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { night, sliceOf } from './run-support';

const NAMES = ['ant', 'bee', 'cat', 'dog'];
const graphs = fc.tuple(...NAMES.map((_, at) => fc.subarray(NAMES.slice(0, at), { maxLength: Math.min(at, 1) })));
const KINDS = ['send back', 'leave out', 'land', 'land', 'commit', 'amend', 'reset', 'rebase'];
const moves = fc.array(fc.record({ kind: fc.constantFrom(...KINDS), name: fc.constantFrom(...NAMES) }), {
  minLength: 7,
  maxLength: 7,
});

// QUEUE_RUNS=50 tries more.
test.skipIf(windows)(
  'whatever the user does meanwhile, their branch ends with the accepted slices, once each',
  async () => {
    const property = fc.asyncProperty(graphs, moves, async (graph, steps) => {
      const needs = Object.fromEntries(NAMES.map((name, at) => [name, graph[at]]));
      // Each turn adds a line, so a file tells which version of its slice has landed.
      const writers = Object.fromEntries(
        NAMES.map((name) => [name, [[{ sh: `echo turn >> src/${name}.js` }, done()]]]),
      );
      const { run, cockpit, project } = await night(needs, { writers });
      const { id } = await run();
      const start = project.git('rev-parse', 'HEAD');
      const turns = Object.fromEntries(NAMES.map((name) => [name, 1]));
      const isLanded = (name) => project.has(`src/${name}.js`);
      const withDependents = (name) => [
        name,
        ...NAMES.filter((each) => needs[each].includes(name)).flatMap(withDependents),
      ];
      const mine = (name, ...args) => {
        project.write({ [name]: `${name}\n` });
        project.git('add', name);
        project.git('commit', '-q', ...args, name);
      };
      const MOVES = {
        async 'send back'(name) {
          const { runId } = sliceOf(await cockpit('runs', 'show', id), name);
          const { error } = await cockpit('runs', 'continue', runId, '--message', `Turn ${turns[name] + 1}`);
          expect(error?.code).toBe(isLanded(name) ? 'refused' : undefined);
          if (!error) turns[name]++;
        },
        async 'leave out'(name) {
          const { error } = await cockpit('queue', 'drop', name, '--yes');
          expect(error?.code).toBe(isLanded(name) ? 'refused' : undefined);
          if (!error) for (const each of withDependents(name)) turns[each] = 0;
        },
        land: async (name) =>
          expect(await cockpit('queue', 'land', '--yes', '--through', name)).toMatchObject({ code: 0 }),
        commit: (_, at) => mine(`mine-${at}.txt`, '-m', 'Mine'),
        amend: (_, at) => project.git('rev-parse', 'HEAD') === start || mine(`mine-${at}.txt`, '--amend', '--no-edit'),
        reset: () => project.git('reset', '-q', '--hard', start),
        rebase: () =>
          project.git(
            'rebase',
            '-q',
            '--autostash',
            '--onto',
            project.git('commit-tree', '-p', start, '-m', 'Upstream', `${start}^{tree}`),
            start,
          ),
      };
      for (const [at, { kind, name }] of steps.entries())
        if (turns[name] > 0 || !['send back', 'leave out', 'land'].includes(kind)) await MOVES[kind](name, at);

      const accepted = NAMES.filter((name) => turns[name] > 0);
      const own = project.git('ls-files', 'mine-*');
      if (accepted.length > 0) expect(await cockpit('queue', 'land', '--yes')).toMatchObject({ code: 0, left: [] });
      const subjects = project.git('log', '--format=%s', `${start}..main`).split('\n');
      expect(subjects.filter((subject) => NAMES.includes(subject)).sort()).toEqual(accepted);
      for (const name of NAMES)
        expect(isLanded(name) ? project.read(`src/${name}.js`) : '', name).toBe('turn\n'.repeat(turns[name]));
      expect([project.git('rev-list', '--merges', 'main'), project.git('ls-files', 'mine-*')]).toEqual(['', own]);
      expect(project.state().phases_shipped.toSorted()).toEqual(accepted);
      expect((await cockpit('check')).code).toBe(0);
    });
    await fc.assert(property, { seed: 21, numRuns: Number(process.env.QUEUE_RUNS ?? 4), endOnFailure: true });
  },
  1_200_000,
);
