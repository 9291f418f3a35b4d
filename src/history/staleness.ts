import { contentMark, diskAt } from '../git/disk';
import { staleFiles } from '../git/stale';
import { fingerprint } from '../git/tree-state';
import type { RunRecord } from '../model/record';
import { kindOf } from '../model/roles';
import type { Project } from '../runs/project';

export interface Staleness {
  stale: boolean;
  staleFiles: string[];
}

/** Answers whether runs still describe what is there now, asking git once for all that share a question. */
export function stalenessReader(project: Project): (record: RunRecord) => Promise<Staleness> {
  const fingerprints = new Map<string, Promise<string>>();
  const subjects = new Map<string, Promise<string[]>>();
  const once = <T>(cache: Map<string, Promise<T>>, key: string, ask: () => Promise<T>) => {
    const answer = cache.get(key) ?? ask();
    cache.set(key, answer);
    return answer;
  };
  const of = (files: string[]) => ({ stale: files.length > 0, staleFiles: files });

  async function read(record: RunRecord): Promise<Staleness> {
    const { id, role, subject, frozenIn, written, gatedTree, outcome, checkout = project.root } = record;
    // What happens to the user's files says nothing of work that was done elsewhere.
    if (outcome !== 'reported' || checkout !== project.root) return of([]);
    if (written) return of(writtenFilesChanged(project.root, written));
    if (gatedTree) {
      const now = await once(fingerprints, gatedTree.except.join('\0'), () =>
        fingerprint(project.root, gatedTree.except),
      );
      return { stale: now !== gatedTree.fingerprint, staleFiles: [] };
    }
    return of(
      subject && kindOf(role) !== 'write'
        ? await once(subjects, frozenIn ?? id, () => staleFiles(project, subject))
        : [],
    );
  }
  // What cannot be shown to be fresh is not fresh.
  return (record) => read(record).catch(() => ({ stale: true, staleFiles: [] }));
}

/** The content of files as they are now, for telling later whether they have changed. */
export function markFiles(root: string, paths: string[]): Record<string, string | null> {
  const disk = diskAt(root);
  return Object.fromEntries(paths.map((path) => [path, contentMark(root, path, disk(path)) ?? null]));
}

export function writtenFilesChanged(root: string, written: Record<string, string | null>): string[] {
  const now = markFiles(root, Object.keys(written));
  return Object.keys(written).filter((path) => now[path] !== written[path]);
}
