import { readOutline } from '../../model/outline';
import type { Item, Log, Problem, Prompt } from '../base/model';
import { isFiller, stemOf } from '../base/names';
import { workCommitIn } from '../base/work-commit';
import { type FrontMatter, fieldText, readFrontMatter } from './front-matter';

/** Its links have no targets yet. */
export function parsePrompt(text: string, file: string, problems: Problem[]): Prompt {
  const matter = checkedFrontMatter(text, file, problems);
  const values = (key: string) => valuesOf(matter, key, file);
  const dependsOn = dependenciesOf(matter, file);
  return {
    file,
    line: matter?.fields.get('status')?.line ?? 1,
    title: titleOf(text, matter) ?? stemOf(file),
    hasFrontMatter: matter !== undefined,
    status: (fieldText(matter, 'status') ?? '')
      .trim()
      .toLowerCase()
      .replace(/[\s_]+/g, '-'),
    discussion: fieldText(matter, 'kind')?.toLowerCase() === 'discussion',
    sessionId: values('session_id')[0],
    logs: namesOf(matter, 'session_log', file),
    nextAfter: values('next_after')[0],
    dependsOn,
    keepsOldOrder: dependsOn?.length === 1 && dependsOn[0]?.text === fieldText(matter, 'was_after') ? true : undefined,
    phase: fieldText(matter, 'phase'),
    planGoal: fieldText(matter, 'plan_goal'),
    parent: values('parent_prompt')[0],
  };
}

export function parseLog(text: string, file: string, problems: Problem[]): Log {
  const matter = checkedFrontMatter(text, file, problems);
  const phases = namesOf(matter, 'phase', file);
  const id = stemOf(file);
  const workCommit = phases.length > 0 ? workCommitIn(text) : undefined;
  return {
    file,
    line: 1,
    id,
    phases: phases.map((phase) => phase.text),
    workCommit,
  };
}

/** A key that is left blank, or still holds a placeholder, says nothing. `[]` and `none` say that nothing is needed. */
function dependenciesOf(matter: FrontMatter | undefined, file: string): Item[] | undefined {
  const field = matter?.fields.get('depends_on');
  if (!field) return undefined;
  const names = namesOf(matter, 'depends_on', file);
  return names.length > 0 || field.shape === 'flow' || /^none$/i.test(field.values[0]?.text ?? '') ? names : undefined;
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

/** Commas and line ends part several names. In quotes a comma may be part of one, which only the cockpit can tell. */
function namesOf(matter: FrontMatter | undefined, key: string, file: string): Item[] {
  const names: Item[] = [];
  for (const { text, line, quoted } of matter?.fields.get(key)?.values ?? []) {
    for (const name of quoted ? [text] : splitNames(text)) if (!isFiller(name)) names.push({ file, line, text: name });
  }
  return names;
}

export function splitNames(text: string): string[] {
  return /[,\n]/.test(text) ? text.split(/[,\n]/).flatMap((name) => (isFiller(name) ? [] : name.trim())) : [text];
}

function titleOf(text: string, matter: FrontMatter | undefined): string | undefined {
  const titleIn = (part: string) => readOutline(part, matter).headings.find(({ level }) => level === 1)?.text;
  // Whole outlines of thousands of prompts would cost a sixth of a check, so the first line of text is tried alone.
  const start = matter?.endLine ?? 0;
  const opening = text.split('\n', start + 2);
  const found = titleIn((opening[start]?.trim() ? opening.slice(0, start + 1) : opening).join('\n')) ?? titleIn(text);
  // Joining makes a copy. A mere slice would hold its whole file in memory.
  return found ? [' ', found].join('').trim() : undefined;
}
