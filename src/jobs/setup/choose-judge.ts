import { BACKENDS, backendById } from '../../backends';
import type { AgentPlan } from '../../engine/plan/task';
import { CockpitError } from '../../model/errors';
import { backendNamed } from '../../routing/route';
import { knownAgent } from './choose-agent';
import type { Context } from './context';
import { locate } from './programs';

/** Values of the `judge` setting that name no backend. */
export const JUDGE = { off: 'off', author: 'author', editor: 'editor' } as const;

/**
 * The backend that will judge a review's findings, if the request or the config names one. It never asks.
 * An agent that calls us is its own judge, and the editor's model is the editor's to run.
 */
export function plannedJudge(context: Context, requested: string | undefined, author?: string): AgentPlan | undefined {
  const choice = requested?.toLowerCase() ?? (context.caller ? undefined : context.config.settings.judge);
  if (choice === undefined || choice === JUDGE.off || choice === JUDGE.editor) return undefined;
  const backend = choice === JUDGE.author ? author : choice;
  if (backend === undefined) return undefined;
  const named = backendNamed(backend, BACKENDS);
  if (!named && choice !== JUDGE.author) {
    const problem = `must be a backend, "author", "editor" or "off", not "${choice}"`;
    throw requested
      ? new CockpitError('usage', `The judge ${problem}.`)
      : context.config.fault('cockpit', 'judge', problem);
  }
  // A remembered judge that has gone missing leaves the findings unjudged; it does not hold up the review.
  if (!named || (!requested && !locate(backendById(named.backend), context).found)) return undefined;
  return knownAgent(context, { role: 'judge', backend }).agent;
}
