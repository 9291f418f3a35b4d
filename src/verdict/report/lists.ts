import type { ChecklistItem } from '../../model/finding';
import { parseLocation } from '../citations/location';
import { cellsOf, isTableRow, type Line, plainOf, saysNone, trimSeparators } from './lines';

export interface ClaimedGate {
  command: string;
  passed?: boolean;
}

const RESULT_IN_CAPITALS = /\b(PASS|WARN|FAIL)(?:ED|ING|S)?\b/g;
const RESULT_SET_APART = /(?<=^|[:—–[(-] {0,3})(pass|warn|fail)(?:ed|ing)?(?=$|[.,:\])]| [-—–(])/gi;
const RESULT_PICTURES = { '❌': 'FAIL', '⚠': 'WARN', '✅': 'PASS' };
const GATE_FAILED =
  /(?<!\b(?:0|no|zero) )\b(?:fail(?:ed|s|ing|ures?)?|errors?)\b(?!: 0)|\bnot pass|\bexit(?:ed)?(?: code| with)?:? [1-9]|[❌✗✘]/i;
const GATE_PASSED =
  /\b(?:pass(?:ed|es|ing)?|ok|green|clean|succe(?:ss|eded))\b|\bexit(?:ed)?(?: code| with)?:? 0|[✅✓]/i;
const GATE_NOT_RUN = /^\W{0,8}(?:not (?:run|ran)|skipped|(?:could|did) ?n[o']t run)/i;

/** The entries of a section, each on one line: list items with what is nested in them, table rows, or bare lines. */
export function readItems(lines: Line[]): string[] {
  const items: string[] = [];
  let head: Line | undefined;
  for (const [index, line] of lines.entries()) {
    if (line.kind === 'blank' || line.kind === 'fence' || isRule(line) || isRule(lines[index + 1])) continue;
    const isUnderHeading = head?.heading && !line.heading && !line.marker && !isTableRow(line);
    if (head && (isUnderHeading || (head.marker && line.indent > head.indent + 1))) {
      items[items.length - 1] += ` ${line.text}`;
    } else {
      head = line;
      items.push(
        isTableRow(line)
          ? cellsOf(line)
              .filter((cell, at) => at > 0 || !/^\d+$/.test(cell))
              .join(' — ')
          : line.text,
      );
    }
  }
  return items.filter((item) => !saysNone(plainOf(item)));
}

export function readChecklist(items: string[]): ChecklistItem[] {
  return items.flatMap((written) => {
    // A tick beside a word says no more than the word. A cross always fails its item.
    const hasWord = resultsIn(written.replace(/\*\*|[❌⚠✅]|\ufe0f/g, '').trim()).length > 0;
    const text = Object.entries(RESULT_PICTURES)
      .reduce((all, [picture, word]) => all.replaceAll(picture, hasWord ? '' : word), written)
      .replace(/\*\*|\ufe0f/g, '')
      .trim();
    const results = resultsIn(text);
    const [first] = results;
    if (!first || /PASS(?:, | ?[/|] ?)WARN/.test(text)) return [];
    const named = results.map((result) => result[1]?.toUpperCase());
    const isNegated = /\bnot (?:a )?$/i.test(text.slice(0, first.index));
    const result =
      named.includes('FAIL') || isNegated || written.includes('❌') ? 'FAIL' : named.includes('WARN') ? 'WARN' : 'PASS';
    const before = trimSeparators(text.slice(0, first.index).replace(/\[$/, ''));
    const after = trimSeparators(text.slice(first.index + first[0].length).replace(/^\]/, ''));
    const [item, note] = before ? [before, after] : splitAtSeparator(after);
    return [{ item, result, note }];
  });
}

function resultsIn(text: string) {
  const capitals = [...text.matchAll(RESULT_IN_CAPITALS)];
  const results = capitals.length > 0 ? capitals : [...text.matchAll(RESULT_SET_APART)];
  // After the result comes its evidence, whose code may well name a `Status.FAILED`.
  const prose = text.replace(/`[^`]*`|(['"])\w+\1|(?<=\w)\.\w+/g, (code) => ' '.repeat(code.length));
  return results.filter(({ index }, at) => at === 0 || prose[index] !== ' ');
}

export function readClaimedFiles(items: string[]): string[] {
  const files = items.flatMap((item) => {
    const [start] = splitAtSeparator(
      item.replace(/^\**(?:added|created|changed|modified|updated|edited|deleted|removed)\**:? /i, ''),
    );
    const filesIn = (spans: string[]) => spans.flatMap((span) => parseLocation(span.replaceAll('**', ''))?.file ?? []);
    const quoted = start.startsWith('`') ? filesIn(start.split('`').filter((_, index) => index % 2 === 1)) : [];
    return quoted.length > 0 ? quoted : filesIn(pathsAmong(start));
  });
  return [...new Set(files)];
}

/** In a sentence, the words with a folder in them are the paths. Otherwise the whole text may be one, spaces and all. */
function pathsAmong(text: string): string[] {
  const words = text.split(' ').map((word) => word.replace(/^[`(]|[`),.]{1,3}$/g, ''));
  const paths = words.filter((word) => /\/[^/]{0,255}\.\w/.test(word));
  return paths.length === 0 || (words[0]?.includes('/') && words[0] !== paths[0]) ? [text] : paths;
}

export function readClaimedGates(items: string[]): ClaimedGate[] {
  return items.flatMap((item): ClaimedGate[] => {
    const span = /`([^`]+)`/.exec(item);
    const [command, result] = span?.[1]
      ? [span[1], item.replace(span[0], '')]
      : splitAtSeparator(item.replaceAll('**', ''));
    if (!span && !result) return [];
    if (GATE_NOT_RUN.test(result)) return [{ command }];
    if (GATE_FAILED.test(result) && !/^\W{0,8}passed\b/i.test(result)) return [{ command, passed: false }];
    return [GATE_PASSED.test(result) ? { command, passed: true } : { command }];
  });
}

const isRule = (line: Line | undefined) => line !== undefined && isTableRow(line) && /^[-|: ]+$/.test(line.text);

function splitAtSeparator(text: string): [string, string] {
  const separator = /: | (?:[—–→-]|->|=>) | (?=\()/.exec(text);
  if (!separator) return [text, ''];
  return [text.slice(0, separator.index), text.slice(separator.index + separator[0].length)];
}
