import { join } from 'node:path';
import { readText } from '../../files/read';
import { CockpitError } from '../../model/errors';
import type { Outline } from '../../model/outline';
import { wordsOf } from '../../model/text';
import type { Cockpit, Prompt } from '../base/model';
import { outlineOf, sectionsOf, textBetween } from './markdown';

export type SectionKind =
  'goal' | 'context' | 'referenceFiles' | 'scope' | 'build' | 'verify' | 'doNots' | 'endOfSession' | 'expectedOutput';

export interface PromptSection {
  heading: string;
  /** Markdown as written, subsections included, with LF line ends. */
  text: string;
  line: number;
}

export interface PromptBody {
  title: string;
  /** What stands before the first section. */
  intro: string;
  /** Several sections of one kind are joined, the later ones under their own headings. */
  sections: Partial<Record<SectionKind, PromptSection>>;
  /** The sections of no known kind, in order. */
  other: PromptSection[];
}

const KINDS: [SectionKind, RegExp][] = [
  [
    'endOfSession',
    /end of (?:the )?session|session (?:end|close)|fin de (?:la )?session|cloture|wrap up|^clos(?:e|ing)(?: out)?$/,
  ],
  [
    'doNots',
    /\bdo nots?\b|\bdon ts?\b|must not|\bnever\b|ne pas|interdit|a eviter|out of scope|hors (?:perimetre|scope)|non goals?|guardrails|anti patterns/,
  ],
  ['expectedOutput', /expected (?:output|result|outcome)|deliverable|livrable|attendu|^outputs?$/],
  ['referenceFiles', /\breferences?\b|files to read|read first|read these|a lire|^(?:key )?files$|^fichiers$/],
  ['verify', /\bverif|validat|acceptance|done when|definition of done|\bgates?\b|^(?:tests?|testing|checks?)$/],
  ['scope', /\bscope\b|perimetre|portee|^(?:must|should)(?: haves?)?$|^defer|requirements/],
  ['context', /context|background|why now|pourquoi/],
  ['goal', /\bgoals?\b|objecti|^but$|mission|purpose/],
  ['build', /\bbuild\b|implementation|construction|construire|realisation|\bsteps\b|etapes|^plan$|^tasks$/],
];

export function parsePromptBody(text: string): PromptBody {
  const outline = outlineOf(text);
  const all = sectionsOf(outline, KINDS);
  const introEnd = all[0]?.at ?? outline.lines.length;
  const body: PromptBody = {
    title: outline.title?.text ?? '',
    intro: introOf(outline, introEnd),
    sections: {},
    other: [],
  };
  let end = 0;
  for (const { kind, at, start, text: heading, ...range } of all) {
    if (at < end) continue;
    // A first heading of level 1 with no kind is a title, and hides none of the sections beneath it.
    end = !kind && range.level === 1 ? range.ownEnd : range.end;
    const section = { heading, text: textBetween(outline, start, end), line: at + 1 };
    const earlier = kind && body.sections[kind];
    if (earlier) earlier.text += `\n\n### ${heading}\n\n${section.text}`;
    else if (kind) body.sections[kind] = section;
    else body.other.push(section);
  }
  const labelled = body.sections.goal ? undefined : labelledGoal(outline, introEnd);
  if (labelled) body.sections.goal = labelled;
  return body;
}

/** `file` is relative to the project. */
export function readPromptText(root: string, file: string): string {
  const text = readText(join(root, file))?.text;
  if (text === undefined) throw new CockpitError('not-found', `The prompt ${file} does not exist. Check its path.`);
  return text;
}

/** A prompt's parent, then that one's parent, and so on. A dead link or a loop ends the chain. */
export function parentChain({ prompts }: Cockpit, prompt: Prompt): Prompt[] {
  const unvisited = new Map(prompts.map((each) => [each.file, each]));
  const chain: Prompt[] = [];
  for (let at: Prompt | undefined = prompt; at; at = unvisited.get(at.parent?.target ?? '')) {
    unvisited.delete(at.file);
    chain.push(at);
  }
  return chain.slice(1);
}

function introOf(outline: Outline, end: number): string {
  const firstSaid = outline.lines.findIndex(
    (line, at) => at >= (outline.title?.start ?? 0) && !outline.hidden[at] && line.trim(),
  );
  return firstSaid < 0 ? '' : textBetween(outline, firstSaid, end);
}

/** The template gives the goal as a bold label in the opening quote block. */
function labelledGoal({ lines, hidden }: Outline, end: number): PromptSection | undefined {
  const unquoted = lines.slice(0, end).map((line, at) => (hidden[at] ? '' : line.replace(/^[>\s]+/, '')));
  const label = /^(?:\*\*([^*]{1,40})\*\*|(\w{1,12}) ?:)[\s.:—]*/;
  const at = unquoted.findIndex((line) =>
    /^(?:goal|objectif|objective|but)$/.test(wordsOf(label.exec(line)?.[0] ?? '')),
  );
  if (at < 0) return undefined;
  const stop = unquoted.findIndex((line, index) => index > at && (!line || /^\*\*|^---/.test(line)));
  const text = unquoted.slice(at, stop < 0 ? end : stop).join(' ');
  return { heading: 'Goal', text: text.replace(label, '').trim(), line: at + 1 };
}
