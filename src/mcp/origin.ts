// Who is calling, and that nobody is there to answer for the user.

import { BACKENDS } from '../backends';
import type { Origin } from '../jobs/setup/context';
import { requireFreeToLaunch } from '../jobs/setup/context';
import type { Ask, Question } from '../model/ask';
import { CockpitError } from '../model/errors';
import { backendNamed } from '../routing/route';
import { runAbove } from '../runs/process-table';

const refuse = async ({ title, detail }: Question): Promise<never> => {
  const advice = 'Only the user can answer that. Tell them, so that they settle it in their terminal or editor.';
  throw new CockpitError('ask', [title, detail, advice].filter(Boolean).join('\n'));
};

const NOBODY: Ask = {
  interactive: false,
  choose: refuse,
  confirm: refuse,
  confirmOrChange: refuse,
  list: refuse,
  text: refuse,
};

/** Codex starts a server with few of its variables, so its name and the processes above say what they would have. */
export function originOf(named: string | undefined, client = ''): Origin {
  const env = { ...process.env, HARNESS_SUBAGENT_RUN: process.env.HARNESS_SUBAGENT_RUN ?? runAbove() };
  // A worker may not even rule, or it could clear the findings on its own work.
  if (env.HARNESS_SUBAGENT_RUN) requireFreeToLaunch(env);
  const known = client
    .split(/[^a-z]+/i)
    .map((word) => backendNamed(word, BACKENDS)?.backend)
    .find(Boolean);
  return { cwd: process.cwd(), env, ask: NOBODY, wording: 'terminal', caller: named ?? known };
}
