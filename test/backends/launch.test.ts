import { parse } from 'smol-toml';
import { describe, expect, onTestFinished, test } from 'vitest';
import { childEnvironment } from '../../src/backends/environment';
import { BACKENDS, backendById } from '../../src/backends/index';
import { folder } from '../support/sandbox';
import { onCommandLine } from '../support/worded';

function launch(id, overrides = {}) {
  return backendById(id).launch({
    project: '/project',
    exchange: '/tmp/harness-subagent/run-1',
    scratch: '/state/run-1',
    writes: false,
    permissions: 'strict',
    web: false,
    network: false,
    commands: [],
    images: [],
    model: 'vendor/model-1',
    newSessionId: 'new-session',
    env: { HOME: '/nobody' },
    platform: 'linux',
    ...overrides,
  });
}

const onDisk = (project, home) => ({
  project: project.root,
  env: { HOME: home.root, USERPROFILE: home.root },
  platform: process.platform,
});
const settingsOf = ({ files }) => JSON.parse(Object.values(files)[0]);

test('an unknown backend is a usage error that lists the known ones', () => {
  expect(() => backendById('agent')).toThrow(
    expect.objectContaining({ code: 'usage', message: expect.stringContaining('claude, codex, grok') }),
  );
});

test("a child keeps logins and loses every family's markers", () => {
  const logins = { CLAUDE_CODE_OAUTH_TOKEN: 'a', CODEX_API_KEY: 'b', CODEX_HOME: 'c', GEMINI_API_KEY: 'd', PATH: 'e' };
  const markers = [
    ...BACKENDS.flatMap((backend) => backend.markers),
    'CLAUDE_CODE_MESSAGING_TOKEN',
    'ELECTRON_RUN_AS_NODE',
  ];
  const env = { ...logins, ...Object.fromEntries(markers.map((name) => [name, '1'])) };
  expect(childEnvironment(env, 'run-1')).toEqual({ ...logins, HARNESS_SUBAGENT_RUN: 'run-1' });
});

test('each backend declares how firmly it holds a review', () => {
  expect(Object.fromEntries(BACKENDS.map(({ id }) => [id, launch(id).confinement]))).toEqual({
    claude: 'filter',
    codex: 'sandbox',
    grok: 'sandbox',
    agy: 'none',
    cursor: 'none',
    gemini: 'filter',
    opencode: 'filter',
    droid: 'filter',
    copilot: 'none',
  });
});

describe.each(BACKENDS)('$id', ({ id, noEffort }) => {
  test('automatic approvals and writers claim no confinement', () => {
    expect(launch(id, { permissions: 'auto' }).confinement).toBe('none');
    expect(launch(id, { writes: true }).confinement).toBe('none');
  });

  test('the model and effort are passed, or it says why not', () => {
    const { args } = launch(id, { effort: 'xhigh' });
    expect(args).toContain('vendor/model-1');
    expect(args.some((arg) => arg.includes('xhigh'))).toBe(!noEffort);
  });

  test('a resume repeats every flag and names the session', () => {
    const resumed = launch(id, { resume: 'old-session' }).args;
    const lost = launch(id).args.filter((arg) => !resumed.includes(arg));
    expect(lost.filter((arg) => !/^--session-id|^new-session$/.test(arg))).toEqual([]);
    expect(resumed.join(' ')).toContain('old-session');
  });

  test('the brief goes by standard input or by file', () => {
    const { args, stdin } = launch(id);
    expect(stdin('THE BRIEF').includes('THE BRIEF')).toBe(!args.includes('/tmp/harness-subagent/run-1/brief.md'));
  });
});

test.each([
  [{ project: '/tmp/p' }, 'none'],
  [{ project: '/var/tmp/p' }, 'none'],
  [{ project: '/tmp-files/p' }, 'sandbox'],
  [{ platform: 'darwin' }, 'none'],
])('Grok with %j is held by: %s', (overrides, confinement) => {
  expect(launch('grok', overrides).confinement).toBe(confinement);
});

const ELEVATED = '[windows]\nsandbox = "elevated"\n';

