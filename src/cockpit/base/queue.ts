import type { Cockpit, Item, Prompt, Row } from './model';
import { isFiller, isOpen, phaseKey, stemOf } from './names';

/** An open prompt, in its place in the queue. */
export interface Slice {
  prompt: Prompt;
  phase: string;
  /** The open prompt that its `next_after` names. */
  follows?: Prompt | undefined;
  /** The open prompts that must ship before it. */
  needs: Prompt[];
}

export const FIRST_PHASE = 'first-plan';

/**
 * The open prompts, whoever wrote them, in the order in which they are to be built. The next prompt leads, and each
 * is followed by those whose `next_after` names it. A parent waits outside while its own slices are open.
 */
export function queueOf(cockpit: Cockpit): Slice[] {
  const open = cockpit.prompts.filter(isOpen);
  const next = cockpit.nextSlice?.file;
  const parents = new Set(open.map(({ parent }) => parent?.target));
  const starter = overtakenStarter(cockpit);
  const members = open.filter((prompt) => prompt !== starter && (prompt.file === next || !parents.has(prompt.file)));
  const named = promptFinder(cockpit, members);
  const slices = members.map((prompt): Slice => {
    const others = (names: Item[]) => names.flatMap(({ text }) => named(text) ?? []).filter((each) => each !== prompt);
    const before = others(prompt.nextAfter ? [prompt.nextAfter] : []);
    const needs = prompt.dependsOn ? others(prompt.dependsOn) : before;
    return { prompt, phase: phaseOf(cockpit, prompt.file), follows: before[0], needs };
  });
  return slices.length > 1 ? chained(byStanding(cockpit, slices), next) : slices;
}

/** The prompt to build now: the one that state.json names, unless that is nothing or an overtaken first prompt. */
export function nextUp(cockpit: Cockpit): Prompt | undefined {
  const { state, nextSlice } = cockpit;
  const stands = nextSlice ? !(isStarter(nextSlice) && overtakenStarter(cockpit)) : !isFiller(state.nextPrompt?.text);
  return stands || !state.sound ? nextSlice : queueOf(cockpit)[0]?.prompt;
}

/** A new cockpit's first prompt asks for a plan. Once there are other prompts, and nobody began it, it stands aside. */
export function overtakenStarter({ prompts }: Cockpit): Prompt | undefined {
  const starter = prompts.find(isStarter);
  return starter && prompts.some((each) => each !== starter && (isOpen(each) || each.status === 'shipped'))
    ? starter
    : undefined;
}

export function isStarter({ file, status, title }: Prompt): boolean {
  return status === 'queued' && title === 'Plan the first slices' && file.endsWith('/PHASE-FIRST-PLAN.md');
}

/** Finds one of `prompts` by its path, its name, its phase or its leading number. */
export function promptFinder(cockpit: Cockpit, prompts: Prompt[]): (name: string) => Prompt | undefined {
  const names = new Map<string | undefined, Prompt>();
  const spellings: ((file: string) => string | undefined)[] = [
    (file) => /^\d+(?= )/.exec(phaseKey(stemOf(file)))?.[0],
    (file) => phaseKey(phaseOf(cockpit, file)),
    (file) => phaseKey(stemOf(file)),
    stemOf,
    (file) => file,
  ];
  // A later spelling is more exact, and wins.
  for (const spell of spellings) for (const prompt of prompts) names.set(spell(prompt.file), prompt);
  return (name) => names.get(name) ?? names.get(stemOf(name)) ?? names.get(phaseKey(stemOf(name)));
}

const queuedPhases = new WeakMap<Cockpit, { byKey: Map<string, string>; byFile: Map<string, string> }>();

/** The phase that a prompt stands for: as state.json spells it, or else after the prompt's name. */
export function phaseOf(cockpit: Cockpit, file: string): string {
  const { state, nextSlice, prompts } = cockpit;
  if (!file) return '';
  if (file === nextSlice?.file && state.nextPhase?.text) return state.nextPhase.text;
  const known = queuedPhases.get(cockpit) ?? {
    byKey: new Map([...state.backlog, ...state.queued.toReversed()].map(({ text }) => [phaseKey(text), text])),
    byFile: new Map(
      prompts
        .filter(({ phase }) => phase && state.queued.some(({ text }) => text === phase))
        .map(({ file, phase = '' }) => [file, phase]),
    ),
  };
  queuedPhases.set(cockpit, known);
  const stem = stemOf(file);
  return known.byKey.get(phaseKey(stem)) ?? known.byFile.get(file) ?? stem.toLowerCase().replace(/^phase-(?!\d+$)/, '');
}

