import { code, paragraphs, quoted } from '../../brief/markdown';
import type { LineComment } from '../../history/reading';
import { changeReading, markSeen, nightReadingOf } from '../../history/reading';
import { COMMENT } from '../../model/asked-item';
import { CockpitError } from '../../model/errors';
import { oneLine } from '../../model/text';
import { prepareAnswer } from '../queue/answer';
import { openQueue } from '../queue/stored';
import type { Context } from '../setup/context';
import type { PreparedJob } from '../setup/prepare';

/**
 * Sends each slice that has comments back to its writer. `start` starts a job and answers with its run, which is the
 * queue's for all of them. Comments that could not be sent stay, and are named in what it throws.
 */
export async function sendComments(
  context: Context,
  id: string,
  start: (job: PreparedJob) => Promise<unknown>,
): Promise<number> {
  const { store } = context;
  const { comments } = nightReadingOf(store, id);
  if (comments.length === 0)
    throw new CockpitError('refused', "There is no comment to send. Open the night's diff, and click beside a line.");
  const { slices } = await openQueue(context, id);
  const refusals: string[] = [];
  for (const slice of slices) {
    const own = comments.filter(({ prompt }) => prompt === slice.prompt);
    if (own.length === 0) continue;
    const picked = { news: [commentsText(own)], comments: own.map(asRequirement) };
    try {
      await start(await prepareAnswer(context, slice.runId ?? id, {}, picked));
    } catch (error) {
      if (!(error instanceof CockpitError)) throw error;
      refusals.push(`The comments on "${slice.title}" were kept, and not sent. ${error.message}`);
      continue;
    }
    markSeen(store, id, [slice]);
    changeReading(store, id, (now) => ({
      comments: now.comments.filter((each) => !own.some((sent) => sent.id === each.id)),
    }));
  }
  if (refusals.length > 0) throw new CockpitError('refused', refusals.join('\n'));
  return comments.length;
}

const whereOf = ({ file, line, oldSide }: LineComment) => `${file} line ${line}${oldSide ? ', which was removed' : ''}`;

function commentsText(comments: LineComment[]): string {
  return paragraphs(
    'The user has read your work, and commented on these lines. Act on each. They are now among the requirements.',
    ...comments.map((each) =>
      paragraphs(`On ${code(whereOf(each))}, which reads ${code(oneLine(each.quote))}:`, quoted(each.text)),
    ),
  );
}

function asRequirement(comment: LineComment): string {
  return `${COMMENT}${oneLine(whereOf(comment))}: ${oneLine(comment.text, 2000)} (the line read ${code(oneLine(comment.quote, 120))})`;
}
