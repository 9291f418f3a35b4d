import { expect, test } from 'vitest';
import { shellCommands, simpleCommands } from '../../src/model/shell';

test.each([
  ['npm run lint && npm test 2>&1 | tail -5', ['npm run lint', 'npm test 2>&1', 'tail -5']],
  ['(cd "my app"; pytest -k \'a|b\') # all', ['cd "my app"', "pytest -k 'a|b'"]],
  ['go test $(go list ./...) && make', ['go test $(go list ./...)', 'go list ./...', 'make']],
  ['find . \\( -name a \\) -exec wc {} \\;', ['find . \\( -name a \\) -exec wc {} \\;']],
])('%s is split into its commands, as they are written', (line, texts) => {
  expect(simpleCommands(line).map(({ text }) => text)).toEqual(texts);
});

test("a shell's script stands in its place, and keeps its output", () => {
  expect(shellCommands('bash -lc "cat \'a b.js\'" > out')).toMatchObject([
    { words: ['cat', 'a b.js'], outputs: ['out'] },
  ]);
});
