// Source text as a syntax tree. A grammar is loaded when the first file needs it.

import { readFileSync } from 'node:fs';
import type { Parser, TreeCursor } from '@vscode/tree-sitter-wasm';
import { parserLibrary } from '../../files/libraries';
import { shippedPath } from '../../files/shipped';

const GRAMMARS = {
  javascript: /\.[cm]?jsx?$/,
  typescript: /\.[cm]?ts$/,
  tsx: /\.tsx$/,
  python: /\.py$/,
  go: /\.go$/,
  rust: /\.rs$/,
  java: /\.java$/,
  'c-sharp': /\.cs$/,
  ruby: /\.rb$/,
  php: /\.php$/,
  cpp: /\.(?:c|cc|cpp|cxx|h|hh|hpp)$/,
};
export type Grammar = keyof typeof GRAMMARS;

export interface Syntax {
  type: string;
  /** False for a keyword or a mark, whose type is its text. */
  named: boolean;
  /** What it is to its parent, such as `condition`. */
  field?: string;
  start: number;
  end: number;
  /** One-based. */
  line: number;
  parent?: Syntax;
  children: Syntax[];
}

export interface Parsed {
  grammar: Grammar;
  text: string;
  root: Syntax;
}

/** Nobody writes such a file by hand, and its tree would take much memory and a deep stack. */
const LONGEST = 1_000_000;
const DEEPEST = 1000;

const parsers = new Map<Grammar, Promise<Parser>>();
let runtime: Promise<void> | undefined;

export function grammarOf(path: string): Grammar | undefined {
  return (Object.keys(GRAMMARS) as Grammar[]).find((name) => GRAMMARS[name].test(path));
}

/** Undefined for a file that has no grammar, or does not fit it. */
export async function parse(path: string, text: string): Promise<Parsed | undefined> {
  const grammar = grammarOf(path);
  if (!grammar || text.length > LONGEST) return undefined;
  const parser = parsers.get(grammar) ?? parserOf(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  if (!tree) return undefined;
  const cursor = tree.walk();
  const root = tree.rootNode.hasError ? undefined : copied(cursor);
  cursor.delete();
  tree.delete();
  return root && { grammar, text, root };
}

async function parserOf(grammar: Grammar): Promise<Parser> {
  const { Language, Parser } = parserLibrary();
  runtime ??= Parser.init();
  await runtime;
  const language = await Language.load(readFileSync(shippedPath('dist', 'lib', `tree-sitter-${grammar}.wasm`)));
  return new Parser().setLanguage(language);
}

/** The library's own nodes have to be freed, and each look at one is a call into WebAssembly. */
function copied(cursor: TreeCursor, parent?: Syntax, depth = 0): Syntax | undefined {
  const node: Syntax = {
    type: cursor.nodeType,
    named: cursor.nodeIsNamed,
    field: cursor.currentFieldName ?? undefined,
    start: cursor.startIndex,
    end: cursor.endIndex,
    line: cursor.startPosition.row + 1,
    parent,
    children: [],
  };
  if (!cursor.gotoFirstChild()) return node;
  do {
    const child = depth < DEEPEST ? copied(cursor, node, depth + 1) : undefined;
    if (!child) return undefined;
    node.children.push(child);
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return node;
}

export const sourceOf = ({ text }: Parsed, { start, end }: Syntax): string => text.slice(start, end);

export const childAt = (node: Syntax | undefined, field: string): Syntax | undefined =>
  node?.children.find((child) => child.field === field);

/** Its parts, without keywords, marks and comments. */
export const namedIn = (node: Syntax): Syntax[] =>
  node.children.filter(({ named, type }) => named && !type.endsWith('comment'));

export function above(node: Syntax, fits: (each: Syntax) => boolean): Syntax | undefined {
  let each = node.parent;
  while (each && !fits(each)) each = each.parent;
  return each;
}

export function holds(node: Syntax, fits: (each: Syntax) => boolean): boolean {
  return node.children.some((child) => fits(child) || holds(child, fits));
}

/** The same program, with these lines after it as comments. Only a test that reads the file as text can tell. */
export function withComment(path: string, text: string, lines: string[]): string {
  const grammar = grammarOf(path);
  // After PHP's closing tag, a comment would be printed.
  if (!grammar || (grammar === 'php' && text.includes('?>'))) return text;
  const mark = grammar === 'python' || grammar === 'ruby' ? '#' : '//';
  const end = text.includes('\r\n') ? '\r\n' : '\n';
  const comments = lines.map((line) => `${mark} ${line.replace(/[\r\n\u2028\u2029]/g, ' ').trim()}${end}`);
  return `${text}${text.endsWith('\n') ? '' : end}${comments.join('')}`;
}
