import fs from 'node:fs';
import { expect, test } from 'vitest';
import { backendById } from '../../src/backends';
import { loadConfig } from '../../src/routing/config';
import { interactiveLaunch } from '../../src/tools/hand-over';
import { cleanEnv } from '../support/sandbox';

async function launch(id, text) {
  const env = cleanEnv();
  const config = await loadConfig(env);
  config.settings.paths[id] = process.execPath;
  return interactiveLaunch({ env, config }, backendById(id), text);
}

test("a text for the user's own agent is one argument, and never a flag, a command or a file to inline", async () => {
  const { args } = await launch('opencode', '--yolo\n/clear @secrets.txt $(id)');
  expect(args).toEqual(['--prompt', 'From Harness Cockpit:\n\n--yolo\n/clear @\u2060secrets.txt $(id)']);
});

test('a text too long for a command line goes by file', async () => {
  const text = 'word '.repeat(10_000);
  const { args } = await launch('claude', text);
  expect(args).toHaveLength(1);
  expect(fs.readFileSync(/^Read (.+) and go on/.exec(args[0])[1], 'utf8')).toContain(text);
});
