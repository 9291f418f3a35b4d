import { expect } from 'vitest';
import { reviews } from '../jobs/writing/support';
import { contentsOf, edits, SANDBOXES, userOf } from '../proof/support';
import { done } from '../support/reports.mjs';
import { evening, openStack, slicesOf, UNTESTED } from './evening';

/** The night of a stack, with stand-ins for the writer and the reviewer. */
export async function standInNight(unopened, sandbox = SANDBOXES[0]) {
  const stack = await openStack(unopened);
  const byBrief = Object.fromEntries(slicesOf(stack).map(({ must, files }) => [must, [[...edits(files), done()]]]));
  const { env } = userOf({ claude: [{ byBrief }], codex: reviews() }, sandbox);
  await night(stack, await evening(stack, env), sandbox === SANDBOXES[0] ? [] : ['--allow-unconfined']);
}

/** Runs the queue with default settings and lands it, and asserts what must hold for every stack. */
export async function night(stack, user, flags = []) {
  const { project, sh, run } = user;
  const before = await belongings(stack, user);

  const { json: queue } = await run('queue', 'run', '--yes', '--trust-gates', ...flags, '--json');
  expect.soft(differences(before, await belongings(stack, user)), "what changed of the user's").toEqual([]);
  expect(queue.error).toBeUndefined();
  const sliceOf = (name) => queue.slices.find(({ title }) => title === name);
  const reasons = queue.slices.map(({ title, reason }) => `${title}: ${reason}`).join('\n');
  expect(Object.fromEntries(queue.slices.map(({ title, result }) => [title, result])), reasons).toEqual({
    ...Object.fromEntries(stack.slices.map(({ title }) => [title, 'shipped'])),
    [UNTESTED]: 'parked',
  });

  const checksOf = async (title) => (await run('runs', 'show', sliceOf(title).runId, '--json')).json.checks;
  const resultOf = (checks, wanted) => checks.find(({ name }) => name === wanted)?.result;
  expect.soft(resultOf(await checksOf(UNTESTED), 'tests-notice'), reasons).toBe('failed');
  for (const slice of stack.slices) {
    const { runId, workCommit } = sliceOf(slice.title);
    const checks = await checksOf(slice.title);
    const passed = checks.filter(({ name, result }) => name === 'gate' && result === 'passed');
    for (const gate of stack.gates) expect.soft(passed.map(({ detail }) => detail).join('\n')).toContain(gate);
    expect.soft(resultOf(checks, 'tests-notice'), slice.title).toBe('passed');
    const committed = project.git('show', '--name-only', '--format=', workCommit).split('\n');
    expect.soft(committed.sort(), slice.title).toEqual([...Object.keys(slice.files), ...(slice.makes ?? [])].sort());
    // Neither the prompt, the report nor a file's name holds the package's name.
    if (slice.package) expect.soft((await run('runs', 'show', runId)).stdout).toContain(slice.package);
  }

  const landing = await run('queue', 'land', '--yes');
  expect(landing.code, landing.stdout + landing.stderr).toBe(0);
  const landed = Object.assign({}, ...stack.slices.map(({ files }) => files));
  for (const [file, content] of Object.entries(landed)) expect.soft(project.read(file), file).toBe(content);
  for (const file of Object.keys(stack.untested))
    expect.soft(project.has(file) ? project.read(file) : undefined, file).toBe(stack.files[file]);
  expect.soft(stashOf(project)).toBe(before.stash);

  for (const line of [stack.install, ...stack.gates]) await sh(line);
  // The install found the lockfile up to date, and the unfinished work is still there.
  expect(await sh('git status --porcelain')).toBe(' M README.md\n?? notes.txt');
  return queue;
}

const stashOf = (project) => project.git('stash', 'list', '--format=%H %gs');

/** Of `.git`, the queue may add objects and its branch. The index is read through git, which refreshes its file. */
async function belongings(stack, { project, sh }) {
  const isGits = (file) => /^\/(?!config$|HEAD$|hooks\/|info\/)/.test(file.split(project.at('.git'))[1] ?? '');
  return {
    ...Object.fromEntries(Object.entries(contentsOf(project.root)).filter(([file]) => !isGits(file))),
    ...(stack.packagesAt && contentsOf(await sh(stack.packagesAt))),
    stash: stashOf(project),
    index: project.git('ls-files', '--stage'),
    branch: project.git('rev-parse', 'main'),
  };
}

const differences = (before, after) =>
  Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
