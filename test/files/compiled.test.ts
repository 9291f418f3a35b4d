import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { checkout, folder } from '../support/sandbox';

// Within one process V8 remembers a source by itself, so each start is a process of its own.
function starter() {
  const files = folder({ 'bundle.js': 'module.exports = { answer: () => 1 };' });
  buildSync({
    entryPoints: [path.join(checkout, 'src/files/compiled.ts')],
    bundle: true,
    platform: 'node',
    outfile: files.at('loader.js'),
  });
  const program = `const loaded = require('./loader.js').loadCompiled(process.argv[1], process.argv[2]);
    process.stdout.write(String(loaded.exports.answer()));
    loaded.keep();`;
  const start = (cache = 'cache') =>
    execFileSync(process.execPath, ['-e', program, files.at('bundle.js'), cache], {
      cwd: files.root,
      encoding: 'utf8',
    });
  return { files, start, written: () => fs.statSync(files.at('cache')).ino };
}

test('a second start uses the cache, and an updated bundle of the same length never does', () => {
  const { files, start, written } = starter();
  expect(start()).toBe('1');
  const first = written();
  expect(start()).toBe('1');
  expect(written()).toBe(first);
  files.write({ 'bundle.js': 'module.exports = { answer: () => 2 };' });
  expect(start()).toBe('2');
});

test('a cache that is damaged, or cannot be written, costs nothing but time', () => {
  const { files, start } = starter();
  start();
  const whole = fs.readFileSync(files.at('cache'));
  const damaged = Buffer.from(whole).fill(0xff, whole.length - 200);
  files.write({ cache: damaged });
  expect(start()).toBe('1');
  expect(fs.readFileSync(files.at('cache')).equals(damaged)).toBe(false);
  expect(start('bundle.js/no-folder')).toBe('1');
});
