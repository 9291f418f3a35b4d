import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BACKENDS, backendById } from '../backends';
import { probeBackend } from '../backends/probe';
import { homeFolder } from '../files/state-folder';
import { freeze } from '../git/freeze';
import { labelsOf, roleNamed } from '../jobs/role';
import { authorOf } from '../jobs/setup/authorship';
import { routeFor } from '../jobs/setup/choose-agent';
import { plannedJudge } from '../jobs/setup/choose-judge';
import { type Context, type Origin, requireFreeToLaunch } from '../jobs/setup/context';
import { locate, modelOfAlias } from '../jobs/setup/programs';
import { adviceFor, CockpitError } from '../model/errors';
import { isRole, ROLES, type Role } from '../model/roles';
import { type Author, findCaller } from '../routing/author';
import { configPath, isToken, loadConfig, type UserConfig } from '../routing/config';
import { modelAndEffort } from '../routing/route';
import { readSettings, type Settings } from '../routing/settings';
import { askedFrom, placeOf } from '../runs/place';
import { openProject, projectAt } from '../runs/project';
import { findSandbox, type Sandbox } from '../sandbox/find';
import type { Obstacle } from '../sandbox/obstacle';
import { type DiskUse, diskUse } from './disk-use';
import type { BackendHealth } from './doctor-backend';
import { faultsOf, healthOf, modelInUse } from './doctor-backend';
import type { Trial } from './doctor-trial';
import { trial } from './doctor-trial';

export interface Diagnosis {
  version: 1;
  ok: boolean;
  /** What stands in the way of a job, each with its next step. */
  problems: string[];
  project: { root: string; git: boolean; records: string };
  disk: DiskUse;
  config: { path: string; state: UserConfig['state'] | 'broken'; settings?: Settings; unknownSettings: string[] };
  /** What confines the code that we run: gates in a queue, experiments and proofs. */
  sandbox: Pick<Sandbox, 'kind'> & Partial<Obstacle>;
  caller?: string;
  author?: Author;
  backends: BackendHealth[];
  /** Empty while the config is broken, since no job starts then. */
  routes: RoleRoute[];
  /** The trial runs, when some were asked for. */
  trials?: Trial[];
}

export interface RoleRoute {
  /** A role, or one of the user's own labels. */
  role: string;
  kind: 'run' | 'self' | 'ask';
  reason: string;
  backend?: string;
  model?: string;
  effort?: string;
}

/** What is installed, what the config says and where each job would go. It calls no model, and opens its own context. */
export async function diagnose(origin: Origin): Promise<Diagnosis> {
  const { cwd, env } = origin;
  const problems = new Set<string>();
  const orProblem = async <T>(step: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await step();
    } catch (error) {
      problems.add(adviceFor(error, origin.wording));
      return undefined;
    }
  };

  await orProblem(() => requireFreeToLaunch(env));
  const loaded = await orProblem(() => loadConfig(env));
  const project = (await orProblem(() => openProject(cwd, env))) ?? projectAt({ root: cwd, git: false }, env);
  const config = loaded ?? blankConfig(configPath(env));
  const context: Context = {
    ...origin,
    ...project,
    config,
    caller: origin.caller ?? findCaller(env, BACKENDS, origin.ask.hasPerson),
  };
  const [author, backends] = await Promise.all([
    authorOfChanges(context),
    Promise.all(BACKENDS.map((backend) => healthOf(backend, context))),
  ]);

  const routes: RoleRoute[] = [];
  for (const wanted of loaded ? routable(loaded) : []) {
    const route = routeFor(context, { ...wanted, author });
    const role = wanted.label ?? wanted.role;
    if (route.kind === 'ask' && route.why === 'unusable')
      problems.add(`${route.reason}. Correct it in ${config.path}.`);
    const agent = route.kind === 'run' && (await orProblem(() => agentOf(route, context)));
    routes.push({
      role,
      kind: route.kind,
      reason: route.reason,
      ...(route.kind === 'run' && { backend: route.backend, ...agent }),
    });
  }
  await orProblem(() => plannedJudge(context, undefined, author?.family));
  for (const slip of config.slips(BACKENDS.flatMap(({ id, aliases }) => [id, ...Object.keys(aliases)])))
    problems.add(slip.message);
  if (config.state === 'missing') {
    problems.add(
      `$HARNESS_SUBAGENT_CONFIG names ${config.path}, which does not exist. Create it, or unset the variable.`,
    );
  }
  for (const problem of backendProblems(backends, routes, config)) problems.add(problem);
  const sandbox = findSandbox(env);
  if (sandbox.kind === 'none' && sandbox.remedy)
    problems.add(`Queues, experiments and proofs have no sandbox, since ${sandbox.why}. ${sandbox.remedy}`);

  return {
    version: 1,
    ok: problems.size === 0,
    problems: [...problems],
    project: { root: project.root, git: project.git, records: project.store.folder },
    disk: diskUse(project.store),
    config: {
      path: config.path,
      state: loaded?.state ?? 'broken',
      settings: loaded?.settings,
      unknownSettings: config.unknownSettings,
    },
    sandbox: sandbox.kind === 'none' ? sandbox : { kind: sandbox.kind },
    caller: context.caller,
    author,
    backends,
    routes,
  };
}

