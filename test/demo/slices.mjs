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
    marker,
    plan: `# ${title}\n\n- depends_on: ${needs}\n\n## Goal\n\n${goal}\n\n## Must have\n\n- ${marker}, with a test.\n\n## Do not\n\n- Change how the cart adds up.\n\n## Verify\n\n- \`npm test\`\n`,
    files: {
      [`src/${name}.js`]: `${source}\n`,
      [`test/${name}.check.js`]: checkFile(name, exported, title.toLowerCase(), call, expected),
    },
  };
}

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
  slice({
    title: 'Print a receipt line',
    name: 'receipt',
    needs: 'show-prices-in-dollars',
    goal: 'A line of the receipt gives a name and its price.',
    source:
      "import { dollars } from './dollars.js';\n\nexport const line = (name, cents) => name + ' ' + dollars(cents);",
    call: "line('Tea', 450)",
    expected: "'Tea $4.50'",
  }),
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
  const cockpit = (...words) =>
    execFileSync(process.execPath, [path.join(checkout, 'dist/cli.js'), ...words], { cwd, env, stdio: 'pipe' });
  cockpit('init');
  if (slices.length === 0) return;
  const plan = path.join(cwd, '.git/plan.md');
  fs.writeFileSync(plan, slices.map((each) => each.plan).join('\n'));
  cockpit('plan', '--from', plan, '--yes');
  fs.rmSync(plan);
}
