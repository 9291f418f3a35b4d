import { readFileSync } from 'node:fs';
import { fillTemplate, shippedPath } from '../../files/shipped';
import { CockpitError } from '../../model/errors';
import { fencedLines, fenceOf, splitLines } from '../../model/lines';
import type { Outline } from '../../model/outline';
import { yamlText } from '../edit/fields';
import { budgetKey } from '../edit/now-page';
import { conflictIn } from '../read/files';
import { type FrontMatter, readFrontMatter } from '../read/front-matter';
import { outlineOf, sectionsOf, textBetween } from '../read/markdown';
import { BUDGET } from '../read/now';
import type { CloseDraft } from './draft';
import { DRAFT_KEYS, draftKeys, refuseLooseKeys } from './draft-keys';

const TEMPLATE = 'cockpit/close-draft.md';

type Prose = 'summary' | 'notShipped' | 'decisions' | 'evidence' | 'focus' | 'alternative' | Kept;

/** What outlasts the log. A draft shows each only when it has some, so one that is there and empty was emptied. */
const KEPT = { lasting: 'For later slices', answers: 'Questions and answers', followUps: 'Follow-ups' };
type Kept = keyof typeof KEPT;
const isKept = (kind?: string): kind is Kept => kind !== undefined && kind in KEPT;

const SECTIONS: [Prose | 'nextBody' | 'actions' | 'budget', RegExp][] = [
  ['nextBody', /^(?:next prompt|prochain prompt)$/],
  ['notShipped', /^(?:what )?(?:did not|didn t|not) ship(?:ped)?$|^non livre$/],
  ['summary', /^(?:summary|resume|(?:what )?shipped)$/],
  ['decisions', /^(?:scope )?decisions$/],
  ['lasting', /^(?:for later slices|lasting decisions|decisions that stand)$/],
  ['answers', /^(?:questions and )?answers$/],
  ['followUps', /^follow ups$/],
  ['evidence', /^(?:evidence|verification)$/],
  ['focus', /^(?:current )?focus$/],
  ['alternative', /^alternative$/],
  ['actions', /^(?:concrete )?next actions?\b/],
  ['budget', new RegExp(`^(?:a |half )?${BUDGET.source}$`)],
];

/** A draft as one Markdown file, for a person or an agent to edit and `parseDraft` to read. */
export function draftText(draft: CloseDraft): string {
  const budgets = ['15 minutes', '1 hour', 'Half a day'].filter(
    (budget) => !draft.actions.some((action) => budgetKey(action.budget) === budgetKey(budget)),
  );
  const actions = [...draft.actions, ...budgets.map((budget) => ({ budget, text: '' }))];
  const block = (text: string) => (text ? `\n${text}\n` : '');
  const prose = (['summary', 'notShipped', 'decisions', 'evidence', 'focus', 'alternative', 'nextBody'] as const).map(
    (name) => [name, block(draft[name])],
  );
  const fields = Object.values(DRAFT_KEYS).map((name) => [name, draft[name] && ` ${yamlText(draft[name])}`]);
  return fillTemplate(TEMPLATE, {
    ...Object.fromEntries([...prose, ...fields]),
    // Left empty, it would be filled in with the next prompt.
    ...(!draft.prompt && { prompt: ' none' }),
    kept: Object.entries(KEPT)
      .map(([name, heading]) => (isKept(name) && draft[name] ? `## ${heading}\n${block(draft[name])}\n` : ''))
      .join(''),
    shipped: draft.shipped ? 'yes' : 'no',
    actions: actions.map(({ budget, text }) => `## ${budget}\n${block(text)}`).join('\n'),
  });
}

