import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { locateProgram } from '../../src/backends/program';
import { windows } from '../support/platform';
import { folder } from '../support/sandbox';

/** Looks for `codex` on a disk that holds `files`, by path. */
function locate(platform, env, files, configured?) {
  const list = (dir) => Object.keys(files).flatMap((file) => file.split(`${dir}/`)[1]?.split('/')[0] ?? []);
  const disk = { isProgram: (path) => path in files, text: (path) => files[path] ?? '', list };
  return locateProgram({ program: 'codex' }, { env, platform, configured, disk });
}

describe.each(['linux', 'darwin'])('on %s', (platform) => {
  const env = { HOME: '/u', PATH: '/usr/bin:/bin' };

  test('PATH comes before the usual install folders', () => {
    expect(locate(platform, env, { '/bin/codex': '', '/u/.local/bin/codex': '' }).path).toBe('/bin/codex');
  });

  test("a bare PATH gains the node of the newest nvm version's CLI", () => {
    const bins = ['v9.0.0', 'v22.1.0'].map((version) => `/u/.nvm/versions/node/${version}/bin`);
    const files = Object.fromEntries(bins.flatMap((bin) => [`${bin}/codex`, `${bin}/node`]).map((file) => [file, '']));
    expect(locate(platform, env, files)).toMatchObject({
      command: `${bins[1]}/codex`,
      env: { HOME: '/u', PATH: `/usr/bin:/bin:${bins[1]}` },
    });
  });

  test('a miss lists where it looked', () => {
    const { found, lookedIn } = locate(platform, env, {});
    expect(found).toBe(false);
    expect(lookedIn).toEqual(expect.arrayContaining(['/usr/bin', '/u/.local/bin', '/usr/local/bin']));
    expect(lookedIn.includes('/opt/homebrew/bin')).toBe(platform === 'darwin');
  });

  test('the search path variable replaces the usual folders, even when it is empty', () => {
    const files = { '/u/.local/bin/codex': '', '/x/codex': '' };
    expect(locate(platform, { ...env, HARNESS_COCKPIT_SEARCH_PATH: '/x' }, files).path).toBe('/x/codex');
    expect(locate(platform, { ...env, HARNESS_COCKPIT_SEARCH_PATH: '' }, files).lookedIn).toEqual(['/usr/bin', '/bin']);
  });

  test('relative PATH entries are neither searched nor passed on', () => {
    const files = { codex: '', 'bin/codex': '', '/bin/codex': '' };
    const located = locate(platform, { ...env, PATH: '.::bin:/bin' }, files);
    expect(located).toMatchObject({ path: '/bin/codex', env: { PATH: '/bin' } });
  });

  test('a configured path is the only one tried, and is never relative', () => {
    const files = { '/bin/codex': '', '/u/tools/cx': '', './cx': '' };
    expect(locate(platform, env, files, '~/tools/cx').path).toBe('/u/tools/cx');
    expect(locate(platform, env, files, '/gone/cx')).toEqual({ found: false, lookedIn: ['/gone/cx'] });
    expect(locate(platform, env, files, './cx').found).toBe(false);
  });
});

describe('on Windows', () => {
  const bin = 'C:\\A B & C';
  const node = 'C:\\Program Files\\nodejs\\node.exe';
  const env = { USERPROFILE: 'C:\\Users\\u', Path: `.;\\here;"${bin}"` };
  const shimmed = (target, line) => ({
    [`${bin}\\codex`]: '#!/bin/sh',
    [`${bin}\\codex.cmd`]: `@ECHO off\r\nIF EXIST "%dp0%\\node.exe" (\r\n)\r\n${line}\r\n`,
    [`${bin}\\${target}`]: '',
    [node]: '',
  });

  test.each([
    ['npm', 'endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\\lib\\codex.js" %*'],
    ['pnpm', '  node  "%~dp0\\lib\\codex.js" %*'],
  ])('a shim from %s resolves to node and its script, so no shell sees the arguments', (_manager, line) => {
    expect(locate('win32', env, shimmed('lib\\codex.js', line))).toEqual({
      found: true,
      path: `${bin}\\codex.cmd`,
      command: node,
      prefixArgs: [`${bin}\\lib\\codex.js`],
      env: { ...env, Path: `${bin};C:\\Program Files\\nodejs` },
    });
  });

  test('a shim of a native program resolves to that program', () => {
    const located = locate('win32', env, shimmed('lib\\codex.exe', '"%dp0%\\lib\\codex.exe"   %*'));
    expect(located).toMatchObject({ command: `${bin}\\lib\\codex.exe`, prefixArgs: [] });
  });

  test("Cursor's shim is found in its own folder, and its script goes to the system's PowerShell", () => {
    const own = 'C:\\Users\\u\\AppData\\Local\\cursor-agent';
    const shell = 'D:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe';
    const files = {
      [`${own}\\codex.cmd`]: 'set "SCRIPT_DIR=%~dp0"\r\npowershell.exe -File "%SCRIPT_DIR%\\start.ps1" %*\r\n',
      [`${own}\\start.ps1`]: '',
    };
    expect(locate('win32', { ...env, SYSTEMROOT: 'D:\\Win' }, files)).toMatchObject({
      command: shell,
      prefixArgs: ['-NoProfile', '-ExecutionPolicy', 'Bypass', '-File', `${own}\\start.ps1`],
    });
  });

  test('a batch file that is no shim is never run', () => {
    expect(locate('win32', env, shimmed('other.bat', 'call other.bat %*')).found).toBe(false);
  });

  test('an .exe in a per-user folder is found with a bare PATH', () => {
    const path = 'C:\\Users\\u\\.local\\bin\\codex.exe';
    expect(locate('win32', env, { [path]: '', 'codex.exe': '', '\\here\\codex.exe': '' }).command).toBe(path);
  });
});

test.skipIf(windows)('a Node script in a per-user folder runs from an empty PATH', () => {
  const script = '#!/usr/bin/env node\nconsole.log(process.argv[2])';
  const home = folder({ '.local/bin/codex': 'not executable', '.claude/local/codex/x': '', '.bun/bin/codex': script });
  fs.chmodSync(home.at('.bun/bin/codex'), 0o755);
  const { command, env } = locateProgram(
    { program: 'codex' },
    { env: { HOME: home.root }, platform: process.platform },
  );
  expect(execFileSync(command, ['a "b" & c'], { env, encoding: 'utf8' })).toBe('a "b" & c\n');
});
