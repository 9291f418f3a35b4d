import { posix } from 'node:path';
import { phaseKey, stemOf } from '../cockpit/base/names';
import type { QueuedSlice } from '../model/queue';

/** The slices that a user may mean by a prompt's path or name, a title or a run. The closest kind of match wins. */
export function slicesNamed<Slice extends QueuedSlice>(slices: Slice[], name: string): Slice[] {
  const path = posix.normalize(name.replaceAll('\\', '/'));
  const tests = [
    ({ prompt, runId }: Slice) => prompt === name || runId === name,
    ({ prompt }: Slice) => prompt.endsWith(`/${path}`),
    ({ prompt }: Slice) => phaseKey(stemOf(prompt)) === phaseKey(stemOf(path)),
    ({ title }: Slice) => title.toLowerCase() === name.toLowerCase(),
  ];
  return tests.map((test) => slices.filter(test)).find(({ length }) => length > 0) ?? [];
}
