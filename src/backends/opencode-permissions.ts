import type { Fields } from '../model/unknown';
import type { LaunchRequest } from './backend';
import { deniedNames, forbiddenCommands, GIT_READS, isConfined, namingDenied, pathsOn } from './launch';
import { matches, ownPermissions } from './opencode-settings';
import { checkoutsOf } from './settings-files';

const READING = ['read', 'glob', 'grep', 'list'];
const OTHERS = ['edit', 'bash', 'external_directory', 'webfetch', 'websearch'];

/** The permissions of our agent. They outrank the user's, so they repeat those. The last rule that matches wins. */
export function permissionsFor(request: LaunchRequest): Fields {
  const confined = isConfined(request);
  const { basename, join, relative, sep } = pathsOn(request.platform);
  const tools = new Map<string, Map<string, string>>();
  const add = (tool: string, action: string, ...patterns: string[]) => {
    const rules = tools.get(tool) ?? new Map<string, string>();
    tools.set(tool, rules);
    for (const pattern of patterns) {
      rules.delete(pattern);
      rules.set(pattern, action);
    }
  };

  for (const tool of ['webfetch', 'websearch']) add(tool, request.web ? 'allow' : 'deny', '*');
  if (confined) {
    for (const tool of [...READING, 'todowrite']) add(tool, 'allow', '*');
    for (const tool of ['edit', 'bash', 'external_directory']) add(tool, 'deny', '*');
    add('bash', 'allow', ...GIT_READS.map((command) => `${command} *`));
    add('bash', 'deny', '*>*', '*--output*');
  }
  for (const { tool: wildcard, pattern, action } of ownPermissions(request)) {
    const named = wildcard.includes('*')
      ? [...READING, ...OTHERS].filter((tool) => matches(wildcard, tool))
      : [wildcard];
    const mayAllow = (tool: string) => (confined ? READING.includes(tool) : request.web || !tool.startsWith('web'));
    for (const tool of named) if (action === 'deny' || mayAllow(tool)) add(tool, action, pattern);
  }
  // A file is matched by its path from the project, in whichever checkout it lies.
  for (const checkout of checkoutsOf(request)) {
    const fromProject = (path: string) =>
      join(relative(request.project, checkout), path) + (path.endsWith('/') ? '*' : '');
    add('read', 'deny', ...deniedNames(request).map(fromProject));
  }
  add('bash', 'deny', ...forbiddenCommands(request).map((command) => `${command}*`), ...namingDenied(request));
  for (const tool of ['task', 'question']) add(tool, 'deny', '*');
  add('external_directory', 'allow', `${request.exchange}${sep}*`);
  // An edit is matched by its path from the repository's root, which may lie above the project.
  add('edit', 'allow', `*${basename(request.exchange)}${sep}report.md`);

  // Some tools take no patterns, only a word.
  const table = (rules: Map<string, string>) => (rules.size === 1 && rules.get('*')) || Object.fromEntries(rules);
  return {
    ...(confined && { '*': 'deny' }),
    ...Object.fromEntries([...tools].map(([tool, rules]) => [tool, table(rules)])),
  };
}
