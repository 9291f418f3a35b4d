import type { Cockpit } from '../base/model';
import { isOpen } from '../base/names';
import { isStarter } from '../base/queue';
import type { CloseDraft } from './draft';

/** What a session was. */
export type SessionKind = 'shipped' | 'unfinished' | 'other-work';

export function kindOfSession({ shipped, prompt, phase }: CloseDraft): SessionKind {
  return shipped ? 'shipped' : prompt || phase ? 'unfinished' : 'other-work';
}

export function sliceTitle({ prompts }: Cockpit, { prompt, phase }: Pick<CloseDraft, 'prompt' | 'phase'>): string {
  return prompts.find(({ file }) => file === prompt)?.title || phase || prompt;
}

/** The other prompts that are open, whether or not the draft names one of them as next. */
export function stillOpen({ prompts }: Cockpit, { prompt }: CloseDraft): string[] {
  return prompts.filter((each) => isOpen(each) && !isStarter(each) && each.file !== prompt).map(({ file }) => file);
}

export function outcomeText(kind: SessionKind, title: string): string {
  if (kind === 'other-work') return 'Other work: no queued prompt is finished';
  return `${kind === 'shipped' ? 'Finished' : 'Not finished'}: ${title}`;
}
