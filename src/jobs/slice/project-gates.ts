// The gates that a project declares, in its root and in the folders below. They are guesses for the user to approve.

import { existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { packageJsonIn } from '../../engine/plan/gate-scripts';
import { readText } from '../../files/read';
import { scriptsBehind, scriptsOf } from '../../model/scripts';
import { fieldsOf, parseJson } from '../../model/unknown';
import { nodeManagerIn } from '../../workspace/installs';

interface Gate {
  command: string;
  /** A gate stands for those of its kind in the folders below, where it reaches them. */
  kind: string;
  reaches(folder: string): boolean;
}

/** For each purpose, the names that it goes by. The first that only checks is taken. */
const PURPOSES = {
  lint: ['lint', 'lint:check', 'lint:ci', 'check:lint'],
  format: ['format:check', 'check:format', 'fmt:check', 'prettier:check', 'format-check', 'fmt-check'],
  types: ['typecheck', 'type-check', 'check:types', 'check-types', 'types:check', 'test:types', 'lint:types', 'tsc'],
  check: ['check'],
  test: ['test', 'test:ci', 'test:run', 'test:unit', 'tests'],
};
const NO_CHECK =
  /no test specified|--(?:write|fix|apply|watch|watchAll|updateSnapshot)(?![\w-]|[= ]false)|\b(?:prettier|tsc|vitest|mocha|gofmt)\b[^&;|]* -w\b|\bvitest (?:watch|dev)\b|\bnodemon\b/;
const ALL_WORKSPACES =
  /\b(?:turbo|nx|lerna|workspaces|vitest|jest|eslint|biome|tsc)\b| (?:-r|--recursive|-ws|--filter)\b/;
const NOT_OURS =
  /^(?:node_modules|vendor|third[_-]party|dist|build|out|target|tmp|venv|env|examples?|samples?|templates?|fixtures?|testdata|tests?|__\w+__)$/;
/** It goes into a command line as it is. */
const PLAIN_NAME = /^[\w@][\w.@-]*$/;
const DEEPEST = 2;

export function projectGates(root: string): string[] {
  const below = (folder: string, above: Gate[], depth: number): string[] => {
    const own = gatesIn(root, folder).filter(
      ({ kind }) =>
        !above.some((gate) => [kind, `any ${kind.split(' ')[1]}`].includes(gate.kind) && gate.reaches(folder)),
    );
    const inner = depth < DEEPEST ? foldersIn(join(root, folder)) : [];
    return [
      ...own.map(({ command }) => (folder === '.' ? command : `cd ${folder} && ${command}`)),
      ...inner.flatMap((name) => below(posix.join(folder, name), [...above, ...own], depth + 1)),
    ];
  };
  return below('.', [], 0);
}

/** The folders, down to two levels, that may be parts of the project. */
export function foldersBelow(root: string, folder = '.', depth = 0): string[] {
  const inner = depth < DEEPEST ? foldersIn(join(root, folder)).map((name) => posix.join(folder, name)) : [];
  return inner.flatMap((each) => [each, ...foldersBelow(root, each, depth + 1)]);
}

function foldersIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && PLAIN_NAME.test(entry.name) && !NOT_OURS.test(entry.name))
      .map(({ name }) => name)
      .filter((name) => !existsSync(join(folder, name, '.git')))
      .sort();
  } catch {
    // A folder that we may not list, such as a database's volume, declares nothing.
    return [];
  }
}

function gatesIn(root: string, folder: string): Gate[] {
  const at = join(root, folder);
  const scripts = scriptGates(root, folder);
  const targets = makeGates(at).filter(
    ({ kind }) => !scripts.some((gate) => gate.kind === kind.replace('any', 'node')),
  );
  // A Makefile's target is the project's own way to call the language's tool.
  const tools = toolGates(root, folder).filter(
    ({ kind }) => !targets.some((gate) => gate.kind === `any ${kind.split(' ')[1]}`),
  );
  return [...scripts, ...targets, ...tools];
}

