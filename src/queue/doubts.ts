// Files that are committed only once the user has allowed them by name.

import { readlinkSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { likelySecrets } from '../cockpit/close/left-out';
import { pathMatcher } from '../evidence/paths';
import { pathInside } from '../files/paths';
import { diskAt } from '../git/disk';
import { isImageOrFont } from '../model/file-kinds';
import { someOf } from '../model/text';
import type { Bench } from './bench';

export async function pathsInDoubt(
  { place: { root }, notes }: Bench,
  files: string[],
  unread: string[],
): Promise<{ obstacle: string; toAllow: string[] } | undefined> {
  const allow = notes.told?.allow ?? [];
  // Beside code these need no word at all, so a folder or a pattern will do for them.
  const isCovered = await pathMatcher(allow);
  const waiting = unread.filter((path) => !(isImageOrFont(path) && isCovered(path)));
  const doubts = [
    { doubt: 'A new file may hold a secret', paths: await likelySecrets(root, files) },
    { doubt: 'A symbolic link would point somewhere else in your own checkout', paths: linksLeadingOut(root, files) },
    { doubt: 'The slice changed nothing that a reviewer can read', paths: waiting },
  ]
    .map(({ doubt, paths }) => ({ doubt, paths: paths.filter((path) => !allow.includes(path)) }))
    .filter(({ paths }) => paths.length > 0);
  if (doubts.length === 0) return undefined;
  const sentences = doubts.map(
    ({ doubt, paths }) => `${doubt}. If you want that committed, allow each file by its exact path: ${someOf(paths)}.`,
  );
  return { obstacle: sentences.join(' '), toAllow: [...new Set(doubts.flatMap(({ paths }) => paths))] };
}

/** The gates pass beside such a link only here, since the checkout lies in another place and is removed. */
function linksLeadingOut(root: string, files: string[]): string[] {
  const disk = diskAt(root);
  return files.filter((path) => {
    const target = disk(path).kind === 'link' && readlinkSync(join(root, path));
    return target && (isAbsolute(target) || pathInside(root, join(root, path, '..', target)) === undefined);
  });
}
