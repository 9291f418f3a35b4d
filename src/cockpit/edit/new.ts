import { join } from 'node:path';
import { readText } from '../../files/read';
import { fillTemplate } from '../../files/shipped';
import { CockpitError } from '../../model/errors';
import { localDay } from '../base/dates';
import type { Cockpit } from '../base/model';
import { ALPHANUMERIC, DATED_LOG, isFiller } from '../base/names';
import { queueOf } from '../base/queue';
import type { StateChange } from '../check/finding';
import { outlineOf } from '../read/markdown';
import { createFile, type Edit } from './edit';
import { setFields } from './fields';
import { PendingEdit } from './pending';
import { filesOf, settleQueue, showQueue } from './queue';
import { spliceLines } from './splice';
import { changeState, requireSoundState } from './state-json';

/** A prompt from the project's template, queued last. It becomes the next prompt when there is none. It is `files[0]`. */
export async function newPromptEdit(cockpit: Cockpit, slug: string, day = localDay(), title = slug): Promise<Edit> {
  requireSoundState(cockpit);
  const { state, root } = cockpit;
  const file = promptFileFor(cockpit, slug);
  if (state.shipped.some(({ text }) => text === slug)) {
    throw new CockpitError('refused', `The phase "${slug}" has already shipped. Choose another name.`);
  }
  const last = queueOf(cockpit).at(-1);
  const parked = isFiller(state.nextPrompt?.text) && !last;
  const queued = state.queued.map(({ text }) => text);
  const ahead = queued.includes(slug)
    ? queued[queued.indexOf(slug) - 1]
    : (last?.phase ?? queued.at(-1) ?? state.nextPhase?.text);
  const after = (parked || ahead === slug ? undefined : ahead) ?? cockpit.lastLog?.id ?? 'pending';
  const changes: StateChange[] = [
    { removeFrom: 'phases_backlog', item: slug },
    { addTo: 'phases_queued', item: slug, first: parked },
    ...(parked
      ? [
          { set: 'next_phase', to: slug },
          { set: 'next_prompt', to: file },
        ]
      : []),
  ];
  const prompt = createFile(root, file, queuedPrompt(fromTemplate(cockpit, 'session-prompt', title, day), day, after));
  const pending = new PendingEdit(cockpit, [prompt, ...(await changeState(cockpit, changes))]);
  // Prompts that were written by hand come first, and state.json has not heard of them yet.
  await (last && isFiller(state.nextPrompt?.text)
    ? settleQueue(pending, filesOf(queueOf(cockpit)))
    : showQueue(pending));
  return pending.edit(`New prompt ${file}`);
}

/** A log from the project's template. Closing a session with the same slug completes it. */
export function newLogEdit(cockpit: Cockpit, slug: string, day = localDay()): Edit {
  requireSoundState(cockpit);
  const id = nextLogId(cockpit, slug, day);
  const file = `${cockpit.state.logsDir}/${id}.md`;
  return {
    title: `New log ${file}`,
    root: cockpit.root,
    files: [createFile(cockpit.root, file, fromTemplate(cockpit, 'session-log', id, day))],
  };
}

export function promptFileFor({ state }: Cockpit, slug: string): string {
  return `${state.sessionsDir}/PHASE-${requireSlug(slug)
    .replace(/^phase-/i, '')
    .toUpperCase()}.md`;
}

export function queuedPrompt(text: string, day: string, after: string): string {
  return setFields(text, {
    status: 'queued',
    session_id: 'pending',
    session_log: 'pending',
    drafted_at: day,
    next_after: after,
  });
}

/** Numbers start again each day, unless the project's logs count on across days. */
export function nextLogId({ logs }: Cockpit, slug: string, day: string): string {
  const dated = logs.flatMap(({ id }) => {
    const [, date, number] = DATED_LOG.exec(id) ?? [];
    return date ? { date, number: Number(number) } : [];
  });
  const turn = dated.findLastIndex(({ date }, at) => at > 0 && date !== dated[at - 1]?.date);
  const countsOn = dated[turn]?.number === (dated[turn - 1]?.number ?? Number.NaN) + 1;
  const last = dated.reduce(
    (most, { date, number }) => (countsOn || date === day.slice(2) ? Math.max(most, number) : most),
    0,
  );
  return `${day.slice(2)}-${String(last + 1).padStart(3, '0')}-${requireSlug(slug)}`;
}

/** The project's own template, or else ours, with its title and date filled in. */
export function fromTemplate(
  { root, folder }: Cockpit,
  name: 'session-prompt' | 'session-log',
  title: string,
  day: string,
): string {
  const own = readText(join(root, folder, 'templates', `${name}.md`))?.text;
  const text = (own ?? fillTemplate(`cockpit/${name}.md`)).replace(/<?YYYY-MM-DD>?/g, day);
  const heading = outlineOf(text).title;
  return heading ? spliceLines(text, heading.at, heading.start - heading.at, [`# ${title}`]) : text;
}

/** A name as a person types it, made fit for a file's. One that is a slug already is kept. */
export function slugFor(name: string): string {
  const words = name.replace(/['’]/g, '').match(new RegExp(`[${ALPHANUMERIC}][${ALPHANUMERIC}._-]*`, 'gu')) ?? [];
  const slug = words
    .join('-')
    .slice(0, 80)
    .replace(/[-._]+$/, '');
  return slug === name ? name : slug.toLowerCase() || 'untitled';
}

function requireSlug(slug: string): string {
  if (new RegExp(`^[${ALPHANUMERIC}][${ALPHANUMERIC}._-]{0,79}$`, 'u').test(slug)) return slug;
  const rule = 'Use up to 80 letters, digits, dots and hyphens, such as "0.4-close-loop".';
  throw new CockpitError('usage', `"${slug}" cannot be part of a file name. ${rule}`);
}
