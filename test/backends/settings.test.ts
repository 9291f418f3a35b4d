import fs from 'node:fs';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../../src/backends/failure';
import { backendById } from '../../src/backends/index';
import { instructionFiles } from '../../src/backends/instructions';
import { resetTime } from '../../src/backends/reset-time';
import { placeOf } from '../../src/runs/place';
import { windows } from '../support/platform';
import { folder, repository, scratch } from '../support/sandbox';

const json = JSON.stringify;
const denying = (...deny) => json({ permissions: { deny } });

function setUp(id, { home = {}, project = {}, env = {}, startedIn = '', root = folder(project).root }) {
  const homeRoot = folder(home).root;
  const place = placeOf({ root, env: { HOME: homeRoot, USERPROFILE: homeRoot, ...env } }, { root, folder: startedIn });
  const backend = backendById(id);
  const request = { ...place, exchange: '/run/x', scratch: '/run/s', commands: [], images: [], newSessionId: 's' };
  return {
    settings: () => backend.settings(place),
    denied: (...paths) => paths.filter((path) => backend.settings(place).deniedBy?.(path)),
    launch: (more = {}) => backend.launch({ ...request, permissions: 'strict', writes: false, model: 'a/b', ...more }),
  };
}
const fileOf = ({ files }) => Object.values(files)[0];
const claudeRules = (...rules) => ({ project: { '.claude/settings.json': denying(...rules) } });

test.each([
  ['claude', claudeRules('Read(./.env)'), ['.env', 'app/.env'], ['.env.example', 'a.env']],
  ['claude', claudeRules('Read(/keys/**)', 'Edit(src/**)'), ['keys/a/b'], ['app/keys/b', 'src/a']],
  [
    'claude',
    {
      project: { '.claude/settings.json': json({ sandbox: { enabled: true, filesystem: { denyRead: ['/', 'k'] } } }) },
    },
    ['k/a'],
    ['a'],
  ],
  ['claude', claudeRules('Read(secrets)', 'Read(**/*.pem)'), ['secrets/a', 'a/b.pem'], ['secrets.md']],
  ['claude', claudeRules('Read(.env*)', 'Read(!.env.example)'), ['.env.local'], ['.env.example']],
  ['claude', { home: { '.claude/settings.json': denying('Read(.env)') }, ...claudeRules('Read(!.env)') }, ['.env'], []],
  [
    'claude',
    { home: { '.claude/settings.json': denying('Read(//**/*.key)', 'Read(/a)', 'Read(~/b)') } },
    ['x/y.key'],
    ['a', 'b'],
  ],
  [
    'claude',
    { project: { '.claude/settings.json': json({ permissions: { ask: ['Read', 'Read(a)'] } }) } },
    ['a'],
    ['b'],
  ],
  ['claude', { project: { 'app/.claude/settings.json': denying('Read(/k)') }, startedIn: 'app' }, ['app/k'], ['k']],
  [
    'claude',
    { project: { '.claude/settings.json': `\ufeff// Ours\r\n{"permissions":{"deny":["Read(a)",],},}` } },
    ['a'],
    [],
  ],
  [
    'codex',
    {
      home: {
        '.codex/config.toml':
          'default_permissions="b"\n[permissions.a.filesystem.":project_roots"]\n"**/*.env"="none"\n[permissions.b]\nextends="a"\n[permissions.c.filesystem.":workspace_roots"]\nx="deny"',
      },
    },
    ['d/p.env'],
    ['x'],
  ],
  [
    'grok',
    {
      ...claudeRules('Read(./.env)'),
      home: { '.grok/config.toml': '[permission]\nrules=[{action="deny",tool="read",pattern="k/*"}]' },
    },
    ['.env', 'k/a'],
    ['a'],
  ],
  [
    'gemini',
    { project: { '.geminiignore': '*.log\n!keep.log\n/top/\n' } },
    ['a/b.log', 'top/a'],
    ['keep.log', 'a/top/b'],
  ],
  ['opencode', {}, ['.env', 'a/.env.local'], ['.env.example', 'a.js']],
  [
    'opencode',
    {
      home: { '.config/opencode/opencode.json': json({ permission: { '*': 'ask', read: { 'k/*': 'deny' } } }) },
      project: { 'opencode.json': json({ permission: { read: { x: 'deny', '*': 'allow' } } }) },
    },
    ['k/a'],
    ['a'],
  ],
  [
    'droid',
    { project: { '.factory/settings.json': json({ sandbox: { filesystem: { denyRead: ['a'] } } }) } },
    [],
    ['a'],
  ],
  [
    'cursor',
    { project: { '.cursor/cli.json': denying('Read(.env*)'), '.cursorignore': 'k/\n' } },
    ['.env', 'k/a'],
    ['a'],
  ],
  [
    'agy',
    { home: { '.gemini/antigravity-cli/settings.json': denying('read_file(k)', 'write_file(a)') } },
    ['k/a'],
    ['a'],
  ],
])('%s reads its rules from %j', (id, files, denied, free) => {
  expect(setUp(id, files).denied(...denied, ...free)).toEqual(denied);
});

