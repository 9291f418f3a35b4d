import type { Cockpit, Item, Prompt } from '../base/model';
import { isOpen, phaseKey, stemOf } from '../base/names';
import { isStarter, queueOf, tooEarly } from '../base/queue';
import { type Report, type Rule, report, warning } from './finding';

/** The order that open prompts declare with `next_after`. */
export const CHAIN_RULES: Rule[] = [
  { id: 'PROMPT-007', severity: 'fail', needs: 'state', find: dangling },
  { id: 'PROMPT-008', severity: 'fail', needs: 'state', find: cycles },
  { id: 'PROMPT-009', severity: 'warn', needs: 'state', find: forks },
  { id: 'PROMPT-010', severity: 'warn', needs: 'state', find: bypassed },
  { id: 'PROMPT-013', severity: 'warn', needs: 'state', find: dependencies },
];

interface Step {
  prompt: Prompt;
  after: Item;
  /** A prompt's or log's file, or a phase id. */
  predecessor: string | undefined;
}

function dangling(cockpit: Cockpit): Report[] {
  const { logsDir } = cockpit.state;
  if (cockpit.missing.includes(logsDir) && cockpit.shipped.length > 0) return [];
  return stepsOf(cockpit).flatMap(({ after, predecessor }) => {
    if (predecessor || after.text === cockpit.state.lastSessionId?.text) return [];
    const found = report(
      after,
      `next_after "${after.text}" names no prompt, log or phase.`,
      'Name one, or remove the key.',
    );
    // A sentence or a bare session number is a note for people, and not a broken link.
    return /\s|^\d+$/.test(after.text) ? warning(found) : found;
  });
}

function cycles(cockpit: Cockpit): Report[] {
  const unvisited = new Map(stepsOf(cockpit).map((step) => [step.prompt.file, step]));
  const found: Report[] = [];
  for (const first of unvisited.values()) {
    const path: Step[] = [];
    for (let step: Step | undefined = first; step; step = unvisited.get(step.predecessor ?? '')) {
      unvisited.delete(step.prompt.file);
      path.push(step);
    }
    const start = path.findIndex(({ prompt }) => prompt.file === path.at(-1)?.predecessor);
    const entry = path[start];
    if (!entry) continue;
    const names = [...path.slice(start), entry].map(({ prompt }) => stemOf(prompt.file));
    found.push(
      report(entry.after, `These prompts wait for each other: ${names.join(' → ')}.`, 'Change one next_after.'),
    );
  }
  return found;
}

function forks(cockpit: Cockpit): Report[] {
  return rivalsOf(cockpit).map(([{ after }, first]) =>
    report(
      after,
      `This prompt and ${stemOf(first.prompt.file)} both come right after "${after.text}".`,
      'Change next_after, so that one follows the other.',
    ),
  );
}

function bypassed(cockpit: Cockpit): Report[] {
  const next = cockpit.nextSlice;
  if (!next || !isOpen(next) || isStarter(next)) return [];
  const pending = new Set([
    ...cockpit.prompts.filter(isOpen).map(({ file }) => file),
    ...cockpit.state.queued.map(({ text }) => text),
  ]);
  const exempt = new Set([
    next.file,
    ...cockpit.prompts.map(({ parent }) => parent?.target),
    ...rivalsOf(cockpit).map(([{ prompt }]) => prompt.file),
  ]);
  return stepsOf(cockpit)
    .filter(({ prompt, predecessor }) => predecessor && !pending.has(predecessor) && !exempt.has(prompt.file))
    .map(({ after }) => {
      const message = `This prompt follows "${after.text}", which is no longer queued, so the queue never reaches this prompt.`;
      return report(after, message, `Put it after ${stemOf(next.file)} or a later prompt, or archive it.`);
    });
}

function dependencies(cockpit: Cockpit): Report[] {
  if (!cockpit.prompts.some((prompt) => prompt.dependsOn?.length && isOpen(prompt))) return [];
  const queue = queueOf(cockpit);
  const names = namesIn(cockpit);
  const unknown = queue
    .flatMap(({ prompt }) => prompt.dependsOn ?? [])
    .filter(({ text }) => !names.has(text) && !names.has(phaseKey(stemOf(text))))
    .map((name) => report(name, `depends_on "${name.text}" names no prompt or phase.`, 'Name one, or remove it.'));
  const early = tooEarly(queue).map(([{ prompt }, need]) =>
    report(
      prompt.dependsOn?.[0] ?? prompt,
      `This slice depends on ${stemOf(need.file)}, which comes later in the queue.`,
      'Reorder the queue, or change depends_on.',
    ),
  );
  return [...unknown, ...early];
}

/** Each prompt that claims a place already taken, with the one that holds it. The next prompt claims first. */
function rivalsOf(cockpit: Cockpit): [Step, Step][] {
  const isNext = ({ prompt }: Step) => Number(prompt.file === cockpit.nextSlice?.file);
  const holders = new Map<string | undefined, Step>();
  return stepsOf(cockpit)
    .toSorted((a, b) => isNext(b) - isNext(a))
    .flatMap((step): [Step, Step][] => {
      const holder = holders.get(step.predecessor);
      if (step.predecessor && !holder) holders.set(step.predecessor, step);
      return holder ? [[step, holder]] : [];
    });
}

function stepsOf(cockpit: Cockpit): Step[] {
  let names: Map<string, string> | undefined;
  return cockpit.prompts.filter(isOpen).flatMap((prompt) => {
    const after = prompt.nextAfter;
    if (!after) return [];
    // The usual case needs no index of every name.
    if (after.text === cockpit.lastLog?.id) return { prompt, after, predecessor: cockpit.lastLog.file };
    names ??= namesIn(cockpit);
    const stem = stemOf(after.text);
    return { prompt, after, predecessor: names.get(after.text) ?? names.get(stem) ?? names.get(phaseKey(stem)) };
  });
}

const indexes = new WeakMap<Cockpit, Map<string, string>>();

/** Every spelling of every phase, log and prompt. A later entry wins, so a phase that has a prompt means that prompt. */
function namesIn(cockpit: Cockpit): Map<string, string> {
  const known = indexes.get(cockpit);
  if (known) return known;
  const { state, logs, prompts, nextSlice } = cockpit;
  const names = new Map<string, string>();
  const add = (name: string, meaning: string) => {
    for (const spelling of [/^\d+(?=-)/.exec(name)?.[0], phaseKey(name)]) if (spelling) names.set(spelling, meaning);
  };
  for (const phase of [state.currentPhase, state.nextPhase, ...state.shipped, ...state.queued]) {
    if (phase) add(phase.text, phase.text);
  }
  for (const { id, file } of logs) add(id, file);
  for (const { file } of prompts) add(stemOf(file), file);
  if (state.nextPhase && nextSlice) add(state.nextPhase.text, nextSlice.file);
  indexes.set(cockpit, names);
  return names;
}
