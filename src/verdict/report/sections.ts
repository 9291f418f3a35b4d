import { readDecision } from './decision';
import { isBold, type Line, scanLines } from './lines';
import { afterVerdictLabel } from './verdict';

const NAMES = {
  findings:
    '(?:(?:key|main|review|detailed|other|additional|new) )?(?:findings?|issues|problems|bugs|concerns)(?: found)?|(?:full )?review comments?|constats',
  unverified: 'unverified|not verified|not checked|non v[ée]rifi[ée]s?',
  answer: 'answer',
  earlier: 'earlier(?: findings)?',
  checklist: '(?:audit )?checklist(?: results)?',
  topFive: 'top[ -](?:five|5)(?: fixes| to fix)?',
  deferred: 'deferred|(?:what )?can wait',
  done: 'done|(?:files )?changed(?: files)?|changes',
  gates: 'gates?(?: results)?',
  requirements: 'requirements',
  decisions: 'decisions',
  assumptions: 'assumptions',
  left: 'left undone',
  commit: 'commit subject',
  lasting: 'for later slices',
  screens: 'screens',
  rulings: 'rulings?',
  other: 'summary|overview|notes|conclusion|scope|strengths|next steps|what i (?:checked|read|ran)|tests run',
};
const HEADERS = Object.entries(NAMES).map(([name, words]) => ({
  name: name as keyof typeof NAMES,
  pattern: new RegExp(`^(?:${words})(?: ?\\([^()]{0,60}\\)|, worst first)?(?:$| ?[:：—–] ?| - )`, 'i'),
}));

const WRITERS_OWN = ['decisions', 'assumptions', 'left', 'commit', 'lasting', 'screens'];

export interface Section {
  /** `opening` is whatever comes before the first named section. */
  name: keyof typeof NAMES | 'opening';
  /** The level of its heading, or 0. */
  level: number;
  lines: Line[];
}

export function splitSections(lines: Line[]): Section[] {
  const headers = lines.map(headerOf);
  const lastUnverified = headers.findLastIndex((header) => header?.name === 'unverified');
  let current: Section = { name: 'opening', level: 0, lines: [] };
  const sections = [current];
  let isReview = false;
  for (const [index, line] of lines.entries()) {
    const header = headers[index];
    // An answer keeps its own headings, but in a review it must not swallow the findings.
    const inAnswer: boolean = current.name === 'answer' && !isReview && index !== lastUnverified;
    const isWritersOwn = header !== undefined && WRITERS_OWN.includes(header.name);
    if (header && !inAnswer && !(isWritersOwn && (isReview || current.name === 'findings'))) {
      current = header;
      sections.push(current);
      continue;
    }
    const verdict: string | undefined = inAnswer ? undefined : afterVerdictLabel(line);
    if (!inAnswer && line.kind === 'text') isReview ||= readDecision(verdict ?? line.plain).includes('GO');
    const isClosingVerdict = verdict !== undefined && line.indent === 0 && (!line.marker || line.heading > 0);
    if (isClosingVerdict && current.name !== 'opening' && !/\b(?:dis)?agree|unsure/i.test(verdict)) {
      current = { name: 'other', level: line.heading, lines: [] };
      sections.push(current);
    }
    current.lines.push(line);
  }
  return sections;
}

export const linesOf = (sections: Section[], name: Section['name']) =>
  sections.filter((section) => section.name === name).flatMap((section) => section.lines);

function headerOf(line: Line, index: number, lines: Line[]): Section | undefined {
  if (line.kind !== 'text' || line.indent > 3) return undefined;
  for (const { name, pattern } of HEADERS) {
    const label = pattern.exec(line.plain)?.[0];
    if (label === undefined) continue;
    const isAlone = label === line.plain;
    const isCapitals = /^[A-Z]{3}/.test(label);
    if (name === 'other' && !line.heading && !isCapitals && !isBold(line)) return undefined;
    const isListed = line.marker !== '' || line.indent > 0;
    if (!line.heading && isListed && !(line.indent === 0 && (isCapitals || (isAlone && isBold(line)))))
      return undefined;
    if (!isAlone && (/^finding\b/i.test(label) || /^(?:rulings?|gate)\b/i.test(label)) && !/^[A-Z]+S\b/.test(label)) {
      return undefined;
    }
    if (!isAlone && !isCapitals && !line.heading && !/^(?:findings|unverified|answer)$/.test(name)) return undefined;
    if (name === 'done' && isAlone && isVerdictValue(lines, index)) return undefined;
    const rest = isAlone ? '' : line.text.replace(/^[^:：—–]{0,100}?(?:[:：—–]| - )(?:\*\*|__)?/, '').trim();
    return { name, level: line.heading, lines: rest ? scanLines(rest) : [] };
  }
  return undefined;
}

/** "DONE" as the report's first line, or under a "Verdict" heading, is the verdict and not the section. */
function isVerdictValue(lines: Line[], index: number): boolean {
  const previous = lines.slice(Math.max(0, index - 3), index).findLast((line) => line.kind !== 'blank');
  return previous ? afterVerdictLabel(previous) === '' : index === 0;
}
