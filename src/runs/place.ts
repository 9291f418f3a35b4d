import { isAbsolute, join } from 'node:path';
import * as v from 'valibot';
import { backendById } from '../backends';
import type { Place } from '../backends/backend';
import { beforeAndAfter } from '../backends/settings-files';
import { pathInside, realPath } from '../files/paths';
import { homeFolder } from '../files/state-folder';
import type { Denial } from '../git/denied';
import { committedText, isTracked } from '../git/git';
import { repositoryAround } from '../git/git-folder';
import { type Infer, optionalText, text, texts } from '../model/schema';
import type { Subject } from '../model/subject';
import type { Project } from './project';

/** Where a job was asked for. The user's settings there go with it, to whichever checkout it runs in. */
export const ASKED_FROM = v.object({
  root: text,
  /** Relative to `root`. */
  folder: text,
  /** The agent that asked. It reads the verdict, so its deny rules count too. */
  caller: optionalText,
  /** The agents' settings files that the change under review alters, and the commit that has them as they were. */
  altered: v.optional(v.object({ commit: text, files: texts })),
});
export type AskedFrom = Infer<typeof ASKED_FROM>;

type Checkout = Pick<Project, 'root' | 'env'>;

export function askedFrom({ root, cwd, caller }: { root: string; cwd: string; caller?: string }): AskedFrom {
  return { root, folder: pathInside(root, realPath(cwd)) ?? '', caller };
}

const SETTINGS_FILE =
  /(?:^|\/)(?:\.(?:claude|codex|cursor|factory|gemini|grok|opencode)\/[^/]+\.(?:jsonc?|toml)|\.(?:cursor|gemini)ignore|opencode\.jsonc?)$/;

/** The same, for a review of this subject. */
export function reviewing(from: AskedFrom, { base, files }: Subject): AskedFrom {
  const altered = files.map(({ path, oldPath }) => oldPath ?? path).filter((path) => SETTINGS_FILE.test(path));
  return base && altered.length > 0 ? { ...from, altered: { commit: base, files: altered } } : from;
}

export function placeOf({ root, env }: Checkout, from?: AskedFrom): Place {
  const origins = [from?.root ?? root, root].flatMap((checkout) => [repositoryAround(checkout).home, checkout]);
  const { commit = '', files = [] } = from?.altered ?? {};
  const altered = new Map(files.map((file) => [join(root, file), committedText(root, commit, file) ?? '']));
  return { project: root, origins, startedIn: from?.folder, isTracked, altered, env, platform: process.platform };
}

/** What any of these agents may not read, by the user's own settings for it. */
export function denialFor(checkout: Checkout, agents: { backend: string; from?: AskedFrom }[]): Denial {
  const all = agents
    .flatMap((agent) => (agent.from?.caller ? [agent, { ...agent, backend: agent.from.caller }] : [agent]))
    .flatMap(({ backend, from }) => {
      const { name, settings } = backendById(backend);
      return beforeAndAfter(placeOf(checkout, from))
        .toReversed()
        .map((place) => ({ name, deniedBy: settings(place).deniedBy }));
    });
  const denial: Denial = (path) => {
    for (const { name, deniedBy } of all) {
      const source = deniedBy?.(path);
      if (source) return `${name} may not read it, because of a rule in ${shortened(checkout, source)}`;
    }
    return undefined;
  };
  denial.isEmpty = all.every(({ deniedBy }) => !deniedBy);
  denial.patterns = all.flatMap(({ deniedBy }) => deniedBy?.rules ?? []).filter(({ exception }) => !exception);
  return denial;
}

function shortened({ root, env }: Checkout, source: string): string {
  if (!isAbsolute(source)) return source;
  const inHome = pathInside(homeFolder(env), source);
  return pathInside(root, source) ?? (inHome ? `~/${inHome}` : source);
}
