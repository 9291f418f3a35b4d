// What the user adds to a slice when they continue it, wherever it is built.

import { backendName } from '../../backends/names';
import { code, paragraphs, pathCode, quoted } from '../../brief/markdown';
import type { BriefRequest } from '../../brief/request';
import type { Attempt, Told } from '../../engine/plan/attempt';
import { noteAnswer, questionOf } from '../../history/answers';
import { CockpitError } from '../../model/errors';
import type { RunRecord } from '../../model/record';
import { oneLine } from '../../model/text';
import { carriedOn, type Session } from '../../session/session';
import type { Context } from '../setup/context';
import { promptParts } from '../setup/purpose';
import { statedField } from './suggestions';
import type { ImplementRequest } from './writer';

export interface ContinueRequest extends Omit<ImplementRequest, 'slice' | 'role' | 'images'> {
  /** An answer, or anything else that the writer should know. */
  message?: string;
  /** More commands that the writer may run. The user has seen them. */
  commands?: string[];
}

export interface Added {
  told: Told;
  /** What the writer hears of it. */
  news: string[];
  /** The writer has something new to act on. Accepting a path or going without a test only changes what counts. */
  isForWriter: boolean;
  isNew: boolean;
}

const TRY_AGAIN = 'See whether what stopped you is still in the way, and finish the job.';

/**
 * `prompt` is the slice's if the user has changed it. A message is asked for only if nothing else is new, and the
 * `last` turn either asked a question or left nothing `toActOn`.
 */
export async function whatIsAdded(
  context: Context,
  last: RunRecord,
  request: ContinueRequest,
  { prompt, toActOn, isAnswered }: { prompt?: BriefRequest['prompt']; toActOn: boolean; isAnswered?: boolean },
): Promise<Added> {
  const { allow = [], commands = [] } = request;
  const tests = request.tests ?? (prompt && statedField(prompt.text, 'tests') === 'optional' ? 'optional' : undefined);
  const given = paragraphs(request.message, request.question, request.tried, request.wouldChange).trim();
  const isNew = Boolean(given || prompt || tests || allow.length + commands.length > 0);
  const isStuck = last.outcome === 'reported' && (last.verdict?.decision === 'BLOCKED' || !toActOn);
  const message = !isNew && !isAnswered && isStuck ? await askForMessage(context, last) : given;
  if (message && !context.dryRun) noteAnswer(context.store, last.id, message);
  const later = [
    prompt &&
      paragraphs(
        `The user has changed the prompt, ${pathCode(prompt.path)}. Where it differs from the rest of this brief, it counts:`,
        quoted(prompt.text),
      ),
    whatWasSaid(message, questionOf(last)),
  ].flatMap((each) => each || []);
  const allowed = [
    allow.length > 0 && `You may now change ${allow.map(pathCode).join(', ')}.`,
    commands.length > 0 && `You may now run ${commands.map(code).join(', ')}.`,
  ].flatMap((each) => each || []);
  return {
    told: { later, allow, commands, ...(tests && { tests }), ...promptParts(prompt) },
    news: [...allowed, ...later],
    isForWriter: later.length + commands.length > 0,
    isNew: isNew || message !== '',
  };
}

export function whatWasSaid(message: string, question?: string): string {
  return (
    message &&
    paragraphs(
      question && paragraphs('The writer asked:', quoted(question)),
      'The user has since said:',
      quoted(message),
    )
  );
}

/** A later turn in the user's checkout is work of the session that is open now. */
export function inOpenSession(attempt: Attempt, session: Session): Attempt {
  return { ...attempt, gates: { ...attempt.gates, session: carriedOn(attempt.gates.session, session) } };
}

/** What opens the turn. */
export function newsOf(...parts: string[][]): string[] {
  const news = [...new Set(parts.flat())];
  return news.length > 0 ? news : [TRY_AGAIN];
}

/** A blocked writer may need no answer, if the user has removed the obstacle. */
async function askForMessage({ ask, dryRun }: Context, { id, backend, verdict, sections }: RunRecord): Promise<string> {
  const isAsking = verdict?.decision === 'BLOCKED';
  const name = backend ? backendName(backend) : 'its writer';
  const question = isAsking
    ? { title: `Your answer to ${name}`, detail: oneLine(sections?.answer || verdict.line, 400) }
    : { title: `What should ${name} do next?` };
  const message = ask.interactive && !dryRun ? (await ask.text({ ...question })).trim() : '';
  if (message || isAsking) return message;
  throw new CockpitError(
    'usage',
    `Run ${id} has no failure to send back to the writer, so the writer needs a message from you.`,
    {
      next: { action: 'tell-writer', run: id },
    },
  );
}
