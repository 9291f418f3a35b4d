import type { Item, Log, Problem, Prompt } from '../base/model';
import { isFiller, stemOf } from '../base/names';
import { type FrontMatter, fieldText, readFrontMatter } from './front-matter';
import { plain } from './markdown';

/** Its links have no targets yet. */
export function parsePrompt(text: string, file: string, problems: Problem[]): Prompt {
  const matter = checkedFrontMatter(text, file, problems);
  const values = (key: string) => valuesOf(matter, key, file);
  return {
    file,
    line: matter?.fields.get('status')?.line ?? 1,
    title: titleOf(text, matter) ?? stemOf(file),
    hasFrontMatter: matter !== undefined,
    status: (fieldText(matter, 'status') ?? '').toLowerCase().replace(/[\s_]+/g, '-'),
    discussion: fieldText(matter, 'kind')?.toLowerCase() === 'discussion',
    sessionId: values('session_id')[0],
    logs: splitAtCommas(values('session_log')),
    nextAfter: values('next_after')[0],
    parent: values('parent_prompt')[0],
  };
}

export function parseLog(text: string, file: string, problems: Problem[]): Log {
  const matter = checkedFrontMatter(text, file, problems);
  const phases = splitAtCommas(valuesOf(matter, 'phase', file));
  const id = stemOf(file);
  return { file, line: 1, id, title: titleOf(text, matter) ?? id, phases: phases.map((phase) => phase.text) };
}

function checkedFrontMatter(text: string, file: string, problems: Problem[]): FrontMatter | undefined {
  const matter = readFrontMatter(text);
  if (matter?.fault) problems.push({ kind: 'front-matter', file, ...matter.fault, fix: 'Correct the front matter.' });
  return matter;
}

function valuesOf(matter: FrontMatter | undefined, key: string, file: string): Item[] {
  const values = matter?.fields.get(key)?.values;
  if (!values) return [];
  return values.filter(({ text }) => !isFiller(text)).map(({ text, line }) => ({ file, line, text }));
}

function splitAtCommas(items: Item[]): Item[] {
  if (!items.some(({ text }) => text.includes(','))) return items;
  return items.flatMap((item) =>
    item.text.split(',').flatMap((text) => (isFiller(text) ? [] : { ...item, text: text.trim() })),
  );
}

/** A comment in the front matter looks like a title, so the search starts after it unless a title comes first. */
function titleOf(text: string, matter: FrontMatter | undefined): string | undefined {
  const title = /^#[ \t]([^\r\n]{1,300})/gm;
  if (matter && text.startsWith('---')) title.lastIndex = text.indexOf('---', 3);
  const found = title.exec(text)?.[1];
  // Joining makes a copy. A mere slice would hold its whole file in memory.
  return found && [' ', /[*`[~]/.test(found) ? plain(found) : found].join('').trim();
}
