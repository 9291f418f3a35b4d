import { isUnder } from '../../files/paths';
import { CockpitError } from '../../model/errors';
import { splitLines } from '../../model/lines';
import { someOf } from '../../model/text';
import type { Cockpit } from '../base/model';
import { slugOfLog } from '../base/names';
import { FIRST_PHASE, overtakenStarter } from '../base/queue';
import { promptFileFor } from '../edit/new';
import type { SessionWork } from '../work';
import type { CloseDraft } from './draft';

/** Whether the last close already recorded this draft, with no work since. Closing again would ship the wrong prompt. */
export function isAlreadyClosed(cockpit: Cockpit, work: SessionWork, draft: CloseDraft): boolean {
  if (work.files.length > 0 || !cockpit.lastLog) return false;
  const saysNothing =
    !draft.shipped &&
    !draft.summary &&
    !draft.nextBody &&
    !draft.focus &&
    !draft.decisions &&
    !draft.notShipped &&
    !draft.lasting &&
    !draft.answers &&
    !draft.followUps;
  const repeats = draft.shipped && (isShipped(cockpit, draft.phase) || reusesLastSlug(cockpit, draft));
  return saysNothing || repeats || repeatsLastLog(cockpit, draft);
}

/** The draft with its next prompt's file settled. Refuses one that would leave the cockpit untrue. */
export function validDraft(cockpit: Cockpit, given: CloseDraft): CloseDraft {
  const refuse = (message: string) => new CockpitError('refused', message);
  const { prompt, phase, shipped, nextPhase, nextBody } = given;
  const nextPrompt = given.nextPrompt || (nextPhase && promptFileFor(cockpit, nextPhase));
  const [current, next] = [prompt, nextPrompt].map((wanted) => cockpit.prompts.find(({ file }) => file === wanted));
  const problem = cockpit.problems.find(({ file }) => [prompt, nextPrompt, current?.parent?.target].includes(file));
  if (problem) throw refuse(`${problem.file}:${problem.line}: ${problem.message} ${problem.fix}`);
  if (prompt && !current) throw refuse(`The prompt ${prompt} does not exist. Correct "prompt", or set it to none.`);
  if (shipped && !phase) throw refuse('There is no phase to mark as shipped. Give "phase", or set "shipped: no".');
  if (isShipped(cockpit, phase) || (current?.status === 'shipped' && !shipped)) {
    throw refuse(`"${phase}" has already shipped. Name this session's prompt and phase, or set both to none.`);
  }
  if (shipped && reusesLastSlug(cockpit, given)) {
    throw refuse(
      `The last session already shipped as "${given.slug}". Start a new draft, or give this one another slug.`,
    );
  }
  if ((nextPrompt && nextPrompt === prompt) || (nextPhase && nextPhase === phase)) {
    throw refuse(
      `"${phase}" is both this session's phase and the next. Name another next phase. To keep this phase open, just set "shipped: no".`,
    );
  }
  if (isShipped(cockpit, nextPhase) || next?.status === 'shipped')
    throw refuse(`The next phase, "${nextPhase}", has already shipped. Name another.`);
  if (nextBody && !nextPrompt)
    throw refuse('The next prompt has no name. Give "next_phase", or start it with a "# Title" line.');
  if (nextBody && next)
    throw refuse(
      `${nextPrompt} already exists, and is never overwritten. Empty "Next prompt", or change next_phase and next_prompt.`,
    );
  if (nextPrompt && !next && !(isUnder([cockpit.state.sessionsDir], nextPrompt) && nextPrompt.endsWith('.md'))) {
    throw refuse(
      `A new prompt must be a .md file in ${cockpit.state.sessionsDir}, and ${nextPrompt} is not. Correct "next_prompt".`,
    );
  }
  if (given.nextPrompt && !next && !nextBody)
    throw refuse(`${nextPrompt} does not exist. Correct "next_prompt", or write it under "Next prompt".`);
  const over = [phase, overtakenStarter(cockpit) && FIRST_PHASE];
  const waiting = cockpit.state.queued.map(({ text }) => text).filter((queued) => !over.includes(queued));
  if (!nextPrompt && (shipped || !prompt) && waiting.length > 0) {
    throw refuse(`There is no next prompt, and these phases are queued: ${someOf(waiting)}. Name one in "next_phase".`);
  }
  return { ...given, nextPrompt, commitMessage: given.commitMessage || `Work on ${given.slug}` };
}

function isShipped({ state }: Cockpit, phase: string): boolean {
  return state.shipped.some(({ text }) => text === phase);
}

/** The sign of a draft left over from the last session. */
function reusesLastSlug({ lastLog }: Cockpit, { slug }: CloseDraft): boolean {
  return lastLog !== undefined && lastLog.phases.length > 0 && slugOfLog(lastLog.id) === slug;
}

function repeatsLastLog({ lastLog }: Cockpit, { summary }: CloseDraft): boolean {
  return summary !== '' && `${splitLines(lastLog?.text ?? '').join('\n')}\n`.includes(`\n\n${summary}\n\n`);
}
