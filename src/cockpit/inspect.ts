import { tryGit } from '../git/git';
import { CockpitError } from '../model/errors';
import type { Cockpit, CockpitLocation } from './base/model';
import { checkCockpit, UNTRUSTED } from './check/check';
import type { CheckResult } from './check/finding';
import { findCockpit } from './find';
import { commitSource } from './git/commit-source';
import { type History, type HistoryOptions, type NoHistory, readHistory } from './git/history';
import { repositoryOf } from './git/queries';
import { type ReadOptions, readCockpit } from './read/cockpit';

export interface Inspection {
  cockpit: Cockpit;
  history: History | NoHistory;
  check: CheckResult;
}

export interface InspectOptions extends HistoryOptions, Pick<ReadOptions, 'cache' | 'source'> {
  /** False for a folder that is not trusted: no process starts, and the git rules read "not run". */
  trusted?: boolean | undefined;
}

/** Reads a cockpit and checks it. */
export async function inspectCockpit(location: CockpitLocation, options: InspectOptions = {}): Promise<Inspection> {
  let asked: Promise<History | NoHistory> = Promise.resolve(UNTRUSTED);
  const cockpit = await readCockpit(location, {
    ...options,
    onState(state) {
      if (options.trusted !== false) asked = readHistory(location, state, options);
    },
  });
  const history = await asked;
  return { cockpit, history, check: checkCockpit(cockpit, history) };
}

/** Judges the cockpit that a commit holds, whatever the working tree says. */
export async function inspectCommit(startDir: string, revision: string): Promise<Inspection> {
  const { root } = findCockpit(startDir) ?? { root: startDir };
  const repository = await repositoryOf(root);
  if ('absent' in repository) throw new CockpitError('no-git', `Cannot check "${revision}": ${repository.absent}.`);
  const commit = await tryGit(root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
  if (!commit)
    throw new CockpitError('not-found', `"${revision}" is not a commit here. Name a branch, tag or commit id.`);
  const source = await commitSource(root, repository.prefix, commit);
  const holds = (name: string) => ['cockpit', 'casp'].find((each) => source.kind(`${each}/${name}`));
  const folder = holds('now.md') ?? holds('state.json');
  if (!folder)
    throw new CockpitError('no-cockpit', `${revision} holds no cockpit. Commit it first, or check the working tree.`);
  return inspectCockpit({ root, folder }, { source, commit });
}