/** Codex on Windows with this config. Its path is relative, so that any system can hold it under Windows' spelling. */
function codexWith(config, overrides = {}) {
  const before = process.cwd();
  onTestFinished(() => process.chdir(before));
  process.chdir(folder({ 'own\\config.toml': config }).root);
  return launch('codex', { platform: 'win32', project: 'C:\\p', env: { CODEX_HOME: 'own' }, ...overrides });
}

describe('Codex on Windows', () => {
  const UNELEVATED = ELEVATED.replace('elevated', 'unelevated');
  const DENIES = 'default_permissions = "p"\n[permissions.p.filesystem.":workspace_roots"]\n".env" = "deny"\n';

  test.each([
    ['no sandbox', '', {}, 'block every command'],
    ['no sandbox for a writer', '', { writes: true }, 'block every command'],
    ['a sandbox that cannot deny a read', DENIES + UNELEVATED, {}, 'unelevated.*deny rules'],
  ])('is refused with the steps when it has %s', (_name, config, overrides, cause) => {
    expect(() => codexWith(config, overrides)).toThrow(new RegExp(`${cause}.*sandbox = "elevated".*config.toml`));
  });

  test.each([ELEVATED, UNELEVATED, DENIES + ELEVATED])("keeps the user's own sandbox: %j", (config) => {
    expect(codexWith(config).args.join(' ')).not.toContain('windows.sandbox');
  });
});

test.each([
  ['linux', '/a "b".c/d\\é', '/a "b".c'],
  ['win32', 'C:\\A B & C\\new', 'C:\\A B & C'],
])('on %s, paths reach Codex as valid TOML', (platform, project, parent) => {
  const { args } = codexWith(ELEVATED, { platform, project, exchange: `${project}-run` });
  const config = parse(args.filter((_, index) => args[index - 1] === '-c').join('\n'));
  const untrusted = { trust_level: 'untrusted' };
  expect(config.projects).toMatchObject({ [project]: untrusted, [parent]: untrusted });
  expect(config.permissions[config.default_permissions].filesystem).toEqual({
    ':root': 'read',
    [`${project}-run`]: 'write',
  });
});

describe('Claude', () => {
  test("a review takes the user's login and refusals by file, and none of their approvals or hooks", () => {
    const permissions = { allow: ['Bash'], deny: ['Read(.env)'] };
    const user = { env: { ANTHROPIC_API_KEY: 'secret' }, apiKeyHelper: 'vault', permissions, hooks: {} };
    const result = launch('claude', onDisk(folder(), folder({ '.claude/settings.json': JSON.stringify(user) })));
    const settings = settingsOf(result);
    expect(settings).toMatchObject({ env: user.env, apiKeyHelper: 'vault' });
    expect(settings.permissions.deny).toContain('Read(.env)');
    expect(settings.permissions.allow).not.toContain('Bash');
    expect(settings.hooks).toBeUndefined();
    expect(result.args.join(' ')).not.toContain('secret');
  });

  test('a writer may run each part of its gates, and commit only when that was approved', () => {
    const rules = (commands) => settingsOf(launch('claude', { writes: true, commands })).permissions;
    expect(rules(['tsc 2>&1 && echo "a; b"']).allow).toEqual(
      expect.arrayContaining(['Bash(tsc 2>&1)', 'Bash(echo "a; b")']),
    );
    expect(rules(['npm test']).deny).toContain('Bash(git commit *)');
    expect(rules(['git commit']).deny).toEqual(['Bash(git push)', 'Bash(git push *)']);
  });

  test('on Windows it has PowerShell too, under the same rules', () => {
    const request = { writes: true, commands: ['npm test'], denied: ['keys/a.pem'] };
    const result = launch('claude', { ...request, platform: 'win32' });
    const { allow, deny } = settingsOf(result).permissions;
    expect(result.args[result.args.indexOf('--tools') + 1]).toMatch(/^Bash,PowerShell,/);
    expect(allow).toEqual(expect.arrayContaining(['Bash(npm test)', 'PowerShell(npm test)']));
    expect(deny).toEqual(
      expect.arrayContaining(['PowerShell(git push *)', 'PowerShell(*:keys/a.pem)', 'PowerShell(* keys\\\\a.pem)']),
    );
    expect(JSON.stringify(launch('claude', request))).not.toContain('PowerShell');
  });

  test('a Windows exchange folder is spelled as its rules need', () => {
    const { permissions } = settingsOf(launch('claude', { platform: 'win32', exchange: 'C:\\Temp\\run' }));
    expect(permissions.allow).toEqual(['Edit(//c/Temp/run/**)']);
  });
});

