import { posix } from 'node:path';
import type { Cockpit } from '../cockpit/base/model';
import { isOpen } from '../cockpit/base/names';
import { isStarter, nextUp, overtakenStarter } from '../cockpit/base/queue';
import type { CloseDraft } from '../cockpit/close/draft';
import { outcomeText, type SessionKind } from '../cockpit/close/outcome';
import { pageText } from '../cockpit/read/memory';
import { parsePromptBody } from '../cockpit/read/prompt-body';
import { CockpitError } from '../model/errors';
import { isSource, sideOf } from '../model/file-kinds';
import { oneLine, someOf } from '../model/text';
import { type Attempt, whyUnfinished } from './attempts';
import type { Session } from './session';

/** What the user says that the session was. What they leave unsaid comes from the evidence. */
export interface Choice {
  kind?: SessionKind | undefined;
  prompt?: string | undefined;
}

export interface Outcome {
  kind: SessionKind;
  prompt: string;
  /** The evidence for it, as a clause. */
  because: string;
  /** A writer was given this prompt, and did not finish. */
  cutShort?: boolean;
  /** A writer was given this prompt. */
  attempted?: boolean;
}

/** What the runs say that the session was, or what they say of one prompt. A queue has work on the prompts `inQueues`. */
export function outcomeOf(
  session: Session,
  all: Attempt[],
  files: string[],
  inQueues: string[],
  named?: string,
): Outcome {
  const { cockpit, inTree } = session;
  const attempts = all.filter(({ mends }) => !mends);
  // A new cockpit's first prompt writes no code, so code is the work of the slice that has overtaken it.
  const next =
    (cockpit && overtakenStarter(cockpit) && files.some(isSource) ? nextUp(cockpit) : cockpit?.nextSlice)?.file ?? '';
  const slices = [...new Set(attempts.map(({ prompt }) => prompt))].flatMap((path) => {
    // The next prompt is still the slice when its writer has marked it as shipped.
    const prompt = cockpit?.prompts.find(
      (each) => (isOpen(each) || each.file === next) && inTree(each.file) === path,
    )?.file;
    if (!prompt || (named !== undefined && prompt !== named)) return [];
    const own = attempts.filter((each) => each.prompt === path);
    return { prompt, why: whyUnfinished(own), kept: own.some(({ kept }) => kept) };
  });
  const finished = slices.filter(({ why }) => why === undefined).map(({ prompt }) => prompt);
  const built = finished.includes(next) ? next : finished[0];
  if (built) {
    const others = finished.filter((prompt) => prompt !== built);
    const more = others.length > 0 ? `. A close ships one slice, so ${someOf(others)} still needs its own close` : '';
    return { kind: 'shipped', prompt: built, because: `its writer finished${more}`, attempted: true };
  }
  const task = named === undefined ? attempts.find(({ kept }) => kept) : undefined;
  const begun = slices.find(({ kept }) => kept) ?? (task ? undefined : slices[0]);
  if (begun) {
    const because = oneLine(begun.why ?? '', 400).replace(/\.$/, '');
    return { kind: 'unfinished', prompt: begun.prompt, because, cutShort: true, attempted: true };
  }
  if (task) return { kind: 'other-work', prompt: '', because: `the agent's task was "${task.record.asked}"` };
  const prompt = named ?? next;
  if (!prompt) return { kind: 'other-work', prompt, because: 'the cockpit has no next prompt' };
  if (named === undefined && files.length > 0 && inQueues.includes(inTree(prompt)))
    return { kind: 'other-work', prompt: '', because: 'a queue holds the work on the next prompt' };
  if (named === undefined && cockpit && areOtherDocuments(cockpit, prompt, files))
    return {
      kind: 'other-work',
      prompt: '',
      because: 'only documents changed, and the next prompt does not ask for them',
    };
  return files.length > 0
    ? { kind: 'shipped', prompt, because: 'no agent built a slice, so we assume that your own work finishes this one' }
    : { kind: 'unfinished', prompt, because: 'nothing outside the cockpit has changed' };
}

/** A note or a to-do list that lies about is no sign that a slice was built. */
function areOtherDocuments({ root, prompts }: Cockpit, prompt: string, files: string[]): boolean {
  if (files.length === 0 || files.some((file) => sideOf(file) !== 'prose')) return false;
  if (prompts.some((each) => each.file === prompt && (each.discussion || isStarter(each)))) return false;
  const { scope, build, expectedOutput } = parsePromptBody(pageText(root, prompt)).sections;
  return !files.some((file) =>
    [scope, build, expectedOutput].some((part) => part?.text.includes(posix.basename(file))),
  );
}

/** The draft's keys under the user's choice, which outranks the draft. */
export function withChoice(given: Partial<CloseDraft>, { kind, prompt }: Choice): Partial<CloseDraft> {
  const wanted = kind === 'other-work' ? '' : prompt;
  const chosen = { ...given, ...(kind && { shipped: kind === 'shipped' }) };
  const dropsNone = kind !== undefined && kind !== 'other-work' && given.prompt === '' && !given.phase;
  if ((wanted === undefined && !dropsNone) || wanted === given.prompt) return chosen;
  // These followed from the prompt that the draft named.
  const { prompt: _, phase, slug, nextPhase, nextPrompt, ...rest } = chosen;
  const own =
    given.prompt === undefined
      ? { ...chosen, phase: undefined }
      : given.nextBody
        ? { ...rest, nextPhase, nextPrompt }
        : rest;
  return Object.fromEntries(Object.entries({ ...own, prompt: wanted }).filter(([, value]) => value !== undefined));
}

/** Every answer to "what was this session?", with the present one first. */
export function choicesFor(cockpit: Cockpit, now: Required<Choice>): { label: string; choice: Choice }[] {
  const rank = (file: string) => (file === now.prompt ? 0 : file === cockpit.nextSlice?.file ? 1 : 2);
  const slices = cockpit.prompts
    .filter(isOpen)
    .sort((a, b) => rank(a.file) - rank(b.file))
    .flatMap(({ file, title }) =>
      (['shipped', 'unfinished'] as const).map((kind) => ({
        label: outcomeText(kind, title || file),
        choice: { kind, prompt: file } as Choice,
      })),
    );
  const all = slices.toSpliced(2, 0, { label: outcomeText('other-work', ''), choice: { kind: 'other-work' } });
  const isNow = ({ kind, prompt = '' }: Choice) => Number(kind === now.kind && prompt === now.prompt);
  return all.sort((a, b) => isNow(b.choice) - isNow(a.choice));
}

export function noSlice(): CockpitError {
  return new CockpitError('refused', 'The cockpit has no next prompt. Name the slice that this session was about.');
}
