// The statements of a test file, in a form that can be compared with those of another version.

import { isAssignment, isBlock, isFunction, isImport, isRemark, oneOf } from './kinds';
import type { Parsed, Syntax } from './parse';
import { holds } from './parse';
import { BREAK, tokensOf, tokensOfLine } from './tokens';

export interface Statement {
  /** As it is written, without the statements inside it. */
  text: string;
  /** The same for all ways to format it. */
  gist: string;
}

const isCollection = oneOf(`array list tuple dictionary object literal_value array_expression array_initializer hash
  array_creation_expression initializer_list initializer_expression`);

const isDeclaration = oneOf(`lexical_declaration variable_declaration short_var_declaration var_declaration
  let_declaration local_variable_declaration local_declaration_statement field_declaration declaration`);

const CONFLICT_MARKER = /^(?:[<>|]{7} |={7}$)/;

/** All but imports. A statement does not include those in its blocks, so it stays the same when one is added there. */
export function statementsOf(file: Parsed, tops = file.root.children): Statement[] {
  const found: Statement[] = [];
  const add = (node: Syntax, isRow = false) => {
    if (!node.named || isRemark(node) || isImport(file, node)) return;
    if (isBlock(node)) return void addAll(node.children);
    const inner: Syntax[] = [];
    const hasTables = !isRow && mayHoldTable(node);
    const standsApart = (part: Syntax) => {
      const isApart = isBody(part) || (hasTables && isCollection(part));
      if (isApart) inner.push(part);
      return isApart;
    };
    const gist = gistOf(tokensOf(file, node, standsApart));
    if (gist) found.push({ text: textWithout(file, node, inner), gist });
    for (const part of inner) {
      if (isCollection(part) && !isBody(part)) addAll(part.children, true);
      else add(part);
    }
  };
  const addAll = (nodes: Syntax[], areRows = false) => {
    for (const node of nodes) add(node, areRows);
  };
  addAll(tops);
  return found;
}

/** For data, and for code that has no grammar here, each line is a statement. */
export function linesAsStatements(text: string, isCode: boolean): Statement[] {
  return text.split('\n').flatMap((line) => {
    const gist = gistOf(tokensOfLine(line, isCode));
    return /[\p{L}\p{N}"]/u.test(gist) && !CONFLICT_MARKER.test(line) ? { text: line.trim(), gist } : [];
  });
}

const gistOf = (tokens: string[]) => tokens.filter((token) => token !== BREAK).join('\0');

const isBody = (node: Syntax) => isBlock(node) || (node.field === 'body' && isFunction(node.parent));

/** A list in a declaration, or above a block, is a table of cases that may grow. One in a plain call is an expected value. */
function mayHoldTable(statement: Syntax): boolean {
  return isDeclaration(statement) || [statement, ...statement.children].some(isAssignment) || holds(statement, isBody);
}

function textWithout({ text }: Parsed, { start, end }: Syntax, inner: Syntax[]): string {
  const starts = [start, ...inner.map((part) => part.end)];
  const pieces = starts.map((from, at) => text.slice(from, inner[at]?.start ?? end));
  return pieces.join('…').replace(/\s+/g, ' ').trim();
}
