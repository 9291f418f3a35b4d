import { listed } from '../../brief/compose';
import { paragraphs, quoted } from '../../brief/markdown';
import type { BriefRequest } from '../../brief/request';
import { mentionedIn } from '../../cockpit/audit-due';
import { fillTemplate } from '../../files/shipped';
import { auditReasons, diffIn } from '../../session/audit-due';

export const AUDIT_OBJECTIVE =
  "Come back with a verdict on whether this session's work is fit to ship, and a ruling on each checklist item.";

/** Adds the checklist that fits the frozen change, and the project's own audit template. */
export function auditBrief(brief: BriefRequest, frozen: string, template?: string): BriefRequest {
  const paths = brief.subject?.files.map(({ path }) => path) ?? [];
  // Each item ends in a comment with the words that call for it. One without is always asked.
  const all = fillTemplate('brief/audit-checklist.md')
    .trim()
    .split('\n')
    .map((line) => line.replace(/^- /, '').split(/ <!-- | -->/))
    .map(([text = '', words]) => ({ text, cues: words === undefined ? undefined : new RegExp(`\\b(?:${words})\\b`) }));
  const mentioned = mentionedIn(
    paths,
    diffIn(frozen),
    all.flatMap(({ cues }) => cues ?? []),
  );
  const fitting = all.filter(({ cues }) => !cues || mentioned.has(cues)).map(({ text }) => text);
  const reasons = brief.subject ? auditReasons(brief.subject, frozen) : [];
  const context = reasons.length > 0 && `An audit is due: ${reasons.join('; ')}.`;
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
