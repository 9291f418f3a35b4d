import { parsePromptBody } from '../../cockpit/read/prompt-body';
import { readLog } from '../../git/revisions';
import type { QueueRecord } from '../../history/queues';
import { readRun } from '../../history/read-run';
import { inert } from '../../model/inert';
import { count, oneLine } from '../../model/text';
import { blocks } from '../../verdict/show/markdown-parts';
import { forTeammates } from '../../verdict/show/morning-markdown';
import { verdictView } from '../../verdict/show/view';
import { storedPlan } from '../queue/stored';
import type { Context } from '../setup/context';
import type { Wording } from './host';

const LONGEST_TITLE = 100;

/** A title in the style of the project's commits, and a description of these slices. */
export async function wordingOf(context: Context, record: QueueRecord, prompts: string[]): Promise<Wording> {
  const planned = storedPlan(context, record.id).slices;
  const { morning } = verdictView(await readRun(context, record.id));
  const slices = (morning?.slices ?? []).filter(({ prompt }) => prompts.includes(prompt));
  const goalOf = (prompt: string) => {
    const text = planned.find((each) => each.prompt === prompt)?.attempt.task.brief.prompt?.text ?? '';
    return oneLine(parsePromptBody(text).sections.goal?.text.split(/\n\s*\n/)[0] ?? '', 300);
  };
  const [subject = ''] = await readLog(context.root, '%s', ['-1', slices[0]?.workCommit ?? 'HEAD']);
  const more = slices.length > 1 ? `, and ${count(slices.length - 1, 'more change')}` : '';
  return {
    title: `${inert(oneLine(subject, LONGEST_TITLE - more.length)).replace(/^-+/, '')}${more}`,
    body: `${blocks(...forTeammates(slices, goalOf))}\n`,
  };
}
