import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { AUTH, implement, ROUTES, reviews, shop, write } from '../jobs/writing/support';
import { documentedTypes, manual } from '../released/documented.mjs';
import { windows } from '../support/platform';
import { done, finding } from '../support/reports.mjs';
import { checkout } from '../support/sandbox';
import { standIn } from '../support/stand-in';

const fieldsIn = (source) => [...source.replace(/\/\/.*/g, '').matchAll(/(\w+)\??:/g)].map(([, name]) => name);

test('the manual lists every field of the public type', () => {
  const listed = fieldsIn(manual(checkout, 'cli.md').split('## JSON')[1]);
  const typed = fieldsIn(fs.readFileSync(path.join(checkout, 'src/model/public-run.ts'), 'utf8'));
  expect(typed.filter((name) => !listed.includes(name) && name !== 'fixedBy')).toEqual([]);
});

test.skipIf(windows)('a run and its review print no field that the manual does not list', async () => {
  const codex = reviews('NO-GO', [finding('Leaks', 'src/a.js:1', AUTH.trim())]);
  const user = standIn({ claude: [write('src/a.js', AUTH), done()], codex });
  user.config(ROUTES);
  const { code, ...run } = await implement(user, shop(), '--gate', 'true', '--judge', 'off');
  const { Run, Said } = documentedTypes(checkout);
  const strangers = (value, type) => Object.keys(value).filter((name) => !type[name] && !Said[name]);
  const [review] = run.children;
  expect([strangers(run, Run), strangers(review, Run), strangers(review.findings[0], Run.findings)].flat()).toEqual([]);
});
