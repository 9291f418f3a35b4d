import { existsSync, rmSync, utimesSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as v from 'valibot';
import { pathInside } from '../../files/paths';
import { renamePatiently } from '../../files/write';
import type { Infer } from '../../model/schema';
import { optionalText, text } from '../../model/schema';
import { PATH_AND_REASON } from '../../model/subject';
import { diskAt } from '../disk';
import { git, splitNul, tryGit } from '../git';
import { foldCrowds, REASONS } from '../left-out';
import { readTree } from '../listings';
import { blobSizes, copyIndexFile, type GitPlace, updateIndex, withIndex, writeTree } from '../objects';
import { headOf } from '../repository';
import { withoutSlash } from '../scope';
import { chooseFiles, type EarlierScope } from './coverage';
import { mendingStore, readingStore } from './damage';
import { sortIgnored } from './ignored';
import { type Manifest, readManifest, saveManifest } from './manifest';
import { cachedIndex, repositoryOf, storeWorkspace, writeAttributes } from './repository';
import { usingStore } from './store';
import { survey } from './survey';

/** The working tree's files, byte for byte. Plain data: the content itself stays in the store. */
export const RAW_SNAPSHOT = v.object({
  id: text,
  takenAt: text,
  head: optionalText,
  branch: optionalText,
  /** The top of the stash. */
  stash: optionalText,
  /** What cannot be restored, apart from the ignored files that it passes over. */
  notCovered: v.array(PATH_AND_REASON),
});
export type RawSnapshot = Infer<typeof RAW_SNAPSHOT>;

/** With `earlier`, the snapshot covers what that one covered, whatever has happened to the ignore rules since. */
export function takeSnapshot(root: string, store: string, earlier?: RawSnapshot): Promise<RawSnapshot> {
  return usingStore(store, async (scratch) => {
    const takenAt = new Date().toISOString();
    const inGit = existsSync(join(root, '.git'));
    const previous = earlier && readManifest(store, earlier.id);
    const manifest = await mendingStore(store, () => record(root, store, { scratch, inGit, previous }));
    const notCovered = foldCrowds(manifest.skipped.map(({ path, reason }) => ({ path, reason })));
    return { id: saveManifest(store, manifest), takenAt, ...(inGit && (await refsOf(root))), notCovered };
  });
}

async function record(
  root: string,
  store: string,
  { scratch, inGit, previous }: { scratch: string; inGit: boolean; previous?: Manifest },
): Promise<Manifest> {
  const workspace = storeWorkspace(store, root);
  const disk = diskAt(root);
  const ownFolder = pathInside(root, resolve(store));
  const excluded = new Set([...(previous?.excluded.map(withoutSlash) ?? []), ...(ownFolder ? [ownFolder] : [])]);
  // A folder without git is listed through the store, which still honours its .gitignore files.
  const lister = inGit ? undefined : withIndex(workspace, join(scratch, 'none')).env;
  const [found, earlier] = await Promise.all([survey(root, disk, excluded, lister), scopeAfter(store, previous)]);
  const { kept, passedOver } = sortIgnored(root, disk, found.ignored, excluded);
  const { files, skipped, missing } = chooseFiles(
    { ...found, untracked: [...found.untracked, ...kept] },
    disk,
    earlier,
  );

  const paths = files.map(({ path }) => path);
  if (existsSync(join(repositoryOf(store), 'HEAD'))) writeAttributes(repositoryOf(store));
  const cache = cachedIndex(store);
  // The second attempt starts from nothing, which gets past a damaged cache and a file that changed its kind midway.
  const { tree, stored } = await storeFiles(workspace, paths, join(scratch, 'index'), cache, true).catch(() =>
    storeFiles(workspace, paths, join(scratch, 'fresh'), cache, false),
  );
  if (!previous) await requireCopies(workspace, tree);
  for (const path of paths) {
    // Git refuses a few names without failing.
    if (!stored.has(path) && disk(path).kind !== 'absent') skipped.push({ path, reason: REASONS.name });
  }
  const modes = files.flatMap(({ path, mode }): Manifest['modes'] =>
    mode === undefined || mode === 0o644 || mode === 0o755 ? [] : [[path, mode]],
  );
  // A file that was in plain sight at the start does not leave the diff by being ignored later.
  const isShown = new Set(found.untracked);
  const stillIgnored = previous?.keptIgnored.filter((path) => !isShown.has(path)) ?? [];
  const keptIgnored = [...new Set([...stillIgnored, ...kept.filter((path) => !earlier.paths.has(path))])];
  return {
    tree,
    modes,
    keptIgnored,
    nested: found.nested,
    ignored: passedOver,
    excluded: previous?.excluded ?? passedOver,
    missing,
    skipped,
  };
}

async function scopeAfter(store: string, previous?: Manifest): Promise<EarlierScope> {
  if (!previous) return { paths: new Set(), skipped: [] };
  const { cwd, env } = storeWorkspace(store);
  const held = (await readingStore(store, () => readTree(cwd, previous.tree, env))).map(({ path }) => path);
  return { paths: new Set([...held, ...previous.missing]), skipped: previous.skipped };
}

/** Works on an index of its own, so that two snapshots never wait for each other. */
async function storeFiles(base: GitPlace, paths: string[], index: string, cache: string, useCache: boolean) {
  const started = Math.floor(Date.now() / 1000) - 1;
  const workspace = withIndex(base, index);
  const indexed = async () => splitNul(await git(workspace.cwd, ['ls-files', '-z'], workspace));
  rmSync(index, { force: true });
  if (useCache) copyIndexFile(cache, index);
  const wanted = new Set(paths);
  await updateIndex(
    workspace,
    ['--force-remove', '--stdin'],
    (await indexed()).filter((path) => !wanted.has(path)),
  );
  await updateIndex(workspace, ['--add', '--remove', '--replace', '--stdin'], paths);
  const [tree, stored] = await Promise.all([writeTree(workspace), indexed()]);
  if (existsSync(index)) {
    // Git reads a file again unless it is older than the index, so an edit made during this snapshot is seen next time.
    utimesSync(index, started, started);
    renamePatiently(index, cache);
  }
  return { tree, stored: new Set(stored) };
}

/** An undo depends on the first snapshot of a series, so it must not trust a copy that an earlier one made. */
async function requireCopies(workspace: GitPlace, tree: string): Promise<void> {
  const entries = await readTree(workspace.cwd, tree, workspace.env);
  await blobSizes(
    workspace,
    entries.map(({ id }) => id),
  );
}

async function refsOf(root: string): Promise<Pick<RawSnapshot, 'head' | 'branch' | 'stash'>> {
  const [{ commit, branch }, stash] = await Promise.all([
    headOf(root),
    tryGit(root, ['rev-parse', '--quiet', '--verify', 'refs/stash']),
  ]);
  return { head: commit, branch, stash };
}
