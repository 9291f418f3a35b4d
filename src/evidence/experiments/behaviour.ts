// Whether a test could be expected to notice a file's change.

import { posix } from 'node:path';
import { typeScriptLibrary } from '../../files/libraries';
import { isImageOrFont, isUserInterface } from '../../model/file-kinds';
import { withoutComments } from './comments';

/** Data, settings and declarations. A change to one may matter, but no policy asks for its test. */
const INERT =
  /(?:^|\/)\.[^/]+(?:\/|$)|\.(?:jsonc?|json5|ya?ml|toml|ini|cfg|conf|lock|lockb|sum|mod|xml|csv|tsv|properties|map|example|sample|d\.[cm]?ts|pyi|config\.[cm]?[jt]s)$/i;
const TOKEN = /[\p{L}\p{N}_]+|[^\s\p{L}\p{N}_]/gu;

/** False for inert files, and for a change that only removes code, or touches only comments, types and layout. */
export function changesBehaviour(path: string, before: string, after: string): boolean {
  const isScript = posix.extname(path) !== '' || after.startsWith('#!');
  if (INERT.test(path) || isImageOrFont(path) || !isScript || after.includes('\0')) return false;
  const [old = '', now = ''] = [before, after].map((text) =>
    withoutComments(path, withoutTypes(path, text))
      .replaceAll("'", '"')
      .replace(/;|,(?=\s*[)\]}])/g, '\n'),
  );
  const tokens = (text: string) => text.match(TOKEN) ?? [];
  if (!isPartOf(tokens(old), tokens(now)) || (path.endsWith('.py') && movesBetweenBlocks(old, now))) return true;
  // Taking out a line or an item of a list removes code. Taking out a `!` or a `+ 1` changes it.
  const pieces = (text: string) => text.split(/[\n,{}()[\]]/).flatMap((piece) => piece.replace(/\s/g, '') || []);
  return tokens(old).length > tokens(now).length && !isPartOf(pieces(old), pieces(now));
}

function withoutTypes(path: string, text: string): string {
  if (!/\.[cm]?tsx?$/.test(path)) return text;
  try {
    return typeScriptLibrary().transform(text, {
      transforms: path.endsWith('x') ? ['typescript', 'jsx'] : ['typescript'],
      jsxRuntime: 'preserve',
      disableESTransforms: true,
    }).code;
  } catch {
    // What does not parse is compared as it stands.
    return text;
  }
}

/** The same lines, of which one now stands in another block. */
function movesBetweenBlocks(before: string, after: string): boolean {
  const [old = [], now = []] = [before, after].map((text) => text.split('\n').filter((line) => line.trim()));
  const step = (lines: string[], at: number) =>
    Math.sign((lines[at] ?? '').search(/\S/) - (lines[at - 1] ?? '').search(/\S/));
  const isSame = old.length === now.length && old.every((line, at) => line.trim() === now[at]?.trim());
  return isSame && old.some((_, at) => step(old, at) !== step(now, at));
}

function isPartOf(whole: string[], part: string[]): boolean {
  let kept = 0;
  for (const each of whole) if (each === part[kept]) kept++;
  return kept === part.length;
}

/** An example in a Rust comment or a Python docstring may be run as a test. */
export function addsDocTests(before: string, after: string): boolean {
  const examples = (text: string) => text.match(/^[ \t]*(?:>>> |\/\/[/!] (?:```|assert))/gm)?.length ?? 0;
  return examples(after) > examples(before);
}

export function hasInlineTests(path: string, text: string): boolean {
  return path.endsWith('.rs') ? /#\[(?:\w+::)?test\b/.test(text) : text.includes('import.meta.vitest');
}

const MARKUP = /<\/[\w.]*>|\/>/;
const BESIDE_THE_PRODUCT = /^(?:scripts?|examples?|docs?|bench(?:es|marks?)?)\/|(?:^|\/)migrat(?:e|ions)\//;

/** What a file is, if that is reason enough for it to have no test. A screen is checked by looking at it. */
export function needsNoTest(path: string, text: string): 'screens' | 'scripts, examples or migrations' | undefined {
  if (isUserInterface(path) && (!/\.[jt]sx$/.test(path) || MARKUP.test(text))) return 'screens';
  return BESIDE_THE_PRODUCT.test(path) ? 'scripts, examples or migrations' : undefined;
}
