import { isUnder } from '../../files/paths';
import { hookMarks } from '../../git/hook-files';
import type { FileChange, RunRecord } from '../../model/record';
import { ROLES } from '../../model/roles';
import { pathChecks, unstatedPaths } from '../../verdict/checks/paths';
import type { StepOf } from '../plan/step';

/** Starts watching git's own hooks. The function that it answers with names those that have changed since. */
export async function watchHooks(root: string): Promise<() => Promise<string[]>> {
  const before = await hookMarks(root);
  return async () => {
    const after = await hookMarks(root);
    return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
  };
}

/** No snapshot shows a changed hook, so a later look at the same work takes it from the record. */
export function hooksChangedBy(record: RunRecord | undefined): string[] {
  return record?.unstated?.map(({ path }) => path).filter((path) => path.startsWith('.git/')) ?? [];
}

/** Holds what a writer changed against its paths. */
export async function judgePaths(step: StepOf<'write'>, changes: FileChange[], hooks: string[]) {
  const { role, bounds } = step.task.brief;
  const { allow = [], hints = [] } = bounds ?? {};
  const { accepted = [], state = [] } = step;
  const agents = changes.filter(({ by, byGate }) => by !== 'user' && !byGate);
  // Drafting a new prompt or page is what a writer of prose is for.
  const drafts = ROLES[role].card === 'implement' ? [] : agents.filter(({ status }) => status === 'added');
  const isDraft = (path: string) =>
    allow.length === 0 && isUnder(state, path) && drafts.some((each) => each.path === path);
  const unstated = await unstatedPaths(
    [...agents.filter(({ path }) => !isDraft(path)), ...[...new Set(hooks)].map((path) => ({ path, ignored: true }))],
    { allow, hints, state, companions: [...step.companions, ...accepted] },
  );
  return { unstated, checks: pathChecks(unstated, allow, accepted) };
}
