import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { checkout } from './support/sandbox';

const LAYERS = [
  ['model'],
  ['files'],
  ['backends', 'evidence', 'git', 'sandbox'],
  ['cockpit', 'routing', 'brief', 'runs', 'verdict'],
  ['workspace'],
  ['history'],
  ['session'],
  ['engine'],
  ['queue'],
  ['jobs'],
  ['tools'],
  ['editor', 'cli', 'mcp', 'runner'],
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

const local = imports
  .filter(({ target }) => target.startsWith('.'))
  .map(({ file, target }) => {
    const named = path.resolve(path.dirname(file), target);
    return { file, target: fs.existsSync(`${named}.ts`) ? `${named}.ts` : path.join(named, 'index.ts') };
  });

test('imports point down, and parts of one layer know nothing of each other', () => {
  const wrong = local.filter(({ file, target }) => {
    const [from, to] = [partOf(file), partOf(target)];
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

test("the editor's surfaces share shell/, and import nothing of each other", () => {
  const surfaceOf = (file) => /^editor\/([^/]+)\//.exec(path.relative(source, file).replaceAll(path.sep, '/'))?.[1];
  const fromSurfaces = local.filter(({ file, target }) => surfaceOf(file) && partOf(target) === 'editor');
  expect(fromSurfaces.length).toBeGreaterThan(0);
  expect(fromSurfaces.filter(({ file, target }) => ![surfaceOf(file), 'shell'].includes(surfaceOf(target)))).toEqual(
    [],
  );
});

test('no command of ours is registered or named past the table', () => {
  const loose = /registerCommand\(|commandId\(|(?:command: |command = |executeCommand\()\s*['`]harnessCockpit\./;
  const files = [...new Set(imports.map(({ file }) => file))].filter((file) =>
    loose.test(fs.readFileSync(file, 'utf8')),
  );
  expect(files.map((file) => path.basename(file)).sort()).toEqual(['commands.ts', 'hub.ts']);
});

test('no folder imports itself by way of others', () => {
  const folderOf = (file) => path.relative(source, path.dirname(file));
  const edges = local.map(({ file, target }) => [folderOf(file), folderOf(target)]).filter(([from, to]) => from !== to);
  const reachedFrom = (start) => {
    const reached = new Set([start]);
    for (const folder of reached) for (const [from, to] of edges) if (from === folder) reached.add(to);
    return reached;
  };
  const reach = new Map([...new Set(edges.flat())].map((folder) => [folder, reachedFrom(folder)]));
  expect(edges.filter(([from, to]) => reach.get(to).has(from))).toEqual([]);
});

test('what runs a plan, or reads runs back, can neither ask the user nor read the config', () => {
  const asks = local.filter(
    ({ file, target }) =>
      ['engine', 'session', 'history', 'workspace'].includes(partOf(file)) &&
      (partOf(target) === 'routing' || target === path.join(source, 'model', 'ask.ts')),
  );
  expect(asks).toEqual([]);
});
