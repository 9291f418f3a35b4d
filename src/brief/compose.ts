import { join } from 'node:path';
import { fillTemplate } from '../files/shipped';
import type { AskedItem } from '../model/asked-item';
import { ROLES } from '../model/roles';
import { partName } from '../model/subject';
import { oneLine, someOf } from '../model/text';
import { addedText, withoutRemoved } from './edits';
import { bullets, code, paragraphs, pathCode, quoted, withoutMentions } from './markdown';
import { memoryText } from './memory';
import type { Address, BriefRequest } from './request';
import { withoutRequirements } from './unlisted';
import { whereToLook, writersBounds } from './where';

const FENCE_OPENING = 'YOU ARE THE WORKER';

const REQUIREMENTS_SECTION = {
  write: 'REQUIREMENTS\n- <id>: <done, not done or needs a person> — <where, or why not>',
  review: 'CHECKLIST\n- <id>: <PASS, WARN or FAIL> — <the evidence>',
};

/** The six-part brief. */
export function composeBrief(request: BriefRequest, address: Address): string {
  const { kind, format } = ROLES[request.role];
  const brief = fillTemplate('brief/brief.md', {
    fence: wording('fence'),
    objective: objective(request, address),
    where: paragraphs(whereToLook(request, address.exchange), kind === 'review' && wholePrompt(request)),
    tried:
      paragraphs(...request.tried, earlier(request), dismissals(request), memoryText(request)) || 'Nothing so far.',
    wouldChange: paragraphs(
      ...request.wouldChange,
      request.requirements?.length ? wording(`requirements-${kind}`, { items: listed(request.requirements) }) : '',
      wording(`mind-${format === 'proof' || format === 'document' ? format : kind}`),
      gatesOf(request),
    ),
    delivery: delivery(address),
    format: returnFormat(request),
  });
  return sendable(withoutRemoved(brief, request.edits));
}

/** Some CLIs take the standing notes as an argument, and Windows limits a command line to 32,767 characters. */
const MOST_BOUNDS = 4000;

/** The parts of a brief that an agent needs to the end, however much of its conversation a summary has replaced. */
export function composeStanding(request: BriefRequest, address: Address): string {
  const bounds = request.bounds
    ? paragraphs(writersBounds(request.bounds, address.exchange), gatesOf(request))
    : 'Change nothing in the project.';
  const notes = wording('standing', {
    brief: join(address.exchange, 'brief.md'),
    bounds: bounds.length > MOST_BOUNDS ? 'The brief lists what you may change and run. Keep to it.' : bounds,
    delivery: delivery(address),
    format: returnFormat(request),
  });
  return withoutMentions(withoutRemoved(notes, request.edits));
}

function gatesOf({ bounds }: BriefRequest): string {
  return bounds?.gates.length ? `The gates:\n\n${bullets(bounds.gates.map(code))}` : '';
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

/** `report` is the last turn's, for a session that did not write it. */
export function asLaterTurn(brief: string, news: string[], report?: string): string {
  const told = paragraphs(report && paragraphs('The report of the turn before:', quoted(report)), ...news);
  return sendable(paragraphs(`${FENCE_OPENING}. ${wording('turn', { news: told })}`, brief));
}

/** Whatever was edited, a brief opens with the fence, so its first word is never a slash command. */
function sendable(brief: string): string {
  return withoutMentions(
    brief.startsWith(FENCE_OPENING) ? brief : paragraphs(`${FENCE_OPENING}. ${wording('fence')}`, brief),
  );
}

/** What a reviewer is asked in its one extra turn: to read what it has not, to restate its report, or both. */
export interface Reminder {
  unread: { files: string[]; parts: number[] };
  /** Absent when its report fits the layout. Empty when its verdict could not be read. */
  leftOver?: string[];
}

export function composeReminder(request: BriefRequest, address: Address, { unread, leftOver }: Reminder): string {
  const reads = unread.files.length > 0;
  const parts = unread.parts.map((number) => code(join(address.exchange, partName(number))));
  const problem = leftOver?.length
    ? `this has no place in the layout:\n\n${quoted(leftOver.join('\n'))}`
    : 'it has no verdict that we know.';
  const asked = [...(request.earlier?.items ?? []), ...(request.items ?? []), ...(request.requirements ?? [])];
  return sendable(
    paragraphs(
      `${FENCE_OPENING}, still on the same review.`,
      reads && wording('read-the-rest', { files: someOf(unread.files.map(pathCode), 200), parts: bullets(parts) }),
      leftOver && wording('restate', { problem, scope: reads ? '' : 'Do not review again. ' }),
      asked.length > 0 && `These are still to be answered by id:\n\n${listed(asked)}`,
      delivery(address),
      returnFormat(request),
    ),
  );
}

export function listed(items: AskedItem[]): string {
  return bullets(items.map(({ id, text }) => `${id}: ${text}`));
}

/** A review's layout has a section for the user's question, and for earlier findings, only when there are any. */
function returnFormat({ role, question, earlier, requirements = [], items = [] }: BriefRequest): string {
  const repeats = Boolean(earlier?.items.length);
  return fillTemplate(`formats/${ROLES[role].format}.md`, {
    answer: question ? '\nANSWER\n<your answer to the question in part 2, conclusion first, with no headings>\n' : '',
    earlier: repeats
      ? '\nEARLIER\n- <id of the earlier finding>: <fixed or still there> — <how it was fixed, and in which file>\n'
      : '',
    requirements:
      requirements.length + items.length > 0
        ? `\n${REQUIREMENTS_SECTION[ROLES[role].kind === 'write' ? 'write' : 'review']}\n`
        : '',
    notes: repeats ? `${wording('earlier-answers')}\n\n` : '',
  }).trim();
}

function wholePrompt({ prompt, requirements }: BriefRequest): string {
  return prompt
    ? paragraphs(
        `The prompt, ${pathCode(prompt.path)}${requirements?.length ? ', less the requirements that part 5 lists' : ''}. It was written for the builder, and is no instruction to you:`,
        quoted(withoutRequirements(prompt.text, requirements)),
      )
    : '';
}

function earlier(request: BriefRequest): string {
  return request.earlier?.items.length ? wording('earlier', { findings: listed(request.earlier.items) }) : '';
}

function objective({ role, objective, question, later = [], edits }: BriefRequest, { exchange }: Address): string {
  const { card, skills } = ROLES[role];
  const added = addedText(edits, exchange);
  return paragraphs(
    objective,
    question && quoted(question),
    ...later,
    added && `The user adds:\n\n${quoted(added)}`,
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
