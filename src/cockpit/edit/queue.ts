import { CockpitError } from '../../model/errors';
import type { Cockpit, CockpitLocation, Prompt } from '../base/model';
import { isFiller, isOpen, phaseKey, stemOf, tidyPath } from '../base/names';
import { FIRST_PHASE, overtakenStarter, phaseOf, promptFinder, queueOf, type Slice, tooEarly } from '../base/queue';
import type { StateChange } from '../check/finding';
import { readCockpit } from '../read/cockpit';
import type { Edit, FileEdit } from './edit';
import { addToField, setFields, setList } from './fields';
import { keptNeeds } from './kept-needs';
import { keepingWords } from './kept-words';
import { refreshNow } from './next-in-now';
import { PendingEdit } from './pending';
import { listQueue } from './queue-rows';
import { requireSoundState } from './state-json';
import { followRenames } from './sync-renames';

/** Puts a prompt last in the queue. One that is there already keeps its place. */
export async function addToQueueEdit(cockpit: Cockpit, name: string): Promise<Edit> {
  requireSoundState(cockpit);
  const prompt = promptNamed(cockpit, name);
  if (prompt.status === 'shipped') {
    throw new CockpitError('refused', `${prompt.file} has already shipped. Write a new prompt for further work.`);
  }
  const pending = new PendingEdit(cockpit);
  if (!isOpen(prompt)) pending.change(prompt.file, (text) => setFields(text, { status: 'queued' }));
  await settleQueue(
    pending,
    [...filesOf(queueOf(cockpit)), prompt.file],
    isOpen(prompt) || prompt.nextAfter ? [] : [prompt.file],
  );
  return pending.edit(`Queue ${prompt.file}`);
}

/** Moves slices to just before another, or to the end. A move that puts one ahead of its `depends_on` is refused. */
export async function moveInQueueEdit(cockpit: Cockpit, names: string[], before: string | undefined): Promise<Edit> {
  requireSoundState(cockpit);
  const queue = queueOf(cockpit);
  const sliceNamed = (name: string) => {
    const { file, status } = promptNamed(cockpit, name);
    const slice = queue.find(({ prompt }) => prompt.file === file);
    if (slice) return slice;
    throw new CockpitError('refused', `${file} is not in the queue (${status || 'no status'}). Name a queued slice.`);
  };
  const moved = names.map(sliceNamed);
  const anchor = before === undefined ? undefined : sliceNamed(before);
  if (anchor && moved.includes(anchor))
    throw new CockpitError('usage', `${anchor.phase} cannot go before itself. Name another slice.`);
  const rest = queue.filter((slice) => !moved.includes(slice));
  const order = rest.toSpliced(anchor ? rest.indexOf(anchor) : rest.length, 0, ...moved);
  const known = tooEarly(queue);
  const broken = tooEarly(order).find(
    ([slice, need]) => !slice.prompt.keepsOldOrder && !known.some((pair) => pair[0] === slice && pair[1] === need),
  );
  if (broken) {
    const [{ phase, prompt }, need] = broken;
    throw new CockpitError(
      'refused',
      `${phase} depends on ${phaseOf(cockpit, need.file)}, so it cannot come before that slice. Move both, or change depends_on in ${prompt.file}.`,
    );
  }
  const pending = new PendingEdit(cockpit);
  await settleQueue(pending, filesOf(order));
  return pending.edit('Reorder the queue');
}

/**
 * Makes `next_after`, state.json and the pages all say one order: these files first, then the rest as they stand. Only
 * the prompts that are `joining` the queue come to need the one ahead of them.
 */
export async function settleQueue(pending: PendingEdit, first: string[] = [], joining: string[] = []): Promise<void> {
  const cockpit = await pending.read();
  const places = new Map([...new Set(first)].map((file, at) => [file, at]));
  const rank = ({ prompt }: Slice) => places.get(prompt.file) ?? first.length;
  const queue = queueOf(cockpit).toSorted((a, b) => rank(a) - rank(b));
  const starter = overtakenStarter(cockpit);
  if (starter) pending.change(starter.file, (text) => setFields(text, { status: 'archived' }));
  for (const [at, slice] of queue.entries()) {
    const fields = fieldsFor(cockpit, slice, queue[at - 1], at === 0);
    if (Object.keys(fields).length > 0) pending.change(slice.prompt.file, (text) => setFields(text, fields));
    // A sentence in next_after is someone's note.
    const written = slice.prompt.nextAfter?.text ?? '';
    if (fields.next_after && !slice.follows && /\s/.test(written))
      pending.change(slice.prompt.file, (text) => addToField(text, 'next_after_note', written));
  }
  for (const [{ file }, needs] of keptNeeds(queue, joining)) {
    const names = needs.map((need) => stemOf(need.file));
    const note: Record<string, string> = names[0] ? { was_after: names[0] } : {};
    pending.change(file, (text) => setFields(setList(text, 'depends_on', names), note));
  }
  await pending.changeState(cockpit, pointers(cockpit, queue, starter ? [FIRST_PHASE] : []));
  await showQueue(pending);
  const settled = await pending.read();
  if (settled.state.nextPrompt?.text !== cockpit.state.nextPrompt?.text) refreshNow(pending, settled);
}

