// Why a command fails in a workspace, as far as its output tells, and what mends that.

import { existsSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { installsAnything } from '../model/site';
import { someOf } from '../model/text';
import { findSandbox } from '../sandbox/find';
import { ignoredIn, isDependencyFolder } from './ignored';
import { deniedFor } from './secrets';
import type { Workspace } from './workspace';

export interface Advice {
  /** Without a full stop. */
  text: string;
  needsNetwork?: boolean;
}

const NO_NETWORK =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|could not resolve|connection refused|network is unreachable|name resolution|UnknownHost|fetch failed|could not connect/i;
const NO_PACKAGE =
  /cannot find (?:module|package)|MODULE_NOT_FOUND|No module named|: (?:command )?not found|node_modules state file|present in your lockfile|no required module|missing go\.sum|no matching package/i;

export async function adviceOn(workspace: Workspace, output: string): Promise<Advice | undefined> {
  const { checkout, project, site, env } = workspace;
  const { kind } = findSandbox(env);
  const words = new Set(output.split(/[\s'"`:,()[\]/\\]+/));
  const ignored = await ignoredIn(project);
  const absent = ignored.filter(
    (path) =>
      words.has(posix.basename(path)) && !existsSync(join(checkout, path)) && !isDependencyFolder(project, path),
  );
  const denied = [
    ...absent.filter((path) => workspace.denial?.(path) ?? workspace.denial?.(`${path}/`)),
    ...(kind === 'none' ? [] : await deniedFor(workspace))
      .map((path) => basename(path))
      .filter((name) => words.has(name)),
  ];
  const refusedWrite = kind === 'sandbox-exec' ? /EPERM|operation not permitted/i : /EROFS|read-only file system/i;
  if (denied.length > 0)
    return {
      text: `Your settings forbid the agent to read ${someOf(denied)}, so the tests cannot read that either. Give the tests a file without secrets, or remove that deny rule`,
    };
  if (kind !== 'none' && refusedWrite.test(output))
    return {
      text: 'The command tries to write outside the project, which a workspace does not allow. Have it use the temporary folder',
    };
  if (kind !== 'none' && !site.network && NO_NETWORK.test(output))
    return {
      text: 'The command needs the network or a local database. Turn the network on in the project profile',
      needsNetwork: true,
    };
  if (absent.length > 0)
    return {
      text: `The command may need ${someOf(absent)}, which git ignores. To have that copied into the workspace, name it in .worktreeinclude`,
    };
  if (NO_PACKAGE.test(output) && !installsAnything(site))
    return {
      text: 'A package or a program is missing. Install it in your project, or approve the install in the project profile',
    };
  return undefined;
}
