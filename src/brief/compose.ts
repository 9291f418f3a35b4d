import { join } from 'node:path';
import { fillTemplate } from '../files/shipped';
import { ROLES } from '../model/roles';
import { oneLine } from '../model/text';
import { bullets, code, paragraphs, quoted, withoutMentions } from './markdown';
import type { Address, BriefRequest } from './request';
import { whereToLook } from './where';

const FENCE_OPENING = 'YOU ARE THE WORKER';

/** The six-part brief. */
export function composeBrief(request: BriefRequest, address: Address): string {
  const { kind, format } = ROLES[request.role];
  const gates = request.bounds?.gates ?? [];
  return sendable(
    fillTemplate('brief/brief.md', {
      fence: wording('fence'),
      objective: objective(request),
      where: whereToLook(request, address.exchange),
      tried: paragraphs(...request.tried, dismissals(request)) || 'Nothing so far.',
      wouldChange: paragraphs(
        ...request.wouldChange,
        wording(`mind-${kind}`),
        gates.length > 0 && `The gates:\n\n${bullets(gates.map(code))}`,
      ),
      delivery: delivery(address),
      format: fillTemplate(`formats/${format}.md`).trim(),
    }),
  );
}

/** A brief that the user edited for one attempt, made fit for another. */
export function readdress(brief: string, from: Address, to: Address): string {
  return sendable(
    brief
      .replace(delivery(from), () => delivery({ ...to, exchange: from.exchange }))
      .replaceAll(from.exchange, () => to.exchange),
  );
}

export function withFirmerFence(brief: string): string {
  return paragraphs(wording('firmer-fence'), brief);
}

export function asResumed(brief: string): string {
  return paragraphs(`${FENCE_OPENING}. ${wording('resume')}`, brief);
}

/** Whatever was edited, a brief opens with the fence, so its first word is never a slash command. */
function sendable(brief: string): string {
  return withoutMentions(brief.startsWith(FENCE_OPENING) ? brief : paragraphs(wording('fence'), brief));
}

function objective({ role, objective, question }: BriefRequest): string {
  const { card, skills } = ROLES[role];
  return paragraphs(
    objective,
    question && quoted(question),
    fillTemplate(`roles/${card}.md`).trim(),
    role.endsWith('-ui') && wording('ui'),
    skills
      ? `If you have Superpowers skills, load only ${skills.map(code).join(' and ')}.`
      : 'Load no Superpowers skill.',
  );
}

function dismissals(request: BriefRequest): string {
  const lines = request.dismissals.map(({ id, title, file, quote, reason }) => {
    const place = [file && code(file), quote && code(oneLine(quote))].filter(Boolean).join(', at ');
    return `${id}: ${oneLine(title)}${place && ` (${place})`}. Reason: ${oneLine(reason, 600)}`;
  });
  return lines.length > 0 ? wording('dismissals', { dismissals: bullets(lines) }) : '';
}

function delivery({ exchange, writesReport }: Address): string {
  return writesReport ? wording('to-file', { report: join(exchange, 'report.md') }) : wording('to-message');
}

function wording(name: string, values?: Record<string, string>): string {
  return fillTemplate(`brief/${name}.md`, values).trim();
}
