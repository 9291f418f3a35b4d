import { describe, expect, test } from 'vitest';
import { scriptText } from '../../../src/engine/plan/gate-scripts';
import { editProfile } from '../../../src/jobs/slice/profile';
import { projectGates } from '../../../src/jobs/slice/project-gates';
import { openSession } from '../../../src/session/session';
import { windows } from '../../support/platform';
import { folder } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { answering, json, manifest, shop } from './support';

const tested = manifest({ test: 'vitest' });
const workspace = (scripts) => JSON.stringify({ packageManager: 'pnpm@9.0.0', workspaces: ['apps/*'], scripts });

test.each([
  [{ 'pyproject.toml': '[tool.pytest.ini_options]\n' }, ['pytest']],
  [{ 'pyproject.toml': '# no pytest here\n' }, []],
  [
    { 'pyproject.toml': 'dev = ["pytest>=8"]\r\n[tool.ruff.lint]\r\n', 'uv.lock': '' },
    ['uv run ruff check .', 'uv run pytest'],
  ],
  [
    { 'backend/go.mod': '', 'frontend/package.json': tested, 'frontend/yarn.lock': '' },
    ['cd backend && go test ./...', 'cd frontend && yarn test'],
  ],
  [{ 'package.json': manifest({ lint: 'biome check --write', 'check:types': 'tsc' }) }, ['npm run check:types']],
  [
    { 'package.json': manifest({ lint: 'npm run l', l: 'eslint --fix', 'lint:check': 'eslint' }) },
    ['npm run lint:check'],
  ],
  [
    { 'package.json': manifest({ test: 'jest --watch', 'test:ci': 'jest --watchAll=false' }), 'bun.lock': '' },
    ['bun run test:ci'],
  ],
  [
    { Makefile: 'check := 1\n.PHONY: test\nlint:\n\truff check --fix\ntest: build\n\tgo test\n', 'go.mod': '' },
    ['make test'],
  ],
  [{ 'package.json': workspace({ test: 'pnpm -r test' }), 'apps/web/package.json': tested }, ['pnpm test']],
  [{ 'package.json': workspace({}), 'apps/web/package.json': tested }, ['cd apps/web && pnpm test']],
  [{ 'Cargo.toml': '[workspace]\n', 'crates/a/Cargo.toml': '[package]\n' }, ['cargo test']],
  [{ 'node_modules/a/package.json': tested, 'examples/a/go.mod': '', 'a;b/go.mod': '' }, []],
])('the gates of %j', (files, gates) => {
  expect(projectGates(folder(files).root)).toEqual(gates);
});

test("the approval of a gate in a subfolder covers that folder's scripts", () => {
  const { root } = folder({ 'package.json': manifest({ test: 'outer' }), 'web/package.json': tested });
  expect(scriptText(root, 'sh <<END\nnpm test\nEND')).toBe('test: outer');
  expect(scriptText(root, 'npm test && cd web && npm test')).toBe('test: outer\ntest: vitest');
  for (const line of ['cd web\nnpm test', 'cd "web" || exit; npm test', 'sh -c "cd web && npm test"'])
    expect(scriptText(root, line)).toBe('test: vitest');
});

describe.skipIf(windows)('the profile', () => {
  test('is set by flags, which approve only what they name, and its gates run with CI set', async () => {
    const [project, user] = [shop({ 'package.json': manifest({ test: 'false' }) }), standIn({}, { CI: '' })];
    const profile = (...args) => json(user, project, 'profile', ...args);
    expect(await profile('--command', 'make db', '--allow', 'gen/', '--network', 'on')).toMatchObject({
      commands: ['make db'],
      companions: ['gen/'],
      network: true,
      unapproved: ['npm test', expect.stringContaining('npm install')],
    });
    expect((await profile('--remove', 'make bd')).error).toMatchObject({
      code: 'usage',
      message: expect.stringMatching(/"make bd".*make db/),
    });
    expect(await profile('--gate', 'test -n "$CI"', '--remove', 'make db')).toMatchObject({
      commands: [],
      network: true,
    });
    expect((await json(user, project, 'verify')).gates).toMatchObject([{ command: 'test -n "$CI"', result: 'passed' }]);
  });

  test("is not an agent's to change", async () => {
    const { error } = await json(standIn({}, { CODEX_THREAD_ID: '1' }), shop(), 'profile', '--network', 'on');
    expect(error.message).toContain('Only the user');
  });

  test.runIf(process.platform === 'linux')('offers everyday commands where there is no sandbox', async () => {
    const project = shop({
      'package.json': manifest({ test: 'a', format: 'b', deploy: 'c' }),
      'node_modules/.bin/tsc': '',
    });
    const context = await answering(standIn({}), project, 'yes');
    const { commands } = await editProfile({ ...context, env: { PATH: project.root } }, await openSession(context));
    expect(commands).toEqual(['npm run format', 'npx tsc', 'git mv', 'cockpit check']);
  });
});

test.each([
  ['run-s -l build:a "build:b -- --all" && echo other', ['build:a', 'build:b']],
  ['npm-run-all --parallel build:*', ['build:a', 'build:b']],
  ['concurrently "npm:build:*"', ['build:a', 'build:b']],
  ['node --run other', ['other']],
])('the scripts behind `%s` are shown too', (test, names) => {
  const { root } = shop({ 'package.json': manifest({ test, 'build:a': 'a', 'build:b': 'b', other: 'c' }) });
  expect(scriptText(root, 'npm test').match(/^\S+(?=: )/gm)).toEqual(['test', ...names]);
});
