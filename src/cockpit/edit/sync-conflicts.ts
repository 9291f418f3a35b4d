import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isUnder } from '../../files/paths';
import { readText } from '../../files/read';
import { tryGit } from '../../git/git';
import { conflictsIn } from '../../git/landing/trial-merge';
import { CockpitError } from '../../model/errors';
import { splitLines } from '../../model/lines';
import { fieldsOf, listOf, parseJson } from '../../model/unknown';
import { findDay } from '../base/dates';
import type { Cockpit } from '../base/model';
import { isFiller, stateFolders } from '../base/names';
import type { StateChange } from '../check/finding';
import { repositoryOf } from '../git/queries';
import { fieldText, readFrontMatter } from '../read/front-matter';
import { valueEnd } from '../read/matter/field';
import { UPDATED_LABEL } from '../read/now';
import { addToField, setFields } from './fields';
import { lineEndOf, spliceLines } from './splice';
import { stateRewrite } from './state-json';

export interface Sides {
  ours: string;
  theirs: string;
}

const REBUILT = ['updated_at', 'last_session_id', 'last_commit', 'current_phase', 'next_phase', 'next_prompt'];
const PROGRESS = ['', 'queued', 'in-progress', 'archived', 'shipped'];
const GATHERED = ['session_log', 'progress', 'phase', 'depends_on'];
const ROW_NUMBER = /^\|\s*\d{1,3}\s*(?=\|)|^\d{1,3}[.)](?= )/;
const EITHER = ['status', 'session_id', 'next_after', 'drafted_at'];

/** Git takes UTF-16 for binary, and then leaves one side in the file, with no markers. */
export async function requireMarkedConflicts(cockpit: Cockpit): Promise<void> {
  const { root } = cockpit;
  if ('absent' in (await repositoryOf(root))) return;
  const folders = stateFolders(cockpit);
  const file = (await conflictsIn(root))
    .flatMap(({ path }) => (isUnder(folders, path) ? path : []))
    .find((path) => /\.(?:md|json)$/i.test(path) && readText(join(root, path))?.encoding.startsWith('utf16'));
  if (file) throw byHand(file, 'Git cannot merge UTF-16, and has kept only one side of this file');
}

/** A file with conflict markers, as each side would have it. */
export function sidesOf(text: string, file: string): Sides {
  const sides = { ours: '', theirs: '' };
  let within: 'both' | 'ours' | 'base' | 'theirs' = 'both';
  for (const line of text.match(/[^\n]*\n|[^\n]+/g) ?? []) {
    const marker = /^(?:<{7}|\|{7}|>{7})(?=\s|$)|^={7}(?=\s*$)/.exec(line)?.[0][0];
    if (marker === '<' && within === 'both') within = 'ours';
    else if (marker === '|' && within === 'ours') within = 'base';
    else if (marker === '=' && (within === 'ours' || within === 'base')) within = 'theirs';
    else if (marker === '>' && within === 'theirs') within = 'both';
    else if (marker === '<' || marker === '>') throw byHand(file, 'Its conflict markers do not pair up');
    else for (const side of ['ours', 'theirs'] as const) if (within === 'both' || within === side) sides[side] += line;
  }
  if (within !== 'both') throw byHand(file, 'Its conflict markers do not pair up');
  return sides;
}

/** Every line of both sides, and those that they share only once. */
async function bothSides({ ours, theirs }: Sides, gist = (line: string) => line): Promise<string> {
  const { diffArrays } = await import('diff');
  return diffArrays(splitLines(ours), splitLines(theirs), { comparator: (a, b) => gist(a) === gist(b) })
    .flatMap(({ value }) => value)
    .join(lineEndOf(ours));
}

/** Both sides of now.md or roadmap.md. Of two Updated lines, the earlier becomes Prior. */
export async function mergedPage(sides: Sides): Promise<string> {
  const lines = splitLines(await bothSides(sides, (line) => line.replace(ROW_NUMBER, '')));
  const own = [sides.ours, sides.theirs].map((side) => splitLines(side).find((line) => UPDATED_LABEL.test(line)));
  const [first, second] = lines.flatMap((line, at) => (own.includes(line) ? at : []));
  if (first !== undefined && second !== undefined) {
    const when = (line: string) => `${findDay(line) ?? ''} ${/session (\S+)/.exec(line)?.[1] ?? ''}`;
    const [one = '', other = ''] = [lines[first], lines[second]];
    const [later, earlier] = when(other) > when(one) ? [other, one] : [one, other];
    lines[first] = later;
    lines[second] = earlier.replace(UPDATED_LABEL, '$1Prior');
  }
  return lines.join(lineEndOf(sides.ours));
}

