import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { AGENT_PROGRAMS, installAgents } from '../agents/install.mjs';
import { SETUPS, shellWord } from './agent-setups.mjs';
import { startModel } from './model-server.mjs';

/**
 * Points each named real CLI at a scripted model of its own: `{ codex: steps, claude: steps }`. The steps are
 * described in model-server.mjs. `env` holds HOME, the CLIs' variables, and a PATH of one folder with only those CLIs.
 */
export async function scriptedAgents(scripts, home) {
  installAgents();
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'agents-'));
  const bin = path.join(folder, 'bin');
  fs.mkdirSync(bin);
  const env = { HOME: home, USERPROFILE: home, PATH: bin };
  const models = {};
  const relays = [];

  for (const [id, steps] of Object.entries(scripts)) {
    const setup = SETUPS[id];
    const model = await startModel(steps, setup);
    const url = `http://127.0.0.1:${model.port}`;
    models[id] = { ...model, name: setup.model };
    Object.assign(env, setup.env(url));
    for (const [file, content] of Object.entries(setup.files?.(url) ?? {})) {
      fs.mkdirSync(path.dirname(path.join(home, file)), { recursive: true });
      fs.writeFileSync(path.join(home, file), content);
    }
    if (setup.offline) relays.push(await linkOffline(id, bin, model, path.join(folder, id)));
    else link(id, bin);
  }

  return {
    env,
    models,
    close() {
      for (const each of [...Object.values(models), ...relays]) each.close();
      fs.rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Why a CLI cannot be run on this machine, or undefined when it can. */
export function whyUnavailable(id) {
  installAgents();
  if (!fs.existsSync(AGENT_PROGRAMS[id])) return `${id} has no pinned build for this platform`;
  if (SETUPS[id].offline && spawnSync('/bin/sh', ['-c', withoutNetwork('true')]).status !== 0) {
    return `${id} needs a network namespace: install util-linux and iproute2, and allow user namespaces`;
  }
  return undefined;
}

function link(id, bin) {
  if (process.platform !== 'win32') return fs.symlinkSync(AGENT_PROGRAMS[id], path.join(bin, id));
  const program = AGENT_PROGRAMS[id];
  fs.symlinkSync(path.dirname(program), path.join(bin, `${id}-files`), 'junction');
  const runtime = program.endsWith('.js') ? 'node ' : '';
  fs.writeFileSync(path.join(bin, `${id}.cmd`), `@${runtime}"%~dp0\\${id}-files\\${path.basename(program)}" %*\r\n`);
}

/** The CLI runs in a network namespace that has only loopback, and reaches its model through a socket file. */
async function linkOffline(id, bin, model, socket) {
  const relay = net.createServer((connection) => model.server.emit('connection', connection));
  await new Promise((resolve) => relay.listen(socket, resolve));
  const offline = path.resolve(import.meta.dirname, '../agents/offline.mjs');
  const command = [process.execPath, offline, String(model.port), socket, AGENT_PROGRAMS[id]].map(shellWord).join(' ');
  fs.writeFileSync(path.join(bin, id), `#!/bin/sh\n${withoutNetwork(`${command} "$@"`)}\n`, { mode: 0o755 });
  return relay;
}

function withoutNetwork(command) {
  return `exec unshare -rn sh -c 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"' sh ${command}`;
}
