import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { requireIfPresent, writeJson } from '../../files/json';
import { renamePatiently } from '../../files/write';
import { digest } from '../../git/disk';
import type { Infer } from '../../model/schema';
import { dictionary, optionalText, text, texts } from '../../model/schema';
import type { Install } from '../../model/site';
import { FILE_KINDS } from '../../model/site';
import type { RunStore } from '../../runs/store';
import type { Session } from '../../session/session';

/** What the user has approved for a project's writing runs. It is kept outside the repository. */
const PROFILE = v.object({
  gates: texts,
  /** Other commands that the agent may run. */
  commands: texts,
  companions: texts,
  network: v.boolean(),
  /** Installs the dependencies in a workspace, in place of the install that we find. */
  setup: optionalText,
  /** Starts the app, for its pictures. */
  preview: optionalText,
  /** Which files are tests, where their paths do not tell. */
  kinds: v.optional(FILE_KINDS),
});
/** The `installs` are found in the project each time. Only their approval is kept. */
export type Profile = Infer<typeof PROFILE> & { installs?: Install[] };

/** Each command that was approved, with the package scripts that it ran at the time. */
const APPROVALS = dictionary(text);

const STORED_PROFILE = v.object({
  version: v.literal(1),
  ...PROFILE.entries,
  approved: APPROVALS,
  /** The same for each checkout, since two branches may run different scripts under one command. */
  approvedIn: v.optional(dictionary(APPROVALS)),
  /** Suggestions that the user took out, which are not made again. */
  declined: texts,
  /** The user has been offered the gates that 0.1 did not find. */
  offeredAll: v.optional(v.boolean()),
});
export type StoredProfile = Infer<typeof STORED_PROFILE>;

/**
 * The repository's profile. A worktree that had its own under 0.1 keeps it until it next approves something, so that
 * sharing never loosens one unseen, and lends it to a repository that has none.
 */
export function readProfile(store: RunStore, session: Session): StoredProfile | undefined {
  const paths = [store.folder, store.home, ...store.outposts].map((folder) => profilePath(folder, session));
  const path = paths.find(existsSync);
  return path === undefined ? undefined : profileAt(path);
}

function profileAt(path: string): StoredProfile | undefined {
  return requireIfPresent(path, STORED_PROFILE, "Correct it, or delete it and approve the project's commands again.");
}

/** Saves what the user has just seen and approved. `approved` adds to the earlier approvals. */
export function saveProfile(
  store: RunStore,
  session: Session,
  profile: Omit<StoredProfile, 'version' | 'approvedIn'>,
): void {
  const [shared, own] = [profilePath(store.home, session), profilePath(store.folder, session)];
  const [atHome, inForce] = [profileAt(shared), readProfile(store, session)];
  const [here, home] = [basename(store.folder), basename(store.home)];
  const before = { ...(atHome && { [home]: atHome.approved }), ...atHome?.approvedIn };
  const approved = { ...atHome?.approved, ...inForce?.approved, ...profile.approved };
  const approvedIn = { ...before, [here]: { ...approved, ...before[here], ...profile.approved } };
  store.claim();
  writeJson(shared, { ...profile, version: 1, approved, approvedIn } satisfies StoredProfile);
  if (own !== shared && existsSync(own)) renamePatiently(own, `${own}.unshared`);
}

/** Each cockpit of a repository has a profile of its own. */
function profilePath(folder: string, { inTree }: Session): string {
  return join(folder, 'profiles', `${digest(inTree('.'), 12)}.json`);
}
