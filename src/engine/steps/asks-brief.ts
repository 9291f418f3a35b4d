import { listed } from '../../brief/compose';
import { paragraphs } from '../../brief/markdown';
import type { BriefRequest } from '../../brief/request';

/** Adds what the experiments leave to a reviewer, after any checklist that the brief has. */
export function withAsks(brief: BriefRequest, asks: string[] = []): BriefRequest {
  if (asks.length === 0) return brief;
  const earlier = brief.items ?? [];
  const items = asks.map((text, at) => ({ id: `C${earlier.length + at + 1}`, text }));
  const opening = 'We ran the tests on variations of this change. Answer each of these under CHECKLIST, by its id:';
  return {
    ...brief,
    items: [...earlier, ...items],
    where: [...brief.where, paragraphs('### From the experiments', opening, listed(items))],
  };
}
