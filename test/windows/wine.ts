// A Windows user, under Wine, whose home has a space and an accent. There is no git and no PowerShell.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { checkout, folder, scratch } from '../support/sandbox';
import { driveC, stopWine, wineEnv } from './install.mjs';

export const onWindows = (file) => `C:\\${path.relative(driveC, file).replaceAll('/', '\\')}`;
export const onLinux = (file) => path.join(driveC, file.slice(3).replaceAll('\\', '/'));

export const home = folder({}, path.join(driveC, 'users/José Núñez'));
const nodeExe = path.join(driveC, 'nodejs/node.exe');
const product = home.at('.vscode/extensions/harness-cockpit-0.1.0');
const npm = folder({}, home.at('AppData/Roaming/npm'));

/** Starts Wine, and gives the user the built command, with a Node and stand-ins for `claude` and `codex` of their own. */
export async function logIn() {
  stopWine();
  fs.rmSync(home.root, { recursive: true, force: true });
  for (const name of ['dist', 'templates', 'package.json']) {
    fs.cpSync(path.join(checkout, name), path.join(product, name), { recursive: true });
  }
  for (const name of ['stand-in-cli.mjs', 'answers.mjs']) {
    fs.cpSync(path.join(checkout, 'test/support', name), npm.at(name));
  }
  for (const id of ['claude', 'codex']) {
    npm.write({
      [`${id}.cmd`]: `@ECHO off\r\nSET dp0=%~dp0\r\n"node"  "%dp0%\\${id}.mjs" %*\r\n`,
      [`${id}.mjs`]: `process.argv.splice(2, 0, '${id}', import.meta.dirname);\nawait import('./stand-in-cli.mjs');\n`,
    });
  }
  home.write({
    'AppData/Local/Temp/.keep': '',
    // Wine sets a home of its own, so the environment is made on the Windows side.
    'session.cjs': `for (const name of Object.keys(process.env)) delete process.env[name];
      Object.assign(process.env, ${JSON.stringify(env)});`,
  });
  fs.linkSync(nodeExe, home.at('node.exe'));
  // Left to itself, the server would stop and start between two commands.
  await once(spawn('wineserver', ['--persistent=120'], { env: wineEnv(), stdio: 'ignore' }), 'exit');
}

export function logOut() {
  stopWine();
  fs.rmSync(home.root, { recursive: true, force: true });
}

const inHome = (name) => onWindows(home.at(name));
const env = {
  SystemRoot: 'C:\\windows',
  ComSpec: 'C:\\windows\\system32\\cmd.exe',
  PATHEXT: '.COM;.EXE;.BAT;.CMD',
  Path: 'C:\\windows\\system32;C:\\nodejs',
  USERPROFILE: inHome(''),
  APPDATA: inHome('AppData/Roaming'),
  LOCALAPPDATA: inHome('AppData/Local'),
  TEMP: inHome('AppData/Local/Temp'),
};

/** Runs the user's Node in a project. */
export async function node(project, ...args) {
  // Files, since Windows' Node cannot write to a Linux pipe.
  const output = folder({ stdin: '' }, scratch('output'));
  const stdio = ['stdin', 'stdout', 'stderr'].map((name) => fs.openSync(output.at(name), 'a+'));
  const command = [inHome('node.exe'), '--require', inHome('session.cjs'), ...args];
  const [code] = await once(spawn('wine', command, { cwd: project.root, env: wineEnv(), stdio }), 'exit');
  for (const descriptor of stdio) fs.closeSync(descriptor);
  const [stdout, stderr] = [output.read('stdout'), output.read('stderr')];
  return {
    code,
    stdout,
    stderr,
    json: stdout.startsWith('{') || stdout.startsWith('[') ? JSON.parse(stdout) : undefined,
  };
}

export const cockpit = (project, ...args) => node(project, onWindows(path.join(product, 'dist/cli.js')), ...args);

/** Runs a line through cmd.exe. */
export function shell(project, line) {
  const code = `process.exitCode = require('child_process').spawnSync(process.argv[1], { shell: true, stdio: 'inherit' }).status`;
  return node(project, '-e', code, line);
}

export const newProject = (name, files) =>
  folder({ 'README.md': '# Café\r\n', ...files }, home.at(`Mes projets/${name}`));

/** Sets what a stand-in does from now on (see support/stand-in.ts), and answers with a reader of its next launch. */
export function script(id, steps) {
  fs.rmSync(npm.at(`${id}.launches`), { force: true });
  npm.write({ [`${id}.json`]: JSON.stringify([steps]) });
  return () => {
    const log = npm.has(`${id}.launches`) ? npm.read(`${id}.launches`) : '';
    return log.includes('\n') ? JSON.parse(log.split('\n')[0]) : undefined;
  };
}
