import type { GateResult } from '../../model/record';
import {
  admissionList,
  blocks,
  changeList,
  finding,
  inline,
  list,
  quotedLines,
  requirementList,
} from './markdown-parts';
import type { MorningView, SliceView } from './morning';

/** Checkouts, logs and run ids are left out, since it is meant for other people. */
export function morningBlocks(morning: MorningView, meta: string): string[] {
  const { branch, summary, questions, slices, redOnBase, notes } = morning;
  const rows = slices.map(
    ({ title, word, meta: spent }, at) => `| ${at + 1} | ${[title, word, spent].map(inline).join(' | ')} |`,
  );
  return [
    `**Branch ${inline(branch)}:** ${inline(summary)}${meta && ` (${inline(meta)})`}`,
    list(notes),
    labelled('Red before any slice was built', blocks(list(redOnBase.map(({ detail }) => detail)), outputs(redOnBase))),
    questions.length > 0 ? '### Questions' : '',
    ...questions.flatMap(({ title, question }) => [`**${inline(title)}**`, quotedLines(question)]),
    rows.length > 0 ? ['| | Slice | Result | Time and tokens |', '|---|---|---|---|', ...rows].join('\n') : '',
    ...slices.map(sliceBlock),
  ];
}

function sliceBlock(slice: SliceView, at: number): string {
  const { status, workCommit } = slice;
  const facts = [
    slice.prompt !== slice.title && slice.prompt,
    workCommit && `commit ${workCommit.slice(0, 12)}`,
    slice.meta,
  ];
  return blocks(
    `### ${at + 1}. ${inline(slice.title)}: ${inline(slice.word)}`,
    inline(facts.filter(Boolean).join(' · ')),
    status === 'shipped' || status === 'landed' ? '' : inline(slice.reason),
    inline(slice.summary),
    admissionList(slice.admitted),
    labelled('Changes', changeList(slice.changes)),
    labelled('Requirements', requirementList(slice.requirements)),
    labelled(
      'Evidence',
      list([...slice.agents, ...slice.evidence.map(({ result, detail }) => `${result}: ${detail}`), ...slice.notes]),
    ),
    outputs(slice.failedGates),
    labelled('Open findings', blocks(...slice.findings.map(finding))),
  );
}

function outputs(gates: GateResult[]): string {
  return blocks(...gates.map(({ output }) => (output ? quotedLines(output) : '')));
}

function labelled(label: string, content: string): string {
  return content && `**${label}**\n\n${content}`;
}
