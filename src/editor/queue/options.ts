import * as vscode from 'vscode';
import { backendName } from '../../backends/names';
import type { QueueRequest } from '../../jobs/queue/run';
import type { Context } from '../../jobs/setup/context';
import { messageOf } from '../../model/errors';
import { count } from '../../model/text';
import { localTime } from '../../model/time';
import { timeAhead } from '../../model/time-ahead';
import { answered, pickOne, titled } from '../shell/ask';
import { backendRows, collectOptions, pickRounds, roundsLabel } from '../shell/options';
import { plain } from '../shell/plain';

const NO_LIMIT = 'No limit';

/** Who builds and reviews, and the limits. The queue's one confirmation then repeats them. */
export function pickQueueOptions(context: Context): Promise<QueueRequest> {
  const who = (title: string) => pickOne(title, 'For this queue only', backendRows(context));
  return collectOptions<QueueRequest>('Run the queue', 'Press Enter to go on, or change a setting', {}, (chosen) => [
    { label: '$(play) Go on', description: 'to the confirmation', value: async () => 'start' },
    {
      label: '$(hubot) Choose the writer…',
      description: chosen.backend && backendName(chosen.backend),
      value: async () => ({ backend: await who('Who should write?') }),
    },
    {
      label: '$(comment-discussion) Choose the reviewer…',
      description: chosen.reviewer && backendName(chosen.reviewer),
      value: async () => ({ reviewer: await who('Who should review?') }),
    },
    {
      label: '$(sync) Send failures back to the writer automatically…',
      description: chosen.rounds === undefined ? undefined : roundsLabel(chosen.rounds),
      value: pickRounds,
    },
    {
      label: '$(split-horizontal) Build several slices at once…',
      description: chosen.jobs ? `Up to ${chosen.jobs}` : undefined,
      value: async () => ({ jobs: await typeNumber('How many slices at once?', chosen.jobs) }),
    },
    {
      label: '$(list-ordered) Limit the number of slices…',
      description: chosen.max ? count(chosen.max, 'slice') : NO_LIMIT,
      value: async () => ({ max: await typeNumber('How many slices at most?', chosen.max) }),
    },
    {
      label: '$(watch) Limit the time…',
      description: chosen.until ? `Until ${localTime(chosen.until.toISOString())}` : NO_LIMIT,
      value: async () => ({ until: await typeEnd() }),
    },
    {
      label: '$(dashboard) Limit the tokens…',
      description: chosen.maxTokens?.toLocaleString('en') ?? NO_LIMIT,
      value: async () => ({ maxTokens: await typeNumber('How many tokens at most?', chosen.maxTokens) }),
    },
    {
      label: '$(debug-pause) Wait for a usage limit to lift',
      description: chosen.waitForLimits ? 'Yes' : 'No',
      value: async () => ({ waitForLimits: !chosen.waitForLimits }),
    },
  ]);
}

async function typeNumber(title: string, initial: number | undefined): Promise<number | undefined> {
  const typed = await vscode.window.showInputBox({
    title: titled(title),
    value: initial?.toString(),
    prompt: 'Leave it empty for the default.',
    ignoreFocusOut: true,
    validateInput: (text) => (/^\s*(?:[1-9]\d*)?\s*$/.test(text) ? undefined : 'Type a whole number above 0.'),
  });
  return Number(answered(typed)) || undefined;
}

async function typeEnd(): Promise<Date | undefined> {
  const read = (text: string) => (text.trim() ? timeAhead(text) : undefined);
  const typed = await vscode.window.showInputBox({
    title: titled('When should the queue stop?'),
    prompt: 'A time such as 06:30, or a span such as 8h. Leave it empty for no limit.',
    ignoreFocusOut: true,
    validateInput(text) {
      try {
        return void read(text);
      } catch (error) {
        return plain(messageOf(error));
      }
    },
  });
  return read(answered(typed));
}
