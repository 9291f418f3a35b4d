import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { prepareContinue } from '../../../src/jobs/continue-slice';
import { discardJob } from '../../../src/jobs/setup/prepare';
import { healthy, NEXT, prompt } from '../../cockpit/project';
import { windows } from '../../support/platform';
import { done, finding } from '../../support/reports.mjs';
import { repository } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { until } from '../../support/until.mjs';
import { AUTH, answering, blocked, close, json, ROUTES, reviews, write } from './support';

const CODE = 'exports.total = () => 1;\n';
const build = (user, project, ...args) =>
  json(
    user,
    project,
    'implement',
    ...args,
    '--backend',
    'claude',
    '--yes',
    ...(args.includes('--gate') ? [] : ['--gate', 'true']),
  );

describe.skipIf(windows)('a close records what happened', () => {
  test('a blocked writer leaves the slice half done, in the log, now.md and open; a second one finishes it', async () => {
    const account = 'DECISIONS\n- Round once\n\nASSUMPTIONS\n- Prices are in cents\n\nLEFT UNDONE\n- none';
    const stuck = { report: 'VERDICT: BLOCKED, which database?\n\nLEFT UNDONE\n- The migration\n\nUNVERIFIED\nall\n' };
    const [project, user] = [healthy(), standIn({ claude: [write('src/total.js', 'exports.total = (\n'), stuck] })];
    await build(user, project);
    expect((await user.cockpit(project, 'open')).stdout).toMatch(
      /Questions from blocked agents:\n- .*which database.*Not committed: src\/total.js/s,
    );
    const first = await close(user, project);
    expect(first).toMatchObject({ code: 0, session: { kind: 'unfinished', prompt: NEXT } });
    expect(project.read(first.logFile)).toMatch(
      /## Work done.*which database.*The migration.*Finish `docs\/plan\/sessions\/PHASE-2.md`/s,
    );
    expect(project.read(first.logFile)).not.toMatch(/Shipped this|recorded/);
    expect((await user.cockpit(project, 'open')).stdout).toMatch(/half done.*left undone:.*The migration/s);

    user.script('claude', [write('src/total.js', CODE), done(account)]);
    await build(user, project);
    const second = await close(user, project);
    expect(second.session.kind).toBe('shipped');
    expect(project.read(second.logFile)).toContain('- “Round once”\n- Assumed: “Prices are in cents”');
    expect(project.read(second.logFile)).not.toContain('Did not ship');
  });

  test('after it, a verdict and its audit still say ship, and ask for no commit and no close', async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('src/total.js', AUTH), done()], codex: reviews() })];
    user.config(ROUTES);
    project.write({ [NEXT]: `${project.read(NEXT)}\nA word more.\n` });
    const { id, reason } = await build(user, project);
    const audit = await json(user, project, 'audit');
    expect([reason, audit.recommendation]).toEqual([expect.stringContaining('Go ahead and commit'), 'ship']);
    const shown = async (run) => (await user.cockpit(project, 'runs', 'show', run)).stdout;
    for (const each of [id, audit.id]) expect(await shown(each)).toContain('cockpit close');
    // Git keeps the time of a commit in whole seconds.
    await until(() => Date.now() > Date.parse(audit.startedAt) + 1000, 'the next second');
    await close(user, project);
    for (const each of [id, audit.id]) {
      expect(await shown(each)).not.toContain('cockpit close');
      const run = await json(user, project, 'runs', 'show', each);
      expect(run, run.reason).toMatchObject({ recommendation: 'ship', stale: false });
      expect(run.reason).not.toContain('Go ahead');
    }
  });

  test("commits an agent's work in the style of the project's history", async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('src/total.js'), done()] })];
    project.commit('Say how we commit', { 'CONTRIBUTING.md': 'We use Conventional Commits.\n' });
    await build(user, project, 'Round the total');
    await close(user, project);
    expect(project.git('log', '-1', '--format=%s', 'HEAD~')).toBe('feat: round the total');
  });

  test('takes a stray document for other work, and one that the prompt asks for as the slice', async () => {
    const [project, user] = [healthy(), standIn({})];
    const kindAfter = async (files) => {
      project.write(files);
      return (await json(user, project, 'close', '--dry-run')).session.kind;
    };
    expect(await kindAfter({ 'TODO.md': '- [ ] Call the bank\n' })).toBe('other-work');
    const asking = '---\nstatus: queued\n---\n\n# List the calls\n\n## Scope\n\n- Write TODO.md.\n';
    expect(await kindAfter({ [NEXT]: asking })).toBe('shipped');
  });

  test("an audit does not hold the user's own code to a new cockpit's first prompt", async () => {
    const [project, user] = [repository({ 'src/a.js': 'one\n' }), standIn({ codex: reviews() })];
    user.config(ROUTES);
    await user.cockpit(project, 'init', '--yes');
    project.commit('Add the cockpit');
    project.write({ 'src/a.js': 'two\n' });
    for (const job of ['review', 'audit']) await json(user, project, job);
    expect(user.launches('codex').map(({ brief }) => brief.includes('PHASE-FIRST-PLAN'))).toEqual([false, false]);
  });

  test('a slice closed as not finished is continued with an answer, and ships in a new log', async () => {
    const [project, user] = [healthy(), standIn({ claude: [], codex: reviews() })];
    user.config(ROUTES);
    user.script('claude', [write('src/half.js', CODE), blocked], [write('src/total.js', AUTH), done()]);
    const { id } = await build(user, project);
    const first = await close(user, project);
    const firstLog = project.read(first.logFile);

    const asking = await answering(user, project, 'Use SQLite');
    const job = await prepareContinue(asking, id, {});
    expect(asking.asked).toMatchObject([{ title: expect.stringContaining('Your answer') }]);
    discardJob(asking, job.id);
    const next = await json(user, project, 'runs', 'continue', id, '--message', 'Use SQLite');
    expect(next.recommendation).toBe('ship');
    expect(user.launches('claude')[1].brief).not.toContain('has changed the prompt');

    const second = await close(user, project);
    expect(second).toMatchObject({ code: 0, session: { kind: 'shipped', prompt: NEXT } });
    expect(second.logFile).not.toBe(first.logFile);
    expect(project.read(second.logFile)).toMatch(/Run\*\* : .*DONE.*Gates\*\* : true passed.*GO from codex/s);
    expect(project.read(first.logFile)).toBe(firstLog);
    expect(await close(user, project)).toMatchObject({ alreadyClosed: true });
  }, 60_000);

  test('a slice closed as not finished can be marked finished with no new work, and only that slice', async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('src/total.js', CODE), blocked] })];
    await build(user, project);
    const first = await close(user, project);
    expect((await user.cockpit(project, 'close', '--yes')).stderr).toContain('pass --shipped');
    expect(await close(user, project, '--unfinished')).toMatchObject({ alreadyClosed: true });
    const second = await close(user, project, '--shipped');
    expect(second).toMatchObject({ code: 0, session: { kind: 'shipped', prompt: NEXT } });
    expect(second.logFile).not.toBe(first.logFile);
    expect(project.read(NEXT)).toContain('status: shipped');
    await close(user, project, '--shipped');
    expect(project.git('rev-parse', 'HEAD')).toContain(second.stateCommit);
  }, 60_000);

  test('closing as not finished first does not get a weakened gate shipped', async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('lint.sh', 'true\n'), done()] })];
    project.commit('Lint', { 'lint.sh': 'exit 1\n' });
    await build(user, project, '--gate', 'sh lint.sh');
    expect((await close(user, project, '--unfinished')).code).toBe(0);
    expect((await close(user, project, '--shipped')).error.message).toMatch(
      /A check of run \S+ did not pass.*lint\.sh/,
    );
    expect((await close(user, project, '--shipped', '--override', 'I asked for it')).session.kind).toBe('shipped');
  }, 60_000);

  test('verify, audit and fix are about the slice that was built, or else the head of the queue', async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('src/total.js', CODE), done()], codex: reviews() })];
    user.config(ROUTES);
    const slice = (name) =>
      prompt(
        'status: queued',
        `# ${name}\n\n## Goal\n\nAdd ${name}.\n\n## Verify\n\n- \`node --check src/${name}.js\`\n`,
      );
    const later = 'docs/plan/sessions/z-total.md';
    project.git('rm', '-q', NEXT);
    project.setState({ next_phase: null, next_prompt: null, phases_queued: [] });
    project.commit('Plan', { 'docs/plan/sessions/first.md': slice('first'), [later]: slice('total') });
    const gates = async () =>
      (await json(user, project, 'verify', '--yes', '--trust-gates')).gates.map(({ command }) => command);
    expect(await gates()).toContain('node --check src/first.js');

    await build(user, project, later);
    project.write({ 'src/total.js': `${CODE}// By hand.\n` });
    user.script('codex', reviews('NO-GO', [finding('Wrong', 'src/total.js:1', 'exports.total')]));
    const audit = await json(user, project, 'audit', '--yes');
    expect(user.launches('codex').at(-1).brief).toMatch(/z-total\.md/);
    expect(user.launches('codex').at(-1).brief).not.toContain('first.md');
    expect((await json(user, project, 'runs', 'fix', audit.id, '1', '--yes', '--gate', 'true')).prompt).toBe(later);
  });

  test('a writer that times out ships nothing', async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('src/total.js', 'exports = (\n'), { hang: true }] })];
    await build(user, project, '--timeout', '2');
    // On a busy machine the time may be up before the writer has written.
    project.write({ 'src/total.js': 'exports = (\n' });
    const closed = await close(user, project);
    expect(closed).toMatchObject({ code: 0, session: { kind: 'unfinished', prompt: NEXT } });
    expect(project.read(closed.logFile)).toMatch(/not finished: .*outcome "time/);
    expect(project.state().phases_shipped).not.toContain('phase-2');
  });

  test('a run that is cancelled, resumed and continued has one true entry in the log', async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('src/total.js', CODE), { hang: true }] })];
    const { id } = await build(user, project, '--detach');
    await until(() => project.read('src/total.js') === CODE, "the writer's edit");
    await json(user, project, 'runs', 'cancel', id);
    expect((await json(user, project, 'close', '--draft')).draft.shipped).toBe(false);
    user.script('claude', [done()], [write('src/more.js', CODE), done()]);
    const resumed = await json(user, project, 'runs', 'resume', id, '--yes');
    await json(user, project, 'runs', 'continue', resumed.id, '--message', 'Add more', '--yes');
    const closed = await close(user, project);
    expect(closed.session.kind).toBe('shipped');
    expect(project.read(closed.logFile).match(/\*\*Run\*\*.*/g)).toEqual([
      expect.stringMatching(/cancelled\), then in 2 turns \(claude.*DONE\)$/),
    ]);
  });

  test("code written by hand is not logged as a new cockpit's planning", async () => {
    const [project, user] = [repository({ 'README.md': '# Shop\n' }), standIn({})];
    await json(user, project, 'init', '--agent-file', 'CLAUDE.md');
    project.write({ 'docs/plan/sessions/TAX.md': prompt('status: queued', '# Tax\n') });
    expect((await json(user, project, 'close', '--draft')).draft.phase).toBe('first-plan');
    project.write({ 'src/tax.js': CODE });
    const closed = await close(user, project);
    expect([closed.code, closed.session.prompt]).toEqual([0, 'docs/plan/sessions/TAX.md']);
    expect(JSON.parse(project.read('cockpit/state.json'))).toMatchObject({ next_prompt: null, phases_queued: [] });
    expect(project.read('docs/plan/sessions/PHASE-FIRST-PLAN.md')).toContain('status: archived');
  });

  test.each(['left uncommitted', 'committed'])(
    'bookkeeping by a writer, %s, hides no failed gate, and its slice still closes',
    async (how) => {
      const project = healthy();
      const state = project.read('cockpit/state.json');
      const books = [
        write('cockpit/state.json', JSON.stringify({ ...project.state(), last_session_id: '26-01-02-001-mine' })),
        write(NEXT, project.read(NEXT).replace('status: queued', 'status: shipped')),
        ...(how === 'committed' ? [{ sh: 'git commit -qam Close' }] : []),
      ];
      const user = standIn({ claude: [write('src/total.js', CODE), ...books, done()] });
      await build(user, project, '--gate', 'false');
      expect((await close(user, project)).error.message).toContain(
        'Set last_session_id back to "26-01-01-002-phase-1"',
      );
      project.write({ 'cockpit/state.json': state });
      expect((await close(user, project)).error.message).toContain('`false` did not pass');
      expect(await close(user, project, '--override', 'Known')).toMatchObject({
        code: 0,
        session: { kind: 'shipped', prompt: NEXT },
      });
    },
  );

  test('an undone run ships nothing, whatever else changed', async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('src/total.js', CODE), done()] })];
    await json(user, project, 'runs', 'undo', (await build(user, project)).id, '--yes');
    project.write({ 'TODO.md': 'Later\n' });
    expect(await close(user, project)).toMatchObject({ code: 0, session: { kind: 'unfinished' } });
    expect(project.state().phases_shipped).not.toContain('phase-2');
  });

  test('a typed task is other work, through a draft too', async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('README.md', 'Thanks.\n'), done()] })];
    const [next, { focus }] = [project.read(NEXT), (await project.model()).now];
    await build(user, project, 'Add a thank-you line to README.md');
    project.write({ 'close.md': (await user.cockpit(project, 'close', '--draft')).stdout });
    expect(await close(user, project, '--from', 'close.md')).toMatchObject({
      code: 0,
      session: { kind: 'other-work' },
    });
    expect(project.git('log', '-1', '--format=%s', 'HEAD~')).toContain('thank-you');
    expect([project.read(NEXT), project.state().next_prompt]).toEqual([next, NEXT]);
    expect((await project.model()).now.focus.text).toBe(focus.text);
  });

  test("a review's objection outlasts an edit, and an override is logged", async () => {
    const user = standIn({ codex: reviews('NO-GO', [finding('Always one', 'src/total.js:1', CODE.trim())]) });
    const project = healthy();
    user.config(ROUTES);
    project.write({ 'src/total.js': CODE });
    await json(user, project, 'review');
    project.write({ 'src/total.js': `${CODE}// More.\n` });
    expect((await close(user, project)).error.message).toMatch(/still objects.*Always one/);
    expect((await json(user, project, 'open')).orientation.openFindings).toEqual([
      expect.stringContaining('Always one'),
    ]);
    const log = project.read((await close(user, project, '--override', 'A stub on purpose')).logFile);
    expect(log).toMatch(
      /Open finding: “Always one”.*\*\*Review\*\*.*NO-GO from codex.*\*\*Override\*\*.*A stub on purpose/s,
    );
    project.write({ 'src/total.js': 'exports.total = () => 2;\n' });
    expect((await close(user, project, '--other-work')).code).toBe(0);
  });

  test('a later review of the mended code lifts an objection', async () => {
    const user = standIn({ codex: reviews('NO-GO', [finding('Always one', 'src/total.js:1', CODE.trim())]) });
    const project = healthy();
    user.config(ROUTES);
    project.write({ 'src/total.js': CODE });
    await json(user, project, 'review');
    project.write({ 'src/total.js': 'exports.total = (a) => a;\n' });
    user.script('codex', reviews());
    await json(user, project, 'review');
    expect((await close(user, project)).code).toBe(2);
    user.script('codex', reviews('GO', [], '$ALL_FIXED'));
    await json(user, project, 'review');
    expect((await close(user, project)).code).toBe(0);
  });

  test("the built prompt's failed gate must pass, and Verify runs it", async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('src/total.js', CODE), done()] })];
    project.commit('Queue', { 'docs/plan/sessions/EXPORT.md': prompt('status: queued', '# Export\n') });
    await build(user, project, 'export', '--gate', 'test -f ready');
    project.write({ ready: '' });
    await json(user, project, 'verify', '--gate', 'true');
    expect((await close(user, project)).error.message).toContain('`test -f ready` did not pass');
    await json(user, project, 'verify', '--trust-gates');
    expect((await close(user, project)).session).toEqual({ kind: 'shipped', prompt: 'docs/plan/sessions/EXPORT.md' });
  });

  test('a second try that finishes is logged with the first', async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('src/total.js', CODE), blocked] })];
    const { id } = await build(user, project);
    user.script('claude', [done()]);
    await json(user, project, 'runs', 'resume', id, '--yes');
    const closed = await close(user, project);
    expect(closed.session.kind).toBe('shipped');
    expect(project.read(closed.logFile)).toMatch(/BLOCKED\).*DONE\)/s);
  });

  test('a continued slice is finished by its last turn, and not once it is undone', async () => {
    const [project, user] = [healthy(), standIn({ claude: [write('src/total.js', CODE), blocked] })];
    const first = await build(user, project);
    user.script('claude', [write('src/more.js', CODE), done()]);
    const { id } = await json(user, project, 'runs', 'continue', first.id, '--message', 'Use SQLite', '--yes');
    const ships = async () => (await json(user, project, 'close', '--draft')).draft.shipped;
    expect(await ships()).toBe(true);
    await json(user, project, 'runs', 'undo', id, '--yes');
    project.write({ 'src/total.js': '// By hand.\n' });
    expect(await ships()).toBe(false);
  });

  test('the user says what the session was; saying it twice ships nothing more', async () => {
    const [project, user] = [healthy(), standIn({})];
    const other = 'docs/plan/sessions/EXPORT.md';
    project.write({ [other]: prompt('status: queued', '# Export\n') });
    for (const wrong of [
      ['--shipped', '--unfinished'],
      ['--other-work', '--prompt', 'export'],
      ['--leave', 'nope'],
    ])
      expect((await close(user, project, ...wrong)).error.code).toBe('usage');
    expect((await close(user, project, '--shipped', '--prompt', 'nope')).error.message).toContain('does not exist');
    expect((await close(user, project, '--shipped', '--prompt', 'export')).session.prompt).toBe(other);
    expect(await close(user, project, '--shipped')).toMatchObject({ alreadyClosed: true });
    expect(project.read(NEXT)).toContain('status: queued');

    project.write({ 'TODO.md': 'x\n', '.env': 'A=1\n', '.env.example': 'A=\n', 'tmp/a.txt': '' });
    const { stdout } = await user.cockpit(project, 'close', '--dry-run');
    expect(stdout).toMatch(/^.+\. Finished: .*your own work/);
    expect(stdout).not.toContain('<work-commit>');
    await close(user, project, '--other-work', '--leave', 'tmp', '--message', 'docs: note it');
    expect(project.git('show', '--name-only', '--format=%s', 'HEAD~')).toBe('docs: note it\n\n.env.example\nTODO.md');
    expect(project.git('status', '--porcelain')).toBe('?? .env\n?? tmp/');
  });

  test('a new branch is published on request, and open names it as having shipped the prompt', async () => {
    const [project, user] = [healthy(), standIn({})];
    project.git('init', '-q', '--bare', '.git/remote');
    project.git('remote', 'add', 'origin', project.at('.git/remote'));
    project.git('checkout', '-qb', 'totals');
    project.write({ 'src/total.js': CODE });
    expect(await close(user, project, '--push')).toMatchObject({ pushed: true });
    project.git('checkout', '-q', '-');
    expect((await json(user, project, 'open')).orientation.shippedOn.sort()).toEqual(['origin/totals', 'totals']);
  });

  test.each([
    ['everything', ['add', '-A']],
    ['the tracked files', ['add', '-u']],
    ['something else', ['add', 'mine.txt']],
  ])('after a killed close and a commit of %s, there is one session', async (_, add) => {
    const [project, user] = [healthy(), standIn({})];
    project.commit('Work', { 'src/total.js': CODE });
    // The hook's parent is git, whose parent is the close that this test starts.
    const hook = project.at('.git/hooks/pre-commit');
    fs.writeFileSync(hook, '#!/bin/sh\nkill -9 $(ps -o ppid= -p $PPID)\nexit 1\n', { mode: 0o755 });
    await user.cockpit(project, 'close', '--yes');
    fs.rmSync(hook);
    if (add.includes('mine.txt')) project.write({ 'mine.txt': '' });
    project.git(...add);
    project.git('commit', '-qm', 'Mine');
    const moved = { ...project, root: `${project.root}-moved` };
    fs.renameSync(project.root, moved.root);
    const { stderr, code } = await user.cockpit(moved, 'close', '--yes');
    fs.renameSync(moved.root, project.root);
    expect([code, stderr]).toEqual([0, expect.stringMatching(/interrupted.*(?:committed since|rolled back)/)]);
    expect([fs.readdirSync(project.at('session-logs')).length, project.git('status', '--porcelain')]).toEqual([3, '']);
  });
});
