import { printable } from '../../model/text';
import type { FindingView } from './finding-view';
import type { VerdictView } from './view';
import { goneWord } from './view';

/** Text that Markdown shows as written: no links, images, HTML or mentions. */
export function literal(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]<>#|!~&$]|^[ \t]*(?:[-+=]|\d+(?=[.)]))/gm, (mark) =>
      /\d$/.test(mark) ? `${mark}\\` : `${mark.slice(0, -1)}\\${mark.at(-1)}`,
    )
    .replace(/@(?=\w)|:(?=\/\/)|(?<=www)(?=\.)/g, '$&\u2060');
}

/** The four-part verdict, for a pull request or a log. */
export function verdictMarkdown(view: VerdictView): string {
  const recommendation = view.recommendation && `**${view.recommendation.toUpperCase()}.** ${inline(view.reason)}`;
  return blocks(
    `## ${inline(view.title)}`,
    `**Asked:** ${inline(view.asked)}`,
    view.reply && `**Answer:** ${literal(view.reply)}`,
    ...body(view),
    '### Recommendation',
    recommendation ?? inline(view.reason),
  );
}

function body(view: VerdictView): string[] {
  const all = [view, ...view.reviewers];
  return [
    ...all.map(({ who, said, meta }) => `**${inline(who)}:** ${inline(said)}${meta && ` (${inline(meta)})`}`),
    '### Agree and disagree',
    list(
      all.flatMap((each) =>
        each.checks.map(({ result, detail }) => `${result}: ${each === view ? '' : `${each.who}: `}${detail}`),
      ),
    ),
    ...view.gates.map(({ output }) => (output ? quotedLines(output) : '')),
    list(view.changes.map(({ path, status, note }) => `${status} ${path}${note && ` (${note})`}`)),
    list(view.requirements.map(({ id, text, answer, note }) => `${id} ${answer}: ${text}${note && ` (${note})`}`)),
    list(view.checklist.map(({ result, item, note }) => `${result} ${item}${note && `: ${note}`}`)),
    ...view.findings.map(finding),
    list(view.gone.map((gone) => `${goneWord(gone)}: ${gone.title}`)),
    ...all.flatMap(({ answer, lists }) => [
      literal(answer),
      ...lists.map(({ label, items }) => `**${inline(label)}:** ${inline(items.join('; '))}`),
    ]),
    list([view.judging, ...view.notes].filter(Boolean)),
    ...view.parts.flatMap((part) => [`### ${inline(part.title)}`, ...body(part)]),
  ];
}

function finding({ finding, place, tags, opinions, judgement, folded }: FindingView): string {
  const own = [finding.body, finding.failureCase && `Failure case: ${finding.failureCase}`];
  const details = [...(opinions.length > 0 ? opinions.map(({ who, text }) => `${who}: ${text}`) : own), judgement];
  return blocks(
    `#### ${finding.id}. ${finding.severity}: ${inline(finding.title)}`,
    inline([place, ...tags].filter(Boolean).join(' · ')),
    ...(folded ? [] : details.map((text) => literal(text ?? ''))),
  );
}

function quotedLines(text: string): string {
  return text
    .split('\n')
    .map((line) => `> ${inline(line)}  `)
    .join('\n');
}

function inline(text: string): string {
  return literal(text.replace(/\s+/g, ' '));
}

function list(items: string[]): string {
  return items.map((item) => `- ${inline(item)}`).join('\n');
}

function blocks(...parts: string[]): string {
  return parts.filter(Boolean).join('\n\n');
}
