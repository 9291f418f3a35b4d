// A workspace of a large project, against the same steps by hand and against `git status` there.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { load } from './in-process.mjs';
import { cliPath, paired, timeProcess } from './measure.mjs';

/** It takes no time, and notices the change. */
const GATE = 'sh test/run-tests.sh';

const INSTALL = 'npm install --no-audit --no-fund';

export async function* workspace({ scratch, env }) {
  const { freeze, openProject, withScratch, installsIn, markOf } = await load(scratch, [
    'git/freeze',
    'runs/project',
    'runs/processes',
    'engine/workspace/scratch',
    'workspace/installs',
  ]);
  const cwd = await largeProject(scratch, env);
  const status = () => timeProcess('git', ['status'], { cwd, env });
  const newUser = () => ({ ...env, HOME: fs.mkdtempSync(path.join(scratch, 'home-')) });
  const folder = fs.mkdtempSync(path.join(scratch, 'frozen-'));
  const subject = await freeze(await openProject(cwd, env), { kind: 'uncommitted' }, folder);
  const site = { installs: installsIn(cwd, '.', true), folder: '', timeoutSeconds: 600 };
  let installs = 0;
  const open = async (user) => {
    const project = await openProject(cwd, user);
    const id = project.store.reserve();
    const log = { step: () => installs++, active() {} };
    const execution = { ...project, id, log, runner: markOf(process.pid), signal: new AbortController().signal };
    const start = performance.now();
    return withScratch(execution, id, { subject, folder }, { site }, async ({ install, tree, workspace }) => {
      const failure = await install(tree);
      const ms = performance.now() - start;
      if (failure) throw new Error(failure.output);
      for (const file of ['sum.js', 'node_modules/p0/dependency-0.js'])
        if (!fs.readFileSync(path.join(workspace.checkout, file)).equals(fs.readFileSync(path.join(cwd, file))))
          throw new Error(`The workspace has another ${file}.`);
      return ms;
    });
  };
  const byHand = () => {
    const user = newUser();
    const steps = `git clone -q --shared "$0" app && cp -R "$0/node_modules" app && cd app && ${INSTALL}`;
    return timeProcess('sh', ['-c', steps, cwd], { cwd: user.HOME, env: user });
  };
  yield { name: 'a first workspace, to one by hand', target: 1.3, ...(await paired(() => open(newUser()), byHand, 3)) };

  const user = newUser();
  await open(user);
  await sleep(1100);
  installs = 0;
  yield { name: 'a reused one, to git status', target: 5, ...(await paired(() => open(user), status, 7)) };
  yield { name: 'installs in a reused one', target: 0, amount: installs };

  const prove = () => timeProcess(process.execPath, [cliPath, 'prove', '--gate', GATE], { cwd, env: user });
  yield { name: 'a whole cockpit prove', ...(await paired(prove, status, 3)) };
}

async function largeProject(scratch, env) {
  const cwd = fs.mkdtempSync(path.join(scratch, 'project-'));
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(cwd, file), text);
  };
  for (let at = 0; at < 50_000; at++) write(`lib/${Math.floor(at / 100)}/${at}.js`, `export const id = ${at};\n`);
  for (let at = 0; at < 30_000; at++) write(`node_modules/p${Math.floor(at / 100)}/dependency-${at}.js`, `${at}\n`);
  const packages = Array.from({ length: 300 }, (_, at) => `p${at}`);
  for (const name of packages) write(`node_modules/${name}/package.json`, JSON.stringify({ name, version: '1.0.0' }));
  write('package.json', JSON.stringify({ dependencies: Object.fromEntries(packages.map((name) => [name, '1.0.0'])) }));
  execFileSync('sh', ['-c', `${INSTALL} --offline`], { cwd, env });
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
