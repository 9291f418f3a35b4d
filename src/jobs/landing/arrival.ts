// What follows once a slice is on the user's branch, however it came there. All of it is safe to repeat.

import { join } from 'node:path';
import { stemOf } from '../../cockpit/base/names';
import { landedOf, writeLanded } from '../../history/landed';
import type { LandedSlice } from '../../model/landing';
import { inspectAt } from '../../queue/place';
import type { Standing } from '../../queue/standing';
import type { RunStore } from '../../runs/store';
import { runAfterClose } from '../../session/close';
import type { Context } from '../setup/context';
import { type Landing, offersRound } from './landing';
import { carryOpenSession } from './open-session';

/** Brings our note of what has landed in line with git: the user may have merged by hand, or taken a landing back. */
export function noteStanding(
  store: RunStore,
  landed: LandedSlice[],
  { landing, standing }: { landing: Landing; standing: Standing },
): void {
  // A round builds on this branch, and must not leave out what has only reached another.
  const isGone = ({ prompt, into }: LandedSlice) =>
    standing.unlanded.some((slice) => slice.prompt === prompt) && (into === landing.into || offersRound(landing));
  const kept = landed.filter((entry) => !isGone(entry));
  writeLanded(store, landing.run, withArrivals(kept, standing, landing));
}

/** Each is owed `after_close`, which runs once it is in the user's own checkout. */
export function noteArrivals(store: RunStore, standing: Standing, landing: Landing): LandedSlice[] {
  const entries = withArrivals(landedOf(store, landing.run), standing, landing);
  writeLanded(store, landing.run, entries);
  return entries;
}

/** Runs `after_close` for each session that is owed it, and checks the cockpit. */
export async function conclude(context: Context, standing: Standing, landing: Landing): Promise<Landing> {
  const { root, store } = context;
  const { place, arrived } = standing;
  const { run, commit = landing.from } = landing;
  const entries = noteArrivals(store, standing, landing);
  if (place)
    await carryOpenSession(
      context,
      run,
      place,
      arrived.flatMap(({ log }) => log ?? []),
    );
  let afterCloseFailure: string | undefined;
  for (const slice of arrived) {
    const entry = entries.find(({ prompt }) => prompt === slice.prompt);
    if (!entry?.owesAfterClose) continue;
    const logFile = slice.log;
    const session = place && logFile && { root: join(root, place.prefix), sessionId: stemOf(logFile), logFile };
    const failure = session && (await runAfterClose(context, session).catch(String));
    if (session && failure) {
      // The next session's output would replace that of the failure.
      afterCloseFailure = `${failure} Land again to rerun that command, from session ${session.sessionId} on.`;
      break;
    }
    entry.owesAfterClose = undefined;
    writeLanded(store, run, entries);
  }
  return { ...landing, commit, check: place && (await inspectAt(root, place)).check, afterCloseFailure };
}

function withArrivals(
  known: LandedSlice[],
  { arrived }: Standing,
  { into, from, commit = from }: Landing,
): LandedSlice[] {
  const fresh = arrived.filter((slice) => !known.some(({ prompt }) => prompt === slice.prompt));
  const at = new Date().toISOString();
  return [
    ...known,
    ...fresh.map(({ prompt, isLeftOut }) => ({ prompt, into, commit, at, owesAfterClose: true, isLeftOut })),
  ];
}
