import type { CheckedCitation, Citation } from '../../model/finding';
import type { FrozenProject, LineRange } from '../../model/subject';
import { distance, findQuote, readingsOf } from './quote';
import { relativePath, resolvePath } from './resolve';

export { parseLocation } from './location';

const CONTEXT_LINES = 3;
const MOST_EXCERPT_LINES = 30;
const WIDEST_EXCERPT_LINE = 400;

interface Side {
  lines: string[];
  old: boolean;
}

/** Checks a place against the frozen project. `mirrors` are absolute folders that hold copies of its files. */
export async function checkCitation(
  citation: Citation,
  project: FrozenProject,
  mirrors: string[],
): Promise<CheckedCitation> {
  const { file: written, line, endLine, quote } = citation;
  const stated = { ...(line !== undefined && { line }), ...(endLine && { endLine }), ...(quote && { quote }) };
  if (!written) return { ...stated, location: 'none', inDiff: false };

  const path = await resolvePath(written, project, mirrors);
  if (path === undefined) {
    const file = relativePath(written, [...mirrors, project.root]) || written;
    return { ...stated, file, location: 'missing-file', inDiff: false };
  }
  const { files } = project.subject;
  const reviewed = files.find((each) => each.path === path) ?? files.find((each) => each.oldPath === path);
  const file = reviewed?.path ?? path;
  const hasOldSide = reviewed && reviewed.status !== 'added' && reviewed.status !== 'whole';
  const current = sideOf(await project.read(file, 'new'), false);
  let found = current && locate(citation, [current]);
  // The old side costs a git process, so it is read only when the new one does not settle the matter.
  if (!found || found.location === 'quote-not-found' || found.location === 'out-of-range') {
    const old = hasOldSide ? sideOf(await project.read(reviewed.oldPath ?? file, 'old'), true) : undefined;
    found = locate(
      citation,
      [current, old].filter((side) => side !== undefined),
    );
  }
  return { ...stated, file, inDiff: reviewed !== undefined, ...found };
}

function locate({ line, endLine, quote }: Citation, sides: Side[]): Omit<CheckedCitation, 'inDiff'> {
  const [current] = sides;
  // The file is listed but has no text to compare, as with an image.
  if (!current) return { location: line === undefined && !quote ? 'exists' : 'quote-not-found' };

  const cited = { start: line ?? 1, end: Math.max(line ?? 1, endLine ?? 0) };
  const quoted = quote && readingsOf(quote).length > 0 ? quote : undefined;
  for (const side of sides) {
    const found = quoted && findQuote(quoted, side.lines, cited);
    if (!found) continue;
    const moved = line !== undefined && distance(found, cited) > 0;
    const keepsRange = !moved && found.start === line && cited.end <= side.lines.length;
    const place = shown({ start: found.start, end: keepsRange ? Math.max(found.end, cited.end) : found.end }, side);
    return moved ? { ...place, location: 'moved', citedLine: line } : { ...place, location: 'matches' };
  }

  const location = quoted ? 'quote-not-found' : 'exists';
  if (line === undefined) return { location, ...(current.old && { oldSide: true }) };
  const side = (quoted ? [current] : sides).find(({ lines }) => line >= 1 && line <= lines.length);
  if (!side) return { location: 'out-of-range', fileLines: current.lines.length };
  return { location, ...shown({ start: line, end: Math.min(cited.end, side.lines.length) }, side) };
}

function shown({ start, end }: LineRange, { lines, old }: Side) {
  const startLine = Math.max(1, start - CONTEXT_LINES);
  const last = Math.min(end + CONTEXT_LINES, startLine + MOST_EXCERPT_LINES - 1);
  const excerpt = lines
    .slice(startLine - 1, last)
    .map((line) => (line.length > WIDEST_EXCERPT_LINE ? `${line.slice(0, WIDEST_EXCERPT_LINE)}…` : line));
  return {
    line: start,
    endLine: end > start ? end : undefined,
    excerpt: { startLine, lines: excerpt },
    ...(old && { oldSide: true }),
  };
}

function sideOf(text: string | undefined, old: boolean): Side | undefined {
  if (text === undefined) return undefined;
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return { lines, old };
}
