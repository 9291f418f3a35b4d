import { posix } from 'node:path';
import type { FrozenProject } from '../../model/subject';

/** The project's own path for a file as an agent wrote it. Only listed paths come back, so none is outside. */
export async function resolvePath(
  written: string,
  project: FrozenProject,
  mirrors: string[],
): Promise<string | undefined> {
  // Most citations name a reviewed file as it is, and need no listing of the whole project.
  if (project.subject.files.some(({ path }) => path === written)) return written;
  const renamedFrom = project.subject.files.flatMap((file) => file.oldPath ?? []);
  const paths = [...new Set([...(await project.paths()), ...renamedFrom])];
  const spellings = [...new Set([written, withoutEscapes(written)])].flatMap(
    (spelling) => relativePath(spelling, [...mirrors, project.root]) ?? [],
  );
  const mirrorNames = mirrors.map((mirror) => posix.basename(slashed(mirror)));
  const prefixes = ['', 'a/', 'b/', '@', ...mirrorNames.map((name) => `${name}/`)];
  const names = prefixes.flatMap((prefix) =>
    spellings.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length)),
  );
  const exact = names.find((name) => paths.includes(name));
  if (exact !== undefined || isAbsolute(slashed(written))) return exact;

  for (const name of names.map(folded)) {
    // Running text gives only the last word of a path with spaces, so a space is a boundary too.
    for (const boundary of ['/', ' ']) {
      const ending = paths.filter((path) => `/${folded(path)}`.endsWith(boundary + name));
      if (ending.length > 0) return ending.length === 1 ? ending[0] : undefined;
    }
  }
  return undefined;
}

/** Relative to the first folder that holds it; undefined for a path that leads anywhere else. */
export function relativePath(written: string, folders: string[]): string | undefined {
  const path = posix.normalize(slashed(written));
  if (!isAbsolute(path)) return path === '..' || path.startsWith('../') ? undefined : path;
  const onDrive = !path.startsWith('/');
  const folder = folders
    .map((each) => posix.normalize(`${slashed(each)}/`))
    .find((each) => (onDrive ? path.toLowerCase().startsWith(each.toLowerCase()) : path.startsWith(each)));
  return folder === undefined ? undefined : path.slice(folder.length);
}

const slashed = (path: string) => path.replaceAll('\\', '/').replace(/^\/(?=[a-z]:\/)/i, '');
const isAbsolute = (path: string) => /^(?:[a-z]:)?\//i.test(path);
const folded = (path: string) => path.normalize().toLowerCase();

function withoutEscapes(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
