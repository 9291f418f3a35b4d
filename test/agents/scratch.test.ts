import { expect, test } from 'vitest';
import { eachAgent, readDiff, reporting, workbench } from './workbench';

const inProject = (brief, file) => `${/The project is `([^`]+)`/.exec(brief)[1]}/${file}`;
const FOUND = `VERDICT: NO-GO\n\nFINDINGS\n1. [high] It subtracts\n   Location: sum.js:1\n   Quote: \`exports.sum = (a, b) => a - b;\`\n\nUNVERIFIED\nnone\n`;
const PROVED = 'VERDICT: DONE\n\nPROOF\nTests: sum.test.js\nCommand: node sum.test.js\n\nUNVERIFIED\nnone\n';

const reviews = [readDiff, ({ brief }) => ({ read: inProject(brief, 'notes.txt') }), ...reporting(FOUND)];
const proves = [
  ({ brief }) => ({
    write: inProject(brief, 'sum.test.js'),
    content: "require('node:assert').equal(require('./sum.js').sum(1, 2), 3);\n",
  }),
  ({ brief }) => ({ read: inProject(brief, 'sum.js') }),
  ({ brief }) => ({ write: inProject(brief, 'sum.js'), content: 'exports.sum = (a, b) => a + b;\n' }),
  ...reporting(PROVED),
];

eachAgent(
  (id) => {
    test('reviews a commit that is not checked out, and proves its finding, in a scratch checkout', async () => {
      const { project, model, job, sent } = await workbench(id, reviews, { files: { 'notes.txt': 'as-it-was\n' } });
      const commit = project.commit('Subtract');
      project.commit('Later', { 'notes.txt': 'as-it-is\n' });
      const review = (await job(['review', '--commit', commit, '--judge', 'off'])).json;
      expect(review).toMatchObject({ recommendation: 'fix', findings: [{ location: 'matches' }] });
      expect([sent().includes('as-it-was'), sent().includes('as-it-is')]).toEqual([true, false]);

      model.script(proves);
      const proved = (await job(['runs', 'prove', review.id, '--gate', 'node --test'])).json;
      expect(proved.findings[0]).toMatchObject({ proof: 'reproduced' });
      expect(project.git('status', '--short')).toBe('');
    });
  },
  ['claude', 'codex'],
);