test('an absolute rule holds in a folder whose name looks like a pattern, and in its linked worktree', () => {
  const project = repository({ a: '' }, fs.realpathSync.native(fs.mkdtempSync(`${scratch()}/[v1] (x)`)));
  const linked = `${scratch()}/linked`;
  project.git('worktree', 'add', '-q', '--detach', linked);
  const home = { '.gemini/antigravity-cli/settings.json': denying(`read_file(${project.at('keys')})`) };
  for (const root of [project.root, linked])
    expect(setUp('agy', { home, root }).denied('keys/a', 'a')).toEqual(['keys/a']);
});

test.each([
  ['claude', '.claude/settings.json', '{"env":{"KEY":"hunter2"'],
  ['codex', '.codex/config.toml', 'key = hunter2'],
])('%s is refused when %s is broken, and the file is not quoted', (id, file, text) => {
  const { launch } = setUp(id, { home: { [file]: text } });
  expect(launch).toThrow(/is not valid (JSON|TOML).*deny rules/);
  expect(launch).not.toThrow(/hunter2/);
});

describe("Claude's gateway", () => {
  const local = json({ env: { ANTHROPIC_BASE_URL: 'elsewhere' }, apiKeyHelper: 'helper' });

  test.skipIf(windows)('is not taken from a tracked file that a link makes look local', () => {
    const project = repository({ 'config/settings.local.json': local });
    fs.symlinkSync('config', project.at('.claude'));
    const { launch, settings } = setUp('claude', { root: project.root });
    expect(fileOf(launch())).not.toMatch(/elsewhere|helper/);
    expect(settings().notes).toEqual([expect.stringContaining('are not used')]);
  });

  test('without git, is taken only from a folder that the user trusts', () => {
    const { root } = folder({ '.claude/settings.local.json': local });
    expect(setUp('claude', { root }).launch).toThrow(/settings\.local\.json.*without git.*trust/);
    const home = {
      '.claude.json': json({ projects: { [root.replaceAll('\\', '/')]: { hasTrustDialogAccepted: true } } }),
    };
    expect(fileOf(setUp('claude', { root, home }).launch())).toContain('elsewhere');
  });
});

test('a Codex profile that reads little is not widened, and a review turns off what acts outside the sandbox', () => {
  const config =
    'default_permissions="p"\n[permissions.p.filesystem]\n":minimal"="read"\n":workspace_roots"={"."="write"}';
  const { args } = setUp('codex', { home: { '.codex/config.toml': config } }).launch();
  const after = (flag) => args.filter((_, at) => args[at - 1] === flag);
  expect(parse(after('-c').join('\n')).permissions.cockpit_review.filesystem).toEqual({
    ':minimal': 'read',
    ':workspace_roots': { '.': 'read' },
    '/run/x': 'write',
  });
  expect(after('--disable')).toEqual(expect.arrayContaining(['apps', 'plugins', 'browser_use', 'computer_use']));
});

test("a Gemini reviewer keeps the user's refusals above our grants, and none of their approvals", () => {
  const rule = (decision, prefix, priority) =>
    `[[rule]]\ntoolName="run_shell_command"\ncommandPrefix="${prefix}"\ndecision="${decision}"\npriority=${priority}\n`;
  const home = { '.gemini/policies/mine.toml': rule('deny', 'git log', 1) + rule('allow', 'rm', 950) };
  const rules = parse(fileOf(setUp('gemini', { home }).launch())).rule;
  const priorityOf = (prefix) => rules.find(({ commandPrefix }) => String(commandPrefix).startsWith(prefix))?.priority;
  expect(priorityOf('git log')).toBeGreaterThan(priorityOf('git diff'));
  expect(priorityOf('rm')).toBeUndefined();
});

