import * as v from 'valibot';
import { ACTIONS, type ActionId, type JobId, type Words } from './actions';
import { type Infer, optionalText } from './schema';

/** An action, with the run and the backend, stage, slice or finding that it is about. The core only names it. */
export const NEXT_STEP = v.object({
  action: v.picklist(Object.keys(ACTIONS) as ActionId[]),
  run: optionalText,
  name: optionalText,
});
export type NextStep = Infer<typeof NEXT_STEP>;

/** A step that a run offers, as a button or a command line. `prompt` is the slice that it acts on. */
export type Offer = NextStep & { action: JobId; run: string; prompt?: string };

export type FrontEnd = 'terminal' | 'editor';

const said = (words: Words | undefined, step: NextStep) => (typeof words === 'function' ? words(step) : words);

export function commandLineOf(step: NextStep): string | undefined {
  const line = said(ACTIONS[step.action].job?.[2], step);
  return line && `cockpit ${line}`;
}

/** An action with no sentence of its own is named by its job. */
export function adviceOn(step: NextStep, frontEnd: FrontEnd): string | undefined {
  const { advice, job } = ACTIONS[step.action];
  if (advice) return said(advice[frontEnd === 'terminal' ? 0 : 1], step);
  const [label, line] = [job?.[0].replace('…', ''), commandLineOf(step)?.replace(/ {2}\(.*/, '')];
  return frontEnd === 'terminal' && line ? `${label} with "${line}".` : `Use ${label}.`;
}
