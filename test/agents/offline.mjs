// Usage, inside a new network namespace: node offline.mjs PORT SOCKET PROGRAM [ARGUMENT...]
// Runs the program where the only thing it can reach is the scripted model, relayed from SOCKET to loopback PORT.
import { spawn } from 'node:child_process';
import net from 'node:net';
import { pipeline } from 'node:stream';

const [port, socket, program, ...args] = process.argv.slice(2);

net
  .createServer((client) => pipeline(client, net.connect(socket), client, () => {}))
  .listen(Number(port), '127.0.0.1', () => {
    const child = spawn(program, args, { stdio: 'inherit' });
    process.on('SIGTERM', () => child.kill());
    child.on('exit', (code) => process.exit(code ?? 1));
  });
