// The project's app, running confined in a workspace, and reached through a port of ours.

import { once } from 'node:events';
import { connect } from 'node:http2';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { Duplex, PassThrough, pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { fillTemplate } from '../../files/shipped';
import { CockpitError } from '../../model/errors';
import type { GateResult } from '../../model/record';
import type { Preview } from '../../model/screen';
import { oneLine } from '../../model/text';
import { failingLines } from '../../runs/gate-output';
import { findSandbox } from '../../sandbox/find';
import type { Workspace } from '../../workspace/workspace';
import type { Execution } from '../agent/execution';
import type { ShellCommand } from '../agent/shell-command';
import { runCommand } from '../agent/shell-command';
import { scriptText } from '../plan/gate-scripts';
import { within } from '../workspace/use';

export interface App {
  url: string;
  /** Resolves when the app has ended by itself, or has been stopped. */
  ended: Promise<unknown>;
}

const START_SECONDS = 90;
const LONGEST_LIFE_SECONDS = 7 * 24 * 3600;
const LINES_SHOWN = 6;

/** The app runs for as long as `use` does, and nothing of it stays. It throws, with the cause, if the app does not start. */
export async function withApp<Result>(
  execution: Execution,
  id: string,
  { workspace, command, onOutput }: { workspace: Workspace; command: string; onOutput?(text: string): void },
  use: (app: App) => Promise<Result>,
): Promise<Result> {
  const [input, output, stop] = [new PassThrough(), new PassThrough(), new AbortController()];
  const env = {
    ...execution.env,
    // The sandbox shows the folders on PATH, and our runtime may lie in one that it hides.
    PATH: [execution.env.PATH, dirname(process.execPath)].join(delimiter),
    COCKPIT_PREVIEW: command,
    COCKPIT_RELAY: `data:text/javascript,${encodeURIComponent(fillTemplate('app-relay.mjs'))}`,
  };
  const signal = AbortSignal.any([execution.signal, stop.signal]);
  const task: ShellCommand = {
    line: command,
    program: { command: process.execPath, args: ['-e', 'import(process.env.COCKPIT_RELAY)'] },
    cwd: join(workspace.checkout, workspace.site.folder),
    timeoutSeconds: LONGEST_LIFE_SECONDS,
    logName: 'app.log',
    talk: {
      input,
      onOutput(chunk, stream) {
        if (stream === 'stdout') output.write(chunk);
        else onOutput?.(chunk.toString());
        return stream === 'stdout';
      },
    },
  };
  const ended = runCommand(within({ ...execution, env, signal }, workspace), id, task, 1);
  const relay = connect('http://app', { createConnection: () => Duplex.from({ readable: output, writable: input }) });
  relay.on('error', () => {});
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    if (relay.destroyed) socket.destroy();
    else pipeline(socket, relay.request({ ':method': 'CONNECT', ':authority': 'app' }), socket, () => {});
  });
  try {
    const failure = await Promise.race([
      once(relay.request({ ':path': '/ready' }), 'response').then(
        () => undefined,
        () => ended.then(whyItEnded),
      ),
      ended.then(whyItEnded),
      sleep(START_SECONDS * 1000, `${command} did not listen on the port in $PORT within ${START_SECONDS} seconds`, {
        signal,
      }),
    ]);
    if (failure) throw new CockpitError('refused', `The app did not start: ${failure}`);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return await use({ url: `http://localhost:${(server.address() as AddressInfo).port}`, ended });
  } finally {
    server.close();
    for (const socket of sockets) socket.destroy();
    stop.abort();
    input.end();
    await ended;
    relay.destroy();
  }
}

function whyItEnded(gate: GateResult): string {
  const lines = oneLine(failingLines({ ...gate, result: 'failed' }, LINES_SHOWN) ?? '', 400);
  return `${gate.command} ended before it opened its port${lines && `, and printed: ${lines}`}`;
}

/** With no sandbox, only the scripts that the user has seen may run. */
export function requireSeenPreview({ checkout, site, env }: Workspace, { command, scripts }: Preview): void {
  if (findSandbox(env).kind !== 'none' || scriptText(join(checkout, site.folder), command) === scripts) return;
  throw new CockpitError(
    'refused',
    `The script behind ${command} has changed since you approved it, and there is no sandbox to run it in. Read the change to that script, and start the app yourself.`,
  );
}
