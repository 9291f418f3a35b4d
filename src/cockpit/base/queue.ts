import type { Cockpit, Prompt } from './model';
import { isOpen, phaseKey, stemOf } from './names';

/** The open prompt that is named like a phase. */
export function promptOfPhase({ prompts }: Cockpit, phase: string): Prompt | undefined {
  const key = phaseKey(phase);
  return prompts.find((prompt) => isOpen(prompt) && phaseKey(stemOf(prompt.file)) === key);
}
