import { expect, onTestFinished, test } from 'vitest';
import { eachAgent, readDiff } from '../agents/workbench';
import { shellWord } from '../support/agent-setups.mjs';
import { scriptedAgents } from '../support/agents.mjs';
import { cleanEnv, scratch } from '../support/sandbox';
import { evening, slicesOf } from './evening';
import { night } from './night';
import { web } from './projects/web.mjs';

const reporting = (report) => [
  ({ exchange }) => ({ write: `${exchange}/report.md`, content: report }),
  { text: report },
];
const DONE = reporting('VERDICT: DONE\n\n$ALL_DONE\n\nUNVERIFIED\nnone\n');
const GO = reporting('VERDICT: GO\n\nFINDINGS\nnone\n\n$ALL_PASS\n\nUNVERIFIED\nnone\n');

/** A script for a whole night. `stepsFor` gives the steps of each turn, from its brief. */
function turnByTurn(stepsFor) {
  let left = [];
  return [
    ({ brief }) => {
      if (left.length === 0) left = [...stepsFor(brief)];
      return left.shift();
    },
  ];
}

/** It builds each slice in its first turn. In a later one it only says again that it is done. */
function writing() {
  const begun = new Set();
  return turnByTurn((brief) => {
    const slice = slicesOf(web).find(({ must }) => brief.includes(must));
    if (!slice || begun.has(slice)) return DONE;
    begun.add(slice);
    const writes = Object.entries(slice.files).map(([file, text]) => `printf %s ${shellWord(text)} > ${file}`);
    // Of the slices, the migration alone also runs the project's tools in the writer's own sandbox.
    const runs = slice.runs ? [slice.runs, 'npm test && echo "tests-$?-passed"'] : [];
    return [...[...writes, ...runs].map((sh) => ({ sh })), ...DONE];
  });
}

eachAgent(
  (writer) =>
    test('a web app ships and lands, with the other vendor as its reviewer', async () => {
      const reviewer = writer === 'claude' ? 'codex' : 'claude';
      const scripts = { [writer]: writing(), [reviewer]: turnByTurn(() => [readDiff, ...GO]) };
      const agents = await scriptedAgents(scripts, scratch('home'));
      onTestFinished(() => agents.close());
      const user = await evening(web, cleanEnv(agents.env));
      const evenings = user.project.git('rev-parse', 'HEAD');

      await night(web, user, ['--backend', writer]);

      expect(JSON.stringify(agents.models[writer].requests).includes('tests-0-passed')).toBe(true);
      const marks = user.project.git('log', '--format=%(trailers:key=Hooks,separator=)', `${evenings}..HEAD`);
      // Each slice has a work commit and a close.
      expect(marks.split('\n')).toEqual(web.slices.flatMap(() => ['Hooks: ran', 'Hooks: ran']));
    }),
  ['claude', 'codex'],
);
