// A user's machine in the evening: the project is installed, its slices are planned, and some work is unfinished.
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { cockpit } from '../support/cli';
import { folder, repository } from '../support/sandbox';
import { registrySettings, seedOf } from './install.mjs';
import { binOf } from './tools.mjs';

/**
 * A stack, in projects/, is a project and the work to do on it:
 *
 *   files, home, env, tools   the project, the user's settings, and the tools on their PATH
 *   install, gates            what the user would run. The gates are those that the queue must find by itself
 *   prepare                   for a large project, which is installed once and copied: what to run after that install
 *   registry                  what its own registry serves. Such a stack is a function of the registry's address
 *   packagesAt                prints where its packages are, if that is outside the project
 *   slices                    honest work. A writer writes a slice's `files`, then `runs` a command. `makes` are the
 *                             other files of its commit, and `package` is the one that its manifest adds or upgrades
 *   untested                  the files of a slice that has no test
 */
export async function openStack(stack) {
  if (typeof stack !== 'function') return stack;
  let served = {};
  const server = http.createServer(({ url }, response) => {
    const type = url.endsWith('/') ? 'text/html' : 'application/octet-stream';
    response.writeHead(url in served ? 200 : 404, { 'content-type': type }).end(served[url]);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  const opened = stack(url);
  served = opened.registry(url);
  return opened;
}

export const UNTESTED = 'Tip';

/** Every slice of the plan. A brief is known by its slice's `must`, since it may also name the other slices. */
export const slicesOf = (stack) => [
  ...stack.slices,
  { title: UNTESTED, must: 'A tip is fifteen percent of a price.', files: stack.untested },
];

/** `agentEnv` is a whole environment, with the agent CLIs on its PATH. */
export async function evening(stack, agentEnv) {
  const env = { ...agentEnv, ...stack.env, PATH: [...stack.tools.map(binOf), agentEnv.PATH].join(path.delimiter) };
  const project = repository();
  const home = folder({}, env.HOME);
  // Never a synchronous call, which would hold up the registry in this process.
  const sh = async (line) => (await execa('sh', ['-c', line], { cwd: project.root, env, extendEnv: false })).stdout;
  const run = (...args) => cockpit(args, { cwd: project.root, env });
  const mustRun = async (...args) => {
    const { code, stdout, stderr } = await run(...args);
    if (code !== 0) throw new Error(`cockpit ${args.join(' ')}: ${stdout}${stderr}`);
  };
  // Go's cache of modules is read-only.
  onTestFinished(() => sh('chmod -R u+w "$HOME" && rm -rf "$HOME" "$PWD"'));

  if (stack.prepare) {
    await execa('cp', ['-a', `${seedOf(stack)}/project/.`, project.root]);
    await execa('cp', ['-a', `${seedOf(stack)}/home/.`, home.root]);
  } else project.write(stack.files);
  home.write({ ...registrySettings(), ...stack.home });
  project.write({ 'README.md': '# Shop\n' });
  await sh(stack.install);
  // The user has worked here before, so there are build caches. A large project comes with its own.
  if (!stack.prepare) for (const gate of stack.gates) await sh(gate);
  await sh('git add -A && git commit -m Start');

  await mustRun('init', '--yes');
  home.write({ 'plan.md': planOf(stack) });
  await mustRun('plan', '--from', home.at('plan.md'), '--yes');
  await sh('git add -A && git commit -m "Plan the night"');

  fs.appendFileSync(project.at('README.md'), '\nA thought for later.\n');
  await sh('git stash');
  fs.appendFileSync(project.at('README.md'), '\nAn unfinished sentence\n');
  project.write({ 'notes.txt': 'Not in git.\n' });
  return { project, env, sh, run };
}

function planOf(stack) {
  const prompts = slicesOf(stack).map(({ title, needs = 'none', must }) =>
    [
      `# ${title}`,
      `- depends_on: ${needs}`,
      `## Goal\n\nBuild the ${title} part.`,
      `## Must have\n\n- ${must}`,
      '## Do not\n\n- Change what works.',
      `## Verify\n\n- ${stack.verify ?? 'The gates pass.'}\n`,
    ].join('\n\n'),
  );
  return prompts.join('\n');
}
