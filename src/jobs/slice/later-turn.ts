// What the user adds to a slice when they continue it, wherever it is built.

import { backendName } from '../../backends/names';
import { code, paragraphs, pathCode, quoted } from '../../brief/markdown';
import type { BriefRequest } from '../../brief/request';
import { CockpitError } from '../../model/errors';
import type { RunRecord } from '../../model/record';
import { oneLine } from '../../model/text';
import type { Context } from '../setup/context';
import type { ImplementRequest } from './writer';

export interface ContinueRequest extends Omit<ImplementRequest, 'slice' | 'role' | 'images'> {
  /** An answer, or anything else that the writer should know. */
  message?: string;
  /** More commands that the writer may run. The user has seen them. */
  commands?: string[];
}

export const TRY_AGAIN = 'See whether what stopped you is still in the way, and finish the job.';

export function whatWasSaid(prompt: BriefRequest['prompt'], message: string): string[] {
  return [
    prompt &&
      paragraphs(
        `The user has changed the prompt, ${pathCode(prompt.path)}. Where it differs from the rest of this brief, it counts:`,
        quoted(prompt.text),
      ),
    message && paragraphs('The user has since said:', quoted(message)),
  ].flatMap((each) => each || []);
}

export function whatIsAllowed(allow: string[], commands: string[]): string[] {
  return [
    allow.length > 0 && `You may now change ${allow.map(pathCode).join(', ')}.`,
    commands.length > 0 && `You may now run ${commands.map(code).join(', ')}.`,
  ].flatMap((each) => each || []);
}

/** A blocked writer may need no answer, if the user has removed the obstacle. */
export async function askForMessage(
  { ask, dryRun }: Context,
  { id, backend, verdict, sections }: RunRecord,
): Promise<string> {
  const isAsking = verdict?.decision === 'BLOCKED';
  const name = backendName(backend ?? '');
  const question = isAsking
    ? { title: `Your answer to ${name}`, detail: oneLine(sections?.answer || verdict.line, 400) }
    : { title: `What should ${name} do next?` };
  const message = ask.interactive && !dryRun ? (await ask.text({ ...question, flagHint: '' })).trim() : '';
  if (message || isAsking) return message;
  throw new CockpitError('usage', `Run ${id} has no failure to hand back, so it needs a message.`, {
    next: { action: 'continue-slice', run: id },
  });
}
