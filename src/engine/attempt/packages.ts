// A writer adds a package by editing a manifest. We install it when the turn has ended.

import { basename, join } from 'node:path';
import { CHECK, failed, notRun, passed } from '../../evidence/checks';
import { whatItRuns } from '../../evidence/gates-intact';
import { pathMatcher } from '../../evidence/paths';
import { isUnder } from '../../files/paths';
import { readText } from '../../files/read';
import { committedText } from '../../git/git';
import { isLockfile } from '../../model/file-kinds';
import type { Check } from '../../model/finding';
import { installsAnything, NODE_MANAGERS, type Site } from '../../model/site';
import { someOf } from '../../model/text';
import { type Need, provideDependencies } from '../../workspace/dependencies';
import { installScriptText } from '../../workspace/installs';
import { isInstallInput, isManifest, packageChanges, steersInstall } from '../../workspace/manifests';
import type { Workspace } from '../../workspace/workspace';
import type { Away } from '../steps/scope';

const MOST_NAMED = 20;

/** The gates of these fetch nothing, and build with what the manifest says or not at all. */
const READS_ITS_MANIFEST = /^(?:Cargo\.(?:toml|lock)|go(?:\.work)?\.(?:mod|sum))$/;
const SERVED_BY: [RegExp, readonly string[]][] = [
  [/^(?:package.*\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|(?:yarn|bun)\.lockb?)$/, NODE_MANAGERS],
  [/^(?:pyproject\.toml|(?:uv|poetry)\.lock)$/, ['uv', 'poetry']],
];

/** Brings the slice's workspace in line with its work. No gate runs on work for which a check here does not pass. */
export async function installWork(
  workspace: Workspace,
  { base, given, accepted = [] }: Pick<Away, 'base' | 'given'> & { accepted?: string[] },
  changed: string[],
  run: Need['run'],
): Promise<Check[]> {
  const { checkout, site } = workspace;
  const sides = (path: string) =>
    [committedText(checkout, base, path) ?? '', readText(join(checkout, path))?.text ?? ''] as const;
  const isAccepted = changed.length > 0 ? await pathMatcher(accepted) : () => true;
  const guarded = installsAnything(site)
    ? installCodeAmong(site, changed, sides).filter((path) => !isAccepted(path))
    : [];
  if (guarded.length > 0) {
    const detail = `the writer changed code that runs during the install (${someOf(guarded)}), so nothing was installed or tested`;
    return [{ ...failed(CHECK.gatesIntact, detail), files: guarded }];
  }

  const manifests = changed.filter(isManifest).map((path) => ({ path, changes: packageChanges(path, ...sides(path)) }));
  const named = someOf([...new Set(manifests.flatMap(({ changes }) => changes))], MOST_NAMED);
  const { ignored, copied } = await given();
  const relocks = changed.some(isManifest);
  const ran = await provideDependencies(workspace, {
    ignored,
    run,
    relocks,
    untracked: [...copied, ...changed.filter(isInstallInput)],
  });
  const broken = ran.find(({ result }) => result !== 'passed');
  if (broken) {
    const detail = [`the writer's packages could not be installed: ${broken.detail}`, broken.output]
      .filter(Boolean)
      .join('\n');
    return [{ name: CHECK.packages, result: broken.result, detail }];
  }
  const asking = [
    ...manifests.flatMap(({ path, changes }) => (changes.length > 0 ? path : [])),
    ...changed.filter(isLockfile),
  ];
  const uninstalled = asking.filter((path) => !isInstalled(site, path) && !isAccepted(path));
  if (uninstalled.length === 0) return named ? [passed(CHECK.packages, named)] : [];
  const detail = `the writer changed the packages in ${someOf(uninstalled)}${named && ` (${named})`}, but no install command is approved for them, so nothing was tested`;
  return [{ ...notRun(CHECK.packages, detail), files: uninstalled }];
}

/** Whether a change to this manifest or lockfile reaches what the gates load. */
export function isInstalled({ setup, installs = [] }: Pick<Site, 'setup' | 'installs'>, path: string): boolean {
  const managers = SERVED_BY.find(([name]) => name.test(basename(path)))?.[1] ?? [];
  return (
    setup !== undefined ||
    READS_ITS_MANIFEST.test(basename(path)) ||
    installs.some(({ manager, folder }) => managers.includes(manager) && (folder === '.' || isUnder([folder], path)))
  );
}

/** An install has the network and the user's logins for registries, which a writer has not. */
function installCodeAmong(site: Site, changed: string[], sides: (path: string) => readonly [string, string]): string[] {
  if (changed.length === 0) return [];
  const manifests = [site.folder, ...(site.installs ?? []).map(({ folder }) => folder)].map((folder) =>
    folder && folder !== '.' ? `${folder}/package.json` : 'package.json',
  );
  const scripts = [...new Set(manifests)].map((path) => installScriptText(sides(path)[0]).replace(/^\S+: /gm, ''));
  const run = [site.setup ?? '', ...scripts].flatMap(whatItRuns);
  return changed.filter((path) => {
    if (basename(path) !== 'package.json')
      return steersInstall(path) || run.some((word) => `/${path}`.endsWith(`/${word}`));
    const [before, after] = sides(path).map(installScriptText);
    return after !== '' && after !== before;
  });
}
