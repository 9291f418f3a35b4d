import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { untrackedOf } from '../../src/git/scratch/ignored';
import { bubblewrapArguments } from '../../src/sandbox/bubblewrap';
import { enter } from '../../src/sandbox/enter';
import { findSandbox } from '../../src/sandbox/find';
import { seatbeltArguments } from '../../src/sandbox/seatbelt';
import { windows } from '../support/platform';
import { cleanEnv, folder, repository, scratch } from '../support/sandbox';

const sandbox = findSandbox(process.env);

/** A workspace whose package is linked into node_modules, and a worktree of it in which that package differs. */
async function workspace() {
  const project = repository({
    '.gitignore': 'node_modules/\n',
    'packages/lib/index.js': 'module.exports = "original"',
  });
  project.write({ 'node_modules/dep/index.js': 'module.exports = "dep"', 'node_modules/@own/.keep': '' });
  fs.symlinkSync('../../packages/lib', project.at('node_modules/@own/lib'));
  const own = scratch('room');
  project.git('worktree', 'add', '-q', '--detach', path.join(own, 'checkout'));
  const checkout = folder({ 'packages/lib/index.js': 'module.exports = "copy"' }, path.join(own, 'checkout'));
  const { borrowed } = await untrackedOf(project.root);
  const room = { checkout: checkout.root, project: project.root, borrowed, own: path.join(own, 'own') };
  const run = (line, env = cleanEnv(), more = {}) => {
    const { command, args, ...options } = enter(
      { ...room, ...more },
      { command: line, args: [], shell: true, cwd: project.root, env },
    );
    return spawnSync(command, args, { ...options, encoding: 'utf8' });
  };
  return { project, checkout, room, run };
}

const LOADS = `node -p 'require("@own/lib") + " " + require("dep")'`;

describe.runIf(sandbox.kind === 'bubblewrap')('with bubblewrap', () => {
  test("a command loads the checkout's code with the project's dependencies, and git works", async () => {
    const { run } = await workspace();
    expect(run(LOADS).stdout).toBe('copy dep\n');
    expect(run('git status --short')).toMatchObject({ stdout: ' M packages/lib/index.js\n', stderr: '' });
  });

  test('its writes land in the checkout, or nowhere', async () => {
    const { project, checkout, run } = await workspace();
    const env = cleanEnv();
    const pointer = checkout.read('.git');
    const tries = [`${project.root}/made`, '$HOME/made', 'node_modules/dep/made', '.git', `${project.root}/../made`];
    run([...tries.map((file) => `echo x > ${file}`), 'git tag made'].join('; '), env);
    expect(checkout.has('made')).toBe(true);
    expect(['made', 'node_modules/dep/made', '../made'].filter(project.has)).toEqual([]);
    expect([fs.readdirSync(env.HOME), checkout.read('.git'), project.git('tag')]).toEqual([[], pointer, '']);
  });

  test.runIf(sandbox.overlay)(
    'a tool can write its cache in the home folder, and leaves the real one alone',
    async () => {
      const { run } = await workspace();
      const env = cleanEnv();
      const home = folder({ '.cache/tool/old': 'old\n' }, env.HOME);
      expect(run('cd ~/.cache/tool && echo new > new && cat old new', env).stdout).toBe('old\nnew\n');
      expect(home.has('.cache/tool/new')).toBe(false);
    },
  );

  test("it has a loopback of its own, and the host's only when the room says so", async () => {
    const { run } = await workspace();
    const server = net.createServer().listen(0, '127.0.0.1');
    await new Promise((resolve) => server.once('listening', resolve));
    const { port } = server.address();
    const connect = `net.connect(${port}, "127.0.0.1", () => process.exit(0))`;
    expect(run(`node -e '${connect}'`).stderr).toContain('ECONNREFUSED');
    expect(run(`node -e 'net.createServer().listen(${port}, "127.0.0.1", () => ${connect})'`).status).toBe(0);
    expect(run(`node -e '${connect}'`, cleanEnv(), { network: true }).status).toBe(0);
    server.close();
  });

  test('one too old for overlays mounts the dependencies read-only, but for the caches in them', async () => {
    const { room, project } = await workspace();
    fs.mkdirSync(project.at('node_modules/.vite-temp'));
    fs.mkdirSync(path.join(room.own, 'caches'), { recursive: true });
    const args = [
      ...bubblewrapArguments(room, '', process.env, false),
      'sh',
      '-c',
      `touch node_modules/.vite-temp/x && ${LOADS}; touch node_modules/x`,
    ];
    const { stdout, stderr } = spawnSync(sandbox.program, args, { encoding: 'utf8' });
    expect([stdout, stderr]).toEqual(['copy dep\n', expect.stringContaining('Read-only')]);
  });
});

test.skipIf(windows)("with no sandbox, links lead to the checkout's code and never to the project's", async () => {
  const { project, checkout, run } = await workspace();
  project.write({ '.venv/lib/python3.11/site-packages/own.pth': `${project.at('packages')}\n` });
  const bin = scratch('bin');
  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  const { stdout } = run(`${LOADS}; echo $PYTHONPATH`, { PATH: bin }, { borrowed: ['node_modules', '.venv'] });
  expect(stdout).toBe(`copy dep\n${checkout.at('packages')}\n`);
});

test('no path becomes part of the rules for sandbox-exec', () => {
  const odd = path.join(scratch(), '") (allow default');
  const args = seatbeltArguments({ checkout: odd, project: odd, own: odd, borrowed: [] });
  expect(args).toContain(`CHECKOUT=${odd}`);
  expect(args.at(-1)).not.toContain(odd);
  expect(args.at(-1)).toContain('(deny network*)');
});

test('dependencies are borrowed, settings and builds copied, and caches left behind', async () => {
  const project = repository({ '.gitignore': 'node_modules\n.env\ndist\n__pycache__\npy\n', 'web/a.js': '' });
  project.write({ 'web/node_modules/a/index.js': '', 'only/node_modules/b': '', '.env': '', 'py/pyvenv.cfg': '' });
  project.write({ '__pycache__/a.pyc': '' });
  const borrowed = ['only/node_modules', 'py', 'web/node_modules'];
  expect(await untrackedOf(project.root)).toEqual({ borrowed, copied: ['.env'], hasBuilds: false });
  project.write({ 'dist/a.js': '' });
  expect(await untrackedOf(project.root)).toEqual({ borrowed, copied: ['.env', 'dist'], hasBuilds: true });
});
