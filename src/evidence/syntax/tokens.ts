// Code as any formatter would leave it.

import { isBlock, isOnlyType, isRemark, isString } from './kinds';
import type { Parsed, Syntax } from './parse';
import { holds, sourceOf } from './parse';

/** Stands between two statements, and between two items of a list. */
export const BREAK = '\n';

const WORD_OR_MARK = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\p{L}\p{N}_]+|\S/gu;
const COMMENT_LINE = /^\s*(?:\/\/|\/\*|\*(?:[ /]|$)|#(?: |$)|-- |<!--)/;

/** Without comments, layout, types and the choice of quotes. `leavesOut` is asked about each part of `node`. */
export function tokensOf(file: Parsed, node: Syntax, leavesOut?: (part: Syntax) => boolean): string[] {
  const tokens: string[] = [];
  const visit = (each: Syntax) => {
    if (isRemark(each) || isOnlyType(file, each)) return;
    const isPlainString = isString(each) && !holds(each, ({ type }) => /interpolation|substitution/.test(type));
    if (each.type === 'jsx_text') tokens.push(...sourceOf(file, each).split(/\s+/).filter(Boolean));
    else if (isPlainString || each.children.length === 0) tokens.push(plain(sourceOf(file, each)));
    if (isPlainString) return;
    // Python's blocks have no marks of their own.
    const hasNoMarks = each.type === 'block' && file.grammar === 'python';
    if (hasNoMarks) tokens.push('{');
    for (const part of each.children) {
      if (leavesOut?.(part) || isSpareBracket(part)) continue;
      visit(part);
      if (isBlock(each)) tokens.push(BREAK);
    }
    if (hasNoMarks) tokens.push('}');
  };
  visit(node);
  return tokens;
}

/** The same for a line of a language that has no grammar here. */
export function tokensOfLine(line: string, mayBeComment: boolean): string[] {
  return mayBeComment && COMMENT_LINE.test(line) ? [] : (line.match(WORD_OR_MARK) ?? []).map(plain);
}

function plain(token: string): string {
  return /^[,;]?$/.test(token.trim()) && token !== ' ' ? BREAK : token.replace(/\\?['"]/g, '"').replaceAll('\r', '');
}

/** Formatters add and remove these: around a whole value, and around the one parameter of an arrow function. */
function isSpareBracket({ type, parent }: Syntax): boolean {
  if ((type !== '(' && type !== ')') || !parent?.parent) return false;
  if (parent.type === 'formal_parameters') return parent.parent.type === 'arrow_function';
  return (
    parent.type === 'parenthesized_expression' && !/binary|unary|_operator$|member|attribute/.test(parent.parent.type)
  );
}
