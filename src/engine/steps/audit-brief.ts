import { listed } from '../../brief/compose';
import { paragraphs, quoted } from '../../brief/markdown';
import type { BriefRequest } from '../../brief/request';
import { wordsOfChange } from '../../cockpit/audit-due';
import { fillTemplate } from '../../files/shipped';
import { auditReasons, diffIn } from '../../session/audit-due';

export const AUDIT_OBJECTIVE =
  "Come back with a verdict on whether this session's work is fit to ship, and a ruling on each checklist item.";

/** Adds the checklist that fits the frozen change, and the project's own audit template. */
export function auditBrief(brief: BriefRequest, frozen: string, template?: string): BriefRequest {
  const paths = brief.subject?.files.map(({ path }) => path) ?? [];
  const words = wordsOfChange(paths, diffIn(frozen));
  // Each item ends in a comment with the words that call for it. One without is always asked.
  const fitting = fillTemplate('brief/audit-checklist.md')
    .trim()
    .split('\n')
    .flatMap((line) => {
      const [item = '', cues] = line.split(/ <!-- | -->/);
      return cues === undefined || new RegExp(`\\b(?:${cues})\\b`).test(words) ? item.replace(/^- /, '') : [];
    });
  const reasons = brief.subject ? auditReasons(brief.subject, frozen) : [];
  const context = reasons.length > 0 ? `An audit is due: ${reasons.join('; ')}.` : 'The user asked for this audit.';
  const own = template && paragraphs(fillTemplate('brief/audit-template.md').trim(), quoted(template));
  const texts = own
    ? [...fitting, "Project template: do the checks in the project's own template, below, hold for this change?"]
    : fitting;
  const items = texts.map((text, at) => ({ id: `C${at + 1}`, text }));
  return {
    ...brief,
    items,
    objective: AUDIT_OBJECTIVE,
    where: [paragraphs('### Context', context, ...brief.where), paragraphs('### Checklist', listed(items), own)],
  };
}
