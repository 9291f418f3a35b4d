import { pathChecks, unstatedPaths } from '../../evidence/paths';
import { isUnder } from '../../files/paths';
import { type FileChange, isAgents, type RunRecord } from '../../model/record';
import { ROLES } from '../../model/roles';
import type { Attempt } from '../plan/attempt';

/** What a run answers for beyond its measured changes: git's hooks, and what earlier writers left for the user to accept. */
export function pathsBeyond({ changedHooks = [], unstated = [], changes = [] }: RunRecord): string[] {
  const own = new Set(changes.filter(isAgents).map(({ path }) => path));
  return [...changedHooks, ...unstated.map(({ path }) => path).filter((path) => !own.has(path))];
}

/** Holds what a writer changed against its paths. Those `beyond` its changes count only where they are guarded. */
export async function judgePaths(attempt: Attempt, changes: FileChange[], beyond: string[]) {
  const { role, bounds } = attempt.task.brief;
  const { allow = [], hints = [] } = bounds ?? {};
  const { accepted = [] } = attempt;
  // A writer has no business in the cockpit's own folders, unless they are stated.
  const state = attempt.gates.except;
  const agents = changes.filter(isAgents);
  // Drafting a new prompt or page is what a writer of prose is for.
  const drafts = ROLES[role].card === 'implement' ? [] : agents.filter(({ status }) => status === 'added');
  const isDraft = (path: string) =>
    allow.length === 0 && isUnder(state, path) && drafts.some((each) => each.path === path);
  const companions = [...attempt.companions, ...accepted];
  const own = await unstatedPaths(
    agents.filter(({ path }) => !isDraft(path)),
    { allow, hints, state, companions },
  );
  const others = await unstatedPaths(
    [...new Set(beyond)].filter((path) => !own.some((each) => each.path === path)).map((path) => ({ path })),
    { allow: [], hints: [], state, companions: [...allow, ...companions] },
  );
  const unstated = [...own, ...others];
  return { unstated, checks: pathChecks(unstated, allow, accepted) };
}