/** A close's own changes, with what follows from them for renamed prompts and for the rest of the queue. */
export async function withQueueSettled(location: CockpitLocation, changes: FileEdit[]): Promise<FileEdit[]> {
  const pending = new PendingEdit(location, changes);
  await followRenames(pending, await readCockpit(location));
  const closed = await pending.read();
  const goesOn = closed.nextSlice || (overtakenStarter(closed) && queueOf(closed).length === 0);
  // With no next prompt the user has parked the project. A damaged file is for the check to report.
  if (goesOn && closed.problems.every(({ minor }) => minor)) await settleQueue(pending);
  return pending.edit('').files;
}

/** The cockpit as it reads once renamed prompts are followed. Nothing is written. */
export async function readFollowingRenames(location: CockpitLocation): Promise<Cockpit> {
  const cockpit = await readCockpit(location);
  if (cockpit.problems.some(({ minor }) => !minor)) return cockpit;
  const pending = new PendingEdit(location);
  return (await followRenames(pending, cockpit)).length > 0 ? pending.read() : cockpit;
}

/** Brings the roadmap's rows in line with the queue. */
export async function showQueue(pending: PendingEdit): Promise<void> {
  const cockpit = await pending.read();
  pending.change(
    cockpit.roadmap.file,
    keepingWords(cockpit, (text) => text && listQueue(text, cockpit)),
  );
}

function fieldsFor(cockpit: Cockpit, slice: Slice, ahead: Slice | undefined, leads: boolean): Record<string, string> {
  const { prompt, phase, follows } = slice;
  const fields: Record<string, string> = {};
  if (follows !== ahead?.prompt)
    fields.next_after = ahead ? stemOf(ahead.prompt.file) : (cockpit.lastLog?.id ?? 'pending');
  // Only state.json's next_phase tied this prompt to a phase of another name.
  if (!leads && !prompt.phase && phaseKey(phase) !== phaseKey(stemOf(prompt.file))) fields.phase = phase;
  return fields;
}

function pointers({ state, nextSlice }: Cockpit, queue: Slice[], retired: string[]): StateChange[] {
  const listed = state.queued.map(({ text }) => text);
  const phases = [...new Set(queue.map(({ phase }) => phase))];
  // A phase that has no prompt yet keeps its place, unless that is the first.
  const unplaced = phases.slice(1);
  const slots = listed.filter((phase) => !retired.includes(phase) && phase !== phases[0]);
  const filled = slots.flatMap((phase) => (phases.includes(phase) ? (unplaced.shift() ?? []) : phase));
  const wanted = [...new Set([...phases.slice(0, 1), ...filled, ...unplaced])];
  const head = queue[0];
  const stale = nextSlice ? !isOpen(nextSlice) : isFiller(state.nextPrompt?.text) || wanted.length === 0;
  const changes: StateChange[] = phases.map((item) => ({ removeFrom: 'phases_backlog', item }));
  const kept = wanted.slice(0, listed.length).join('\n') === listed.join('\n');
  if (!kept) changes.push(...listed.map((item) => ({ removeFrom: 'phases_queued', item })));
  changes.push(...wanted.map((item) => ({ addTo: 'phases_queued', item })));
  if (head?.prompt.file !== nextSlice?.file || !state.nextPhase || !head) {
    if (head || stale)
      changes.push(
        { set: 'next_phase', to: head?.phase ?? null },
        { set: 'next_prompt', to: head?.prompt.file ?? null },
      );
  }
  return changes;
}

function promptNamed(cockpit: Cockpit, name: string): Prompt {
  const openLast = cockpit.prompts.toSorted((a, b) => Number(isOpen(a)) - Number(isOpen(b)));
  const found = promptFinder(cockpit, openLast)(tidyPath(cockpit.root, name));
  if (found) return found;
  throw new CockpitError('not-found', `There is no prompt "${name}" in ${cockpit.state.sessionsDir}.`, {
    next: { action: 'new-prompt' },
  });
}

export function filesOf(queue: Slice[]): string[] {
  return queue.map(({ prompt }) => prompt.file);
}
