import fs from 'node:fs';
import path from 'node:path';
import { planClose } from '../../src/cockpit/close/plan';
import { applyEdit } from '../../src/cockpit/edit/edit';
import { parsePlan, planEdit } from '../../src/cockpit/edit/planned-slices';
import { landQueue } from '../../src/jobs/landing/land';
import { openContext } from '../../src/jobs/setup/context';
import { newRecord } from '../../src/runs/store';
import { finishClose, prepareClose } from '../../src/session/close-cockpit';
import { healthy, plannedSlice, withCockpit } from '../cockpit/project';
import { folder, scratch } from '../support/sandbox';
import { standIn } from '../support/stand-in';

export const BRANCH = 'cockpit/queue';
export const lines = (changes = {}) =>
  Array.from({ length: 30 }, (_, at) => `${changes[at] ?? `line ${at}`}\n`).join('');

export async function plan(project, ...titles) {
  const slices = parsePlan(titles.map((title) => plannedSlice(title, 'depends_on: none')).join('\n'));
  applyEdit(await planEdit(await project.model(), slices, 'plan'));
}

export async function close(project, env, files, given = {}) {
  project.write(files);
  const { cockpit, draft } = await prepareClose(project.location, { env, given });
  return finishClose(await planClose(cockpit, draft), { env });
}

async function ship(checkout, env, files, work = (_checkout) => {}) {
  const { file, title } = (await checkout.model()).nextSlice;
  work(checkout);
  const { sessionId, logFile } = await close(checkout, env, files, { shipped: true });
  const [workCommit, tip] = checkout.git('rev-parse', 'HEAD^', 'HEAD').split('\n');
  const standing = { needs: [], stage: 'done', result: 'shipped', reason: '' };
  return { prompt: file, title, ...standing, workCommit, tip, sessionId, logFile };
}

async function inCheckout(project, args, work) {
  const checkout = withCockpit(folder({}, path.join(scratch('queue'), 'checkout')));
  project.git('worktree', 'add', '-q', checkout.root, ...args);
  const result = await work(checkout);
  project.git('worktree', 'remove', '--force', checkout.root);
  return result;
}

const BETA = { 'src/beta.js': 'beta\n' };

async function makeOriginal(env) {
  const project = healthy();
  project.commit('Code', { 'src/long.js': lines(), 'notes.txt': lines(), '.gitignore': '*.local\n' });
  await close(project, env, {}, { prompt: '', shipped: false });
  await plan(project, 'Alpha', 'Beta', 'Gamma');
  return inCheckout(project, ['-b', BRANCH], async (checkout) => {
    const base = checkout.git('rev-parse', 'HEAD');
    for (const name of ['cockpit', 'docs']) fs.cpSync(project.at(name), checkout.at(name), { recursive: true });
    const promptCommits = [checkout.commit('Queue the prompts')];
    const slices = [];
    for (const files of [{ 'src/two.js': '2\n' }, { 'src/long.js': lines({ 2: 'alpha' }) }, BETA])
      slices.push(await ship(checkout, env, files));
    return { root: project.root, base, promptCommits, slices };
  });
}
let original: ReturnType<typeof makeOriginal> | undefined;

/**
 * A project with a queue that has shipped phase-2, Alpha and Beta, made with real closes and no agent. The prompts of
 * Alpha, Beta and Gamma are uncommitted, and so are the branch's first commit. `work` may change the last slice.
 */
export async function queued(work?) {
  const [project, user] = [withCockpit(folder()), standIn({})];
  original ??= makeOriginal(user.env);
  const { root, base, promptCommits, slices: shipped } = await original;
  fs.cpSync(root, project.root, { recursive: true });
  project.git('status');
  const slices = [...shipped];
  if (work)
    slices[2] = await inCheckout(project, ['-B', BRANCH, slices[1].tip], (checkout) =>
      ship(checkout, user.env, BETA, work),
    );

  const told = [];
  const contextWith = (confirm = async (_question) => true, dryRun = false) =>
    openContext({
      cwd: project.root,
      env: user.env,
      dryRun,
      ask: { interactive: true, confirm, tell: (text) => told.push(text) },
    });
  const { store } = await contextWith();
  const id = store.reserve();
  fs.mkdirSync(store.path(id, 'queue'));
  const queue = { base, from: 'main', cockpit: { project: '', folder: 'cockpit' }, promptCommits, begun: true };
  const facts = { role: 'queue', asked: 'Run the queue', outcome: 'reported', endedAt: new Date().toISOString() };
  store.write(
    newRecord({ id, job: id, runner: { pid: 0, started: '', scope: '' }, ...facts, branch: BRANCH, slices, queue }),
  );
  const land = async (request = {}, ...answering) => landQueue(await contextWith(...answering), request);
  return { project, user, id, slices, store, land, told };
}

/** All that a landing may change, byte for byte. */
export function stateOf({ git, at }) {
  const files = git('ls-files', '-z', '--cached', '--others').split('\0').filter(Boolean).sort();
  return {
    refs: git('for-each-ref') + git('rev-parse', 'HEAD') + git('worktree', 'list'),
    index: git('ls-files', '--stage', '-v'),
    files: files.map((file) => [
      file,
      fs.statSync(at(file), { throwIfNoEntry: false })?.isFile() && fs.readFileSync(at(file), 'latin1'),
    ]),
  };
}

export const status = ({ git }) => git('status', '--porcelain', '--branch', '-uall').split('\n').slice(1);

export const commitOnly = (project, files, ...args) => {
  project.write(files);
  project.git('add', ...Object.keys(files));
  project.git('commit', '-qm', 'Mine', ...args, ...Object.keys(files));
};
