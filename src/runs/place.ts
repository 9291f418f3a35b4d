import { isAbsolute } from 'node:path';
import * as v from 'valibot';
import { backendById } from '../backends';
import type { Place } from '../backends/backend';
import { pathInside, realPath } from '../files/paths';
import { homeFolder } from '../files/state-folder';
import type { Denial } from '../git/denied';
import { isTracked } from '../git/git';
import { repositoryAround } from '../git/git-folder';
import { type Infer, optionalText, text } from '../model/schema';
import type { Project } from './project';

/** Where a job was asked for. The user's settings there go with it, to whichever checkout it runs in. */
export const ASKED_FROM = v.object({
  root: text,
  /** Relative to `root`. */
  folder: text,
  /** The agent that asked. It reads the verdict, so its deny rules count too. */
  caller: optionalText,
});
export type AskedFrom = Infer<typeof ASKED_FROM>;

type Checkout = Pick<Project, 'root' | 'env'>;

export function askedFrom({ root, cwd, caller }: { root: string; cwd: string; caller?: string }): AskedFrom {
  return { root, folder: pathInside(root, realPath(cwd)) ?? '', caller };
}

export function placeOf({ root, env }: Checkout, from?: AskedFrom): Place {
  const origins = [from?.root ?? root, root].flatMap((checkout) => [repositoryAround(checkout).home, checkout]);
  return { project: root, origins, startedIn: from?.folder, isTracked, env, platform: process.platform };
}

/** What any of these agents may not read, by the user's own settings for it. */
export function denialFor(checkout: Checkout, agents: { backend: string; from?: AskedFrom }[]): Denial {
  const all = agents
    .flatMap((agent) => (agent.from?.caller ? [agent, { ...agent, backend: agent.from.caller }] : [agent]))
    .map(({ backend, from }) => {
      const { name, settings } = backendById(backend);
      return { name, deniedBy: settings(placeOf(checkout, from)).deniedBy };
    });
  const denial: Denial = (path) => {
    for (const { name, deniedBy } of all) {
      const source = deniedBy?.(path);
      if (source) return `${name} may not read it, by ${shortened(checkout, source)}`;
    }
    return undefined;
  };
  denial.isEmpty = all.every(({ deniedBy }) => !deniedBy);
  return denial;
}

function shortened({ root, env }: Checkout, source: string): string {
  if (!isAbsolute(source)) return source;
  const inHome = pathInside(homeFolder(env), source);
  return pathInside(root, source) ?? (inHome ? `~/${inHome}` : source);
}
