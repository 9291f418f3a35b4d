import { isUnder } from '../../files/paths';
import { git, tryGit } from '../../git/git';
import { slugOfLog, stemOf } from '../base/names';
import { WORK_LABEL } from '../base/work-commit';

// A close writes its work commit's id in its log. A squash or a rebase replaces the commit, and keeps the log.
const SEARCH = [
  'log',
  '--no-show-signature',
  '--no-merges',
  '--no-textconv',
  '--find-renames',
  '--text',
  '--format=%H',
  '--no-patch',
];

/** The commit that brought the log of the close whose work commit was `id`. */
export async function closeOf(root: string, logsDir: string, tip: string, id: string): Promise<string | undefined> {
  const pattern = `-G${WORK_LABEL}[^0-9a-f]+${id}([^0-9a-f]|$)`;
  return (await tryGit(root, ['--literal-pathspecs', ...SEARCH, '-1', pattern, tip, '--', logsDir])) || undefined;
}

/** The commits since `base` that no close covers, abbreviated. A merge can bring in work that another clone closed. */
export async function unclosedSince(root: string, logsDir: string, tip: string, base: string): Promise<Set<string>> {
  const closes = await git(root, [
    '--literal-pathspecs',
    ...SEARCH,
    `-G${WORK_LABEL}`,
    `${base}..${tip}`,
    '--',
    logsDir,
  ]);
  const input = [tip, ...[base, ...closes.split('\n').filter(Boolean)].map((id) => `^${id}`), ''].join('\n');
  return new Set((await git(root, ['rev-list', '--abbrev-commit', '--stdin'], { input })).split('\n'));
}

/**
 * For each project with a cockpit of its own inside this one, the commits since `base` that its closes cover. A close
 * is a commit that changes its state.json and brings a log. `commits` are those since `base`, with abbreviated ids.
 */
export async function nestedCloses(
  root: string,
  base: string,
  commits: { id: string; files: string[] }[],
): Promise<[project: string, covered: Set<string>][]> {
  const closes = new Map<string, string[]>();
  for (const { id, files } of commits) {
    for (const project of files.flatMap((file) => /^(.+)\/(?:cockpit|casp)\/state\.json$/.exec(file)?.[1] ?? [])) {
      const logged = files.some((file) => isUnder([project], file) && file.endsWith('.md') && slugOfLog(stemOf(file)));
      if (logged) closes.set(project, [...(closes.get(project) ?? []), id]);
    }
  }
  const covered: [string, Set<string>][] = [];
  for (const [project, ids] of closes) {
    const input = [...ids, `^${base}`, ''].join('\n');
    const listed = await git(root, ['rev-list', '--abbrev-commit', '--stdin'], { input });
    covered.push([project, new Set(listed.split('\n'))]);
  }
  return covered;
}
