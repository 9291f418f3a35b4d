import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { workspacesOf } from '../../src/workspace/pool';
import { check, json, reviews, write } from '../jobs/writing/support';
import { asks, builds, night, sliceOf } from '../queue/run-support';
import { cliPath } from '../support/cli';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { folder, repository, scratch } from '../support/sandbox';
import { standIn } from '../support/stand-in';
import { confined, executable, reasons, SHIPPED, shell } from './support';

const onUnix = describe.skipIf(windows);

onUnix("a workspace's repository", { timeout: 180_000 }, () => {
  test('has a stash, branches and settings of its own', async () => {
    const meddles = { sh: 'git stash; git stash pop; git config user.name Other; git switch -c taken; git tag made' };
    const { project, run } = await night({ a: [] }, { writers: { a: [[meddles, ...builds('a')]] } });
    project.write({ 'src/shared.js': 'stashed\n' });
    project.git('stash', 'push', 'src/shared.js');
    const state = () => [project.git('stash', 'list'), project.read('.git/config'), project.git('tag')];
    const before = state();
    const queue = await run();
    expect([reasons(queue), state(), project.git('branch', '--list', 'taken')]).toEqual([[SHIPPED], before, '']);
    expect(project.git('diff', '--name-only', 'main', queue.branch, '--', 'src')).toBe('src/a.js');
  });

  test("has the user's settings for that folder, the project's tags, and long paths", async () => {
    const { project, run, user } = await night({ a: [] });
    for (const name of Object.keys(user.env)) if (/^GIT_(AUTHOR|COMMITTER)/.test(name)) delete user.env[name];
    const settings = `[includeIf "gitdir:${project.root}/"]\npath = work\n`;
    folder(
      { '.gitconfig': settings, work: '[user]\nname = "At \\"the\\" Desk"\nemail = work@example.com\n' },
      user.env.HOME,
    );
    project.git('tag', '-a', '-m', 'One', 'v1');
    const queue = await run('--gate', 'git describe | grep ^v1 && git config core.longpaths');
    expect(project.git('log', '-1', '--format=%an %ae', queue.branch)).toBe('At "the" Desk work@example.com');
  });

  test('takes no notice of a hook that the user installs meanwhile', async () => {
    const writers = { a: [] };
    const { project, run, user } = await night({ a: [] }, { writers });
    user.script('claude', [
      { sh: `cd ${project.root} && env -u HARNESS_SUBAGENT_RUN node ${cliPath} install-hook --yes` },
      ...builds('a'),
    ]);
    expect([reasons(await run()), project.has('.git/hooks/pre-push')]).toEqual([[SHIPPED], true]);
  });

  test.each(['./.env', '/.env \r\n# note\r\n', '\ufeff.env', '  .env'])(
    'gets what .worktreeinclude names as %j',
    async (line) => {
      const { project, run } = await night({ a: [] }, { files: { '.gitignore': '.env\n', '.worktreeinclude': line } });
      project.write({ '.env': 'A=1\n' });
      expect(reasons(await run('--gate', 'test -f .env'))).toEqual([SHIPPED]);
    },
  );

  test("shows the writer the project's submodules and neighbours, and parks a change in a submodule", async () => {
    const reads = { sh: 'cat lib/rate.txt ../coins/name.txt > src/seen.txt' };
    const writers = { reads: [[reads, ...builds('reads')]], edits: [[write('lib/new.txt'), ...builds('edits')]] };
    const { project, run } = await night({ reads: [], edits: [] }, { writers });
    folder({ 'name.txt': 'coins\n' }, project.at('../coins'));
    project.git(
      '-c',
      'protocol.file.allow=always',
      'submodule',
      'add',
      '-q',
      repository({ 'rate.txt': '20\n' }).root,
      'lib',
    );
    project.git('commit', '-qm', 'Add the submodule');
    const queue = await run('--gate', 'test -f lib/rate.txt -a -f ../coins/name.txt && git -C lib log');
    expect(reasons(queue)).toEqual([SHIPPED, expect.stringContaining('submodule lib')]);
    expect(project.git('show', `${queue.branch}:src/seen.txt`)).toBe('20\ncoins');
    expect([
      fs.existsSync(path.join(sliceOf(queue, 'edits').checkout, 'lib/new.txt')),
      project.has('lib/new.txt'),
    ]).toEqual([true, false]);
  });
});

