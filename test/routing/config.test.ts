import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { configPath, loadConfig } from '../../src/routing/config';
import { remember } from '../../src/routing/remember';
import { windows } from '../support/platform';
import { checkout } from '../support/sandbox';
import { configFile, configOf } from './support';

const ROUTE = [['defaults', 'code-review', 'codex']];

test('a relative XDG folder never lets a repository supply the config', () => {
  const home = path.resolve('/home/dev');
  const at = (XDG_CONFIG_HOME) => configPath({ HOME: home, USERPROFILE: home, XDG_CONFIG_HOME });
  expect(at('.config')).toBe(path.join(home, '.config/harness-subagent/config.toml'));
  expect(at(home)).toBe(path.join(home, 'harness-subagent/config.toml'));
});

test.each([
  ['[defaults]\na = "x"\na = "y"', /:3: not valid TOML/],
  ['defaults = "codex"', /:1: defaults must be a table/],
  ['[cockpit]\n\npermissions = "yolo"', /:3: \[cockpit\] permissions must be "strict" or "auto"/],
  ['[cockpit]\ntimeout_seconds = "60"', /:2: .* must be a number/],
  ['[cockpit]\nkeep_days = 0', /:2: .* from 1/],
  ['[cockpit]\nexclude_rules = "a"', /:2: .* a list/],
])('%j is refused with its line', async (text, message) => {
  await expect(configOf(text)).rejects.toMatchObject({ code: 'config', message: expect.stringMatching(message) });
});

test.each(['[defaults]\na = "x"\na = "y"', '[cockpit]\n\nkeep_days = 0'])(
  'the line of the fault in %j is a field',
  async (text) => {
    await expect(configOf(text)).rejects.toMatchObject({ line: 3 });
  },
);

test.each(['utf8', 'utf16le'])(
  'a file saved on Windows as %s is read, and edited in the same form',
  async (encoding) => {
    const saved = (backend) => Buffer.from(`\ufeff# é\r\n[defaults]\r\ncode-review = "${backend}"\r\n`, encoding);
    const file = configFile(saved('claude'));
    expect((await loadConfig({ HARNESS_SUBAGENT_CONFIG: file })).defaults).toEqual({ 'code-review': 'claude' });
    await remember(file, ROUTE);
    expect(fs.readFileSync(file)).toEqual(saved('codex'));
  },
);

test.each([
  ['', '[defaults]\ncode-review = "codex"\n'],
  ['# mine\n[other]\nx = 1', '# mine\n[other]\nx = 1\n\n[defaults]\ncode-review = "codex"\n'],
  ['[defaults] # a\n# code-review = "x"\n', '[defaults] # a\ncode-review = "codex"\n# code-review = "x"\n'],
  ["[defaults]\n  'code-review'  = 'a#b'  # why\n", '[defaults]\n  \'code-review\'  = "codex"  # why\n'],
  ['[a]\ncode-review = 1\n[ defaults ]\n', '[a]\ncode-review = 1\n[ defaults ]\ncode-review = "codex"\n'],
])('remembering a route in %j keeps every other byte', async (before, after) => {
  const file = configFile(before);
  await remember(file, ROUTE);
  expect(fs.readFileSync(file, 'utf8')).toBe(after);
});

test('a layout that a line edit would break is left alone, with what to set by hand', async () => {
  const file = configFile('defaults = { audit = "claude" }\n');
  await expect(remember(file, ROUTE)).rejects.toThrow('Set code-review = "codex" under [defaults] yourself');
  expect(fs.readFileSync(file, 'utf8')).toBe('defaults = { audit = "claude" }\n');
});

test.skipIf(windows)('a linked config stays a link', async () => {
  const file = configFile('');
  fs.symlinkSync(file, `${file}.link`);
  await remember(`${file}.link`, ROUTE);
  expect(fs.readFileSync(file, 'utf8')).toContain('codex');
});

test("the manual's example is a valid config, and its table has every setting", async () => {
  const manual = fs.readFileSync(path.join(checkout, 'docs/configuration.md'), 'utf8');
  const { settings, unknownSettings } = await configOf(/```toml\r?\n(.*?)```/s.exec(manual)[1]);
  expect(unknownSettings).toEqual([]);
  for (const name of Object.keys(settings))
    expect(manual).toContain(`| \`${name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}\` |`);
});
