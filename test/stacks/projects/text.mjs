import fs from 'node:fs';
import path from 'node:path';

export const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** A large project's lockfile is kept beside it, so that its packages' own dependencies are pinned too. */
export const lockOf = (name) => fs.readFileSync(path.join(import.meta.dirname, name, 'package-lock.json'), 'utf8');

/** A file for node:test with one assertion. */
export const nodeTest = (name, from, call, expected) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${name} } from '${from}';

test('${name}', () => {
  assert.equal(${call}, ${expected});
});
`;
