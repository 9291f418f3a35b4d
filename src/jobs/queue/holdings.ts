// What would go with a slice's workspace. It is named first, and can be brought back afterwards.

import { ignoredMadeIn, KEPT_IN, keepCopies } from '../../engine/attempt/work';
import { givenTo } from '../../engine/workspace/use';
import type { QueuedSlice } from '../../model/queue';
import { oneLine } from '../../model/text';
import type { Project } from '../../runs/project';
import { keptAt } from '../../workspace/pool';
import { type Holdings, holdingsOf } from '../../workspace/uncommitted';

export interface SliceHoldings extends Omit<Holdings, 'rescue'> {
  /** Keeps it all. Answers with a commit that holds it, but for the ignored files, which are kept with the slice's run. */
  rescue(): Promise<string | undefined>;
}

/** The workspace also knows what the user has changed or committed in it by hand. */
export async function holdingsOfSlice(
  { root, store }: Project,
  job: string,
  slice: QueuedSlice,
): Promise<SliceHoldings> {
  const { prompt, title, base, runId = job } = slice;
  const checkout = slice.checkout && keptAt(store, job, prompt, slice.checkout);
  if (!checkout || !base)
    return { files: store.tryRead(runId)?.changedFiles ?? [], commits: [], rescue: async () => undefined };
  const clone = { checkout, project: root };
  const { files, commits, rescue } = await holdingsOf(clone, base);
  const ignored = await ignoredMadeIn(clone, (await givenTo(root)).copied);
  return {
    files: [...files, ...ignored],
    commits,
    async rescue() {
      await keepCopies(checkout, ignored, store.path(runId, KEPT_IN));
      return rescue(`Unfinished: ${oneLine(title, 60)}\n`);
    },
  };
}

export function wayBack(commit: string): string {
  return `"git branch NAME ${commit.slice(0, 12)}" brings it back, until git prunes it.`;
}
