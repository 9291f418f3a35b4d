import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { findSandbox } from '../../src/sandbox/find';
import { cleanEnv, folder, scratch } from '../support/sandbox';

export const confined = findSandbox(cleanEnv()).kind === 'bubblewrap';
export const SHIPPED = 'shipped';
/** For each slice that did not ship, the reason. */
export const reasons = (queue) => queue.slices.map(({ result, reason }) => (result === SHIPPED ? result : reason));

export function executable(project, file, text) {
  project.write({ [file]: `#!/bin/sh\n${text}\n` });
  fs.chmodSync(project.at(file), 0o755);
}

/** Not in step with the test, whose own servers must go on answering. */
export const shell = async (line, cwd, env) => (await promisify(execFile)('sh', ['-c', line], { cwd, env })).stdout;

/**
 * An npm registry on loopback that wants a login, and gives it to `user`. `packages` is { name: [version] }, and each
 * package exports its own version.
 */
export async function registry(user, packages) {
  const tarball = (name, version) => {
    const files = { 'package.json': JSON.stringify({ name, version }), 'index.js': `module.exports = '${version}';\n` };
    const { root } = folder(files, path.join(scratch(), 'package'));
    return execFileSync('tar', ['czf', '-', 'package'], { cwd: path.dirname(root) });
  };
  const answers = new Map();
  const server = http.createServer(({ url, headers }, response) => {
    const answer = answers.get(url);
    response.writeHead(headers.authorization !== 'Bearer dummy-login' ? 401 : answer ? 200 : 404).end(answer ?? '{}');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const host = `127.0.0.1:${server.address().port}`;
  for (const [name, list] of Object.entries(packages)) {
    const versions = list.map((version) => {
      const [file, bytes] = [`/${name}/-/${name}-${version}.tgz`, tarball(name, version)];
      answers.set(file, bytes);
      const integrity = `sha512-${createHash('sha512').update(bytes).digest('base64')}`;
      return [version, { name, version, dist: { tarball: `http://${host}${file}`, integrity } }];
    });
    answers.set(
      `/${name}`,
      JSON.stringify({ name, 'dist-tags': { latest: list.at(-1) }, versions: Object.fromEntries(versions) }),
    );
  }
  const settings = [
    `registry=http://${host}/`,
    `//${host}/:_authToken=dummy-login`,
    'fetch-retries=0',
    'update-notifier=false',
    'audit=false',
  ];
  fs.writeFileSync(path.join(user.env.HOME, '.npmrc'), `${settings.join('\n')}\n`);
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { close };
}
