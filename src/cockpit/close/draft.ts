import { posix } from 'node:path';
import { oneLine, someOf, wordsOf } from '../../model/text';
import type { Cockpit } from '../base/model';
import { ALPHANUMERIC, isFiller, isOpen, phaseKey, stemOf, tidyPath } from '../base/names';
import { FIRST_PHASE, nextUp, overtakenStarter, phaseOf, promptOfPhase, queueOf } from '../base/queue';
import { parsePromptBody } from '../read/prompt-body';
import type { SessionWork } from '../work';

/** What a person or an agent says to close a session. Prose is Markdown, and an empty text means none. */
export interface CloseDraft {
  /** Ends the log's name. */
  slug: string;
  /** The prompt that the session worked on, and its phase. */
  prompt: string;
  phase: string;
  /** False leaves the prompt open, and still next. */
  shipped: boolean;
  /** For the work that is not committed yet. */
  commitMessage: string;
  summary: string;
  notShipped: string;
  decisions: string;
  /** Lists: the decisions for architecture.md, the questions with their answers, and the rows for the backlog. */
  lasting: string;
  answers: string;
  followUps: string;
  /** The titles of the findings that were fixed or put aside, or whose code is gone. */
  settled?: string[] | undefined;
  /** Gate results, the audit's verdict, deferred items, an override. */
  evidence: string;
  /** Left empty, the focus and actions point at the next prompt or at what is left of this one. Other work leaves them. */
  focus: string;
  actions: { budget: string; text: string }[];
  nextPhase: string;
  /** An existing prompt, or where to write `nextBody`. */
  nextPrompt: string;
  nextBody: string;
  /** What else could come next, when the choice is open. */
  alternative: string;
}

/** Completes what is `given` from the cockpit and from the session's work in git. */
export function draftClose(cockpit: Cockpit, work: SessionWork, given: Partial<CloseDraft> = {}): CloseDraft {
  const prompt = given.prompt === undefined ? (cockpit.nextSlice?.file ?? '') : promptFile(cockpit, given.prompt);
  const phase = given.phase ?? phaseOf(cockpit, prompt);
  const title = cockpit.prompts.find(({ file }) => file === prompt)?.title;
  const uncommitted = work.uncommitted.length > 0 ? [`- Changed ${someOf(work.uncommitted, 10)}.`] : [];
  const shipped = given.shipped ?? (phase !== '' && work.files.length > 0);
  const about = title ?? (phase || given.commitMessage || aboutWork(work));
  return {
    slug: slugOf(phase) || slugOf(wordsOf(oneLine(about)).split(' ').slice(0, 6).join(' ')) || 'session',
    shipped,
    commitMessage: oneLine(
      `${phase && !shipped ? 'Part of: ' : ''}${title ?? (phase || changed(work.uncommitted))}`,
      72,
    ),
    summary: [...work.commits.map(({ id, subject }) => `- ${subject} (${id})`).reverse(), ...uncommitted].join('\n'),
    notShipped: '',
    decisions: '',
    lasting: '',
    answers: '',
    followUps: '',
    evidence: '',
    focus: '',
    actions: [],
    nextBody: '',
    alternative: '',
    ...given,
    prompt,
    phase,
    ...nextOf(cockpit, { ...given, prompt, phase }),
  };
}

const changed = (files: string[]) =>
  files.length > 0
    ? `Update ${someOf(
        files.map((file) => posix.basename(file)),
        3,
      )}`
    : 'Update the cockpit';

function aboutWork({ commits, files }: SessionWork): string {
  return commits[0]?.subject ?? changed(files);
}

function nextOf(cockpit: Cockpit, given: Partial<CloseDraft>): Pick<CloseDraft, 'nextPhase' | 'nextPrompt'> {
  const { state, roadmap, prompts } = cockpit;
  if (given.nextPrompt) {
    const nextPrompt = promptFile(cockpit, given.nextPrompt);
    return { nextPhase: given.nextPhase || phaseOf(cockpit, nextPrompt), nextPrompt };
  }
  const starter = overtakenStarter(cockpit);
  const standing = starter ? nextUp(cockpit) : cockpit.nextSlice;
  if (!given.prompt && !given.phase && !given.nextBody && given.nextPhase === undefined && standing && isOpen(standing))
    return { nextPhase: phaseOf(cockpit, standing.file), nextPrompt: standing.file };
  const done = new Set([given.phase, ...(starter ? [FIRST_PHASE] : []), ...state.shipped.map(({ text }) => text)]);
  const titled = slugOf(wordsOf(parsePromptBody(given.nextBody ?? '').title));
  const queued = state.queued.map(({ text }) => text).filter((phase) => !done.has(phase));
  const named = titled && (queued.find((phase) => phaseKey(phase) === phaseKey(titled)) ?? titled);
  const [head] = queueOf(cockpit).filter(({ prompt, phase }) => prompt.file !== given.prompt && !done.has(phase));
  // A phase at the head of state.json's list may have no prompt yet, or one of another name.
  const headIsNext =
    head && (!queued[0] || promptOfPhase(cockpit, queued[0]) || queued.includes(head.phase) || head.follows);
  if (headIsNext && given.nextPhase === undefined && !named)
    return { nextPhase: head.phase, nextPrompt: head.prompt.file };
  const nextPhase = given.nextPhase ?? (named || queued[0]);
  if (nextPhase === '') return { nextPhase, nextPrompt: '' };
  const own = nextPhase === state.nextPhase?.text ? cockpit.nextSlice : nextPhase && promptOfPhase(cockpit, nextPhase);
  if (own) return { nextPhase: nextPhase ?? phaseOf(cockpit, own.file), nextPrompt: own.file };
  // A phase's id does not always give its prompt's name; the roadmap then says which prompt is next.
  const open = new Set(prompts.filter((each) => isOpen(each) && each !== starter).map(({ file }) => file));
  const offered = roadmap.next
    .map((row) => row.prompt?.target ?? '')
    .find((file) => open.has(file) && file !== given.prompt);
  const offeredPhase = phaseOf(cockpit, offered ?? '');
  const fits =
    !given.nextBody && (nextPhase === undefined || (nextPhase === queued[0] && !queued.includes(offeredPhase)));
  return offered && fits
    ? { nextPhase: nextPhase ?? offeredPhase, nextPrompt: offered }
    : { nextPhase: nextPhase ?? '', nextPrompt: '' };
}

function promptFile({ root, prompts }: Cockpit, written: string): string {
  if (isFiller(written)) return '';
  const path = tidyPath(root, written);
  const exact = prompts.find(({ file }) => file === path || stemOf(file) === path.replace(/\.md$/i, ''));
  const bySlug = path.includes('/')
    ? []
    : prompts.filter(({ file }) => phaseKey(stemOf(file)) === phaseKey(stemOf(path)));
  return (exact ?? (bySlug.length === 1 ? bySlug[0] : undefined))?.file ?? path;
}

function slugOf(text: string): string {
  const words = text.match(new RegExp(`[${ALPHANUMERIC}][${ALPHANUMERIC}._]*`, 'gu')) ?? [];
  return words
    .join('-')
    .slice(0, 60)
    .replace(/[-._]$/, '');
}
