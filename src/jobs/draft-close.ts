import { paragraphs, pathCode, quoted } from '../brief/markdown';
import type { CloseDraft } from '../cockpit/close/draft';
import { draftText, parseDraft } from '../cockpit/close/draft-file';
import { fillTemplate } from '../files/shipped';
import { CockpitError } from '../model/errors';
import type { Run } from '../model/run';
import { prepareSessionClose, type SessionClose } from '../session/close';
import { type Session, sessionOf, sessionTarget } from '../session/session';
import { prepareReview, type ReviewRequest } from './review';
import type { Context } from './setup/context';
import type { PreparedJob } from './setup/prepare';

/** Draft the close: an agent reads the session's work and writes the log's prose and the next prompt. It changes nothing. */
export async function prepareCloseDraft(
  context: Context,
  request: Omit<ReviewRequest, 'target' | 'role' | 'extend'> & { leaveOut?: string[] } = {},
): Promise<PreparedJob> {
  if ((request.backends?.length ?? 0) > 1)
    throw new CockpitError('usage', 'One agent drafts a close. Name one backend.');
  const close = await prepareSessionClose(context, { leaveOut: request.leaveOut, readOnly: true });
  const session = sessionOf(context.root, close.cockpit);
  const { id, plan, facts } = await prepareReview(context, {
    ...request,
    role: 'draft-close',
    target: await sessionTarget(context, session),
    orElse: { kind: 'question' },
    extend: (brief) => ({
      ...brief,
      objective: "Come back with this session's close draft, filled in.",
      dismissals: [],
      where: whereToLook(close, session),
      tried: [
        ...brief.tried,
        paragraphs('We measured this, and add it to the log ourselves:', quoted(close.evidence.join('\n'))),
      ],
    }),
  });
  return { id, plan, facts: { ...facts, asked: 'Draft the close' } };
}

/** What a finished run drafted, to pass to `prepareSessionClose` as `given`. Evidence, the user's answers and a slice's shipping are never the agent's to give. */
export function draftedClose({ id, recommendation, reason, sections, reportPath }: Run): Partial<CloseDraft> {
  if (recommendation !== 'read') throw new CockpitError('unreadable', `Run ${id} gave no draft. ${reason}`);
  const {
    evidence: _,
    answers,
    followUps,
    lasting,
    shipped,
    ...prose
  } = parseDraft(sections?.answer.trim() ?? '', reportPath ?? id);
  const drafted = { ...prose, ...(lasting && { lasting }) };
  return shipped === false ? { ...drafted, shipped } : drafted;
}

function whereToLook({ cockpit, draft }: SessionClose, { inTree }: Session): string[] {
  const path = (file: string) => pathCode(inTree(file));
  const drafted = cockpit.prompts.some(({ file }) => file === draft.nextPrompt);
  return [
    `${draft.prompt && `The session's prompt is ${path(draft.prompt)}. `}The plan is in ${path(cockpit.now.file)} and ${path(cockpit.roadmap.file)}.`,
    drafted
      ? `The next prompt exists already, as ${path(draft.nextPrompt)}. Leave "Next prompt" empty.`
      : `Write the next prompt under "Next prompt", with the sections of the prompts in ${path(cockpit.state.sessionsDir)}.`,
    paragraphs(fillTemplate('brief/close-draft.md').trim(), quoted(draftText(draft))),
  ];
}
