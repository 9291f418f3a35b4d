import { spawn } from 'node:child_process';
import path from 'node:path';
import { checkout } from './sandbox';

export const cliPath = path.join(checkout, 'dist/cli.js');

/** Runs the built `cockpit` as a real process. `json` is its stdout, parsed on use. */
export function cockpit(args, { cwd, env = process.env, input = '', program = cliPath }) {
  return new Promise((resolve, reject) => {
    const child = spawn(process.execPath, [program, ...args], { cwd, env });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (chunk) => {
        output[name] += chunk;
      });
    }
    child.on('error', reject);
    child.on('close', (code) =>
      resolve({
        code,
        ...output,
        get json() {
          return JSON.parse(output.stdout);
        },
      }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}
