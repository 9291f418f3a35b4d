import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fillTemplate } from '../../files/shipped';
import { tryGit } from '../../git/git';
import { CockpitError } from '../../model/errors';
import { localDay } from '../base/dates';
import type { CockpitLocation } from '../base/model';
import { DEFAULT_LOGS_DIR, DEFAULT_SESSIONS_DIR } from '../base/names';
import { FIRST_PHASE } from '../base/queue';
import { cockpitIn } from '../find';
import { AGENT_FILES } from '../git/history';
import { BIOME_FILE, missingBiomeSettings } from './biome-settings';
import { changeFile, createFile, type Edit, isTaken } from './edit';
import { newJson } from './json-layout';
import { appendBlock } from './splice';

const FIRST_PROMPT = `${DEFAULT_SESSIONS_DIR}/PHASE-FIRST-PLAN.md`;
const PAGES = ['now.md', 'roadmap.md', 'architecture.md', 'carte.md', 'README.md'];
const TEMPLATES = ['session-prompt.md', 'session-log.md', 'audit-brief.md'];

/** The files of a cockpit that `root` does not have yet. Nothing that exists is touched. */
export async function initEdit(
  root: string,
  { trusted = true, day = localDay() } = {},
): Promise<Edit & CockpitLocation> {
  const folder = cockpitIn(root)?.folder ?? freeFolder(root);
  // Without git there is no commit to name, and the check says so.
  const head = trusted ? await tryGit(root, ['rev-parse', '--short', 'HEAD']).catch(() => undefined) : undefined;
  const values = { project: basename(root), day, folder, prompt: FIRST_PROMPT };
  const isNew = !isTaken(root, `${folder}/state.json`);
  const wanted = [
    ...PAGES.map((name) => [`${folder}/${name}`, name]),
    ...TEMPLATES.map((name) => [`${folder}/templates/${name}`, name]),
    ...(isNew ? [[FIRST_PROMPT, 'first-prompt.md']] : []),
  ].map(([file = '', template]) => ({ file, text: fillTemplate(`cockpit/${template}`, values) }));
  const state = {
    updated_at: day,
    last_session_id: 'pending',
    last_commit: head ?? 'pending',
    current_phase: 'start',
    next_phase: FIRST_PHASE,
    next_prompt: FIRST_PROMPT,
    phases_shipped: [],
    phases_queued: [FIRST_PHASE],
    phases_backlog: [],
  };
  // The state comes last, so that an interrupted run is completed by the next.
  wanted.push({ file: `${folder}/state.json`, text: newJson(root, `${folder}/state.json`, state) });
  const files = wanted.filter(({ file }) => !isTaken(root, file)).map(({ file, text }) => createFile(root, file, text));
  const settings = missingBiomeSettings(root, isNew ? [folder, DEFAULT_SESSIONS_DIR, DEFAULT_LOGS_DIR] : [folder]);
  return { title: 'Create the cockpit', root, folder, files: [...settings, ...files] };
}

/** The file that the project's agents already read. */
export function usualAgentFile(root: string): string {
  return AGENT_FILES.find((file) => isTaken(root, file)) ?? 'CLAUDE.md';
}

/** The section that loads now.md and tells an agent how to open and close a session. Empty when it is there. */
export function agentSectionEdit({ root, folder }: CockpitLocation, file: string): Edit {
  // Only CLAUDE.md has an import syntax.
  const load = file === 'CLAUDE.md' ? `@${folder}/now.md` : `Read \`${folder}/now.md\` before anything else.`;
  const section = fillTemplate('cockpit/agent-section.md', { folder, load }).trimEnd();
  const files = changeFile(root, file, (text) => (text.includes('`cockpit open`') ? text : appendBlock(text, section)));
  return { title: `Add the cockpit section to ${file}`, root, files };
}

function freeFolder(root: string): string {
  const ours = [...PAGES, 'templates', BIOME_FILE];
  const isFree = (folder: string) => {
    try {
      return readdirSync(join(root, folder)).every((name) => ours.includes(name) || name.startsWith('.'));
    } catch {
      return !isTaken(root, folder);
    }
  };
  const folder = ['cockpit', 'casp'].find(isFree);
  if (folder) return folder;
  throw new CockpitError(
    'refused',
    `Both cockpit/ and casp/ in ${root} hold something else. Rename one of them first.`,
  );
}
