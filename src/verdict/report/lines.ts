/** One line of a report, with its Markdown structure read. */
export interface Line {
  raw: string;
  /** `code` is inside a fence or a pasted diff, `quoted` inside a block quote. Neither speaks for the agent. */
  kind: 'blank' | 'text' | 'fence' | 'code' | 'quoted';
  indent: number;
  /** The heading's level, or 0. */
  heading: number;
  /** The list marker or number, or ''. */
  marker: string;
  /** What follows the heading and list markers. */
  text: string;
  /** The start of `text`, without emphasis and pictures: what structure is read from. */
  plain: string;
  /** It follows a fence that never closes or an echoed brief, so it may not be the agent's own statement. */
  doubtful: boolean;
}

const STRUCTURE_WIDTH = 400;
const MARKERS = /^(?:(#{1,6})\s{1,8})?(?:(\*\*)?([-*+•]|\(?\d{1,4}[.)])\s{1,8})?/;
const FENCE = /^(?:[-*] )?(?:\**[A-Za-z ]{1,20}\**:\** ?)?(`{3,40}|~{3,40})[^`]{0,80}$/;
export const BRIEF_OPENING = /^[#* ]{0,8}YOU ARE THE WORKER/;

export function scanLines(text: string): Line[] {
  const lines = text.split('\n').map(lineOf);
  let doubtful = false;
  let unclosed = false;
  let inDiff = false;
  let fenceEnd = -1;
  for (const [index, line] of lines.entries()) {
    if (index <= fenceEnd) {
      line.kind = index === fenceEnd && /^[`~]+$/.test(line.text) ? 'fence' : 'code';
      continue;
    }
    inDiff = /^(?:@@ -\d|diff --git )/.test(line.raw) || (inDiff && /^(?:[-+ \\]|index )/.test(line.raw));
    const fence: string | undefined = unclosed || inDiff ? undefined : FENCE.exec(line.raw.trim())?.[1];
    if (fence) {
      fenceEnd = closingFence(lines, index, fence);
      // An unclosed fence must not hide the findings after it.
      unclosed = fenceEnd < 0;
      if (/^[`~]/.test(line.text)) line.kind = 'fence';
    }
    if (inDiff) line.kind = 'code';
    doubtful ||= unclosed || BRIEF_OPENING.test(line.raw);
    line.doubtful = doubtful;
  }
  return lines;
}

function closingFence(lines: Line[], opening: number, fence: string): number {
  for (let index = opening + 1; index < lines.length; index++) {
    const line = lines[index];
    // A fence left open inside one finding ends where the next one starts.
    if (line?.marker && line.indent < (lines[opening]?.indent ?? 0) && /^\[\w+\] /.test(line.plain)) return index - 1;
    const text = line?.raw.trim() ?? '';
    if (text.startsWith(fence) && /^[`~]+$/.test(text)) return index;
  }
  return -1;
}

function lineOf(raw: string): Line {
  const trimmed = raw.trim();
  const margin = raw.slice(0, raw.length - raw.trimStart().length);
  const [markers = '', hashes = '', bold = '', marker = ''] = MARKERS.exec(trimmed) ?? [];
  const text = bold + trimmed.slice(markers.length);
  const isBlank = /^[-=_* ]*$/.test(trimmed);
  return {
    raw,
    kind: isBlank ? 'blank' : trimmed.startsWith('>') ? 'quoted' : 'text',
    indent: margin.replaceAll('\t', '    ').length,
    heading: hashes.length,
    marker,
    text,
    plain: isBlank ? '' : plainOf(text),
    doubtful: false,
  };
}

export function plainOf(text: string): string {
  return text
    .slice(0, STRUCTURE_WIDTH)
    .replace(/[*`\p{Extended_Pictographic}✓✗✘]|\ufe0f|\u200b|(?<!\w)_{1,2}|_{1,2}(?!\w)/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
}

export const textOf = (lines: Line[]) =>
  lines
    .map((line) => line.raw)
    .join('\n')
    .trim();

export const isNumbered = (line: Line) => /\d/.test(line.marker);
export const isTableRow = (line: Line) => line.kind === 'text' && line.raw.trimStart().startsWith('|');
export const isBold = (line: Line) => /^(?:\*\*|__)/.test(line.text) && /(?:\*\*|__):?$/.test(line.text);

/** A table row's cells. A bar inside a code span belongs to the cell. */
export function cellsOf(line: Line): string[] {
  const cells = [''];
  for (const [piece] of line.text.slice(1).matchAll(/`[^`]{0,400}`|\\\||[^|`\\]+|./g)) {
    if (piece === '|') cells.push('');
    else cells[cells.length - 1] += piece.replaceAll('\\|', '|');
  }
  if (cells.at(-1) === '') cells.pop();
  return cells.map((cell) => cell.trim());
}

/** The rows of a table as pairs of column name and cell. */
export function tableRows(lines: Line[]): [string, string][][] {
  const [header = [], ...rows] = lines.filter((line) => !/^[-|: ]+$/.test(line.text)).map(cellsOf);
  const names = header.map(plainOf);
  return rows.map((row) => row.map((cell, column) => [names[column] ?? '', cell]));
}

/** Text without the separators left at its ends once a label or a location is cut out. */
export function trimSeparators(text: string): string {
  return text.replace(/^[\s:：—–|,;.)-]{1,12}(?<=[\s:：—–|])|^[\s:：—–]{1,12}/, '').replace(/[\s:—–|,;(-]{1,12}$/, '');
}

const NONE =
  /^[([]?(?:I (?:found|have|see) |there (?:are|were) )?(?:none(?: blocking)?|nothing|nil|n\/a|néant|aucune?(?: (?:problème|constat|anomalie)(?: (?:trouvé|relevé|détecté)e?)?)?|(?:no|I did(?: not|n['’]t) (?:find|see) any) (?:(?:[\w-]{1,20}, ){1,5}or )?(?:[\w-]{1,20},? ){0,3}(?:findings?|issues?|problems?|bugs?|defects?|concerns?|regressions?))(?:(?: were| was)? (?:found|identified|noted|detected|to report))?(?: (?:in|after (?:reading|reviewing|checking)) (?:[\w /-]|\.(?=[a-z])){1,60}(?=\.?$|\. ))?(?:$|[.,;:!)\]]| [-—–(])/i;

/** It says that there is nothing to list, and nothing else. */
export const saysOnlyNone = (plain: string) => NONE.exec(plain)?.[0] === plain;

/** It says that there is nothing to list, and takes none of that back. */
export function saysNone(plain: string): boolean {
  return NONE.test(plain) && !takesBack(plain);
}

const takesBack = (plain: string) =>
  /\b(?:but|except|however|although|apart from|other than|besides|mais|sauf)\b/i.test(plain);
