// A scratch checkout of a large project, against `git status` there.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { load } from './in-process.mjs';
import { cliPath, paired, timeProcess } from './measure.mjs';

/** It takes no time, and notices the change. */
const GATE = 'sh test/run-tests.sh';

export async function* scratchCheckout({ scratch: folder, env }) {
  const { freeze, openProject, openScratch } = await load(folder, [
    'git/freeze',
    'runs/project',
    'engine/scratch/scratch',
  ]);
  const cwd = await largeProject(folder, env);
  const status = () => timeProcess('git', ['status'], { cwd, env });
  const newUser = () => ({ ...env, HOME: fs.mkdtempSync(path.join(folder, 'home-')) });
  const frozen = fs.mkdtempSync(path.join(folder, 'frozen-'));
  const subject = await freeze(await openProject(cwd, env), { kind: 'uncommitted' }, frozen);
  const checkOut = async (user) => {
    const project = await openProject(cwd, user);
    const start = performance.now();
    const made = await openScratch(project, 'bench', { subject, folder: frozen });
    await made.show(made.tree);
    const ms = performance.now() - start;
    if (fs.readFileSync(path.join(made.room.checkout, 'sum.js'), 'utf8') !== 'a + b\n')
      throw new Error('The checkout lacks the change.');
    return ms;
  };
  yield {
    name: 'a first checkout, to git status',
    target: 22,
    ...(await paired(() => checkOut(newUser()), status, 3)),
  };

  const user = newUser();
  await checkOut(user);
  await sleep(1100);
  yield { name: 'a reused one', target: 5, ...(await paired(() => checkOut(user), status, 7)) };

  const prove = () => timeProcess(process.execPath, [cliPath, 'prove', '--gate', GATE], { cwd, env: user });
  yield { name: 'a whole cockpit prove', ...(await paired(prove, status, 3)) };
  const copies = execFileSync('find', [user.HOME, '-type', 'f', '-name', 'dependency-*'], { maxBuffer: Infinity });
  yield { name: 'dependency files copied', target: 0, amount: copies.toString().split('\n').length - 1 };
}

async function largeProject(scratch, env) {
  const cwd = fs.mkdtempSync(path.join(scratch, 'project-'));
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(cwd, file), text);
  };
  for (let at = 0; at < 50_000; at++) write(`lib/${Math.floor(at / 100)}/${at}.js`, `export const id = ${at};\n`);
  for (let at = 0; at < 30_000; at++) write(`node_modules/p${Math.floor(at / 100)}/dependency-${at}.js`, `${at}\n`);
  write('.gitignore', 'node_modules\n');
  write('sum.js', 'a - b\n');
  write('test/run-tests.sh', 'grep -q + sum.js\n');
  // Git reads a file again for as long as it is no older than the index.
  await sleep(1100);
  const settings = ['user.name=dev', 'user.email=dev@example.com', 'gc.auto=0'].flatMap((each) => ['-c', each]);
  for (const line of ['init -q', 'add .', 'commit -qm Start', 'repack -adq'])
    execFileSync('git', [...settings, ...line.split(' ')], { cwd, env });
  write('sum.js', 'a + b\n');
  return cwd;
}
