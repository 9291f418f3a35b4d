import { fillTemplate } from '../../files/shipped';
import { CockpitError } from '../../model/errors';
import { isFiller } from '../base/names';
import { yamlText } from '../edit/fields';
import { budgetKey } from '../edit/now-page';
import { conflictIn } from '../read/files';
import { readFrontMatter } from '../read/front-matter';
import { type Outline, outlineOf, sectionsOf, textBetween } from '../read/markdown';
import { BUDGET } from '../read/now';
import type { CloseDraft } from './draft';

const KEYS = {
  slug: 'slug',
  prompt: 'prompt',
  phase: 'phase',
  commit_message: 'commitMessage',
  next_phase: 'nextPhase',
  next_prompt: 'nextPrompt',
} as const;

type Prose = 'summary' | 'notShipped' | 'decisions' | 'evidence' | 'focus' | 'alternative';

const SECTIONS: [Prose | 'nextBody' | 'actions' | 'budget', RegExp][] = [
  ['nextBody', /^(?:next prompt|prochain prompt)$/],
  ['notShipped', /^(?:what )?(?:did not|didn t|not) ship(?:ped)?$|^non livre$/],
  ['summary', /^(?:summary|resume|(?:what )?shipped)$/],
  ['decisions', /^(?:scope )?decisions$/],
  ['evidence', /^(?:evidence|verification)$/],
  ['focus', /^(?:current )?focus$/],
  ['alternative', /^alternative$/],
  ['actions', /^(?:concrete )?next actions?\b/],
  ['budget', new RegExp(`^(?:a )?${BUDGET.source}$`)],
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
  const fields = Object.values(KEYS).map((name) => [name, draft[name] && ` ${yamlText(draft[name])}`]);
  return fillTemplate('cockpit/close-draft.md', {
    ...Object.fromEntries([...prose, ...fields]),
    shipped: draft.shipped ? 'yes' : 'no',
    actions: actions.map(({ budget, text }) => `## ${budget}\n${block(text)}`).join('\n'),
  });
}

/** What a draft file says. Whatever it omits or leaves empty is absent, for `draftClose` to fill. */
export function parseDraft(text: string, name: string): Partial<CloseDraft> {
  const refuse = (line: number, cause: string) => new CockpitError('usage', `${name}:${line}: ${cause}`);
  const matter = readFrontMatter(text);
  const fault = conflictIn(text, name) ?? matter?.fault;
  if (fault) throw refuse(fault.line, `${fault.message} Correct it, then close again.`);
  const draft = proseOf(outlineOf(text), matter?.endLine ?? 0);
  for (const [key, { line, values }] of matter?.fields ?? []) {
    const value = values.map((each) => each.text).join(', ');
    if (key !== 'shipped' && !Object.hasOwn(KEYS, key)) {
      throw refuse(line, `"${key}" is not a key of this file. Use ${Object.keys(KEYS).join(', ')} or shipped.`);
    }
    if (!value) continue;
    if (key !== 'shipped') draft[KEYS[key as keyof typeof KEYS]] = isFiller(value) ? '' : value;
    else if (/^(?:yes|true|oui|no|false|non)$/i.test(value)) draft.shipped = /^[yto]/i.test(value);
    else throw refuse(line, `"shipped" takes yes or no, and not "${value}".`);
  }
  if (Object.keys(draft).length > 0 && !/^\s*\{/.test(text)) return draft;
  throw refuse(1, 'This is not a close draft. Start from the output of "cockpit close --draft".');
}

function proseOf(outline: Outline, bodyStart: number): Partial<CloseDraft> {
  const all = sectionsOf(outline, SECTIONS);
  // A draft's own title would otherwise be lost to the next prompt's, which is also of level 1.
  const sections = all.filter((each, at) => each.kind || (each.level <= 2 && (at > 0 || each.level > 1)));
  const draft: Partial<CloseDraft> = {};
  const said = (start: number, end: number) => {
    const lines = outline.lines.slice(start, end).filter((line) => !/^<!-- .* -->$/.test(line.trim()));
    return textBetween({ ...outline, lines }, 0, lines.length);
  };
  const add = (field: Prose, text: string) => {
    if (text) draft[field] = draft[field] ? `${draft[field]}\n\n${text}` : text;
  };
  const [first] = outline.headings;
  const introStart = first?.level === 1 && first.at !== sections[0]?.at ? Math.max(first.start, bodyStart) : bodyStart;
  add('summary', said(introStart, sections[0]?.at ?? outline.lines.length));
  for (const [at, { kind, text: heading, start }] of sections.entries()) {
    const body = said(start, (kind === 'nextBody' ? undefined : sections[at + 1]?.at) ?? outline.lines.length);
    if (kind === 'nextBody') {
      const raw = outline.lines.slice(start).join('\n').trim();
      return body ? { ...draft, nextBody: raw.startsWith('---') ? raw : body } : draft;
    }
    if (!body) continue;
    if (kind === 'budget') draft.actions = [...(draft.actions ?? []), { budget: heading, text: body }];
    // A section that we do not know goes to the log under its own heading.
    else if (!kind || kind === 'actions') add('summary', `### ${heading}\n\n${body}`);
    else add(kind, body);
  }
  return draft;
}