/** A prompt or a log: the status that is further on, the logs and comments of both, and both bodies. */
export async function mergedRecord(sides: Sides, file: string): Promise<string> {
  const progress = (text: string) => PROGRESS.indexOf(fieldText(readFrontMatter(text), 'status')?.toLowerCase() ?? '');
  const [lead = '', other = ''] = [sides.ours, sides.theirs].sort((a, b) => progress(b) - progress(a));
  const [kept, added] = [readFrontMatter(lead), readFrontMatter(other)];
  if (!kept || !added) return bothSides(sides);
  const part = (text: string, from: number, to?: number) => splitLines(text).slice(from, to);
  const end = lineEndOf(lead);
  const body = await bothSides({
    ours: part(lead, kept.endLine).join(end),
    theirs: part(other, added.endLine).join(end),
  });
  let text = [...part(lead, 0, kept.endLine), body].join(end);
  for (const [key, field] of added.fields) {
    const own = kept.fields.get(key);
    const values = field.values.map((value) => value.text).filter((value) => !isFiller(value));
    const lines = part(other, field.line - 1, field.endLine);
    if (!own) text = spliceLines(text, (readFrontMatter(text)?.endLine ?? 1) - 1, 0, lines);
    else if (GATHERED.includes(key)) text = values.reduce((result, value) => addToField(result, key, value), text);
    else if (EITHER.includes(key)) {
      if (values[0] && isFiller(own.values[0]?.text)) text = setFields(text, { [key]: values[0] });
    } else if (!isDeepStrictEqual(part(lead, own.line - 1, own.endLine), lines))
      throw byHand(file, `The two sides give "${key}" different values`);
  }
  const present = commentsIn(text);
  const lost = commentsIn(other).filter((comment) => !present.includes(comment));
  return spliceLines(text, (readFrontMatter(text)?.endLine ?? 1) - 1, 0, lost);
}

/** The comments of the front matter: on lines of their own, or after a key. */
function commentsIn(text: string): string[] {
  const { fields = [], line = 0, endLine = 1 } = readFrontMatter(text) ?? {};
  return splitLines(text)
    .slice(line, endLine - 1)
    .flatMap((written, at) => {
      const number = line + at + 1;
      const field = [...fields.values()].find((each) => each.line <= number && number <= each.endLine);
      if (field && field.line < number && ['literal', 'folded'].includes(field.shape)) return [];
      const value = written.replace(/^[^#:]*:|^\s*- /, '');
      return value.slice(valueEnd(value)).trim() || [];
    });
}

/** Lists are joined, and notes too. The pointers stay as ours, since the logs and prompts then settle them. */
export async function mergedState(cockpit: Cockpit, marked: Sides): Promise<string> {
  const { root, state } = cockpit;
  const staged = async (stage: number) => (await tryGit(root, ['show', `:${stage}:./${state.file}`])) ?? '';
  const isJson = ({ ours, theirs }: Sides) => parseJson(ours) !== undefined && parseJson(theirs) !== undefined;
  const sides = isJson(marked) ? marked : { ours: `${await staged(2)}\n`, theirs: await staged(3) };
  if (!isJson(sides)) throw byHand(state.file, 'One side of its conflict is not valid JSON');
  const [ours, theirs, base] = [sides.ours, sides.theirs, await staged(1)].map((text) => fieldsOf(parseJson(text)));
  const changes = Object.entries(theirs ?? {}).flatMap(([key, value]): StateChange[] => {
    const [own, earlier] = [ours?.[key], base?.[key]];
    if (isDeepStrictEqual(own, value) || isDeepStrictEqual(earlier, value)) return [];
    const isNames = (list: unknown): list is string[] =>
      Array.isArray(list) && list.every((each) => typeof each === 'string');
    if (isNames(own) && isNames(value)) {
      const before = listOf(earlier);
      return [
        ...own
          .filter((item) => before.includes(item) && !value.includes(item))
          .map((item) => ({ removeFrom: key, item })),
        ...value.filter((item) => !before.includes(item)).map((item) => ({ addTo: key, item })),
      ];
    }
    if (own === undefined || isDeepStrictEqual(own, earlier)) return [{ set: key, to: value }];
    if (REBUILT.includes(key)) return [];
    if (key === 'notes' && typeof own === 'string' && typeof value === 'string')
      return [{ set: key, to: `${own}\n${value}` }];
    throw byHand(state.file, `The two sides give "${key}" different values`);
  });
  return (await stateRewrite(cockpit, changes))(sides.ours);
}

function byHand(file: string, cause: string): CockpitError {
  return new CockpitError(
    'conflict',
    `${file}: ${cause}, so nothing was changed. Resolve the conflict by hand, then repair again.`,
  );
}
