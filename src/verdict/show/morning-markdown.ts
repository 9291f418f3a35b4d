// A night's work, as a teammate would want to read it. It has no run ids, folders or lists of checks.

import { placeOf } from '../../model/finding';
import { inert } from '../../model/inert';
import { testedShare } from '../../model/mutant';
import { count, printable, someOf } from '../../model/text';
import { inline, list, quotedLines } from './markdown-parts';
import type { MorningView } from './morning';
import { isBuilt, type SliceView } from './slice-view';

const MOST_PLACES = 5;

export function morningBlocks({ slices, redOnBase, notes }: MorningView): string[] {
  const others = slices.filter((slice) => !isBuilt(slice));
  const why = ({ title, word, questions, reason }: SliceView) =>
    `- **${inline(title)}** (${word}): ${inline(questions.join(' ') || reason)}`;
  return [
    list(notes),
    section('Failing before any slice was built', list(redOnBase.map(({ detail }) => detail))),
    ...redOnBase.map(({ output }) => (output ? quotedLines(output) : '')),
    ...forTeammates(slices.filter(isBuilt)),
    section('Not in this change', others.map(why).join('\n')),
  ];
}

/** What and why, what to look at, and the evidence. */
export function forTeammates(slices: SliceView[], goalOf: (prompt: string) => string = () => ''): string[] {
  const what = slices.map(({ prompt, title, summary }) => {
    const goal = goalOf(prompt);
    return `- **${inline(title)}**${summary && `: ${withCode(summary)}`}${goal && `\n  Why: ${withCode(goal)}`}`;
  });
  const toLookAt = slices.flatMap((slice) =>
    worthALook(slice).map(
      ([label, text = '']) =>
        `- **${label}${slices.length > 1 ? ` (${inline(slice.title)})` : ''}:** ${withCode(text)}`,
    ),
  );
  return [
    section('What changes', what.join('\n')),
    section('What to look at', toLookAt.join('\n')),
    section('Evidence', list(evidenceOf(slices))),
  ];
}

function worthALook({ admitted, findings, missed, changedTests }: SliceView): string[][] {
  return [
    ...admitted.map(({ label, text }) => [label === 'For you' ? 'For a person to check' : label, text]),
    ...findings.map(({ finding, place }) => ['Open finding', `${finding.title}${place && ` (${place})`}`]),
    ...(missed.length > 0 ? [['Not tested', someOf(missed.map(placeOf), MOST_PLACES)]] : []),
    ...(changedTests.length > 0 ? [['Changed tests', someOf(changedTests, MOST_PLACES)]] : []),
  ];
}

function evidenceOf(slices: SliceView[]): string[] {
  const all = (of: (slice: SliceView) => string[]) => [...new Set(slices.flatMap(of))];
  const gates = all(({ gates }) => gates);
  const flaky = all(({ flakyGates }) => flakyGates);
  const mutants = slices.flatMap((slice) => slice.mutants);
  const untried = mutants.filter(({ result }) => result === 'not-tried').length;
  const pages = all(({ screens }) => screens.map(({ page }) => page));
  return [
    gates.length > 0 && `Passed: ${gates.join(', ')}.`,
    flaky.length > 0 && `Flaky, and passed only on a second try: ${flaky.join(', ')}.`,
    mutants.length > 0 &&
      `${testedShare(mutants)}: a test fails when such a line is broken on purpose.${untried > 0 ? ` Not tried: ${count(untried, 'line')}.` : ''}`,
    pages.length > 0 && `Opened in a browser with no new error: ${someOf(pages, MOST_PLACES)}.`,
    slices.length > 0 && `${all(({ credits }) => credits).join('. ')}.`,
  ].flatMap((line) => line || []);
}

/** An agent's words. Its code stays code, in which a host finds no link, and nothing else of its Markdown acts. */
function withCode(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .split(/(`[^`]+`)/)
    .map((part, at) => (at % 2 ? inert(printable(part)) : inline(part.replace(/\*\*(\S.*?)\*\*/g, '$1'))))
    .join('');
}

function section(title: string, content: string): string {
  return content && `### ${title}\n\n${content}`;
}
