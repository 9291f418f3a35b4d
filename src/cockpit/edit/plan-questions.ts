// What a plan leaves to the user. It stands above the slices, and goes into their prompts, answered or not.

import { fenceOf, splitLines } from '../../model/lines';
import { quote } from '../../model/memory';
import { oneLine } from '../../model/text';
import { keptIn } from '../read/memory';
import type { PlannedSlice } from './planned-slices';
import { parsePlan, sliceStarts, unfenced } from './planned-slices';

export interface PlanQuestion {
  text: string;
  answer: string;
  /** The line of the plan that takes the answer. */
  at: number;
}

const ITEM = /^\s*(?:[-*+•]|\d+[.)])\s+/;
const NOTHING = /^\W*(?:none|nothing|n\/a|no (?:new |open |other )?(?:questions?|doubts?|ones?))\W*$/i;
const QUESTION = /^(?:[-*+]\s+)?Question:\s*(.*)/i;
const ANSWER = /^\s*(?:[-*+]\s+)?Answer:\s*/i;
const ABOUT = /\s*\(slices?:([^()]*)\)\.?$/i;

/** Each list item or paragraph of what an agent was not sure of. */
export function doubtsIn(text = ''): string[] {
  const lines = splitLines(text).map((line) => line.replace(ITEM, '\n'));
  const items = lines.join('\n').split(/\n\s*\n/);
  return items.map((item) => oneLine(item, 1000)).filter((item) => item && !NOTHING.test(item) && !item.endsWith(':'));
}

/** What stands under a reviewer's QUESTIONS. With no such line, whatever it asks. */
export function questionsIn(answer: string): string[] {
  const [, listed] = answer.split(/^\W*(?:open )?questions(?: for the user)?[*_: ]*$/im);
  return listed === undefined ? doubtsIn(answer).filter((item) => /\?(?:\s|$)/.test(item)) : doubtsIn(listed);
}

export function questionsBlock(doubts: string[]): string {
  if (doubts.length === 0) return '';
  const items = doubts.map((doubt) => `Question: ${doubt}\nAnswer:\n\n`);
  return `<!-- Write after each "Answer:". A question that you leave open goes into the prompts as an assumption. -->\n\n${items.join('')}`;
}

export function questionsOf(plan: string): PlanQuestion[] {
  const lines = splitLines(plan);
  const [firstSlice] = sliceStarts(unfenced(lines));
  const end = lines.findIndex((line, at) => at === firstSlice || line.startsWith('Goal:'));
  const found: PlanQuestion[] = [];
  for (const [at, line] of lines.slice(0, Math.max(end, 0)).entries()) {
    const [text, last] = [QUESTION.exec(line)?.[1], found.at(-1)];
    if (text) found.push({ text, answer: '', at });
    else if (last && !line.startsWith('<!--') && !fenceOf(line)) {
      if (ANSWER.test(line)) last.at = at;
      last.answer = `${last.answer} ${line.replace(ANSWER, '')}`.trim();
    }
  }
  return found;
}

export function withAnswer(plan: string, { at }: PlanQuestion, answer: string): string {
  const lines = splitLines(plan);
  return lines.with(at, `${ANSWER.test(lines[at] ?? '') ? '' : `${lines[at]}\n`}Answer: ${answer}`).join('\n');
}

/** A plan's slices, each with the answers and the assumptions that bear on it. */
export function answeredSlices(plan: string): PlannedSlice[] {
  const slices = parsePlan(plan);
  const slugs = new Set(slices.map(({ slug }) => slug));
  const questions = questionsOf(plan).map(({ text, answer }) => {
    const named =
      ABOUT.exec(text)?.[1]
        ?.split(',')
        .map((name) => name.replaceAll('`', '').trim()) ?? [];
    // If one was renamed since, every slice is told.
    return { text: text.replace(ABOUT, ''), answer, about: named.every((name) => slugs.has(name)) ? named : [] };
  });
  return slices.map((slice) => {
    const own = questions.filter(({ about }) => about.length === 0 || about.includes(slice.slug));
    const section = (head: string, items: string[]) =>
      items.length > 0 ? `\n## ${head}\n\n${items.join('\n')}\n` : '';
    const answers = own.flatMap(({ text, answer }) =>
      answer ? `- Asked: "${text}" The user answered: ${answer}` : [],
    );
    const open = own.flatMap(({ text, answer }) => (answer ? [] : `- ${text}`));
    const assumed =
      'The user has not answered these. Go by the assumption, or else by the simplest choice, and say so in your report.';
    const body = [
      slice.body,
      section("The user's answers\n\nThey outrank the rest of this prompt.", answers),
      section(`Assumptions\n\n${assumed}`, open),
    ];
    return { ...slice, body: body.join('') };
  });
}

/** The answers that `answeredSlices` put in a prompt, as a log keeps them. */
export function plannedAnswers(prompt: string): string[] {
  return keptIn(prompt, 'answers').flatMap((item) => {
    const [, question, answer] = /^Asked: "(.*?)" The user answered: (.*)/.exec(item) ?? [];
    return question && answer ? `The planner asked: ${quote(question)} The user answered: ${answer}` : [];
  });
}