/** What a draft file says. Whatever it omits or leaves empty is absent, for `draftClose` to fill. */
export function parseDraft(written: string, name: string): Partial<CloseDraft> {
  const refuse = (line: number, cause: string) => new CockpitError('usage', `${name}:${line}: ${cause}`);
  const text = unwrapped(written);
  const matter = readFrontMatter(text);
  const fault = conflictIn(text, name) ?? matter?.fault;
  if (fault) throw refuse(fault.line, `${fault.message} Correct it, then close again.`);
  const outline = outlineOf(text);
  const { lines } = outline;
  const keys = draftKeys(matter, lines, refuse);
  const introEnd = sectionsOf(outline, SECTIONS).find(({ kind }) => kind)?.at ?? lines.length;
  if (!/^\s*\{/.test(text)) refuseLooseKeys({ lines, matter, introEnd }, keys.shipped, refuse);
  const draft = { ...proseOf(outline, matter), ...keys };
  if (Object.keys(draft).length > 0 && !/^\s*\{/.test(text)) return draft;
  throw new CockpitError('usage', `${name}:1: This is not a close draft.`, { next: { action: 'draft-close' } });
}

/** A draft that is copied from a chat comes inside a code block. Its lines keep their numbers. */
function unwrapped(text: string): string {
  const lines = splitLines(text);
  const [first, last] = [lines.findIndex((line) => line.trim()), lines.findLastIndex((line) => line.trim())];
  const { marker, language = '' } = fenceOf(lines[first]) ?? {};
  if (!marker || first === last || lines[last]?.trim() !== marker) return text;
  const inner = lines.slice(first + 1, last).find((line) => line.trim().startsWith(marker));
  const closesEarly = inner?.trim() === marker && !['markdown', 'md'].includes(language);
  return closesEarly ? text : lines.with(first, '').with(last, '').join('\n');
}

function proseOf(outline: Outline, matter: FrontMatter | undefined): Partial<CloseDraft> {
  const all = sectionsOf(outline, SECTIONS);
  // A draft's own title would otherwise be lost to the next prompt's, which is also of level 1.
  const sections = all.filter((each, at) => each.kind || (each.level <= 2 && (at > 0 || each.level > 1)));
  const draft: Partial<CloseDraft> = {};
  const hints = splitLines(readFileSync(shippedPath('templates', TEMPLATE), 'utf8')).filter(isComment);
  const fenced = fencedLines(outline.lines);
  const isOurs = (line: string, at: number) =>
    (matter && at >= matter.line - 1 && at < matter.endLine) || (!fenced[at] && hints.includes(line.trim()));
  const typed = (start: number, end?: number) =>
    outline.lines.slice(start, end).filter((line, at) => !isOurs(line, start + at));
  const said = (start: number, end: number) => {
    const lines = typed(start, end);
    return lines.every((line) => !line.trim() || isComment(line))
      ? ''
      : textBetween({ ...outline, lines }, 0, lines.length);
  };
  const add = (field: Prose, text: string) => {
    if (text) draft[field] = draft[field] ? `${draft[field]}\n\n${text}` : text;
  };
  const [first] = outline.headings;
  const title = first?.level === 1 && first.at !== sections[0]?.at ? first : undefined;
  const above = title && said(0, title.at);
  // Below prose, it is a heading of that prose and not the draft's title.
  if (above) add('summary', `${above}\n\n### ${title.text}`);
  add('summary', said(title?.start ?? 0, sections[0]?.at ?? outline.lines.length));
  for (const [at, { kind, text: heading, start }] of sections.entries()) {
    const body = said(start, (kind === 'nextBody' ? undefined : sections[at + 1]?.at) ?? outline.lines.length);
    if (kind === 'nextBody') {
      const raw = typed(start).join('\n').trim();
      return body ? { ...draft, nextBody: raw.startsWith('---') ? raw : body } : draft;
    }
    if (isKept(kind)) draft[kind] ??= '';
    if (!body && kind) continue;
    if (kind === 'budget') draft.actions = [...(draft.actions ?? []), { budget: heading, text: body }];
    // A section that we do not know goes to the log under its own heading.
    else if (!kind || kind === 'actions') add('summary', `### ${heading}\n\n${body}`.trimEnd());
    else add(kind, body);
  }
  return draft;
}

function isComment(line: string): boolean {
  return /^<!-- .* -->$/.test(line.trim());
}
