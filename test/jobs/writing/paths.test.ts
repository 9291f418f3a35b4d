import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { unstatedPaths } from '../../../src/evidence/paths';
import { prepareImplement } from '../../../src/jobs/implement';
import { changedByInstalling, statedPaths } from '../../../src/jobs/slice/suggestions';
import { taskFileNamed } from '../../../src/jobs/slice/task-file';
import { healthy } from '../../cockpit/project';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { folder } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { AUTH, answering, check, implement, json, ROUTES, reviews, shop, write } from './support';

const SAVE = '# Save\n\n## Scope\n\n`save` renames a temporary file over `store.json`. Add a line to `CHANGELOG.md`.\n';
const build = (user, project, file, ...args) =>
  json(user, project, 'implement', file, '--gate', 'true', '--yes', ...args);

describe.skipIf(windows)('only stated paths bind', () => {
  test('a change beyond the mentioned paths ships, and is pointed out to the user and the reviewer', async () => {
    const user = standIn({ claude: [write('src/a.js', AUTH), write('src/a.test.js'), done()], codex: reviews() });
    user.config(ROUTES);
    const run = await build(user, shop({ 'save.md': SAVE }), 'save.md');
    expect(run.recommendation).toBe('ship');
    expect(check(run, 'mentioned-paths').detail).toMatch(/does not mention: src\/a.js$/);
    expect(fs.readFileSync(run.children[0].briefPath, 'utf8')).toContain('the task needs each: `src/a.js`.');
  });

  test("a prompt's allow binds, and the audit runs once every stray path is accepted", async () => {
    const project = shop({ 'save.md': `---\nallow: [src/b.js]\n---\n${SAVE}` });
    const user = standIn({ claude: [write('src/a.js', AUTH), write('notes.txt'), done()], codex: reviews() });
    user.config(ROUTES);
    const { id, recommendation } = await build(user, project, 'save.md');
    expect(recommendation).toBe('fix');
    const allow = (...paths) => json(user, project, 'runs', 'allow', id, ...paths);
    expect((await allow('src/typo.js')).error.message).toMatch(/accept.*: notes\.txt, src\/a\.js/);
    expect(await allow('notes.txt')).toMatchObject({ recommendation: 'fix', children: [] });
    const run = await allow('src/*.js');
    expect(run).toMatchObject({ id, code: 0, recommendation: 'ship', children: [{ role: 'audit', backend: 'codex' }] });
    expect(check(run, 'allow-list').detail).toContain('you accepted notes.txt, src/*.js');
    expect([user.launches('claude').length, user.launches('codex').length]).toEqual([1, 1]);
  });

  test("the cockpit's state, ignored agent settings and git's hooks are the user's call", async () => {
    const project = healthy();
    project.write({ '.git/info/exclude': '*.local.json\n' });
    const guarded = ['.claude/settings.local.json', 'cockpit/now.md', '.git/hooks/pre-push'];
    const claude = [
      write('src/c.js'),
      { sh: 'mkdir -p .claude .git/hooks' },
      ...guarded.map((path) => write(path)),
      { sh: 'git config core.hooksPath nowhere' },
      done(),
    ];
    const user = standIn({ claude });
    const run = await implement(user, project, '--gate', 'true');
    expect(run).toMatchObject({
      recommendation: 'decide',
      unstated: [...guarded, '.git/config'].map((path) => ({ path, kind: 'guarded' })),
    });
    expect((await user.cockpit(project, 'runs', 'show', 'last')).stdout).toContain(`cockpit runs allow ${run.id}`);
    expect((await json(user, project, 'runs', 'allow', 'last', '.git/config', ...guarded)).recommendation).toBe('ship');
  });

  test('a list that the user edited binds', async () => {
    const context = await answering(standIn({ claude: [] }), shop({ 'save.md': SAVE }), 'change', ['src'], 'yes');
    const { plan } = await prepareImplement(context, { slice: 'save.md', backend: 'claude', gates: ['true'] });
    expect(context.asked[0].detail).toMatch(/any file.*\n.*mentions: \*\*\/store\.json/);
    expect(plan.task.brief.bounds.allow).toEqual(['src']);
  });

  test('a list of tasks is named after its folder, and the brief gives its path', async () => {
    const at = 'openspec/changes/add-export';
    const project = shop({
      [`${at}/tasks.md`]: '## 1. Build\n- [ ] 1.1 Write the CSV\n',
      [`${at}/proposal.md`]: 'Why\n',
    });
    const { asked, launches } = await build(standIn({ claude: [] }), project, at, '--backend', 'claude', '--dry-run');
    expect(asked).toBe('Implement: add-export (tasks.md)');
    for (const part of [`${at}/tasks.md`, `${at}/proposal.md`, 'Write the CSV'])
      expect(launches[0].brief).toContain(part);
  });
});

test.each([
  ['.github/workflows/ci.yml', [], 'guarded'],
  ['.github/workflows/ci.yml', ['.github/**'], undefined],
  ['.github/workflows/ci.yml', ['src'], 'outside'],
  ['.github/ISSUE_TEMPLATE/bug.md', [], undefined],
  ['.gitlab-ci.yml', [], 'guarded'],
  ['.husky/pre-commit', [], 'guarded'],
  ['.husky/_/h', [], undefined],
  ['api/AGENTS.md', [], 'guarded'],
  ['.codex/config.toml', [], 'guarded'],
  ['src/hooks/use-cart.ts', [], undefined],
  ['web/package.json', ['src'], undefined],
])('a change to %s, with %j stated and an install approved, is %s', async (path, allow, kind) => {
  const companions = changedByInstalling(['npm install']);
  expect((await unstatedPaths([{ path }], { allow, hints: [], companions, state: [] }))[0]?.kind).toBe(kind);
});

test.each([
  'allow: ["src/*.{js,ts}", "**/*.md"]',
  'allow:\n  - src/*.{js,ts}\n  - **/*.md',
  'allow:\r\n- "src/*.{js,ts}"\r\n- "**/*.md"',
  'Allow: src/*.{js,ts}, **/*.md',
])('the front matter %j states its paths', (matter) => {
  expect(statedPaths(`---\nstatus: queued\n${matter}\n---\n# A\n`)).toEqual(['src/*.{js,ts}', '**/*.md']);
});

test('a path with spaces is a file, a missing one is refused, and a sentence that ends in one is a task', () => {
  const { root, at } = folder({ 'tasks/task-7 - Add-export.md': '# Export\n', 'src/a.js': '' });
  const named = (words) => taskFileNamed(root, root, words);
  expect(named('tasks/task-7 - Add-export.md')).toBe(at('tasks/task-7 - Add-export.md'));
  for (const missing of ['tasks/task-8 - Import.md', 'task/Add export.md', 'task-8 - Import.md', 'specs/export'])
    expect(() => named(missing)).toThrow('There is no prompt');
  for (const task of ['Fix the typo in docs/a.md', 'src/a.js needs a line in README.md', 'a'.repeat(5000)])
    expect(named(task)).toBeUndefined();
});
