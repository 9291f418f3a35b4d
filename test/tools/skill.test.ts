import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { installSkill, planSkill } from '../../src/tools/skill';
import { cockpit } from '../support/cli';
import { windows } from '../support/platform';
import { cleanEnv, folder, repository, scratch } from '../support/sandbox';

const [CLAUDE, SHARED] = ['.claude', '.agents'].map((name) => `${name}/skills/harness-cockpit/SKILL.md`);

function user() {
  const env = cleanEnv();
  const project = repository({ 'src/a.js': '' });
  const install = (...args) => cockpit(['install-skill', ...args], { cwd: project.at('src'), env });
  return { env, project, install, home: folder({}, env.HOME) };
}

test.skipIf(windows).each([[[]], [['--project']]])('install-skill %j names a launcher that works', async (args) => {
  const { env, project, install, home } = user();
  expect((await install(...args)).code).toBe(0);
  const [used, other] = args.length > 0 ? [project, home] : [home, project];
  expect([used.read(SHARED), other.has(SHARED)]).toEqual([used.read(CLAUDE), false]);
  expect(used.read(CLAUDE).includes(env.HOME)).toBe(used === home);
  const launcher = /call `(.+?)` in its place/.exec(used.read(CLAUDE))[1];
  expect(execFileSync('sh', ['-c', `${launcher} --help`], { env, encoding: 'utf8' })).toContain('install-skill');
});

test('a dry run writes nothing', async () => {
  const { install, home } = user();
  expect((await install('--dry-run')).stdout).toContain('SKILL.md (new)');
  expect(['.claude', '.agents', '.local'].filter(home.has)).toEqual([]);
});

test('an earlier version is updated without a question, whatever its line endings', async () => {
  const { env, install, home } = user();
  const earlier = planSkill({ root: env.HOME, env: { ...env, XDG_STATE_HOME: scratch() } }, 'user').text;
  home.write({ [CLAUDE]: earlier, [SHARED]: earlier.replaceAll('\n', '\r\n') });
  expect((await install('--json')).json.files).toMatchObject([{ result: 'written' }, { result: 'written' }]);
  expect((await install('--json')).json.files).toMatchObject([{ result: 'current' }, { result: 'current' }]);
});

test("the user's edit is replaced only with consent, and is kept beside the new file", async () => {
  const { env, install, home } = user();
  await install();
  const edited = home.read(CLAUDE).replace('## When to ask', '## Always ask');
  home.write({ [CLAUDE]: edited });

  expect((await install('--json')).json.error.code).toBe('ask');
  const refusing = { env, ask: { confirm: async () => false } };
  expect((await installSkill(refusing, planSkill({ root: env.HOME, env }, 'user')))[0].result).toBe('kept');
  expect(home.read(CLAUDE)).toBe(edited);

  const [{ backup }] = (await install('--yes', '--json')).json.files;
  expect(home.read(CLAUDE)).toBe(home.read(SHARED));
  expect(home.read(backup.slice(env.HOME.length))).toBe(edited);
});
