import type { Node, ParseError } from 'jsonc-parser';

export interface JsonTree {
  root?: Node | undefined;
  fault?: { offset: number; cause: string; trailingComma?: boolean } | undefined;
}

const MAX_NESTING = 64;

/** Strict JSON with positions. A broken text gives its first fault, and as much of the tree as makes sense. */
export async function jsonReader(): Promise<(text: string) => JsonTree> {
  const { parseTree, printParseErrorCode } = await import('jsonc-parser');
  return (text) => {
    const tooDeep = tooDeepAt(text);
    if (tooDeep !== undefined) return { fault: { offset: tooDeep, cause: `it nests over ${MAX_NESTING} levels deep` } };
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { disallowComments: true });
    const [error] = errors;
    if (!error) return { root };
    const before = text.slice(0, error.offset).trimEnd();
    if (before.endsWith(',') && /[\]}]/.test(text[error.offset] ?? '')) {
      return {
        root,
        fault: { offset: before.length - 1, cause: 'a comma follows the last entry', trailingComma: true },
      };
    }
    const code = printParseErrorCode(error.error);
    const cause =
      code === 'InvalidCommentToken' ? 'JSON has no comments' : code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
    return { root, fault: { offset: error.offset, cause } };
  };
}

/** The parser recurses, so depth is measured first. */
function tooDeepAt(text: string): number | undefined {
  if (text.split(/[[{]/, MAX_NESTING + 2).length <= MAX_NESTING) return undefined;
  const closers: string[] = [];
  let quoted = false;
  for (const { 0: token, index } of text.matchAll(/\\.|["[\]{}\r\n]/g)) {
    if (token === '"') quoted = !quoted;
    else if (token === '\n' || token === '\r') quoted = false;
    else if (quoted) continue;
    else if (token === closers.at(-1)) closers.pop();
    else if ('[{'.includes(token) && closers.push(token === '[' ? ']' : '}') > MAX_NESTING) return index;
  }
  return undefined;
}
