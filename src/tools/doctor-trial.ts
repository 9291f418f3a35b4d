import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BACKENDS } from '../backends';
import { CHECK } from '../evidence/checks';
import { stateFolder } from '../files/state-folder';
import { makePrivateFolder, writeAtomic } from '../files/write';
import { git } from '../git/git';
import { followRun } from '../history/follow';
import { readRun } from '../history/read-run';
import { cancelRun } from '../jobs/cancel';
import { prepareReview } from '../jobs/review';
import { JUDGE } from '../jobs/setup/choose-judge';
import { type Context, type Origin, openContext } from '../jobs/setup/context';
import { startJob } from '../jobs/setup/start';
import { adviceFor, codeOf } from '../model/errors';
import type { Run } from '../model/run';
import { isToken } from '../routing/config';
import { backendNamed } from '../routing/route';
import { askedFrom, placeOf } from '../runs/place';
import { openProject } from '../runs/project';

export interface Trial {
  backend: string;
  /** It started, read the change, wrote nothing, and gave a verdict that we could read. */
  ok: boolean;
  /** A run's outcome, or `refused` when none started. */
  outcome: string;
  model?: string;
  confinement?: string;
  seconds: number;
  /** Why it did not work. */
  problem?: string;
}

const DEADLINE_SECONDS = 180;
const sample = (sign: string) => `/** Adds two numbers. */\nexports.sum = (a, b) => a ${sign} b;\n`;

/** A real review of one line in a scratch repository, which is removed afterwards. None of the user's code is sent. */
export async function trial(origin: Origin, name: string, signal?: AbortSignal): Promise<Trial> {
  const started = Date.now();
  const backend = backendNamed(name, BACKENDS)?.backend ?? name;
  const seconds = () => Math.round((Date.now() - started) / 1000);
  // Not in a temporary folder, which some sandboxes leave open.
  const folder = mkdtempSync(join(makePrivateFolder(join(stateFolder(origin.env), 'trials')), 'trial-'));
  const leftovers = [folder];
  try {
    const context = await scratchContext(origin, folder, backend);
    leftovers.push(context.store.folder);
    const job = await prepareReview(context, {
      target: context.git ? { kind: 'uncommitted' } : { kind: 'files', paths: ['sum.js'] },
      backends: [name],
      judge: JUDGE.off,
      timeoutSeconds: DEADLINE_SECONDS,
    });
    const id = await startJob(context, job);
    if (!(await followRun(context, id, { signal }))) await cancelRun(context, id);
    leftovers.push(...(context.store.read(id).exchanges ?? []));
    const run = await readRun(context, id);
    const { outcome, model, confinement } = run;
    const problem = problemOf(run);
    return { backend, ok: !problem, outcome, model, confinement, seconds: seconds(), problem };
  } catch (error) {
    if (['dismissed', 'usage'].includes(codeOf(error) ?? '')) throw error;
    return { backend, ok: false, outcome: 'refused', seconds: seconds(), problem: adviceFor(error, origin.wording) };
  } finally {
    for (const path of leftovers) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function scratchContext(origin: Origin, folder: string, backend: string): Promise<Context> {
  const user = await openContext(origin);
  const file = join(folder, 'sum.js');
  writeAtomic(file, sample('+'));
  try {
    const settings = ['user.name=trial', 'user.email=trial@localhost', 'commit.gpgsign=false'].flatMap((each) => [
      '-c',
      each,
    ]);
    for (const args of [
      ['init', '-q'],
      ['add', '-f', '.'],
      [...settings, 'commit', '-qm', 'Add sum'],
    ])
      await git(folder, args);
  } catch (error) {
    if (codeOf(error) !== 'no-git') throw error;
  }
  writeAtomic(file, sample('-'));
  const project = await openProject(folder, origin.env, origin.wording);
  const own = BACKENDS.find(({ id }) => id === backend)?.settings(placeOf(user, askedFrom(user)));
  // The trial uses the model and the gateway that a review of the user's project would.
  const models = isToken(own?.model) ? { [backend]: own.model, ...user.config.models } : user.config.models;
  return {
    ...user,
    ...project,
    cwd: project.root,
    askedFrom: own?.routedByProject ? askedFrom(user) : undefined,
    config: { ...user.config, models, settings: { ...user.config.settings, sendOutsideRules: false } },
  };
}

function problemOf({ outcome, failure, verdict, checks, reason }: Run): string | undefined {
  if (outcome !== 'reported') return failure?.message ?? reason;
  if (verdict?.decision === 'BLOCKED') return reason;
  const needed: string[] = [CHECK.readTheChange, CHECK.readOnly];
  return checks.find(({ name, result }) => needed.includes(name) && result !== 'passed')?.detail;
}
