import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { planUndo, undoRun } from '../../../src/jobs/undo';
import { cockpit } from '../../support/cli';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { folder } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { answering, appears, crash, implement, json, shop, write } from './support';

const WORK = [write('src/a.js', 'agent\n'), { sh: 'rm src/b.js' }, write('src/c.js', 'new\n')];
const BEFORE = ['uncommitted\r\n', 'let b = 1;\n', undefined];
const AFTER = ['agent\n', undefined, 'new\n'];
const contents = (project) =>
  ['src/a.js', 'src/b.js', 'src/c.js'].map((file) => (project.has(file) ? project.read(file) : undefined));

function dirtyShop() {
  const project = shop();
  project.write({ 'src/a.js': BEFORE[0], 'notes.txt': 'staged\n' });
  project.git('add', 'notes.txt');
  return project;
}

describe.skipIf(windows)('undo', () => {
  test("brings back the user's uncommitted work, leaves the index alone, and can be undone", async () => {
    const [project, user] = [dirtyShop(), standIn({ claude: [...WORK, done()] })];
    const status = project.git('status', '--porcelain');
    const { id } = await implement(user, project);
    const unconfirmed = await json(user, project, 'runs', 'undo', id);
    expect(unconfirmed.error).toMatchObject({ code: 'ask', message: expect.stringContaining('git ignores') });
    expect(contents(project)).toEqual(AFTER);
    expect(await json(user, project, 'runs', 'undo', id, '--yes')).toMatchObject({ code: 0, role: 'undo' });
    expect([contents(project), project.git('status', '--porcelain')]).toEqual([BEFORE, status]);
    await json(user, project, 'runs', 'undo', 'last', '--yes');
    expect(contents(project)).toEqual(AFTER);
  });

  test('a file that the user changed since is undone only when named', async () => {
    const [project, user] = [dirtyShop(), standIn({ claude: [...WORK, done()] })];
    const { id } = await implement(user, project);
    project.write({ 'src/c.js': 'mine now\n' });
    await json(user, project, 'runs', 'undo', id, '--yes');
    expect(contents(project)).toEqual([BEFORE[0], BEFORE[1], 'mine now\n']);
    expect((await json(user, project, 'runs', 'undo', id, 'notes.txt', '--yes')).error.code).toBe('usage');
    await json(user, project, 'runs', 'undo', id, 'src/c.js', '--yes');
    expect(contents(project)).toEqual(BEFORE);
  });

  test.each([
    ['cancelled', (user, project, id) => json(user, project, 'runs', 'cancel', id)],
    ['interrupted', crash],
  ])('works on a run that was %s', async (outcome, stop) => {
    const [project, user] = [dirtyShop(), standIn({ claude: [...WORK, { hang: true }] })];
    const { id } = await implement(user, project, '--detach');
    await appears(project, 'src/c.js');
    expect((await stop(user, project, id)).outcome).toBe(outcome);
    await json(user, project, 'runs', 'undo', id, '--yes');
    expect(contents(project)).toEqual(BEFORE);
  });

  test('after a limit and a resume, covers the whole job and not what the user did between', async () => {
    const limit = { type: 'result', is_error: true, result: "You've hit your usage limit" };
    const project = dirtyShop();
    const user = standIn({ claude: [WORK[0], { stdout: `${JSON.stringify(limit)}\n` }, { exit: 1 }] });
    const first = await implement(user, project, '--allow', 'src', '--gate', 'true');
    expect(first.outcome).toBe('usage-limit');
    expect((await json(user, project, 'runs', 'undo', first.id, '--dry-run')).ticked).toEqual(['src/a.js']);
    project.write({ 'notes.txt': 'between\n' });
    user.script('claude', [...WORK.slice(1), done()]);
    expect((await json(user, project, 'runs', 'resume', first.id, '--yes')).recommendation).toBe('ship');
    await json(user, project, 'runs', 'undo', 'last', '--yes');
    expect([contents(project), project.read('notes.txt')]).toEqual([BEFORE, 'between\n']);
  });

  test('killed at any write in the project, it leaves whole files, and can be finished', async () => {
    const [project, user] = [dirtyShop(), standIn({ claude: [...WORK, done()] })];
    const { id } = await implement(user, project);
    const context = await answering(user, project);
    const preload = folder({
      'die.cjs': `const fs = require('node:fs');
let left = Number(process.env.WRITES);
for (const name of ['writeFileSync', 'renameSync', 'unlinkSync']) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    if (String(path).startsWith(process.cwd() + '/') && left-- === 0) {
      if (name === 'writeFileSync') real(path, rest[0].subarray(0, 3));
      process.kill(process.pid, 'SIGKILL');
    }
    return real(path, ...rest);
  };
}`,
    }).at('die.cjs');

    for (let writes = 0; ; writes++) {
      const env = { ...user.env, WRITES: String(writes), NODE_OPTIONS: `--require ${preload}` };
      const { code } = await cockpit(['runs', 'undo', id, '--yes'], { cwd: project.root, env });
      if (code === 0) return expect([writes, contents(project)]).toEqual([5, BEFORE]);
      for (const [at, content] of contents(project).entries()) expect([BEFORE[at], AFTER[at]]).toContain(content);
      const { files } = await planUndo(context, id);
      await undoRun(
        context,
        id,
        files.flatMap(({ path, yours }) => (yours ? [] : path)),
      );
      expect([contents(project), fs.readdirSync(project.at('src'))]).toEqual([BEFORE, ['a.js', 'b.js']]);
      project.write({ 'src/a.js': AFTER[0], 'src/c.js': AFTER[2] });
      fs.rmSync(project.at('src/b.js'));
    }
  });
});
