import type { Cockpit, Prompt } from './model';
import { isOpen, phaseKey, stemOf } from './names';
import { phaseOf, promptOfPhase } from './queue';

export interface Contradiction {
  prompt: Prompt;
  phase: string;
  /** What state.json says of the phase. */
  listed: 'queued' | 'shipped' | 'nowhere';
}

/** Where state.json and a prompt's status cannot both be true. A phase that has an open prompt is not finished. */
export function contradictions(cockpit: Cockpit): Contradiction[] {
  const { state, prompts, logs, nextSlice } = cockpit;
  const shipped = new Set(state.shipped.map(({ text }) => text));
  const isUnderWay = (phase: string) =>
    (phase === state.nextPhase?.text && nextSlice && isOpen(nextSlice)) || promptOfPhase(cockpit, phase);
  const shippedBy = (file: string) =>
    prompts.find(({ status, logs: own }) => status === 'shipped' && own.some(({ target }) => target === file));
  const found = new Map<string, Contradiction>();

  for (const { file, phases } of logs) {
    if (phases.length === 0 || phases.some((phase) => shipped.has(phase))) continue;
    const prompt = shippedBy(file);
    for (const phase of phases)
      if (prompt && !isUnderWay(phase)) found.set(phase, { prompt, phase, listed: 'nowhere' });
  }
  for (const { text: phase } of [...state.queued, ...(state.nextPhase ? [state.nextPhase] : [])]) {
    if (shipped.has(phase) || isUnderWay(phase)) continue;
    const key = phaseKey(phase);
    const isNamed = ({ file, phase: own }: Prompt) => own === phase || phaseKey(stemOf(file)) === key;
    const prompt =
      found.get(phase)?.prompt ?? prompts.find((each) => /^(?:shipped|archived)$/.test(each.status) && isNamed(each));
    if (prompt) found.set(phase, { prompt, phase, listed: 'queued' });
  }
  for (const prompt of prompts.filter(isOpen)) {
    const key = phaseKey(stemOf(prompt.file));
    const ending = key.slice(-1);
    // The last character rules out most phases, at little cost.
    const phase = state.shipped.find(
      ({ text }) => text.slice(-1).toLowerCase() === ending && phaseKey(text) === key,
    )?.text;
    if (phase && phaseKey(phaseOf(cockpit, prompt.file)) === key)
      found.set(phase, { prompt, phase, listed: 'shipped' });
  }
  return [...found.values()];
}
