import type { AnsweredRequirement } from '../../model/asked-item';
import { placeOf } from '../../model/finding';
import { inert } from '../../model/inert';
import type { Mutant } from '../../model/mutant';
import { missedText } from '../../model/mutant';
import { printable } from '../../model/text';
import type { Admission } from './admitted';
import { answerWord } from './admitted';
import { type FindingView, proofParts } from './finding-view';
import type { VerdictView } from './view';

/** Text that Markdown shows as written: no links, images, HTML or mentions. */
export function literal(text: string): string {
  return inert(printable(text))
    .replace(/[\\`*_[\]<>#|!~&$]|^[ \t]*(?:[-+=]|\d+(?=[.)]))/gm, (mark) =>
      /\d$/.test(mark) ? `${mark}\\` : `${mark.slice(0, -1)}\\${mark.at(-1)}`,
    )
    .replace(/@(?=\w)|:(?=\/\/)|(?<=www)(?=\.)/g, '$&\u2060');
}

export function admissionList(admitted: Admission[]): string {
  return admitted.map(({ label, text }) => `- **${label}:** ${inline(text)}`).join('\n');
}

const MOST_MISSED_LISTED = 100;

export function missedBlock(missed: Mutant[]): string {
  const items = missed.slice(0, MOST_MISSED_LISTED).map((mutant) => `${placeOf(mutant)}: ${missedText(mutant)}`);
  const more = missed.length > items.length ? [`and ${missed.length - items.length} more`] : [];
  return items.length > 0 ? blocks('**Lines that the tests miss**', list([...items, ...more])) : '';
}

export function changeList(changes: VerdictView['changes']): string {
  return list(changes.map(({ path, status, note }) => `${status} ${path}${note && ` (${note})`}`));
}

export function requirementList(requirements: AnsweredRequirement[]): string {
  return list(
    requirements.map((each) => `${each.id} ${answerWord(each)}: ${each.text}${each.note && ` (${each.note})`}`),
  );
}

export function finding({ finding, place, tags, opinions, judgement, proof, folded }: FindingView): string {
  const own = [finding.body, finding.failureCase && `Failure case: ${finding.failureCase}`];
  const details = [
    ...(opinions.length > 0 ? opinions.map(({ who, text }) => `${who}: ${text}`) : own),
    judgement,
    proof?.summary,
  ];
  return blocks(
    `#### ${finding.id}. ${finding.severity}: ${inline(finding.title)}`,
    inline([place, ...tags].filter(Boolean).join(' · ')),
    ...(folded ? [] : details.map((text) => literal(text ?? ''))),
    ...(folded ? [] : proofParts(proof).flatMap(([label, text]) => [`**${label}:**`, codeBlock(text)])),
  );
}

/** The text cannot close its fence, and in a quote no line of it can pose as a command in a CI log. */
export function codeBlock(text: string): string {
  const shown = printable(text);
  const longest = (shown.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return [fence, ...shown.trimEnd().split('\n'), fence].map((line) => `> ${line}`).join('\n');
}

export function quotedLines(text: string): string {
  return text
    .split('\n')
    .map((line) => `> ${inline(line)}  `)
    .join('\n');
}

export function inline(text: string): string {
  return literal(text.replace(/\s+/g, ' '));
}

export function list(items: string[]): string {
  return items.map((item) => `- ${inline(item)}`).join('\n');
}

export function blocks(...parts: string[]): string {
  return parts.filter(Boolean).join('\n\n');
}
