// The sample's queue: each slice's prompt, and the work that a scripted writer does for it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { checkout } from '../support/set-up.mjs';

/** A test file of the sample's, which imports `name` from `module` and holds one assertion. */
export const checkFile = (module, name, title, call, expected) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${name} } from '../src/${module}.js';

test('${title}', () => {
  assert.equal(${call}, ${expected});
});
`;

export function slice({ title, name, goal, source, call, expected, needs = 'none', ...rest }) {
  const marker = `Add \`src/${name}.js\``;
  const [exported] = call.split('(');
  return {
    ...rest,
    title,
    goal,
    marker,
    plan: `# ${title}\n\n- depends_on: ${needs}\n\n## Goal\n\n${goal}\n\n## Must have\n\n- ${marker}, with a test.\n\n## Do not\n\n- Change how the cart adds up.\n\n## Verify\n\n- \`npm test\`\n`,
    files: {
      [`src/${name}.js`]: `${source}\n`,
      [`test/${name}.check.js`]: checkFile(name, exported, title.toLowerCase(), call, expected),
    },
  };
}

const receiptPage = (more = '') => `<!doctype html>
<html lang="en">
  <title>Your receipt</title>
  <body style="margin: 2em; font: 48px sans-serif">
    <h1>Your receipt</h1>
    <p>Tea $4.50</p>
    <p>Biscuit free</p>${more}
  </body>
</html>
`;

/** It has a page to photograph, and a branch that its test misses. */
const RECEIPT = slice({
  title: 'Print a receipt',
  name: 'receipt',
  needs: 'show-prices-in-dollars',
  goal: 'The receipt gives the name and the price of each item.',
  source: `import { dollars } from './dollars.js';

export function line(name, cents) {
  if (cents === 0) {
    return name + ' free';
  }
  return name + ' ' + dollars(cents);
}`,
  call: "line('Tea', 450)",
  expected: "'Tea $4.50'",
  screen: '/receipt',
  admits: 'The receipt shows no tax, since the cart knows none.',
  whenAskedForTests: {
    'test/free.check.js': checkFile('receipt', 'line', 'a gift is free', "line('Biscuit', 0)", "'Biscuit free'"),
  },
  whenSentBack: { 'pages/receipt.html': receiptPage('\n    <p>Thank you!</p>') },
});
RECEIPT.files['pages/receipt.html'] = receiptPage();

export const SLICES = [
  slice({
    title: 'Show prices in dollars',
    name: 'dollars',
    goal: 'Customers see $19.90, and not 1990.',
    source: "export const dollars = (cents) => '$' + (cents / 100).toFixed(2);",
    call: 'dollars(1990)',
    expected: "'$19.90'",
  }),
  slice({
    title: 'Offer gift wrap',
    name: 'wrap',
    goal: 'Gift wrap costs 300 cents.',
    question: 'Is gift wrap charged once for the order, or for each item?',
    source: 'export const wrapFee = (items) => (items.some((item) => item.wrapped) ? 300 : 0);',
    call: 'wrapFee([{ wrapped: true }, { wrapped: true }])',
    expected: '300',
  }),
  RECEIPT,
];

/** What Plan slices proposes, whatever the goal. */
export const PLANNED = slice({
  title: 'Count the items',
  name: 'count',
  goal: 'The cart says how many items it holds. A real model would plan for your goal; the script knows only this slice.',
  source: 'export const count = (items) => items.reduce((sum, item) => sum + item.quantity, 0);',
  call: 'count([{ quantity: 2 }, { quantity: 1 }])',
  expected: '3',
});

/** Gives the project a cockpit, with these slices queued. */
export function addCockpit(cwd, env, slices = SLICES) {
  const cockpit = cockpitIn(cwd, env);
  cockpit('init');
  if (slices.length === 0) return;
  const plan = path.join(cwd, '.git/plan.md');
  fs.writeFileSync(plan, slices.map((each) => each.plan).join('\n'));
  cockpit('plan', '--from', plan, '--yes');
  fs.rmSync(plan);
}

/** Gives the project a cockpit with its queue, and a web app that the profile knows how to start. */
export function furnish(cwd, env) {
  addCockpit(cwd, env);
  fs.cpSync(path.join(import.meta.dirname, 'app'), cwd, { recursive: true });
  cockpitIn(cwd, env)('profile', '--preview', 'node server.js');
}

function cockpitIn(cwd, env) {
  return (...words) =>
    execFileSync(process.execPath, [path.join(checkout, 'dist/cli.js'), ...words], { cwd, env, stdio: 'pipe' });
}
