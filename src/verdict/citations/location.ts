import type { Citation } from '../../model/finding';

/** A location, and the part of the text that spells it. */
export interface Located {
  citation: Citation;
  start: number;
  end: number;
}

const LONGEST = 600;
const RANGE = String.raw`L?(\d{1,9})(?:[:C]\d{1,4})?(?: ?(?:[-‐-―−~]|\.\.|to) ?L?(\d{1,9})(?:[:C]\d{1,4})?)?`;
const LINES = new RegExp(RANGE);
const LINE_SUFFIX = new RegExp(String.raw`(?:: ?|#|†|\((?=\d{1,9},\d))${RANGE}(?!\w)`);
const LINES_IN_WORDS = new RegExp(String.raw`(?:\blines? {1,3}|\bL(?=\d)|(?<![^\s\x60(]):)${RANGE}(?!\w)`, 'i');
// A link, a code span, a bracketed citation or a word. Each stops at its own opener, so none is scanned twice.
const PIECE =
  /\[[^[\]\n]{0,300}\]\((?<link>(?:[^()\n]|\([^()\n]{0,80}\)){1,600})\)|`(?<span>[^`\n]{1,600})`|【(?:F:)?(?<cited>[^【】\n]{1,600})】|[^\s`【|[]+(?:\[[^\s`[\]]{0,80}\](?!\()[^\s`【|[]*){0,8}/g;
const RANGE_END = /^ ?[-‐-―] ?\d{1,9}(?![\w.])/;
const FILE_NAME = /(?:\.[a-z][a-z\d_-]{0,11}|(?:^|\/)(?:[A-Z][a-z]{1,12}file|LICENSE|README|CODEOWNERS))$/i;

/** Reads a text that names one place, such as "src/a.ts:12-20". Its path may hold spaces. */
export function parseLocation(text: string): Citation | undefined {
  const whole = text.trim();
  const inner = findLocation(whole)?.citation;
  if (whole.length > LONGEST || /[`*;,—–【\n]|\]\(| - |^(?:in|at|see|near|around|lines?) /i.test(whole)) return inner;
  const suffix = LINE_SUFFIX.exec(whole);
  const file = pathOf(whole.slice(0, suffix?.index));
  if (!file || (/\.[a-z]{1,5} /i.test(file) && inner)) return inner;
  if (!suffix) return FILE_NAME.test(file) || (file.includes('/') && !file.includes(' ')) ? { file } : inner;
  return /^[\d.: ]*$/.test(file) ? inner : { file, ...rangeOf(suffix) };
}

/** The first place that running text cites with a line, or else the first file that it names. */
export function findLocation(text: string): Located | undefined {
  let named: Located | undefined;
  for (const piece of text.matchAll(PIECE)) {
    const { link, span, cited } = piece.groups ?? {};
    const delimited = link ?? span ?? cited;
    let end = piece.index + piece[0].length;
    const rest = delimited ? '' : (RANGE_END.exec(text.slice(end, end + 16))?.[0] ?? '');
    const citation = citationOf(delimited ?? piece[0] + (/\d$/.test(piece[0]) ? rest : ''));
    if (!citation) continue;
    if (citation.endLine) end += rest.length;
    if (citation.line !== undefined) return { citation, start: piece.index, end };
    const label = link && LINE_SUFFIX.exec(piece[0]);
    if (label) return { citation: { ...citation, ...rangeOf(label) }, start: piece.index, end };
    const nearby = LINES_IN_WORDS.exec(text.slice(Math.max(0, piece.index - 30), end + 40).replaceAll('`', ' '));
    const surelyFile = link !== undefined || /[\\/]/.test(citation.file ?? '');
    if (nearby && (surelyFile || !named)) named = { citation: { ...citation, ...rangeOf(nearby) }, start: end, end };
    else if (surelyFile) named ??= { citation, start: end, end };
    if (surelyFile && nearby) break;
  }
  return named;
}

/** The first line or range in a text such as "12-20" or "L12". */
export function parseLines(text: string): Citation | undefined {
  const range = LINES.exec(text);
  return range ? rangeOf(range) : undefined;
}

function citationOf(piece: string): Citation | undefined {
  if (piece.length > LONGEST) return undefined;
  const suffix = LINE_SUFFIX.exec(piece);
  const file = pathOf(piece.slice(0, suffix?.index));
  if (!file || /[=;{}"]/.test(file)) return undefined;
  const isFile = FILE_NAME.test(file) || (suffix && /[a-z][\\/]\w/i.test(file));
  return isFile ? { file, ...(suffix && rangeOf(suffix)) } : undefined;
}

function rangeOf([, first, last]: RegExpExecArray): Citation {
  const line = Number(first);
  return Number(last) > line ? { line, endLine: Number(last) } : { line };
}

function pathOf(written: string): string | undefined {
  const path = written
    .replace(/^(?:[*"'“<@ ]|\((?![^()]{0,80}\)\/)){1,8}/, '')
    .replace(/[*"'”>).,;: ]{1,8}$/, '')
    .replace(/^file:\/\//, '')
    .replace(/^\/(?=[a-z]:[\\/])/i, '');
  return path && !path.includes('://') ? path : undefined;
}