/** The open prompt that stands for a phase. */
export function promptOfPhase(cockpit: Cockpit, phase: string): Prompt | undefined {
  const key = phaseKey(phase);
  const open = cockpit.prompts.filter(isOpen);
  return open.find(({ file }) => phaseKey(stemOf(file)) === key) ?? open.find((prompt) => prompt.phase === phase);
}

/** Whether a roadmap row is about a slice: by its prompt, or, when it names none, by its words. */
export function isRowOfSlice(row: Row, { prompt, phase }: Pick<Slice, 'prompt' | 'phase'>): boolean {
  if (row.prompt) return stemOf(row.prompt.text) === stemOf(prompt.file);
  return [phase, prompt.title].map(phaseKey).includes(phaseKey(row.text));
}

/** What comes next: the head of the queue, then the roadmap's own rows for work that has no prompt yet. */
export function nextThree(cockpit: Cockpit, queue: Slice[]): { slice?: Slice; row?: Row | undefined }[] {
  const rows = cockpit.roadmap.next.filter(({ done }) => !done);
  const hasPrompt = (row: Row) =>
    cockpit.prompts.some(({ file }) => file === row.prompt?.target) || queue.some((slice) => isRowOfSlice(row, slice));
  return [
    ...queue.slice(0, 3).map((slice) => ({ slice, row: rows.find((row) => isRowOfSlice(row, slice)) })),
    ...rows.filter((row) => !hasPrompt(row)).map((row) => ({ row })),
  ].slice(0, 3);
}

/** Each slice that stands ahead of one that its `depends_on` names, with that one. */
export function tooEarly(order: Slice[]): [Slice, Prompt][] {
  const places = new Map(order.map(({ prompt }, at) => [prompt, at]));
  return order.flatMap((slice, at) =>
    slice.prompt.dependsOn
      ? slice.needs.filter((need) => (places.get(need) ?? 0) > at).map((need): [Slice, Prompt] => [slice, need])
      : [],
  );
}

/** Where `next_after` is silent: state.json's order, then the roadmap's, work under way, and the files' names. */
function byStanding({ state, roadmap }: Cockpit, slices: Slice[]): Slice[] {
  const phases = new Map(state.queued.map(({ text }, at) => [text, at]));
  const rows = new Map([...roadmap.next, ...roadmap.queue].map(({ prompt }, at) => [prompt?.target, at]));
  const last = Number.MAX_SAFE_INTEGER;
  const padded = ({ prompt }: Slice) => prompt.file.replace(/\d+/g, (digits) => digits.padStart(12, '0'));
  return slices.toSorted(
    (a, b) =>
      (phases.get(a.phase) ?? last) - (phases.get(b.phase) ?? last) ||
      (rows.get(a.prompt.file) ?? last) - (rows.get(b.prompt.file) ?? last) ||
      Number(a.prompt.status === 'queued') - Number(b.prompt.status === 'queued') ||
      (padded(a) < padded(b) ? -1 : 1),
  );
}

function chained(slices: Slice[], next: string | undefined): Slice[] {
  const followers = new Map<Prompt | undefined, Slice[]>();
  for (const slice of slices) if (!followers.get(slice.follows)?.push(slice)) followers.set(slice.follows, [slice]);
  const placed = new Set<Slice>();
  // All of them come last, for prompts that wait for each other and so have no start.
  const starts = [
    ...slices.filter(({ prompt }) => prompt.file === next),
    ...(followers.get(undefined) ?? []),
    ...slices,
  ];
  const waiting = starts.reverse();
  for (let slice = waiting.pop(); slice; slice = waiting.pop()) {
    if (placed.has(slice)) continue;
    placed.add(slice);
    waiting.push(...(followers.get(slice.prompt) ?? []).toReversed());
  }
  return [...placed];
}
