import { finding } from '../../support/reports.mjs';
import { standIn } from '../../support/stand-in';
import { json, reviews, shop } from '../writing/support';

export const CODE = 'lock();\nwrite(data);\nunlock();\nstartTimer();\nclearTimer();\n';
export const RACE = finding('The lock is released before the write ends', 'src/a.js:3', 'unlock();');
export const TIMER = finding('The timer is never cleared', 'src/a.js:4', 'startTimer();');
export const DATA = finding('Empty data is written', 'src/a.js:2', 'write(data);', 'medium');

/** A project whose change Codex has reviewed. */
export async function reviewed(findings, { claude = [], args = [], config = '' } = {}) {
  const project = shop();
  project.write({ 'src/a.js': CODE });
  const user = standIn({ codex: reviews('NO-GO', findings), claude });
  user.config(config);
  const run = await json(user, project, 'review', '--backend', 'codex', ...args);
  return { project, user, run, runs: (...words) => json(user, project, 'runs', ...words) };
}

/** A test file that holds one claim about src/bulk.js. */
export const testOf = (claim) =>
  `const { isBulk } = require('../src/bulk.js');\nrequire('node:test').test('bulk', () => require('node:assert').ok(${claim}));\n`;