/** Adds a trial run of each named backend, or of each installed one. These do call a model. */
export async function withTrials(
  origin: Origin,
  diagnosis: Diagnosis,
  named: string[],
  watch: { onStart(backend: string): void; signal?: AbortSignal },
): Promise<Diagnosis> {
  const trials: Trial[] = [];
  const installed = diagnosis.backends.filter(({ path }) => path).map(({ id }) => id);
  for (const backend of new Set(named.length > 0 ? named : installed)) {
    if (watch.signal?.aborted) break;
    watch.onStart(backend);
    trials.push(await trial(origin, backend, watch.signal));
  }
  const failures = trials.flatMap(({ backend, problem }) =>
    problem ? `The trial run of ${backend} did not work. ${problem}` : [],
  );
  const problems = [...diagnosis.problems, ...failures];
  return { ...diagnosis, trials, problems, ok: problems.length === 0 };
}

/** The models to offer for a backend: the one that a run would use, then those that the installed CLI lists. */
export async function modelsOf(
  context: Pick<Context, 'env' | 'config'> & Partial<Context>,
  backendId: string,
): Promise<string[]> {
  const backend = backendById(backendId);
  const located = locate(backend, context);
  const listed = located.found ? (await probeBackend(backend, located, context.env)).models : [];
  const own = backend.settings(placeOf({ env: context.env, root: context.root ?? homeFolder(context.env) }));
  return [...new Set([modelInUse(backend, context, own).model, ...listed])].filter(isToken);
}

function agentOf(route: { backend: string; model?: string }, context: Context): Pick<RoleRoute, 'model' | 'effort'> {
  const backend = backendById(route.backend);
  const own = backend.settings(placeOf(context, askedFrom(context)));
  const { model = own.model, effort = own.effort } = modelAndEffort(
    backend,
    context.config,
    { model: modelOfAlias(backend, route.model, context) },
    own,
  );
  return { model, effort };
}

/** A fault in a backend that no job would go to is shown with that backend, and is no problem. */
function backendProblems(backends: BackendHealth[], routes: RoleRoute[], config: UserConfig): string[] {
  const installed = backends.filter(({ path }) => path);
  const routed = installed.filter(({ id }) => routes.some(({ backend }) => backend === id));
  const noneWorks = installed.every((backend) => faultsOf(backend).length > 0);
  return [
    ...(installed.length === 0
      ? ['No agent CLI is installed. Install one of those listed under "Not installed".']
      : []),
    ...backends
      .filter(({ id, path }) => !path && config.settings.paths[id])
      .map(({ id }) => config.fault('cockpit.paths', id, 'names no program that can be run').message),
    // One that is too old can never run, and a user who has it installed expects it to.
    ...installed
      .filter((backend) => noneWorks || routed.includes(backend) || backend.age === 'too-old')
      .flatMap(faultsOf),
  ];
}

/** Every role that the config can route, then the user's own labels. */
function routable(config: UserConfig): { role: Role; label?: string }[] {
  const roles = Object.keys(ROLES)
    .filter(isRole)
    .filter((role) => ROLES[role].keys.length > 0);
  return [...roles.map((role) => ({ role })), ...labelsOf(config).map((label) => roleNamed(label, config))];
}

/** The author that a review of the uncommitted changes would find. Without any, only the config and the editor tell. */
async function authorOfChanges(context: Context): Promise<Author | undefined> {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'cockpit-doctor-'));
    return authorOf(context, await freeze(context, { kind: 'uncommitted' }, join(folder, 'frozen')));
  } catch {
    return authorOf(context);
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

function blankConfig(path: string): UserConfig {
  const fault = () => new CockpitError('config', `${path} cannot be read.`);
  const tables = { defaults: {}, models: {}, effort: {}, settings: readSettings({}, fault).settings };
  return { path, state: 'absent', ...tables, unknownSettings: [], slips: () => [], fault };
}
