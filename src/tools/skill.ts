import { join, resolve } from 'node:path';
import { shellQuote, writeLauncher } from '../files/launcher';
import { readBytes, readText } from '../files/read';
import { fillTemplate, shippedPath } from '../files/shipped';
import { homeFolder, stateFolder } from '../files/state-folder';
import { writeAtomic } from '../files/write';
import { digest } from '../git/disk';
import type { Ask } from '../model/ask';
import type { Project } from '../runs/project';

export interface SkillPlan {
  text: string;
  files: { path: string; state: 'new' | 'current' | 'outdated' | 'edited' }[];
}

export interface InstalledSkill {
  path: string;
  result: 'written' | 'current' | 'kept';
  /** Where the user's own version went. */
  backup?: string;
}

type Where = Pick<Project, 'root' | 'env'>;

/** A project's copy is committed, so it names no path of this machine. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: The agent's shell expands it.
const ANY_LAUNCHER = '"${XDG_STATE_HOME:-$HOME/.local/state}/harness-cockpit/bin/cockpit"';
const SEAL = /\n<!-- Written by "cockpit install-skill" \((\w+)\)\. -->\n*$/;

/** Claude Code reads skills from its own folder, and the other agents from the shared `.agents`. It writes nothing. */
export function planSkill({ root, env }: Where, scope: 'user' | 'project'): SkillPlan {
  const forUser = scope === 'user';
  const base = forUser ? homeFolder(env) : root;
  const launcher = forUser ? shellQuote(join(stateFolder(env), 'bin', 'cockpit')) : ANY_LAUNCHER;
  const body = withLineFeeds(fillTemplate('skill/SKILL.md', { launcher: `\`${launcher}\`` }));
  const text = `${body}\n<!-- Written by "cockpit install-skill" (${sealOf(body)}). -->\n`;
  const files = [(forUser && env.CLAUDE_CONFIG_DIR) || '.claude', '.agents'].map((folder) => {
    const path = resolve(base, folder, 'skills', 'harness-cockpit', 'SKILL.md');
    return { path, state: stateOf(path, text) };
  });
  return { text, files };
}

/** Writes the skill and the launcher that it names. A file that the user edited is replaced only if they agree. */
export async function installSkill(
  { env, ask }: Pick<Where, 'env'> & { ask: Ask },
  { text, files }: SkillPlan,
): Promise<InstalledSkill[]> {
  const edited = files.map(({ path }) => path).filter((path) => stateOf(path, text) === 'edited');
  const replace =
    edited.length > 0 &&
    (await ask.confirm({
      title: 'This skill has changes of your own. Replace it, and keep your version beside it?',
      detail: edited.join('\n'),
      action: 'Replace it',
      topic: 'replace',
    }));
  writeLauncher(env, process.execPath, shippedPath('dist', 'cli.js'));
  return files.map(({ path }) => {
    const state = stateOf(path, text);
    if (state === 'current') return { path, result: 'current' };
    if (state === 'edited' && !(replace && edited.includes(path))) return { path, result: 'kept' };
    const own = state === 'edited' ? readBytes(path, Number.POSITIVE_INFINITY) : undefined;
    const backup = own && `${path}.${sealOf(own)}.bak`;
    if (own && backup) writeAtomic(backup, own);
    writeAtomic(path, text);
    return { path, result: 'written', backup };
  });
}

/** The last line holds a digest of the rest, which tells an earlier version of ours from the user's own work. */
function stateOf(path: string, wanted: string): SkillPlan['files'][number]['state'] {
  const found = readText(path);
  if (!found) return 'new';
  const text = withLineFeeds(found.text);
  if (text === wanted) return 'current';
  return SEAL.exec(text)?.[1] === sealOf(text.replace(SEAL, '')) ? 'outdated' : 'edited';
}

/** Git may check a project's copy out with CRLF, which is no edit. */
function withLineFeeds(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

function sealOf(content: string | Buffer): string {
  return digest(content, 12);
}
