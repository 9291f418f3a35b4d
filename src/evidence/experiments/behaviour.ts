// Whether a test could be expected to notice a file's change.

import { posix } from 'node:path';
import { isBuildText, isImageOrFont, isUserInterface } from '../../model/file-kinds';
import { inlineTestsOf, isOnlyType } from '../syntax/kinds';
import type { Parsed, Syntax } from '../syntax/parse';
import { parse } from '../syntax/parse';
import { BREAK, tokensOf, tokensOfLine } from '../syntax/tokens';

/** Data, settings and declarations. A change to one may matter, but no policy asks for its test. */
const INERT =
  /(?:^|\/)\.[^/]+(?:\/|$)|\.(?:jsonc?|json5|ya?ml|toml|ini|cfg|conf|lock|lockb|sum|mod|xml|csv|tsv|properties|map|example|sample|d\.[cm]?ts|pyi|config\.[cm]?[jt]s)$/i;
/** Whether a change `removes` code and does no more, or `changes` what it does. Undefined for inert files, comments, types and layout. */
export async function effectOf(
  path: string,
  before: string,
  after: string,
): Promise<'changes' | 'removes' | undefined> {
  const isScript = posix.extname(path) !== '' || after.startsWith('#!');
  if (INERT.test(path) || isBuildText(path) || isImageOrFont(path) || !isScript || after.includes('\0'))
    return undefined;
  const [had, has] = [await parse(path, before), await parse(path, after)];
  const [old = [], now = []] =
    had && has
      ? [had, has].map(runningTokens)
      : [before, after].map((text) => text.split('\n').flatMap((line) => [...tokensOfLine(line, true), BREAK]));
  const [oldWords = [], words = []] = [old, now].map((tokens) => tokens.filter((token) => token !== BREAK));
  if (!isPartOf(oldWords, words)) return 'changes';
  if (oldWords.length === words.length) return undefined;
  // Taking out a statement or an item of a list removes code. Taking out a `!` or a `+ 1` changes it.
  const pieces = (tokens: string[]) =>
    tokens
      .join('')
      .split(/[\n{}()[\]]/)
      .filter(Boolean);
  return isPartOf(pieces(old), pieces(now)) ? 'removes' : 'changes';
}

/** TypeScript drops the import of a name that only its types use. */
function runningTokens(file: Parsed): string[] {
  const namesIn = (node: Syntax) => node.children.filter(({ type }) => type === 'import_clause');
  const isNaming = (node: Syntax) => namesIn(node).length > 0;
  const rest = tokensOf(file, file.root, isNaming);
  const used = new Set(rest);
  const imported = file.root.children.filter((node) => isNaming(node) && !isOnlyType(file, node));
  const bindings = imported.flatMap((node) => {
    const from = tokensOf(file, node).findLast((token) => token !== BREAK);
    const names = namesIn(node).flatMap((clause) => tokensOf(file, clause));
    return names.filter((name) => /^[\w$]/.test(name) && used.has(name)).map((name) => `${name} from ${from}`);
  });
  return [...bindings.sort().flatMap((binding) => [binding, BREAK]), ...rest];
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

export async function hasInlineTests(path: string, text: string): Promise<boolean> {
  const file = await parse(path, text);
  return file !== undefined && inlineTestsOf(file).length > 0;
}

const MARKUP = /<\/[\w.]*>|\/>/;
const BESIDE_THE_PRODUCT =
  /^(?:scripts?|examples?|docs?|bench(?:es|marks?)?)\/|(?:^|\/)migrat(?:e|ions)\/|\.bench(?:mark)?\.\w+$/;

/** What a file is, if that is reason enough for it to have no test. A screen is checked by looking at it. */
export function needsNoTest(
  path: string,
  text: string,
  packageFolder = '',
): 'screens' | 'scripts, examples or migrations' | undefined {
  if (isUserInterface(path) && (!/\.[jt]sx$/.test(path) || MARKUP.test(text))) return 'screens';
  const isBeside = [path, posix.relative(`/${packageFolder}`, `/${path}`)].some((each) =>
    BESIDE_THE_PRODUCT.test(each),
  );
  return isBeside ? 'scripts, examples or migrations' : undefined;
}
