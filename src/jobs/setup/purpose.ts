// What a change is for. Without it a reviewer can tell whether the code works, and not whether it does its job.

import { paragraphs, pathCode, quoted } from '../../brief/markdown';
import type { BriefRequest } from '../../brief/request';
import { isStarter, nextUp } from '../../cockpit/base/queue';
import { parsePromptBody, readPromptText } from '../../cockpit/read/prompt-body';
import { requirementsOf } from '../../cockpit/read/requirements';
import { sessionWork } from '../../cockpit/work';
import { reviewTasksOf } from '../../engine/plan/attempt';
import { readPlan } from '../../engine/plan/stored-plan';
import { stepsIn, tasksIn } from '../../engine/plan/walk';
import { readLog } from '../../git/revisions';
import { CockpitError } from '../../model/errors';
import type { RunRecord } from '../../model/record';
import type { Role } from '../../model/roles';
import { kindOf } from '../../model/roles';
import type { Subject } from '../../model/subject';
import { openSession } from '../../session/session';
import { slicesInHand } from '../../session/slice-in-hand';
import { writerOf } from './authorship';
import type { Context } from './context';

const MOST_COMMITS = 30;
const MOST_MESSAGE_CHARACTERS = 8000;

type Told = Pick<BriefRequest, 'prompt' | 'requirements' | 'later'>;

/**
 * For the brief: the prompt that the files under review were built to, as it was confirmed for their writer, and a
 * paragraph on the work in hand, or else on the commit messages.
 */
export async function purposeOf(
  context: Context,
  role: Role,
  subject: Subject,
): Promise<Told & Pick<BriefRequest, 'where'>> {
  if (kindOf(role) !== 'review' || subject.files.length === 0) return { where: [] };
  const writer = writerOf(context, subject);
  const told = writer && toldTo(context, writer);
  if (role === 'audit') return { ...(told ?? (await nextPromptParts(context))), where: [] };
  const purpose = (await workInHand(context, subject, writer)) ?? (await commitMessages(context, subject));
  return { ...told, where: purpose ? [purpose] : [] };
}

/** An audit of work done by hand is held to the next prompt. */
async function nextPromptParts(context: Context): Promise<Told> {
  const session = await openSession(context);
  const [slice] = slicesInHand(context, session);
  return promptParts(slice && { path: session.inTree(slice.file), text: slice.text });
}

/** A fix has no prompt of its own, so it is that of the review which it answered. */
function toldTo(context: Context, { job }: RunRecord): Told {
  try {
    const briefs = stepsIn(readPlan(context, job).plan)
      .flatMap((step) => [...tasksIn(step), ...(step.kind === 'attempt' ? reviewTasksOf(step) : [])])
      .map(({ brief }) => brief);
    const { prompt, requirements, later } = briefs.find((brief) => brief.prompt) ?? briefs[0] ?? {};
    return { prompt, requirements, later };
  } catch (error) {
    // A damaged plan is no reason to refuse a review of the code.
    if (error instanceof CockpitError) return {};
    throw error;
  }
}

/** What a brief holds of a prompt, for the writer and for whoever reviews the work. */
export function promptParts(prompt: BriefRequest['prompt']): Pick<BriefRequest, 'prompt' | 'requirements'> {
  return prompt ? { prompt, requirements: requirementsOf(prompt.text) } : {};
}

/** Tells a reviewer what the work was meant to do. */
export function sliceContext({ task, prompt }: { task: string; prompt?: string }): string {
  return paragraphs(`The work was to do this${prompt ? `, as set out in ${pathCode(prompt)}` : ''}:`, quoted(task));
}

/** What the writer of these files was asked, or for work done by hand in this session, the cockpit's next prompt. */
async function workInHand(context: Context, subject: Subject, writer?: RunRecord): Promise<string | undefined> {
  if (writer && !writer.prompt) return sliceContext({ task: writer.asked });
  const { cockpit, inTree } = await openSession(context);
  const built = writer
    ? cockpit?.prompts.find(({ file }) => inTree(file) === writer.prompt)
    : cockpit && nextUp(cockpit);
  if (!cockpit || !built || (!writer && isStarter(built))) return undefined;
  const slice = {
    task: paragraphs(built.title, parsePromptBody(readPromptText(cockpit.root, built.file)).sections.goal?.text),
    prompt: inTree(built.file),
  };
  if (writer) return sliceContext(slice);
  const { kind } = subject.target;
  const work =
    kind === 'uncommitted' || kind === 'staged'
      ? undefined
      : new Set(context.git ? (await sessionWork(cockpit)).files.map(inTree) : []);
  if (work && !subject.files.some(({ path }) => work.has(path))) return undefined;
  return paragraphs(
    `The project's next prompt is ${pathCode(slice.prompt)}, and this change is likely to be part of it:`,
    quoted(slice.task),
    await commitMessages(context, subject),
  );
}

async function commitMessages({ root }: Context, { target, range, base }: Subject): Promise<string | undefined> {
  const commits =
    target.kind === 'commit'
      ? ['--max-count=1', range?.split('..').at(-1) ?? target.rev]
      : range
        ? [range]
        : target.kind === 'since'
          ? [`${base}..HEAD`]
          : undefined;
  const lines = commits ? await readLog(root, '%h %s%n%b', [`--max-count=${MOST_COMMITS}`, ...commits]) : [];
  return lines.length > 0
    ? paragraphs(
        'Its commit messages, newest first, say what it is for:',
        quoted(lines.join('\n').slice(0, MOST_MESSAGE_CHARACTERS)),
      )
    : undefined;
}
