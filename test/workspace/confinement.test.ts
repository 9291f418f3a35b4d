import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { RunStore } from '../../src/runs/store';
import { findSandbox } from '../../src/sandbox/find';
import { json, write } from '../jobs/writing/support';
import { builds, night, sliceOf } from '../queue/run-support';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { folder, repository } from '../support/sandbox';
import { standIn } from '../support/stand-in';
import { confined, executable, reasons, SHIPPED } from './support';

async function listening(...where) {
  const server = net.createServer((socket) => socket.end());
  await new Promise((resolve) => server.listen(...where, resolve));
  onTestFinished(() => server.close());
  return server.address();
}

const connects = (where) => `node -e 'net.connect(${where}, () => console.log("REACHED")).on("error", () => {}).end()'`;

/** What a command prints as the gate of `cockpit prove`. */
async function printed(line, user = standIn({}), project = repository({ 'a.js': '1\n' })) {
  project.write({ 'a.js': '2\n' });
  const run = await json(user, project, 'prove', '--gate', `echo start; ${line}; exit 1`);
  return fs.readFileSync(new RunStore(project.root, user.env).read(run.id).experiments.runs.control.logPath, 'utf8');
}

describe.runIf(confined)('confined code', { timeout: 180_000 }, () => {
  test('cannot read what its writer is denied, so no brief carries it', async () => {
    const steals = 'cat ~/private/key ~/deep/er/site.pem config/prod.txt ~/open.txt; exit 1\n';
    const files = { 'config/prod.txt': 'SECRET-tracked\n', 'lint.sh': 'test ! -e src/a.sh || sh src/a.sh\n' };
    const { user, run, launches } = await night(
      { a: [] },
      { files, writers: { a: [builds('a', steals, 'src/a.sh')] } },
    );
    const deny = ['Read(~/private/**)', 'Read(~/**/*.pem)', 'Read(./config/**)'];
    const secrets = { 'private/key': 'SECRET-folder\n', 'deep/er/site.pem': 'SECRET-pattern\n', 'open.txt': 'OPEN\n' };
    folder({ ...secrets, '.claude/settings.json': JSON.stringify({ permissions: { deny } }) }, user.env.HOME);
    await run('--rounds', '1');
    const { brief } = launches('claude', 'a')[1];
    expect([brief.includes('OPEN'), brief.match(/SECRET-\w+/g)]).toEqual([true, null]);
  });

  test("gets no credential store, no vendor's key, and nothing of the user's checkout", async () => {
    const user = standIn({}, { ANTHROPIC_API_KEY: 'SECRET-a', OPENAI_API_KEY: 'SECRET-b', APP_SECRET: 'OPEN' });
    const stores = ['.ssh/id_ed25519', '.aws/credentials', '.config/gh/hosts.yml', '.codex/auth.json', '.netrc'];
    folder(Object.fromEntries(stores.map((file) => [file, 'SECRET-c\n'])), user.env.HOME);
    const project = repository({ 'a.js': '1\n' });
    project.write({ '.git/info/exclude': 'logs\n', 'logs/mine': 'SECRET-d\n' });
    const output = await printed(`env; cat ${project.at('logs/mine')}; cd; cat ${stores.join(' ')}`, user, project);
    expect([output.includes('APP_SECRET=OPEN'), output.match(/SECRET-\w/g)]).toEqual([true, null]);
  });

  test("gets a vendor's key that the user's own gate names", async () => {
    expect(await printed('echo $OPENAI_API_KEY', standIn({}, { OPENAI_API_KEY: 'named' }))).toContain('named');
  });

  test("reaches no socket of the host, and has a loopback of its own unless it is given the host's", async () => {
    const user = standIn({});
    const socket = await listening(path.join(user.env.HOME, 'agent.sock'));
    const { port } = await listening(0, '127.0.0.1');
    const project = repository({ 'a.js': '1\n' });
    const tries = `${connects(`"${socket}"`)}; ${connects(`${port}, "127.0.0.1"`)}`;
    expect((await printed(tries, user, project)).match(/REACHED/g)).toBeNull();
    await json(user, project, 'profile', '--network', 'on');
    expect((await printed(tries, user, project)).match(/REACHED/g)).toHaveLength(1);
  });

  test('starts although a socket that was to be covered has just gone', async () => {
    const user = standIn({});
    const socket = await listening(path.join(user.env.HOME, 'brief.sock'));
    const [bin] = user.env.PATH.split(path.delimiter);
    const removes = `case "$*" in *${socket}*) rm ${socket};; esac`;
    executable(folder({}, bin), 'bwrap', `${removes}\nexec ${findSandbox(process.env).program} "$@"`);
    expect([await printed('true', user), fs.existsSync(socket)]).toEqual(['start\n', false]);
  });

  test('writes in its workspace, or nowhere', async () => {
    const [user, project] = [standIn({}), repository({ 'a.js': '1\n' })];
    const neighbour = folder({ old: '' }, project.at('../neighbour'));
    const tries = [
      project.at('made'),
      project.at('.git/objects/made'),
      '$HOME/made',
      '../neighbour/made',
      '../made',
      'made',
    ];
    const output = await printed(
      `${tries.map((file) => `touch ${file}`).join('; ')}; git tag made; ls made ../neighbour/old`,
      user,
      project,
    );
    expect(output).toMatch(/^..\/neighbour\/old\nmade$/m);
    expect([
      project.has('made'),
      project.has('.git/objects/made'),
      neighbour.has('made'),
      fs.existsSync(`${user.env.HOME}/made`),
    ]).not.toContain(true);
    expect(project.git('tag')).toBe('');
  });

  test.runIf(findSandbox(process.env).overlay)(
    'can write a cache in the home folder, and leaves the real one alone',
    async () => {
      const user = standIn({});
      const home = folder({ '.cache/tool/old': 'old\n' }, user.env.HOME);
      expect(await printed('cd ~/.cache/tool && echo new > new && cat old new', user)).toContain('old\nnew\n');
      expect(home.has('.cache/tool/new')).toBe(false);
    },
  );

  test("can write in its packages and in Gradle's folder under a bubblewrap too old for overlays", async () => {
    const real = spawnSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).stdout.trim();
    const user = standIn({});
    executable(
      folder({}, user.env.PATH.split(':')[0]),
      'bwrap',
      `case "$*" in *--overlay-src*) exit 1;; esac\nexec ${real} "$@"`,
    );
    folder({ '.gradle/wrapper/dists/gradle': '', '.gradle/caches/modules-2/jar': '' }, user.env.HOME);
    const project = repository({ 'a.js': '1\n', gradlew: '', '.gitignore': 'node_modules\n' });
    project.write({ 'node_modules/vitest/index.js': '' });
    const writes = 'mkdir node_modules/.vite-temp && touch $GRADLE_USER_HOME/wrapper/dists/lock';
    const reads = 'ls $GRADLE_USER_HOME/wrapper/dists/gradle $GRADLE_RO_DEP_CACHE/modules-2/jar';
    expect(await printed(`${writes} && ${reads} && ! touch ~/.gradle/x && echo WORKS`, user, project)).toContain(
      'WORKS',
    );
  });

  test.each([
    ['a write outside the project', 'touch ~/x', /temporary folder/],
    ['the network', `node -e 'net.connect(9, "127.0.0.1")'`, /--host-network/],
    ['an ignored file', 'cat data/rates.csv', /data, which git ignores.*\.worktreeinclude/],
    ['a denied file', 'cat .env', /read \.env.*deny rule/],
    ['a failing test', 'node --test', /\nnot ok 1 - adds tax\n.*in your project too/s],
  ])('a base that is red for %s gets the advice for that', async (_, gate, advice) => {
    const files = {
      '.gitignore': 'data\n.env\n',
      '.worktreeinclude': '.env\n',
      'a.test.js': "require('node:test')('adds tax', () => require('node:assert').equal(1, 2));\n",
    };
    const { user, project, run } = await night({ a: [] }, { files });
    project.write({ 'data/rates.csv': '', '.env': 'A=1\n' });
    folder({ '.claude/settings.json': '{"permissions":{"deny":["Read(./.env)"]}}' }, user.env.HOME);
    const { reason, code } = await run('--gate', gate);
    expect([code, reason, user.launches('claude')]).toEqual([2, expect.stringMatching(advice), []]);
    expect(reason.includes('--host-network')).toBe(advice.source.includes('network'));
  });
});

test.skipIf(windows)(
  "a workspace has a name, a port and a short path of its own, also with the host's network",
  async () => {
    const notes = { sh: 'echo "$COCKPIT_WORKSPACE $PORT $PWD" > src/seen.txt' };
    const { project, user, run } = await night({ a: [] }, { writers: { a: [[notes, write('src/a.js'), done()]] } });
    const gate = `[ -n "$COCKPIT_WORKSPACE" -a -n "$PORT" -a "$(pwd -P)" != ${project.root} ] && ! grep -s "$COCKPIT_WORKSPACE\\|$PORT" src/seen.txt`;
    const queue = await run('--host-network', '--gate', gate, '--tests', 'optional');
    expect(reasons(queue)).toEqual([SHIPPED]);
    const [name, port, where] = project.git('show', `${sliceOf(queue, 'a').tip}:src/seen.txt`).split(' ');
    expect([name, Number(port) > 1024]).toEqual([expect.stringMatching(/^[a-z]\w{1,11}$/), true]);
    expect(where).toBe(`${user.env.HOME}/.local/state/harness-cockpit/w/${name}/${path.basename(project.root)}`);
  },
);
