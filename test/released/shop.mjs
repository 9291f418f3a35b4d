// A project with real tests, which load a package from its ignored node_modules, and the work that agents do in it.
import { done, proofReport } from '../support/reports.mjs';

export const TESTS = ['--gate', 'node --test'];
/** A world has no bubblewrap, so that its fixtures open on every system. */
export const QUEUE_RUN = ['queue', 'run', ...TESTS, '--allow-unconfined', '--yes'];

export const PACKAGES = {
  'node_modules/cents/package.json': '{ "name": "cents", "version": "1.0.0" }\n',
  'node_modules/cents/index.js': 'module.exports = (euros) => Math.round(euros * 100);\n',
};

const testOf = (name, euros, cents) => `const cents = require('cents');
const ${name} = require('../src/${name}.js');
require('node:test')('${name}', () => require('node:assert').equal(cents(${name}(${euros})), ${cents}));
`;

/** A function with its test. */
const part = (name, body, euros, cents) => ({
  [`src/${name}.js`]: `module.exports = (euros) => ${body};\n`,
  [`test/${name}.test.js`]: testOf(name, euros, cents),
});

export const readme = (first = '# Shop', last = 'No licence yet.') => `${first}\n\nIt sells.\n\nIt bills.\n\n${last}\n`;

export const PROJECT = {
  '.gitignore': 'node_modules\n*.local\n',
  'package.json': '{ "name": "shop", "dependencies": { "cents": "1.0.0" } }\n',
  'README.md': readme(),
  ...part('price', 'euros', 2, 200),
};

export const TAX = { ...part('tax', 'euros * 0.2', 10, 200), 'README.md': readme('# Shop, with tax') };
export const REFUND = part('refund', '-euros', 3, -300);
export const TIP = part('tip', 'euros * 0.1', 10, 100);
export const FEE = part('fee', 'euros + 1', 1, 200);

/** What a writer keeps for itself, in a file that git ignores. */
export const RATES = { 'rates.local': 'EUR 1.00\n' };
export const OWN_EDIT = { 'notes.txt': 'Refunds are in euros.\n' };

export const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([file, content]) => [`${folder}/${file}`, content]));
export const writes = (files) => Object.entries(files).map(([write, content]) => ({ write, content }));
export const delivers = (files) => [...writes(files), done()];

export const QUESTION = 'which currency?';
export const ASKS = { report: `VERDICT: BLOCKED, ${QUESTION}\n\nUNVERIFIED\nall\n` };

const review = (verdict, findings) => [
  { read: '$EXCHANGE/changes.diff' },
  { report: `VERDICT: ${verdict}\n\nFINDINGS\n${findings}\n\n$ALL_PASS\n\n$ALL_FIXED\n\nUNVERIFIED\nnone\n` },
];
/** It passes every item that it is asked about, and calls every earlier finding fixed. */
export const APPROVES = review('GO', 'none');

export const planOf = (...names) =>
  names
    .map(
      (name) =>
        `# ${name}\n\n- depends_on: none\n\n## Goal\n\nWork out the ${name}.\n\n## Must have\n\n- It is exact.\n\n## Do not\n\n- Round.\n\n## Verify\n\n- It has a test.\n`,
    )
    .join('\n');

export const bulk = (compare) => ({ 'src/bulk.js': `module.exports = (euros) => (euros ${compare} 10 ? 1 : 0);\n` });
export const BULK_TEST = { 'test/bulk.test.js': testOf('bulk', 10, 100) };
export const FINDS_BULK = review(
  'NO-GO',
  '1. [high] Ten euros get no discount\n   Location: src/bulk.js:1\n   Quote: `euros > 10`\n   Failure case: An order of ten.',
);
export const PROVES_BULK = [...writes({ ...BULK_TEST, ...bulk('>=') }), proofReport('test/bulk.test.js')];
