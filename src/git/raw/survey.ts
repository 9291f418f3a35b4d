import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isUnder } from '../../files/paths';
import type { Env } from '../../model/agent';
import type { Disk } from '../disk';
import { git, splitNul } from '../git';
import { REASONS } from '../left-out';
import { runStatus } from '../listings';
import { withoutSlash } from '../scope';
import type { Skipped } from './manifest';

export interface Survey {
  tracked: string[];
  untracked: string[];
  /** Folders end in a slash. */
  ignored: string[];
  /** The folders that are repositories of their own. */
  nested: string[];
  skipped: Skipped[];
}

/** The paths that git knows of under `root`, with those of each nested repository as that repository sees them. */
export async function survey(root: string, disk: Disk, excluded: Set<string>, env?: Env): Promise<Survey> {
  const found: Survey = { tracked: [], untracked: [], ignored: [], nested: [], skipped: [] };

  async function visit(prefix: string, env?: Env): Promise<void> {
    const cwd = join(root, prefix);
    const [index, { records, unopened }] = await Promise.all([
      git(cwd, ['ls-files', '-z'], { env }),
      runStatus(cwd, ['--ignored=matching', '--ignore-submodules=all'], env),
    ]);
    const marked = (sign: string) => records.filter((each) => each[0] === sign).map((each) => prefix + each.slice(2));
    for (const path of marked('!')) found.ignored.push(path);
    for (const path of unopened) found.skipped.push({ path: prefix + path, reason: REASONS.unreadable });
    for (const path of new Set(splitNul(index))) await add(found.tracked, prefix + path);
    for (const path of marked('?')) await add(found.untracked, withoutSlash(path));
  }

  async function add(list: string[], path: string): Promise<void> {
    if (isUnder(excluded, path)) return;
    list.push(path);
    if (disk(path).kind !== 'folder' || !existsSync(join(root, path, '.git'))) return;
    found.nested.push(path);
    // Without the ceiling, git would answer for the outer repository when the inner one is broken.
    await visit(`${path}/`, { GIT_CEILING_DIRECTORIES: dirname(join(root, path)) }).catch(() => {
      found.skipped.push({ path, reason: 'a nested repository that git cannot open' });
    });
  }

  await visit('', env);
  return found;
}
