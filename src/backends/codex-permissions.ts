import { CockpitError } from '../model/errors';
import { type Fields, isFields } from '../model/unknown';
import type { LaunchRequest } from './backend';
import { isDenial, isTrusted, type Profile, profileOf, restrictingRules, rulesOfGrant } from './codex-settings';
import { isConfined, pathsOn, projectAndParents, scratchFile, tomlString } from './launch';
import { absoluteGlob } from './path-rules';
import { refuseRepositoryCode } from './repository-code';

const PROFILE = 'cockpit_review';
const PATTERN = /[*?[]/;

/** The arguments that hold Codex to a run's bounds and to the user's own. `-s` would replace their profile. */
export function permissionArgs(request: LaunchRequest): string[] {
  const confined = isConfined(request);
  const own = profileOf(request);
  const trusted = keepsProjectRules(request);
  const keepsRules = trusted || restrictingRules(request, 'user').length > 0;
  const trust = trusted ? [] : ['-c', distrust(request)];
  const neverAsk = ['-c', 'approval_policy="never"'];
  if (!confined && !trusted && own.readsEverywhere && own.grants.length === 0) {
    return [
      ...trust,
      ...(request.permissions === 'auto' ? ['--approve-for-me'] : [...neverAsk, '-s', 'workspace-write']),
      ...['--add-dir', request.exchange, '-c', `sandbox_workspace_write.network_access=${request.network}`],
    ];
  }

  const filesystem = filesystemOf(request, own);
  // An allow rule runs its command outside the sandbox, unless the profile denies something. So where the rules
  // must stay for what they forbid, it denies a folder that the agent has no use for.
  if (keepsRules) filesystem[scratchFile(request, '')] = 'deny';
  const profile = {
    ...(!confined && own.readsEverywhere && { extends: ':workspace' }),
    filesystem,
    ...(!confined && { network: { ...own.network, enabled: request.network } }),
  };
  return [
    ...trust,
    ...(request.permissions === 'auto'
      ? ['-c', 'approval_policy="on-request"', '-c', 'approvals_reviewer="auto_review"']
      : neverAsk),
    ...(confined && !keepsRules ? ['--ignore-rules'] : []),
    ...['-c', `default_permissions="${PROFILE}"`],
    ...Object.entries(profile).flatMap(([key, value]) => ['-c', `permissions.${PROFILE}.${key}=${inlineToml(value)}`]),
  ];
}

function filesystemOf(request: LaunchRequest, own: Profile): Fields {
  const confined = isConfined(request);
  const outer: Fields = own.readsEverywhere ? { ':root': 'read' } : {};
  const workspace: Fields = {};
  for (const grant of own.grants) {
    const rules = isDenial(grant) ? rulesOfGrant(request, grant) : [];
    if (rules.length === 0)
      (grant.inWorkspace ? workspace : outer)[grant.path] =
        confined && grant.access === 'write' ? 'read' : grant.access;
    // A denial holds in the other checkouts too, and below the folder that the job was asked from.
    for (const rule of rules) {
      // Codex takes any path with a bracket for a pattern, and a pattern matches files only.
      if (PATTERN.test(rule.base)) for (const end of ['', '/**']) outer[absoluteGlob(rule) + end] = 'deny';
      else if (rule.base === request.project) workspace[rule.glob] = 'deny';
      else outer[pathsOn(request.platform).join(rule.base, rule.glob)] = 'deny';
    }
  }
  if (!confined && workspace['.'] !== 'deny') workspace['.'] = 'write';
  return {
    ...outer,
    ...(Object.keys(workspace).length > 0 && { ':workspace_roots': workspace }),
    ...(own.scanDepth !== undefined && { glob_scan_max_depth: own.scanDepth }),
    [request.exchange]: 'write',
  };
}

/** Codex loads a project's command rules only while it trusts the folder, and then it loads the rest as well. */
function keepsProjectRules(request: LaunchRequest): boolean {
  const files = isTrusted(request) ? restrictingRules(request, 'project') : [];
  if (files.length === 0) return false;
  const here = restrictingRules({ ...request, origins: [], startedIn: '' }, 'project');
  const { basename } = pathsOn(request.platform);
  const lost = files.find((file) => !here.some((other) => basename(other) === basename(file)));
  if (lost) {
    throw new CockpitError(
      'refused',
      `Codex runs in ${request.project}, where it would not load the rules in ${lost}. Copy that file to .codex/rules there, or choose another backend.`,
    );
  }
  refuseRepositoryCode('Codex', request, {
    '.codex/config.toml': /mcp_servers|hooks/,
    '.codex/hooks.json': /"command"/,
  });
  return true;
}

/** A trusted folder's MCP servers run outside the sandbox. Codex reads `.codex` in the project and above it. */
function distrust(request: LaunchRequest): string {
  const entries = projectAndParents(request).map((folder) => [folder, { trust_level: 'untrusted' }]);
  return `projects=${inlineToml(Object.fromEntries(entries))}`;
}

/** A value on one line, as `-c` needs it. */
function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (!isFields(value)) return typeof value === 'string' ? tomlString(value) : String(value);
  return `{${Object.entries(value)
    .map(([key, each]) => `${tomlString(key)}=${inlineToml(each)}`)
    .join(',')}}`;
}
