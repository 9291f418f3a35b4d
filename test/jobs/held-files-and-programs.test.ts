// What a real machine does to us: it holds files open, and finds programs in the project.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { writeLauncher } from '../../src/files/launcher';
import { copyInto } from '../../src/runs/frozen-folder';
import { windows } from '../support/platform';
import { cleanEnv, folder, repository } from '../support/sandbox';
import { standIn } from '../support/stand-in';
import { AFTER, APPROVES, BEFORE } from './review/support';

function changed(env = {}) {
  const project = repository({ 'src/a.ts': BEFORE, '.gitignore': 'bin/\n' });
  project.write({ 'src/a.ts': AFTER });
  return { project, user: standIn({ codex: APPROVES }, env) };
}

/** Preloads a virus scanner, which fails each rename for which `holds` is true. `tries` counts from 1 for each file. */
function scanner(holds) {
  const files = folder({
    'scanner.cjs': `const fs = require('node:fs'), { renameSync } = fs;
      let tries = 0;
      fs.renameSync = (from, to) => {
        tries++;
        if (${holds}) {
          fs.writeFileSync(__dirname + '/held', '');
          throw Object.assign(new Error('EPERM: operation not permitted, rename'), { code: 'EPERM' });
        }
        tries = 0;
        renameSync(from, to);
      };`,
  });
  return { env: { NODE_OPTIONS: `--require "${files.at('scanner.cjs')}"` }, hasHeld: () => files.has('held') };
}

describe.skipIf(windows)('a file that is held open', () => {
  test('for a moment, at every rename, stops neither a review nor a writer and its undo', async () => {
    const { env, hasHeld } = scanner('tries < 3');
    const { project, user } = changed(env);
    const review = await user.cockpit(project, 'review', '--backend', 'codex', '--json');
    expect(review.json).toMatchObject({ outcome: 'reported', recommendation: 'ship' });
    expect(hasHeld()).toBe(true);

    fs.chmodSync(project.at('src/a.ts'), 0o755);
    user.script('codex', [{ write: 'src/a.ts', content: BEFORE }, { report: 'Done.' }]);
    await user.cockpit(project, 'implement', 'Add them', '--backend', 'codex', '--allow', 'src/**', '--yes');
    expect(project.read('src/a.ts')).toBe(BEFORE);
    expect(await user.cockpit(project, 'runs', 'undo', 'last', '--yes')).toMatchObject({ code: 0 });
    expect(project.read('src/a.ts')).toBe(AFTER);
    expect(fs.statSync(project.at('src/a.ts')).mode & 0o777).toBe(0o755);
  });

  test('for good is an error that names it, and no temporary file is left', async () => {
    const { project, user } = changed(scanner("to.endsWith('state.json')").env);
    const { code, stderr } = await user.cockpit(project, 'init');
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/Cannot write .*state\.json: EPERM/);
    expect(project.git('status', '--porcelain', '-uall')).not.toContain('.tmp');
  });
});

test.skipIf(windows)("a project's own git never runs, though PATH leads there first", async () => {
  const { project, user } = changed();
  project.write({ 'bin/git': `#!/bin/sh\ntouch '${project.at('bin/ran')}'\nexit 1\n` });
  fs.chmodSync(project.at('bin/git'), 0o755);
  user.env.PATH = `bin:${user.env.PATH}`;
  expect((await user.cockpit(project, 'review', '--backend', 'codex', '--json')).json.recommendation).toBe('ship');
  expect(project.has('bin/ran')).toBe(false);
});

test('a launcher for paths that the console cannot read switches to UTF-8 around them', () => {
  const bin = writeLauncher(cleanEnv(), 'D:\\Éditeur\\Code.exe', 'D:\\100%\\dist\\cli.js');
  const script = fs.readFileSync(`${bin}/cockpit.cmd`, 'utf8');
  expect(script).toMatch(
    /^[ -~\r\n]*chcp\.com 65001.*\r\n.*D:\\Éditeur.*\r\n.*D:\\100%%.*\r\n.*chcp\.com %COCKPIT_PAGE%/,
  );
});

test.skipIf(windows)("a run's files are copied with their folders and modes", () => {
  const files = folder({ 'from/a/é.txt': 'kept' });
  fs.chmodSync(files.at('from/a'), 0o700);
  fs.chmodSync(files.at('from/a/é.txt'), 0o600);
  copyInto(files.at('from'), files.at('new/to'));
  expect(files.read('new/to/a/é.txt')).toBe('kept');
  expect(['a', 'a/é.txt'].map((name) => fs.statSync(files.at(`new/to/${name}`)).mode & 0o777)).toEqual([0o700, 0o600]);
});
