import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const checkout = path.resolve(import.meta.dirname, '../..');

// Outside /tmp where possible: some agent sandboxes leave /tmp writable, which would hide a failure to confine.
const base = process.platform === 'linux' && fs.existsSync('/var/tmp') ? '/var/tmp' : os.tmpdir();
export const scratchRoot = fs.realpathSync.native(fs.mkdtempSync(path.join(base, 'cockpit-test-')));

/** A new empty folder, removed when the test file ends. */
export const scratch = (name = 'dir') => fs.mkdtempSync(path.join(scratchRoot, `${name}-`));

/** Node, git and the system's basic tools, and no folder in which the machine could keep an agent CLI of its own. */
const systemPath = (() => {
  const dirs = (process.env.PATH ?? '').split(path.delimiter);
  const gitDir = dirs.find((dir) => ['git', 'git.exe'].some((name) => fs.existsSync(path.join(dir, name))));
  if (process.platform === 'win32') {
    return [path.dirname(process.execPath), gitDir, `${process.env.SystemRoot}\\System32`].join(path.delimiter);
  }
  const bin = scratch('bin');
  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  const agent = /^(claude|codex|grok|agy|cursor-agent|agent|gemini|opencode|droid|copilot|cockpit|node)$/;
  const linked = new Set();
  for (const dir of ['/usr/bin', '/bin'].filter((each) => fs.existsSync(each))) {
    for (const name of fs.readdirSync(dir)) {
      if (agent.test(name) || linked.has(name)) continue;
      linked.add(name);
      fs.symlinkSync(path.join(dir, name), path.join(bin, name));
    }
  }
  if (!linked.has('git')) fs.symlinkSync(path.join(gitDir, 'git'), path.join(bin, 'git'));
  return bin;
})();

/** A whole environment with an empty home. `extra.PATH` goes in front. */
export function cleanEnv(extra = {}) {
  const home = scratch('home');
  const temp = scratch('tmp');
  return {
    ...(process.platform === 'win32' && { SystemRoot: process.env.SystemRoot, PATHEXT: process.env.PATHEXT }),
    HOME: home,
    USERPROFILE: home,
    TMPDIR: temp,
    TEMP: temp,
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_AUTHOR_NAME: 'dev',
    GIT_AUTHOR_EMAIL: 'dev@example.com',
    GIT_COMMITTER_NAME: 'dev',
    GIT_COMMITTER_EMAIL: 'dev@example.com',
    // Empty: look for agent CLIs on PATH alone, not in the usual install folders.
    HARNESS_COCKPIT_SEARCH_PATH: '',
    ...extra,
    PATH: [extra.PATH, systemPath].filter(Boolean).join(path.delimiter),
  };
}

/** A folder with helpers to fill and inspect it. */
export function folder(files = {}, root = scratch('project')) {
  const at = (file) => path.join(root, file);
  const write = (entries) => {
    for (const [file, content] of Object.entries(entries)) {
      fs.mkdirSync(path.dirname(at(file)), { recursive: true });
      fs.writeFileSync(at(file), content);
    }
  };
  const git = (...args) =>
    execFileSync('git', args, { cwd: root, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1e9 }).trim();
  const commit = (message = 'Change', entries = {}) => {
    write(entries);
    git('add', '-A');
    git('commit', '-q', '--allow-empty', '-m', message);
    return git('rev-parse', 'HEAD');
  };
  write(files);
  return {
    root,
    at,
    write,
    git,
    commit,
    read: (file) => fs.readFileSync(at(file), 'utf8'),
    has: (file) => fs.existsSync(at(file)),
  };
}

/** A git repository on `main`, with `files` as its first commit, or with no commit when there are none. */
export function repository(files?, root?) {
  const project = folder({}, root);
  project.git('init', '-q', '-b', 'main');
  if (files) project.commit('Start', files);
  return project;
}
