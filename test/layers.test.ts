import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { checkout } from './support/sandbox';

const LAYERS = [
  ['model'],
  ['files'],
  ['backends', 'git'],
  ['cockpit', 'routing', 'brief', 'runs', 'verdict'],
  ['jobs'],
  ['editor', 'cli', 'runner'],
  ['extension'],
];

const source = path.join(checkout, 'src');
const partOf = (file) => path.relative(source, file).split(path.sep)[0].replace(/\.ts$/, '');
const layerOf = (part) => LAYERS.findIndex((layer) => layer.includes(part));

const imports = fs
  .readdirSync(source, { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => path.join(source, name))
  .flatMap((file) =>
    [...fs.readFileSync(file, 'utf8').matchAll(/(?:\bfrom |\bimport\()'([^']+)'/g)].map(([, target]) => ({
      file,
      target,
    })),
  );

test('imports point down, and parts of one layer know nothing of each other', () => {
  const local = imports.filter(({ target }) => target.startsWith('.'));
  const wrong = local.filter(({ file, target }) => {
    const [from, to] = [partOf(file), partOf(path.resolve(path.dirname(file), target))];
    return from !== to && (layerOf(to) < 0 || layerOf(to) >= layerOf(from));
  });
  expect(local.length).toBeGreaterThan(0);
  expect(wrong).toEqual([]);
});

test('only the editor layer imports vscode', () => {
  const outside = imports.filter(
    ({ file, target }) => target === 'vscode' && !['editor', 'extension'].includes(partOf(file)),
  );
  expect(outside).toEqual([]);
});
