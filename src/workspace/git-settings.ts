// A workspace's git settings: the user's as they hold in the project, wherever they were written.

import { git, splitNul } from '../git/git';
import { commonFolderOf } from '../git/git-folder';
import { repointed } from './copy';
import type { Clone } from './workspace';

export type Setting = [key: string, value: string];

/** What describes the user's own repository, and what holds a login. */
const NOT_CARRIED =
  /^(?:core\.(?:bare|worktree|repositoryformatversion|sparsecheckout\w*|splitindex|fsmonitor|ignorestat)|index\.sparse|lfs\.storage|(?:extensions|include|includeif|branch|credential|http|url|maintenance)\..*)$/;

const OURS: Setting[] = [
  ['core.repositoryformatversion', '1'],
  ['core.bare', 'false'],
  ['core.sparsecheckout', 'false'],
  ['core.longpaths', 'true'],
  ['core.logallrefupdates', 'false'],
  ['submodule.recurse', 'false'],
  ['checkout.workers', '0'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
  // Runs a hook through git's own shell, so that it is read alike on every system.
  ['alias.cockpit-hook', '!GIT_INDEX_FILE=.git/index; export GIT_INDEX_FILE; eval "$COCKPIT_HOOK" #'],
];

/** In the order in which git reads them. An include that depends on the project's path has been followed. */
export async function settingsIn(project: string): Promise<Setting[]> {
  const fields = splitNul(await git(project, ['config', '--list', '-z', '--includes', '--show-scope']));
  return fields.flatMap((entry, at): Setting[] => {
    if (at % 2 === 0 || fields[at - 1] === 'command') return [];
    const [key = '', ...lines] = entry.split('\n');
    return [[key, lines.length > 0 ? lines.join('\n') : 'true']];
  });
}

export function lastSetting(settings: Setting[], key: string): string | undefined {
  return settings.findLast(([name]) => name === key)?.[1];
}

/** The text of a workspace's `.git/config`. */
export async function configFor({ project, checkout }: Clone): Promise<string> {
  const all = await settingsIn(project);
  const moves = [
    { from: commonFolderOf(project), to: `${checkout}/.git` },
    { from: project, to: checkout },
  ];
  const carried = all
    .filter(([key]) => !NOT_CARRIED.test(key))
    .map(([key, value]): Setting => [key, key.startsWith('remote.') ? withoutLogin(value) : repointed(value, moves)]);
  const perKey = (pattern: RegExp, name: string, value: string) =>
    all.flatMap(([key]): Setting[] => (pattern.test(key) ? [[key.replace(/\w+$/, name), value]] : []));
  const settings = [
    ...carried,
    ...all.filter(([key]) => /^extensions\.(?:objectformat|partialclone)$/.test(key)),
    // Any git command here could start such a hook, unconfined. Those for a commit are run by us.
    ...perKey(/^hook\..+\.command$/, 'enabled', 'false'),
    ...perKey(/^remote\..+\.url$/, 'pushurl', 'nothing is pushed from a workspace'),
    ...(lastSetting(all, 'core.autocrlf') === 'true' ? [['core.autocrlf', await lineEndsIn(project)] as Setting] : []),
    ...OURS,
  ];
  return settings.map(lineOf).join('');
}

function withoutLogin(url: string): string {
  return url.replace(/^(https?:\/\/)[^/@]*@/, '$1');
}

/** The setting may be younger than the user's files, so those have the last word. */
async function lineEndsIn(root: string): Promise<string> {
  const endings = await git(root, ['ls-files', '--eol']);
  const filesWith = (ending: string) => endings.match(new RegExp(`^i/lf +w/${ending} +attr/ `, 'gm'))?.length ?? 0;
  return filesWith('crlf') >= filesWith('lf') ? 'true' : 'input';
}

function lineOf([key, value]: Setting): string {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/s.exec(key) ?? [];
  return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
}
