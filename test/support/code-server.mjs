import path from 'node:path';
import { execa } from 'execa';
import { codeServerCommand } from '../editor/install.mjs';
import { vsixPath } from './package.mjs';
import { until } from './until.mjs';

/** The arguments that keep an editor's settings and extensions under `root`. */
export const profileArgs = (root) => [
  ...['--user-data-dir', path.join(root, 'data')],
  ...['--extensions-dir', path.join(root, 'extensions')],
];

/** Starts the code-server in `dir` with the packaged extension. It has no password, so it listens on loopback alone. */
export async function startCodeServer({ dir, root, env, trustPrompt = false }) {
  const [node, entry] = codeServerCommand(dir);
  const common = [entry, ...profileArgs(root), '--config', path.join(root, 'config.yaml')];
  // code-server would take its address from these.
  const options = { env: { ...env, PORT: undefined, CODE_SERVER_HOST: undefined }, extendEnv: false, stdin: 'ignore' };
  await execa(node, [...common, '--install-extension', vsixPath], options);

  const off = ['telemetry', 'update-check', 'proxy', ...(trustPrompt ? [] : ['workspace-trust'])];
  const args = [...common, '--bind-addr', '127.0.0.1:0', '--auth', 'none', ...off.map((each) => `--disable-${each}`)];
  const server = execa(node, args, { ...options, all: true, buffer: false, detached: true, reject: false });
  const ended = new Promise((resolve) => server.once('exit', resolve));
  const close = () => {
    process.off('exit', close);
    signal(-server.pid, 'SIGKILL');
    return ended;
  };
  process.on('exit', close);
  let log = '';
  server.all.on('data', (chunk) => {
    log = (log + chunk).slice(-10_000);
  });
  const origin = await until(() => {
    if (server.exitCode !== null) throw new Error(`code-server stopped:\n${log}`);
    return /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(log)?.[1];
  }, 'code-server to listen');
  return { origin, ended, close };
}

/** False when there is no such process. */
export function signal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
