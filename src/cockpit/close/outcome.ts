import type { Cockpit } from '../base/model';
import type { CloseDraft } from './draft';

/** What a session was. */
export type SessionKind = 'shipped' | 'unfinished' | 'other-work';

export function kindOfSession({ shipped, prompt, phase }: CloseDraft): SessionKind {
  return shipped ? 'shipped' : prompt || phase ? 'unfinished' : 'other-work';
}

export function sliceTitle({ prompts }: Cockpit, { prompt, phase }: Pick<CloseDraft, 'prompt' | 'phase'>): string {
  return prompts.find(({ file }) => file === prompt)?.title || phase || prompt;
}

export function outcomeText(kind: SessionKind, title: string): string {
  if (kind === 'other-work') return 'Other work: no slice ships';
  return `${kind === 'shipped' ? 'Finished' : 'Not finished'}: ${title}`;
}
