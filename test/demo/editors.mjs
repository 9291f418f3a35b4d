import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { installCodeServer } from '../editor/install.mjs';
import { profileArgs, signal, startCodeServer } from '../support/code-server.mjs';
import { vsixPath } from '../support/package.mjs';
import { which } from '../support/set-up.mjs';
import { until } from '../support/until.mjs';

const MAC_CODE = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

/**
 * Opens `project` and its `files` in an editor that has the extension and a profile of its own under `folder`.
 * Answers `{ where, ended, close }`: how to reach it, a promise of its end, and a way to end it.
 */
export function openEditor({ settings, ...session }) {
  const file = path.join(session.folder, 'data/User/settings.json');
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(settings));
  const code = desktopCode();
  return code ? openDesktop(code, session) : openServer(session);
}

/** Over SSH or in WSL, `code` only forwards to a window elsewhere, and takes no profile. */
function desktopCode() {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION, VSCODE_IPC_HOOK_CLI, WSL_DISTRO_NAME } = process.env;
  const headless = process.platform === 'linux' && !DISPLAY && !WAYLAND_DISPLAY;
  if (headless || SSH_CONNECTION || VSCODE_IPC_HOOK_CLI || WSL_DISTRO_NAME) return undefined;
  return which('code') ?? (fs.existsSync(MAC_CODE) ? MAC_CODE : undefined);
}

async function openDesktop(code, { folder, project, files, env }) {
  const run = (...args) => execa(code, [...profileArgs(folder), ...args], { env, extendEnv: false });
  await run('--install-extension', vsixPath);
  await run('--new-window', '--use-inmemory-secretstorage', project, ...files);
  // The `code` command returns at once. The window's own process is named in the profile's lock file.
  const lock = path.join(folder, 'data/code.lock');
  const pid = await until(() => fs.existsSync(lock) && Number(fs.readFileSync(lock, 'utf8')), 'VS Code to start');
  const ended = until(() => !signal(pid, 0), 'VS Code to close', Number.POSITIVE_INFINITY);
  return { where: 'The sample is open in a new VS Code window.', ended, close: () => signal(pid, 'SIGTERM') && ended };
}

async function openServer({ folder, project, files, env }) {
  const { dir, missing } = installCodeServer();
  if (missing) throw new Error(`No editor was found. Put VS Code's "code" command on PATH, or install ${missing}.`);
  const { origin, ended, close } = await startCodeServer({ dir, root: folder, env });
  const payload = JSON.stringify([['openFile', `vscode-remote://${new URL(origin).host}${files.at(-1)}`]]);
  const url = `${origin}/?${new URLSearchParams({ folder: project, payload })}`;
  return {
    where: `Open this in a browser. It has no password, and listens on loopback only:\n\n  ${url}\n`,
    ended,
    close,
  };
}
