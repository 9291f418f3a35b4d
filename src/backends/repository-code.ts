import { CockpitError } from '../model/errors';
import type { LaunchRequest } from './backend';
import { realDisk } from './disk';
import { homeOf, pathsOn, projectAndParents } from './launch';

/** Places from which a CLI runs a repository's code: a folder with anything in it, or a file that matches. */
export type CodePlaces = Record<string, RegExp | 'folder'>;

/** Claude Code's files, which other CLIs read too. */
export const CLAUDE_PLACES: CodePlaces = {
  '.mcp.json': /"(?:command|url)"/,
  '.claude/settings.json': /"hooks"/,
  '.claude/settings.local.json': /"hooks"/,
};

/** For a CLI with no switch that keeps a repository's hooks, plugins or MCP servers off. */
export function refuseRepositoryCode(name: string, request: LaunchRequest, places: CodePlaces): void {
  if (request.permissions === 'auto') return;
  const { join } = pathsOn(request.platform);
  for (const folder of projectAndParents(request)) {
    // What is in the home folder is the user's own.
    if (folder === homeOf(request)) return;
    for (const [place, sign] of Object.entries(places)) {
      const path = join(folder, place);
      if (sign === 'folder' ? realDisk.list(path).length === 0 : !sign.test(realDisk.text(path))) continue;
      throw new CockpitError(
        'refused',
        `${name} would run the code that ${path} sets up, and we cannot turn that off.`,
        { next: { action: 'allow-auto' } },
      );
    }
    if (realDisk.list(folder).includes('.git')) return;
  }
}

/** Whether a CLI's list of trusted folders names the project or a folder above it. */
export function isTrustedIn(listFile: string, request: LaunchRequest): boolean {
  const list = realDisk.text(listFile);
  return projectAndParents(request).some(
    (folder) => list.includes(JSON.stringify(folder)) || list.includes(`'${folder}'`),
  );
}