test("opencode takes the user's own default model, and never its free hosted one", () => {
  const withHome = (files) => launch('opencode', { ...onDisk(folder(), folder(files)), model: undefined });
  expect(withHome({ '.config/opencode/opencode.json': '{"model":"acme/m1"}' }).args).toContain('acme/m1');
  expect(() => onCommandLine(() => withHome({}))).toThrow(/opencode needs a model.*--model/);
});

test.each([
  ['opencode', '.opencode/plugins/p.js', undefined],
  ['grok', '.grok/hooks/h.json', '.grok/trusted_folders.toml'],
  ['copilot', '.github/hooks/h.json', '.copilot/config.json'],
])('%s is refused where it would run %s, until the user allows it', (id, file, trustList) => {
  const project = folder({ [file]: '{}' });
  const request = onDisk(project, folder(trustList && { [trustList]: JSON.stringify(project.root) }));
  expect(() => onCommandLine(() => launch(id, request))).toThrow(/would run the code.*--permissions auto/);
  expect(() => launch(id, { ...request, permissions: 'auto' })).not.toThrow();
  if (trustList) expect(() => launch(id, onDisk(project, folder()))).not.toThrow();
});

test("a sandboxed writer gets caches of its own, and keeps the user's downloads while it cannot fetch any", () => {
  const variables = (files, network) => {
    const { args } = launch('codex', { ...onDisk(folder(files), folder()), writes: true, network });
    return Object.assign(
      {},
      ...args.filter((arg) => arg.startsWith('shell_env')).map((arg) => parse(arg).shell_environment_policy.set),
    );
  };
  const own = expect.stringMatching(/run-1.tmp./);
  const modern = { 'pnpm-lock.yaml': '', '.yarnrc.yml': '' };
  expect(variables({}, true)).toMatchObject({
    YARN_CACHE_FOLDER: own,
    CARGO_HOME: own,
    GOMODCACHE: own,
    GOFLAGS: '-modcacherw',
  });
  expect(variables(modern, true)).toMatchObject({
    npm_config_store_dir: own,
    YARN_GLOBAL_FOLDER: own,
    YARN_ENABLE_GLOBAL_CACHE: 'false',
  });
  const offline = variables(modern, false);
  expect(offline).toMatchObject({ npm_config_cache_dir: own, GOCACHE: own });
  expect(Object.keys(offline).join()).not.toMatch(/store|YARN|CARGO|GOMOD/);
});

test("a writer's sandbox is closed only while the user's own settings let no command out", () => {
  const sandboxOf = (id, home, more = {}) =>
    launch(id, { ...onDisk(folder(), folder(home)), writes: true, canSandbox: () => true, ...more }).writerSandbox;
  const rule = (decision) => ({
    '.codex/rules/default.rules': `prefix_rule(pattern=["make"], decision="${decision}")\n`,
  });
  const excluded = { '.claude/settings.json': JSON.stringify({ sandbox: { excludedCommands: ['docker'] } }) };
  if (process.platform !== 'win32') {
    expect([sandboxOf('codex', rule('forbidden')), sandboxOf('codex', rule('allow'))]).toEqual([
      'closed',
      'with-exits',
    ]);
    expect(sandboxOf('codex', {}, { permissions: 'auto' })).toBeUndefined();
  }
  expect([sandboxOf('claude', {}), sandboxOf('claude', excluded)]).toEqual(['closed', 'with-exits']);
  expect([sandboxOf('claude', {}, { canSandbox: () => false }), sandboxOf('gemini', {})]).toEqual([
    undefined,
    undefined,
  ]);
});
