// Starts an app inside its sandbox, and carries connections to it. The sandbox has a network of its own, so they
// come over standard input and output, as HTTP/2 streams. The app's own output goes to standard error.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer as relayServer } from 'node:http2';
import { connect, createServer } from 'node:net';
import { Duplex, pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';

const spare = createServer().listen(0, '127.0.0.1');
await once(spare, 'listening');
const ports = new Set([spare.address().port]);
await once(spare.close(), 'close');

const { COCKPIT_PREVIEW, COCKPIT_RELAY, ELECTRON_RUN_AS_NODE, ...env } = process.env;
const isWindows = process.platform === 'win32';
const app = spawn(COCKPIT_PREVIEW, {
  shell: true,
  detached: !isWindows,
  stdio: ['ignore', 'pipe', 'pipe'],
  env: { ...env, PORT: String([...ports][0]), BROWSER: 'none' },
});
for (const output of [app.stdout, app.stderr])
  output.on('data', (chunk) => {
    process.stderr.write(chunk);
    // Some servers ignore PORT, and say where they listen.
    const said = stripVTControlCharacters(String(chunk)).matchAll(/http:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{2,5})/g);
    for (const [, port] of said) if (port < 65536) ports.add(Number(port));
  });

function end() {
  try {
    if (isWindows) spawn(`${env.SystemRoot}\\System32\\taskkill.exe`, ['/pid', String(app.pid), '/t', '/f']);
    else process.kill(-app.pid, 'SIGKILL');
  } finally {
    process.exit(1);
  }
}
app.on('close', end);
// Whoever started us has gone.
process.stdin.on('end', end);
process.on('SIGTERM', end);

async function listening() {
  for (; ; await sleep(50))
    for (const port of ports)
      for (const host of ['127.0.0.1', '::1']) {
        const socket = connect(port, host);
        if (await once(socket, 'connect').catch(() => false)) return socket.destroy() && { port, host };
      }
}

const address = listening();
relayServer()
  .on('stream', async (stream, headers) => {
    stream.on('error', () => {});
    const { port, host } = await address;
    if (stream.destroyed) return;
    stream.respond();
    if (headers[':method'] === 'CONNECT') pipeline(stream, connect(port, host), stream, () => {});
    else stream.end();
  })
  .emit('connection', Duplex.from({ readable: process.stdin, writable: process.stdout }));
