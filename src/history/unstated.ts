import type { Subject } from '../model/subject';
import type { RunStore } from '../runs/store';
import { recentRecords } from './recent';
import { markFiles } from './staleness';

/** The files under review that a writer changed though its task did not name them, while they are as it left them. */
export function unstatedIn(store: RunStore, root: string, { files }: Subject): string[] {
  const waiting = new Set(files.map(({ path }) => path));
  const found = recentRecords(store).flatMap(({ changedFiles, unstated = [], written }) => {
    const paths = unstated.map(({ path }) => path).filter((path) => waiting.has(path));
    // Only the last writer of a file speaks for it.
    for (const path of changedFiles) waiting.delete(path);
    const now = markFiles(root, paths);
    return paths.filter((path) => !written || written[path] === now[path]);
  });
  return [...new Set(found)];
}
