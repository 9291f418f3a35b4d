import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const STAND_IN = path.join(import.meta.dirname, '../support/stand-in-cli.mjs');
const PRELOAD = path.join(import.meta.dirname, 'preload.cjs');
const TOOLS = ['git', 'sh', 'bash', 'env', 'ps', 'grep', 'rm', 'chmod', 'cp'];
const CUE = /\[N\]o |\[y\/N\] |go on: |Number: /g;

export const CONFIG = 'home/.config/harness-subagent/config.toml';
export const STATE = 'home/.local/state/harness-cockpit';

export const onPath = (tool) =>
  process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, tool))
    .find((file) => fs.existsSync(file));

/** One user's machine in the folder `base`: a home, stand-in agents, and the `cockpit` of the built checkout `build`. */
export function world(base, build) {
  const at = (...parts) => path.join(base, ...parts);
  const read = (file) => fs.readFileSync(at(file), 'utf8');
  const write = (files, mode) => {
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(at(file)), { recursive: true });
      fs.writeFileSync(at(file), content, { mode });
    }
  };
  for (const folder of ['home', 'tmp', 'bin']) fs.mkdirSync(at(folder), { recursive: true });
  fs.symlinkSync(process.execPath, at('bin/node'));
  const install = (...tools) => {
    for (const tool of tools.filter(onPath)) fs.symlinkSync(onPath(tool), at('bin', tool));
  };
  install(...TOOLS);
  for (const id of ['claude', 'codex'])
    write({ [`bin/${id}`]: `#!/bin/sh\nexec node '${STAND_IN}' ${id} '${at('bin')}' "$@"\n` }, 0o755);
  write({ 'bin/npm': '#!/bin/sh\necho "npm $*"\n' }, 0o755);

  const env = {
    HOME: at('home'),
    TMPDIR: at('tmp'),
    PATH: at('bin'),
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_AUTHOR_NAME: 'dev',
    GIT_AUTHOR_EMAIL: 'dev@example.com',
    GIT_COMMITTER_NAME: 'dev',
    GIT_COMMITTER_EMAIL: 'dev@example.com',
    HARNESS_COCKPIT_SEARCH_PATH: '',
  };

  /** `answers` are typed at a terminal, one for each question. `dieAt` is described in preload.cjs. */
  const run = (args, { cwd = 'shop', env: extra, answers, dieAt } = {}) =>
    new Promise((resolve, reject) => {
      const preload = answers || dieAt ? ['--require', PRELOAD] : [];
      const child = spawn(process.execPath, [...preload, path.join(build, 'dist/cli.js'), ...args], {
        cwd: at(cwd),
        env: { ...env, ...extra, AT_TERMINAL: answers && '1', DIE_AT: dieAt },
      });
      const output = { stdout: '', stderr: '' };
      let typed = 0;
      const type = () => {
        if (answers && typed < (output.stderr.match(CUE)?.length ?? 0)) child.stdin.write(`${answers[typed++]}\n`);
        if (typed >= (answers?.length ?? 0)) child.stdin.end();
      };
      for (const name of ['stdout', 'stderr']) {
        child[name].setEncoding('utf8').on('data', (chunk) => {
          output[name] += chunk;
          type();
        });
      }
      child.stdin.on('error', () => {});
      child.on('error', reject).on('close', (exit) => resolve({ exit, ...output }));
      type();
    });

  const launches = (id) =>
    fs.existsSync(at(`bin/${id}.launches`))
      ? read(`bin/${id}.launches`)
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : [];

  return {
    base,
    at,
    read,
    write,
    install,
    run,
    launches,
    git: (...args) => execFileSync('git', args, { cwd: at('shop'), env, encoding: 'utf8', stdio: 'pipe' }).trim(),
    /** What a command prints with --json. A refusal is thrown, with its message. */
    async json(args, options) {
      const { exit, stdout, stderr } = await run([...args, '--json'], options);
      const printed = stdout ? JSON.parse(stdout) : undefined;
      if (!printed || printed.error) throw new Error(`cockpit ${args.join(' ')} exited ${exit}: ${stdout}${stderr}`);
      return printed;
    },
    /** One script for each launch from now on, as in ../support/stand-in.ts. The last one repeats. */
    script: (id, ...perLaunch) =>
      write({ [`bin/${id}.json`]: JSON.stringify([...launches(id).map(() => []), ...perLaunch]) }),
  };
}