onUnix('the commit hooks', { timeout: 180_000 }, () => {
  test.each([
    ['pre-commit', 'git diff --cached --quiet || no-such-formatter'],
    ['commit-msg', 'grep -q TICKET "$1"'],
  ])('are tried before any agent starts: %s', async (name, line) => {
    const { project, run, user } = await night({ a: [] });
    executable(project, `.git/hooks/${name}`, line);
    const { code, reason } = await run();
    expect([code, reason, user.launches('claude')]).toEqual([2, expect.stringContaining(`the ${name} hook`), []]);
  });

  test('format the work before its gates and its review, so that the gates run once', async () => {
    const { project, run, store } = await night({ a: [] }, { writers: { a: [builds('a', 'UNTIDY\n')] } });
    executable(project, '.git/hooks/pre-commit', 'if grep -qs UNTIDY src/a.js; then echo tidy > src/a.js; fi');
    const queue = await run('--gate', '! grep -rq UNTIDY src');
    expect([reasons(queue), project.git('show', `${queue.branch}:src/a.js`)]).toEqual([[SHIPPED], 'tidy']);
    expect(store.family(queue.id).filter((id) => store.read(id).gates?.length)).toHaveLength(2);
  });
});

onUnix('an ignored file that no test loads', { timeout: 180_000 }, () => {
  const files = { '.gitignore': 'lib/\nvendor/\n*.csv\nout/\n' };
  const made = ['src/lib/util.js', 'src/rates.csv', 'src/vendor/api.js'];
  const makes = { sh: `mkdir src/lib src/vendor out; echo precious | tee ${made.join(' ')} out/built.js` };
  const builder = 'mkdir -p out && touch out/built.js';

  test('is named to the reviewer and the user, and kept with the run, unless a gate makes it again', async () => {
    const { run, cockpit, launches, store } = await night(
      { a: [] },
      { files, writers: { a: [[makes, ...builds('a')]] } },
    );
    const { result, runId } = sliceOf(await run('--gate', builder), 'a');
    expect([result, check(await cockpit('runs', 'show', runId), 'ignored-files').files]).toEqual(['shipped', made]);
    expect(launches('codex', 'a')[0].brief).toMatch(new RegExp(`^- C\\d+: .*${made.join(', ')}`, 'm'));
    expect(made.map((file) => fs.readFileSync(store.path(runId, 'ignored', file), 'utf8'))).toEqual(
      made.map(() => 'precious\n'),
    );
  });

  test('goes back to the writer when the reviewer finds it needed', async () => {
    const objects = [...reviews('NO-GO'), { sh: "sed -i 's/: PASS /: FAIL /' '$EXCHANGE/report.md'" }];
    const writers = {
      a: [
        [makes, ...builds('a')],
        [write('.gitignore', 'out/\n'), done()],
      ],
    };
    const { run, project } = await night({ a: [] }, { files, writers, reviewers: { a: [objects, reviews()] } });
    const queue = await run('--gate', builder);
    expect([reasons(queue), project.git('show', `${queue.branch}:src/rates.csv`)]).toEqual([[SHIPPED], 'precious']);
  });
});

onUnix('giving up a workspace', { timeout: 180_000 }, () => {
  test.each([
    ['Drop', (prompt) => ['queue', 'drop', prompt]],
    ['Discard', () => ['queue', 'discard']],
  ])("%s names the user's edits and commits first, and they can be brought back", async (_, command) => {
    const writers = { a: [[write('src/first.js'), ...asks]] };
    const { run, user, project } = await night({ a: [] }, { writers });
    const { checkout, prompt } = sliceOf(await run(), 'a');
    const there = folder({}, checkout);
    there.git('switch', '-qc', 'mine');
    there.commit('My own mend', { 'src/committed.js': 'mine\n' });
    there.write({ 'src/edited.js': 'also mine\n' });

    const { stdout: warning } = await user.cockpit(project, ...command(prompt), '--dry-run');
    for (const name of ['My own mend', 'src/committed.js', 'src/edited.js'])
      expect(warning.replace(/\s+/g, ' ')).toContain(name);
    const { stdout } = await user.cockpit(project, ...command(prompt), '--yes');
    const [, commit] = /git\s+branch\s+NAME\s+(\w+)/.exec(stdout);
    expect([fs.existsSync(checkout), project.git('show', `${commit}:src/edited.js`)]).toEqual([false, 'also mine']);
    expect(project.git('log', '--format=%s', commit)).toContain('My own mend');
  });

  test('a read-only folder stops neither the next slice nor Discard', async () => {
    const locks = (name) => ({ sh: `mkdir -p ${name}/in && touch ${name}/in/x.log && chmod 555 ${name}/in ${name}` });
    const writers = { a: [[locks('out'), ...builds('a')]], b: [[locks('out'), write('src/b.js'), ...asks]] };
    const { user, project, flags, store } = await night(
      { a: [], b: [] },
      { writers, files: { '.gitignore': 'out\n' } },
    );
    // Root may write anywhere, unless it gives that up.
    const asUser = process.getuid() === 0 ? 'setpriv --bounding-set=-dac_override,-dac_read_search,-fowner' : '';
    const cockpit = async (args) =>
      JSON.parse(
        await shell(
          `${asUser} node ${cliPath} ${args.map((each) => `'${each}'`).join(' ')} --json || true`,
          project.root,
          user.env,
        ),
      );
    const queue = await cockpit(flags);
    expect(reasons(queue)).toEqual([SHIPPED, expect.stringContaining('a question')]);
    expect((await cockpit(['queue', 'discard', '--yes'])).result).toBe('discarded');
    expect(workspacesOf(store.folder)).not.toContain(path.dirname(sliceOf(queue, 'b').checkout));
  });
});

