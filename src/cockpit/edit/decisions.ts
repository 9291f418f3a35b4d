import { fillTemplate } from '../../files/shipped';
import { splitLines } from '../../model/lines';
import { contentLines, outlineOf } from '../read/markdown';
import type { Passage } from '../read/memory';
import { decisionSections, decisionsIn } from '../read/memory';
import { isTemplatePhrase } from '../read/placeholders';
import { withPrior } from './kept-words';
import { wordsIn } from './own-words';
import { appendBlock, fitFor, spliceLines } from './splice';

const HEADING = 'Decisions that stand';
const REPLACES =
  /[\s,;(—–-]*\b(?:this |it |which )?(?:replaces|supersedes)\b:?\s*(?:“([^”]+)”|"(.+)"(?=[^"]*$))[).:,]*/i;

/** A decision, and the words of the earlier one that it names as replaced. */
export function splitReplaced(decision: string): { text: string; replaces?: string } {
  const found = REPLACES.exec(decision);
  const text = decision.replace(REPLACES, ' ').trim();
  return found && text ? { text, replaces: found[1] ?? found[2] } : { text: decision };
}

/**
 * Adds decisions to architecture.md, and takes out those that they replace. A replaced one is quoted at the page's
 * end unless a log holds its words, since a person may have written them.
 */
export function withDecisions(
  page: string,
  decisions: string[],
  isLogged: (words: string) => boolean = () => true,
): string {
  return decisions.reduce((before, decision) => {
    const { text, replaces } = splitReplaced(decision);
    const standing = decisionsIn(before);
    if (standing.some((each) => gistOf(each.text) === gistOf(text))) return before;
    const old = replaces === undefined ? undefined : meant(standing, replaces);
    // If we cannot tell which one is meant, the reader is at least told that one is.
    if (!old) return withItem(before, decision);
    const after = withItem(spliceLines(before, old.at, old.end - old.at, []), text);
    if (isLogged(old.text)) return after;
    const lines = splitLines(before).slice(old.at, old.end);
    return withPrior(after, 'Prior', [{ heading: 'Replaced', lines }]);
  }, page);
}

/** Its words, without our note of where it comes from. A person's line that only quotes a word is taken whole. */
export function gistOf(item: string): string {
  return wordsIn(
    (
      /^(?:[^“]{1,30}: )?“([^”]*)”(?= \(|, replaces |$)/.exec(item)?.[1] ??
      /"(.*)"/.exec(/^"|^[^"]{1,30}: "/.test(item) ? item : '')?.[1] ??
      item
    ).toLowerCase(),
  );
}

function meant(standing: Passage[], words: string): Passage | undefined {
  const wanted = wordsIn(words.toLowerCase());
  const holding = standing.filter(({ text }) => wordsIn(text.toLowerCase()).includes(wanted));
  const isClear = holding.length === 1 && wanted.trim().includes(' ');
  return holding.find(({ text }) => gistOf(text) === wanted) ?? (isClear ? holding[0] : undefined);
}

function withItem(page: string, item: string): string {
  const line = fitFor(page, `- ${item}`);
  const outline = outlineOf(page);
  const [section] = decisionSections(outline);
  if (!section) return appendBlock(page || '# Architecture\n', `## ${HEADING}\n\n${line}`);
  const last = contentLines(outline, section.start, section.ownEnd).at(-1) ?? section.start - 1;
  const above = outline.lines[last] ?? '';
  if (splitLines(fillTemplate('cockpit/architecture.md', { project: '' })).includes(above) && isTemplatePhrase(above))
    return spliceLines(page, last, 1, [line]);
  const before = /^\s*- |^\s{2}/.test(above) ? [] : [''];
  return spliceLines(page, last + 1, 0, [...before, line, ...(outline.lines[last + 1]?.trim() ? [''] : [])]);
}