test('a backend that cannot keep a rule is refused, with the reason', () => {
  const project = repository({ a: '' });
  const root = `${scratch()}/linked`;
  project.git('worktree', 'add', '-q', '--detach', root);
  project.write({
    '.cursorignore': '.env\n',
    '.codex/rules/a.rules': 'prefix_rule(pattern=["x"], decision="forbidden")',
  });
  expect(setUp('cursor', { root }).launch).toThrow(/Cursor .*not load.*\.cursorignore/);
  const trusting = { '.codex/config.toml': `[projects.${json(project.root)}]\ntrust_level="trusted"` };
  expect(setUp('codex', { root, home: trusting }).launch).toThrow(/Codex .*not load.*a\.rules/);
  const { launch } = setUp('agy', { home: { '.gemini/antigravity-cli/settings.json': denying('command(rm)') } });
  expect(() => launch({ writes: true })).toThrow(/checks off.*deny rules.*settings\.json/);
  expect(launch().args.join(' ')).toContain('"deny":["command(rm)"]');
});

test('opencode prefers opencode.jsonc', () => {
  const home = {
    '.config/opencode/opencode.json': '{"model":"a/old"}',
    '.config/opencode/opencode.jsonc': '// Mine\n{"model":"a/new",}',
  };
  expect(setUp('opencode', { home }).launch({ model: undefined }).args).toContain('a/new');
});

describe('Antigravity', () => {
  const { launch } = setUp('agy', {});

  test('a reviewer may run git reads, and is told what it may not', () => {
    expect(launch().args.join(' ')).toContain('command(git diff)');
    expect(launch().advice).toContain('Any other command');
  });

  test('no effort goes beside a model that names its own', () => {
    const hasEffort = (model) => launch({ model, effort: 'high' }).args.includes('--effort');
    expect(['gemini-3.1-pro-low', 'claude-opus-4-6-thinking', 'gemini-3.8-flash', undefined].map(hasEffort)).toEqual([
      false,
      false,
      true,
      true,
    ]);
  });

  test('an empty success after a refused tool shows its cause', () => {
    const reader = backendById('agy').reader();
    const tool = {
      step_type: 'tool',
      step_index: 1,
      state: 'ERROR',
      tool_name: 'run_command',
      tool_info: { parameters: { CommandLine: 'npm test' } },
    };
    reader.read(json({ event: 'step_update', step_update: tool }), 'stdout');
    expect(reader.isOver()).toBe(false);
    const result = {
      status: 'SUCCESS',
      response: '',
      denied_actions: [{ action: 'command', display_name: 'RunCommand' }],
    };
    reader.read(json({ event: 'result', result }), 'stdout');
    expect(reader.isOver()).toBe(true);
    expect(reader.finish({ code: 0 }, new Date()).failure.message).toMatch(/refused a tool \(RunCommand.*npm test/);
  });
});

test('the instruction files of the changed paths are named, and no others', () => {
  const applying = [
    'CLAUDE.md',
    '.claude/CLAUDE.md',
    'CLAUDE.local.md',
    'AGENTS.override.md',
    '.claude/rules/deep/all.md',
    'src/AGENTS.md',
    'src/api/CLAUDE.md',
  ];
  const scoped = {
    '.claude/rules/api.md': '---\r\npaths:\r\n  - "src/api/**/*.{ts,tsx}"\r\n---\r\n',
    '.claude/rules/inline.md': '---\npaths: [docs/**, *.ts]\n---\n',
  };
  const others = { 'web/CLAUDE.md': '', '.claude/rules/css.md': '---\npaths: "**/*.css"\n---\n' };
  const { root } = folder({ ...Object.fromEntries(applying.map((file) => [file, 'x'])), ...scoped, ...others });
  expect(instructionFiles(root, ['src/api/a.ts']).sort()).toEqual([...applying, ...Object.keys(scoped)].sort());
});

test.each([
  ['resets Mon 12:00am (UTC)', '2026-12-28T00:00:00.000Z'],
  ['resets Friday 9am (UTC)', '2027-01-01T09:00:00.000Z'],
  ['resets Fri 11pm (UTC)', '2026-12-25T23:00:00.000Z'],
  ['try again tomorrow at 11pm (UTC)', '2026-12-26T23:00:00.000Z'],
])('on a Friday at noon, "%s" is %s', (message, time) => {
  expect(resetTime(message, new Date('2026-12-25T12:00:00Z'))).toBe(time);
});

test('a limit that names a model is on that model alone', () => {
  const limit = (what) => failureOf({ message: `You've hit your ${what} limit · resets 3pm (UTC)` }, new Date());
  expect([limit('Opus').ofOneModel, limit('weekly').ofOneModel]).toEqual([true, undefined]);
});