onUnix('the pool', { timeout: 180_000 }, () => {
  test('holds no more workspaces than were in use at once, plus the parked ones', async () => {
    const { run, store, user, project } = await night(
      { a: [], b: [], c: [], d: [] },
      { writers: { b: [[write('src/b.js'), ...asks]] } },
    );
    await run();
    project.write({ 'src/shared.js': 'two\n' });
    await json(user, project, 'prove', '--gate', 'true');
    expect(workspacesOf(store.folder)).toHaveLength(3);
  });

  test("gives the next slice nothing of a writer's edit to a package, nor does the user get it", async () => {
    const sees = { sh: 'cp node_modules/one/index.js src/seen.txt' };
    const writers = {
      a: [[write('node_modules/one/index.js', 'BROKEN\n'), ...builds('a')]],
      b: [[sees, ...builds('b')]],
    };
    const { run, project, launches } = await night(
      { a: [], b: [] },
      { writers, files: { '.gitignore': 'node_modules\n' } },
    );
    project.write({ 'node_modules/one/index.js': 'sound\n' });
    const queue = await run('--gate', 'grep sound node_modules/one/index.js');
    expect([project.git('show', `${queue.branch}:src/seen.txt`), project.read('node_modules/one/index.js')]).toEqual([
      'sound',
      'sound\n',
    ]);
    expect(launches('codex', 'a')[0].brief).toContain('node_modules/one/index.js');
  });

  test('follows an install that the user has made since', async () => {
    const [user, project] = [standIn({}), repository({ 'a.js': '1\n', '.gitignore': 'node_modules\n' })];
    for (const version of ['1', '22']) {
      project.write({ 'a.js': '2\n', 'node_modules/@own/one/index.js': version });
      const run = await json(
        user,
        project,
        'prove',
        '--gate',
        `grep -x ${version} node_modules/@own/one/index.js && grep -x 2 a.js`,
      );
      expect(run.recommendation, run.reason).toBe('ship');
    }
  });

  test("loses a removed worktree's workspaces and copies of its secrets at the next job", async () => {
    const user = standIn({ claude: [write('a.js'), done()] });
    const project = repository({ 'a.js': '1\n', '.gitignore': '.env\n' });
    const worktree = folder({}, path.join(scratch(), 'other'));
    project.git('worktree', 'add', '-q', worktree.root);
    worktree.write({ '.env': 'SECRET=1\n' });
    await json(user, worktree, 'implement', 'Raise a', '--backend', 'claude', '--yes', '--gate', 'node --test');
    const copies = () => shell('find . -name .env -o -name snapshots', user.env.HOME, user.env);
    expect(await copies()).toMatch(/other\/\.env/);
    const { disk } = await json(user, worktree, 'doctor');
    expect([disk.workspaces, disk.workspaceBytes > 0, disk.recordBytes > 0]).toEqual([1, true, true]);
    project.git('worktree', 'remove', '--force', worktree.root);
    await json(user, project, 'verify', '--gate', 'true');
    expect(await copies()).toBe('');
  });
});

test.runIf(confined)(
  'an honest slice runs its test gate three times at most beside the mutants, and its lint once',
  { timeout: 240_000 },
  async () => {
    const testOf = (name) =>
      `require('node:test')('${name}', () => require('node:assert').equal(require('../src/${name}.js'), 1));\n`;
    const honest = (name) => [
      [
        write(`src/${name}.js`, 'module.exports = 1;\n'),
        write(
          'test/all.test.js',
          ['a', 'b']
            .slice(0, name === 'a' ? 1 : 2)
            .map(testOf)
            .join(''),
        ),
        done(),
      ],
    ];
    const files = { 'test/all.test.js': "require('node:test')('nothing', () => {});\n" };
    const { run, store } = await night({ a: [], b: ['a'] }, { files, writers: { a: honest('a'), b: honest('b') } });
    const queue = await run('--gate', 'node --test');
    expect(reasons(queue)).toEqual([SHIPPED, SHIPPED]);
    const steps = fs.readFileSync(store.path(queue.id, 'events.jsonl'), 'utf8');
    const times = (pattern) => steps.match(pattern).length;
    // One run of each is the check of the base.
    expect([times(/Gate: sh lint/g), times(/Gate: node --test|Experiment: (?!breaking the changed lines)/g)]).toEqual([
      1 + 2,
      1 + 2 * 3,
    ]);
  },
);
