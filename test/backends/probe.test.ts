import { expect, test } from 'vitest';
import { backendById } from '../../src/backends/index';
import { probeBackend, versionOf } from '../../src/backends/probe';
import { folder } from '../support/sandbox';

/** A located program that runs `source` on Node, with nothing else on its PATH. */
function standIn(source) {
  const path = folder({ 'cli.js': source }).at('cli.js');
  return { found: true, path, command: process.execPath, prefixArgs: [path], env: { PATH: '' } };
}

test('the version is read in an empty folder', async () => {
  const located = standIn("console.log('tool 1.2.' + require('fs').readdirSync('.').length + '-beta (build)')");
  expect(await versionOf(located, process.env)).toBe('1.2.0-beta');
});

test('a CLI that crashes or cannot start leaves everything unknown', async () => {
  const unknown = { version: undefined, login: 'unknown', models: [], missing: [] };
  const crashing = standIn('process.exit(3)');
  expect(await probeBackend(backendById('claude'), crashing, process.env)).toEqual(unknown);
  expect(
    await probeBackend(backendById('codex'), { ...crashing, command: `${crashing.path}.gone` }, process.env),
  ).toEqual(unknown);
});

test('a model that could pass for a flag is left out, and a missing sandbox tool is named', async () => {
  const located = standIn("console.log('  * grok-4.6 (default)\\n  - --yolo')");
  const { models, missing } = await probeBackend(backendById('grok'), located, process.env);
  expect(models).toEqual(['grok-4.6']);
  expect(missing).toEqual(process.platform === 'linux' ? [expect.stringContaining('apt install bubblewrap')] : []);
});
