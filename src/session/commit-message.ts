// A slice's commit message: a subject in the project's style, what was built and why, and who built it.

import { join } from 'node:path';
import { backendById } from '../backends';
import { parsePromptBody } from '../cockpit/read/prompt-body';
import { readText } from '../files/read';
import { readLog } from '../git/revisions';
import { isTest, sideOf } from '../model/file-kinds';
import { inert } from '../model/inert';
import { oneLine, printable, someOf } from '../model/text';

export interface Style {
  /** The project's latest subjects, without ours. */
  subjects: string[];
  /** Its history, or else its instructions, call for Conventional Commits. */
  isConventional: boolean;
}

export interface Built {
  title: string;
  /** The subject that the writer proposed. */
  proposed?: string;
  summary: string;
  prompt?: string;
  files: string[];
  /** The files that the user changed by hand. */
  mended: string[];
  writers: string[];
}

const CONVENTIONAL = /^(?:feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\((.+?)\))?!?: (.+)/;
const OURS = /^\w+\(cockpit\): /;
const INSTRUCTIONS = ['AGENTS.md', 'CLAUDE.md', 'CONTRIBUTING.md', '.github/CONTRIBUTING.md', 'package.json'];
const WIDTH = 72;

export async function styleOf(root: string, commit: string): Promise<Style> {
  const subjects = (await readLog(root, '%s', ['--no-merges', '-100', commit]))
    .filter((each) => !OURS.test(each))
    .slice(0, 30);
  const isAsked = INSTRUCTIONS.some((name) =>
    /conventional[ -]?commit|config-conventional/i.test(readText(join(root, name))?.text ?? ''),
  );
  return { subjects, isConventional: isAsked || mostOf(subjects, CONVENTIONAL) };
}

const mostOf = (subjects: string[], pattern: RegExp) =>
  subjects.filter((each) => pattern.test(each)).length > subjects.length / 2;

export function messageFor(style: Style, built: Built): string {
  const { summary, prompt = '', mended, writers } = built;
  const goal = oneLine(parsePromptBody(prompt).sections.goal?.text ?? '', 600);
  const body = [
    inert(summary) || `Changes ${someOf(built.files, 6)}.`,
    goal && `Goal: ${goal}`,
    mended.length > 0 && `Mended by hand: ${someOf(mended, 6)}.`,
  ].flatMap((paragraph) => (paragraph ? wrapped(printable(paragraph)) : []));
  const trailers = [...new Set(writers)]
    .map(backendById)
    .map(({ name, coAuthor }) => (coAuthor ? `Co-authored-by: ${name} <${coAuthor}>` : `Assisted-by: ${name}`));
  return [subjectFor(style, built), ...body, trailers.join('\n')].join('\n\n').trim();
}

/** The writer has read the project's instructions, so its subject counts unless it goes against the history. */
export function subjectFor(
  { subjects, isConventional }: Style,
  { title, proposed = '', files }: Pick<Built, 'title' | 'proposed' | 'files'>,
): string {
  const own = inert(oneLine(proposed, 100));
  if (own && (!isConventional || CONVENTIONAL.test(own))) return own;
  const words = printable(oneLine(title, 100));
  if (CONVENTIONAL.test(words)) return cut(words);
  const descriptions = subjects.map((each) => CONVENTIONAL.exec(each)?.[2] ?? each);
  const startsSmall = isConventional
    ? !mostOf(
        subjects.filter((each) => CONVENTIONAL.test(each)),
        /^[^:]+: \p{Lu}\p{Ll}/u,
      )
    : mostOf(descriptions, /^\p{Ll}/u);
  const described = startsSmall ? words.replace(/^\p{Lu}(?!\p{Lu})/u, (first) => first.toLowerCase()) : words;
  if (!isConventional) return cut(described);
  // Nearly every slice brings a test, which says nothing of what it is about.
  const code = files.filter((path) => !isTest(path));
  const folders = new Set(code.flatMap((path) => path.split('/').slice(0, -1)));
  const scopes = [...new Set(subjects.flatMap((each) => CONVENTIONAL.exec(each)?.[1] ?? []))].filter((scope) =>
    folders.has(scope),
  );
  const type = typeOf(words, files);
  const rest = described.replace(new RegExp(`^${type}:? +`, 'i'), '');
  return cut(`${type}${scopes.length === 1 ? `(${scopes[0]})` : ''}: ${rest}`);
}

/** Between words, where there is a gap to cut at. */
function cut(subject: string): string {
  return subject.length > WIDTH ? oneLine(subject, WIDTH).replace(/[,;:]? \S*…$/, '…') : subject;
}

function typeOf(title: string, files: string[]): string {
  const all = (kind: (path: string) => boolean) => files.length > 0 && files.every(kind);
  if (all((path) => sideOf(path) === 'prose')) return 'docs';
  return all(isTest) ? 'test' : (/^(?:fix|refactor)\b/.exec(title.toLowerCase())?.[0] ?? 'feat');
}

function wrapped(paragraph: string): string {
  return paragraph.replace(new RegExp(`(.{1,${WIDTH}}|\\S+)(?: +|$)`, 'g'), '$1\n').trimEnd();
}
