// What code that an agent wrote may not read.

import { join } from 'node:path';
import { entriesOf } from '../files/json';
import { globLibrary } from '../files/libraries';
import { isUnder, pathInside } from '../files/paths';
import { homeFolder } from '../files/state-folder';
import type { Denial } from '../git/denied';
import { projectFiles } from '../git/project-files';
import type { Env } from '../model/agent';
import { isInstallInput } from './manifests';
import { noteOf, type Workspace } from './workspace';

const CREDENTIALS = [
  ...['.ssh', '.gnupg', '.aws', '.azure', '.kube', '.docker', '.password-store', '.vault-token', '.git-credentials'],
  ...['.pypirc', '.gem/credentials', '.terraform.d/credentials.tfrc.json', '.local/share/keyrings', '.mozilla'],
  ...['gcloud', 'gh', 'glab-cli', 'op', 'git/credentials', 'google-chrome', 'chromium'].map(
    (name) => `.config/${name}`,
  ),
  ...['Keychains', 'Cookies', 'Application Support/Google', 'Application Support/Firefox'].map(
    (name) => `Library/${name}`,
  ),
  // The agents' own logins, and their histories.
  ...['.claude', '.claude.json', '.codex', '.gemini', '.grok', '.copilot', '.cursor', '.factory'],
  ...['.config/cursor', '.config/github-copilot', '.config/opencode', '.local/share/opencode'],
];
const AGENT_HOMES = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'COPILOT_HOME', 'CURSOR_CONFIG_DIR', 'GROK_HOME'];
/** They can hold the login for a registry, which only an install needs. */
const INSTALL_SETTINGS = [
  ...['.npmrc', '.yarnrc', '.yarnrc.yml', '.bunfig.toml', '.netrc', '.cargo/credentials', '.cargo/credentials.toml'],
  ...['.config/pnpm/auth.ini', '.config/pypoetry/auth.toml', '.local/share/uv/credentials'],
];
const MOST_ENTRIES = 100_000;

export function credentialStores(env: Env): string[] {
  return [...CREDENTIALS.map((path) => inHome(env, path)), ...AGENT_HOMES.flatMap((name) => env[name] || [])];
}

export function installSettings(env: Env): string[] {
  return INSTALL_SETTINGS.map((path) => inHome(env, path));
}

function inHome(env: Env, path: string): string {
  const config = env.XDG_CONFIG_HOME && pathInside('.config', path);
  return config ? join(env.XDG_CONFIG_HOME ?? '', config) : join(homeFolder(env), path);
}

const foundOutside = new WeakMap<Denial, string[]>();

/** The files and folders that the user's rules deny. People also deny packages and lockfiles, only to save tokens. */
export async function deniedFor(workspace: Workspace): Promise<string[]> {
  const { checkout, project, denial, env } = workspace;
  if (!denial || denial.isEmpty) return [];
  const outside =
    foundOutside.get(denial) ??
    (denial.patterns ?? [])
      .filter(({ base }) => pathInside(project, base) === undefined)
      .flatMap((each) => matches(each, env));
  foundOutside.set(denial, outside);
  const { kept } = noteOf(workspace);
  const inside = (await projectFiles({ root: checkout, git: true })).filter(
    (path) => denial(path) && !isUnder(kept, path) && !isInstallInput(path),
  );
  return [...outside.filter((path) => !pathInside(checkout, path)), ...inside.map((path) => join(checkout, path))];
}

/** A pattern is looked for among the nearest entries, and for one that starts above the home folder, there first. */
function matches({ base, glob }: { base: string; glob: string }, env: Env): string[] {
  const pattern = glob.replace(/(?:^|\/)\*\*$/, '');
  if (!/[*?[{]/.test(pattern)) return [join(base, pattern)];
  const isMatch = globLibrary()(pattern, { dot: true });
  const deepest = pattern.includes('**') ? Number.POSITIVE_INFINITY : pattern.split('/').length;
  const home = pathInside(base, homeFolder(env));
  const found: string[] = [];
  for (const start of home ? [home, ''] : ['']) {
    const folders = [start];
    let seen = 0;
    for (const folder of folders) {
      for (const entry of seen < MOST_ENTRIES ? entriesOf(join(base, folder)) : []) {
        const path = folder ? `${folder}/${entry.name}` : entry.name;
        seen++;
        if (isMatch(path)) found.push(join(base, path));
        else if (entry.isDirectory() && path.split('/').length < deepest && !UNSEARCHED.test(entry.name))
          folders.push(path);
      }
    }
  }
  return found;
}

const UNSEARCHED = /^(?:node_modules|\.git|proc|sys|dev)$/;