function scriptGates(root: string, folder: string): Gate[] {
  const manifest = packageJsonIn(join(root, folder));
  if (!manifest) return [];
  const scripts = scriptsOf(manifest);
  const manager = packageManager(root, folder);
  const hasWorkspaces =
    'workspaces' in fieldsOf(parseJson(manifest)) || existsSync(join(root, folder, 'pnpm-workspace.yaml'));
  const textOf = (name: string) => Object.values(scriptsBehind([`npm run ${name}`], manifest)).join('\n');
  return Object.entries(PURPOSES).flatMap(([purpose, names]) => {
    const name = names.find((each) => typeof scripts[each] === 'string' && !NO_CHECK.test(textOf(each)));
    if (!name) return [];
    return {
      command: name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`,
      kind: `node ${purpose}`,
      reaches: (inner) =>
        (hasWorkspaces && ALL_WORKSPACES.test(textOf(name))) || textOf(name).includes(posix.basename(inner)),
    };
  });
}

/** A workspace uses that of the folder above it. */
export function packageManager(root: string, folder = '.'): string {
  return nodeManagerIn(join(root, folder)) ?? (folder === '.' ? 'npm' : packageManager(root, posix.dirname(folder)));
}

function makeGates(folder: string): Gate[] {
  const text = ['GNUmakefile', 'Makefile', 'makefile'].map((name) => textAt(folder, name)).find(Boolean) ?? '';
  const rules = [...text.replace(/\r\n?/g, '\n').matchAll(/^([\w -]+?) *::?(?![:=]).*((?:\n\t.*)*)/gm)];
  return Object.entries(PURPOSES).flatMap(([purpose, names]) => {
    const name = names.find((each) =>
      rules.some(([, targets = '', recipe = '']) => targets.split(' ').includes(each) && !NO_CHECK.test(recipe)),
    );
    return name ? { command: `make ${name}`, kind: `any ${purpose}`, reaches: () => true } : [];
  });
}

function toolGates(root: string, folder: string): Gate[] {
  const at = join(root, folder);
  const has = (...names: string[]) => names.some((name) => existsSync(join(at, name)));
  const [pyproject, cargo] = [textAt(at, 'pyproject.toml'), textAt(at, 'Cargo.toml')];
  const settings = [
    pyproject,
    ...['setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'].map((name) => textAt(at, name)),
  ];
  const pytest =
    has('pytest.ini') ||
    (folder === '.' && has('conftest.py')) ||
    settings.some((text) => /^[^#\n]*\bpytest\b/m.test(text));
  const manager = ['uv', 'poetry', 'pdm'].find(
    (name) =>
      has(`${name}.lock`) ||
      existsSync(join(root, `${name}.lock`)) ||
      new RegExp(`^\\[+tool\\.${name}\\b`, 'm').test(pyproject),
  );
  const python = (tool: string, args = '') =>
    (manager ? `${manager} run ${tool}` : has(`.venv/bin/${tool}`) ? `.venv/bin/${tool}` : tool) + args;
  const withMembers = /^\[workspace\]/m.test(cargo) && /^\[package\]/m.test(cargo);
  const found: [unknown, string, string][] = [
    [cargo || has('Cargo.toml'), 'rust test', withMembers ? 'cargo test --workspace' : 'cargo test'],
    [has('go.mod'), 'go test', 'go test ./...'],
    [/^\[tool\.ruff\b/m.test(pyproject) || has('ruff.toml', '.ruff.toml'), 'python lint', python('ruff', ' check .')],
    [/^\[tool\.mypy\]/m.test(pyproject) || has('mypy.ini'), 'python types', python('mypy', ' .')],
    [pytest, 'python test', python('pytest')],
  ];
  // Go's ./... stops at the next module.
  return found.flatMap(([declared, kind, command]) =>
    declared ? { command, kind, reaches: () => kind !== 'go test' } : [],
  );
}

function textAt(folder: string, name: string): string {
  return readText(join(folder, name))?.text ?? '';
}

const EVERYDAY_SCRIPT =
  /^(?:build|format|fmt|lint|test|check|typecheck|generate|codegen)(?::(?!.*(?:watch|dev|ui))[\w:-]+)?$/;
const EVERYDAY_PROGRAMS = ['vitest', 'jest', 'mocha', 'tsc', 'eslint', 'prettier', 'biome'];

/** What a writer commonly needs beside the gates, for a machine where no sandbox can let it run everything. */
export function everydayCommands(folder: string): string[] {
  const manager = packageManager(folder);
  const scripts = Object.keys(scriptsOf(packageJsonIn(folder))).filter((name) => EVERYDAY_SCRIPT.test(name));
  const programs = EVERYDAY_PROGRAMS.filter((name) => existsSync(join(folder, 'node_modules', '.bin', name)));
  return [
    ...scripts.map((name) => `${manager} run ${name}`),
    ...programs.map((name) => `npx ${name}`),
    'git mv',
    'cockpit check',
  ];
}
