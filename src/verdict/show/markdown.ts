import {
  admissionList,
  blocks,
  changeList,
  codeBlock,
  finding,
  inline,
  list,
  literal,
  missedBlock,
  requirementList,
} from './markdown-parts';
import { morningBlocks } from './morning-markdown';
import type { VerdictView } from './view';
import { goneWord } from './view';

/** The four-part verdict, for a pull request or a log. */
export function verdictMarkdown(view: VerdictView): string {
  const recommendation =
    view.recommendation && `**${view.word.toUpperCase()}.** ${inline(view.morning?.reason ?? view.reason)}`;
  return blocks(
    `## ${inline(view.title)}`,
    `**Asked:** ${inline(view.asked)}`,
    view.reply && `**Answer:** ${literal(view.reply)}`,
    ...(view.morning ? morningBlocks(view.morning) : body(view)),
    '### Recommendation',
    recommendation ?? inline(view.reason),
  );
}

function body(view: VerdictView): string[] {
  const all = [view, ...view.reviewers];
  return [
    ...all.map(({ who, said, meta }) => `**${inline(who)}:** ${inline(said)}${meta && ` (${inline(meta)})`}`),
    view.asks && `**The writer asks:** ${literal(view.asks)}`,
    admissionList(view.admitted),
    '### Checks',
    list(
      all.flatMap((each) =>
        each.checks.map(({ result, detail }) => `${result}: ${each === view ? '' : `${each.who}: `}${detail}`),
      ),
    ),
    missedBlock(view.missed),
    ...view.gates.map(({ output }) => (output ? codeBlock(output) : '')),
    changeList(view.changes),
    requirementList(view.requirements),
    list(view.checklist.map(({ result, item, note }) => `${result} ${item}${note && `: ${note}`}`)),
    ...view.findings.map(finding),
    list([
      ...view.gone.map((gone) => `${goneWord(gone)}: ${gone.title}`),
      ...view.reopened.map(({ title }) => `Reopened: ${title}`),
    ]),
    ...all.flatMap(({ answer, lists }) => [
      literal(answer),
      ...lists.map(({ label, items }) => `**${inline(label)}:** ${inline(items.join('; '))}`),
    ]),
    list([view.judging, ...view.notes].filter(Boolean)),
    ...view.parts.flatMap((part) => [`### ${inline(part.title)}`, ...body(part)]),
  ];
}
