// The ways to break one node of a program.

import { isAssignment, isBlock, isCall, isFunction, isString, oneOf } from './kinds';
import type { Grammar, Parsed, Syntax } from './parse';
import { above, childAt, holds, namedIn, sourceOf } from './parse';

export interface Break {
  /** What is replaced, and by what. */
  start: number;
  end: number;
  replacement: string;
  /** Follows "with": "this condition reversed". */
  change: string;
  /** Any test that so much as runs the line is likely to catch it. */
  isCrude?: boolean;
}

type Way = (file: Parsed, node: Syntax) => Break | false | undefined;

const at = ({ start, end }: Syntax, replacement: string, change: string, isCrude?: boolean): Break => ({
  start,
  end,
  replacement,
  change,
  isCrude,
});

const isOperation = oneOf(`binary_expression binary binary_operator boolean_operator comparison_operator
  augmented_assignment augmented_assignment_expression assignment_expression assignment_statement
  compound_assignment_expr operator_assignment`);

/** `pairs` holds each operator, followed by what it becomes. */
function swap(pairs: string, isCrude?: boolean): Way {
  const swaps = new Map(pairs.split(', ').map((pair) => pair.split(' to ') as [string, string]));
  return (_, node) => {
    const other = !node.named && isOperation(node.parent) ? swaps.get(node.type) : undefined;
    // Text that is joined cannot be subtracted.
    const joinsText = node.type.startsWith('+') && node.parent && holds(node.parent, isString);
    return other !== undefined && !joinsText && at(node, other, `"${node.type}" changed to "${other}"`, isCrude);
  };
}

const isStatementThatActs = oneOf(`throw_statement raise_statement break_statement continue_statement inc_statement
  dec_statement assignment_statement defer_statement go_statement delete_statement`);
const isExpressionThatActs = oneOf(`assignment assignment_expression augmented_assignment operator_assignment
  augmented_assignment_expression compound_assignment_expr update_expression postfix_unary_expression
  prefix_unary_expression await_expression await throw_expression try_expression`);
const isReturn = oneOf('return_statement return_expression return');
const isControl = oneOf(`if_statement if_expression if unless if_modifier unless_modifier elif_clause elsif
  else_if_clause while_statement while_expression while`);
const isChoice = oneOf('ternary_expression conditional_expression conditional');

/** What stands at the top of a file or a class is its wiring, which a test needs in order to load it at all. */
const isAtWork = (node: Syntax) => above(node, (each) => isFunction(each) || isControl(each)) !== undefined;

/** Python, Ruby and PHP declare a variable by setting it. */
const declares = ({ grammar }: Parsed, node?: Syntax) =>
  ['python', 'ruby', 'php'].includes(grammar) &&
  isAssignment(node) &&
  /^(?:identifier|variable_name|pattern_list)$/.test(childAt(node, 'left')?.type ?? '');

const LEFT_OUT: Partial<Record<Grammar, (statement: string) => string>> = {
  python: () => 'pass',
  ruby: () => 'nil',
  // Their compilers refuse a variable or an import that nothing uses.
  go: (statement) => `if false { ${statement} }`,
  rust: (statement) => `if false { ${statement} }`,
};

const dropStatement: Way = (file, node) => {
  const isBare =
    file.grammar === 'ruby' && node.field !== 'condition' && (isBlock(node.parent) || isControl(node.parent));
  const act = node.type === 'expression_statement' ? namedIn(node)[0] : isBare ? node : undefined;
  const acts =
    isStatementThatActs(node) ||
    (isReturn(node) && namedIn(node).length === 0) ||
    ((isCall(act) || isExpressionThatActs(act)) && !declares(file, act));
  if (!acts || !isAtWork(node) || node.parent?.type === 'for_clause' || node.field === 'initializer') return false;
  return at(node, LEFT_OUT[file.grammar]?.(sourceOf(file, node)) ?? '{}', 'this statement left out');
};

const isBoolean = oneOf('true false boolean boolean_literal');
const isNumber = oneOf(`number integer float int_literal float_literal integer_literal decimal_integer_literal
  decimal_floating_point_literal real_literal number_literal`);
const FLIPPED: Record<string, string> = { true: 'false', false: 'true', True: 'False', False: 'True' };

const changeConstant: Way = (file, node) => {
  const text = isBoolean(node) || isNumber(node) ? sourceOf(file, node) : '';
  // "0" and "0.5", and not "0x1F" or "017".
  const other = FLIPPED[text] ?? text.replace(/^(?:0|[1-9]\d{0,8})(?=$|\.\d+$)/, (whole) => String(Number(whole) + 1));
  return other !== text && at(node, other, `${text} changed to ${other}`);
};

const changeText: Way = (file, node) => {
  const text = isString(node) && node.field !== 'key' && isAtWork(node) ? sourceOf(file, node) : '';
  const opening = /^[a-z]?(?:"(?!"")|'(?!'')|`)/.exec(text)?.[0];
  return opening !== undefined && at(node, `${opening}X${text.slice(opening.length)}`, 'this text changed');
};

const reverseCondition: Way = (file, node) => {
  const { grammar } = file;
  const isOfPythonChoice =
    grammar === 'python' && isChoice(node.parent) && node.parent && namedIn(node.parent)[1] === node;
  if (!isOfPythonChoice && !(node.field === 'condition' && (isControl(node.parent) || isChoice(node.parent))))
    return false;
  if (node.type.startsWith('let_')) return false;
  const text = sourceOf(file, node);
  const reversed = grammar === 'python' ? `not (${text})` : /^\(/.test(text) ? `(!(${text}))` : `!(${text})`;
  return at(node, reversed, 'this condition reversed', true);
};

const NOTHING: Record<Grammar, string> = {
  javascript: 'undefined',
  typescript: '(undefined as never)',
  tsx: '(undefined as never)',
  python: 'None',
  ruby: 'nil',
  php: 'null',
  java: 'null',
  'c-sharp': 'default',
  cpp: '{}',
  rust: 'Default::default()',
  go: 'nil',
};
const isNothing = oneOf('null undefined none nil null_literal nullptr unit_expression');
const isJoined = oneOf('expression_list argument_list');

/** Go and Java have no one value that fits every type, so the function's own type is asked. */
function nothingFor(file: Parsed, value: Syntax): string {
  const owner = above(value, isFunction);
  if (file.grammar === 'java') {
    const type = childAt(owner, 'type')?.type ?? '';
    return type === 'boolean_type' ? 'false' : /^(?:integral|floating_point)_type$/.test(type) ? '0' : 'null';
  }
  const result = childAt(owner, 'result');
  if (file.grammar !== 'go' || !result || !value.parent) return NOTHING[file.grammar];
  const type = result.type === 'parameter_list' ? namedIn(result)[namedIn(value.parent).indexOf(value)] : result;
  return type ? `*new(${sourceOf(file, childAt(type, 'type') ?? type)})` : NOTHING.go;
}

function isReturned({ grammar }: Parsed, node: Syntax): boolean {
  const { parent, field } = node;
  if (!parent || isJoined(node) || isBlock(node)) return false;
  if (isReturn(parent) || (isJoined(parent) && isReturn(parent.parent))) return true;
  if (parent.type === 'arrow_expression_clause' || (field === 'body' && isFunction(parent))) return true;
  // Rust and Ruby return the last value of a block.
  const isLast = (grammar === 'rust' || grammar === 'ruby') && isBlock(parent) && namedIn(parent).at(-1) === node;
  return isLast && isAtWork(node) && !/statement|declaration|_item$/.test(node.type) && !isReturn(node);
}

const loseValue: Way = (file, node) => {
  if (!node.named || isNothing(node) || isFunction(node) || isControl(node)) return false;
  const isSet =
    (node.field === 'value' && node.parent?.type === 'variable_declarator') ||
    (node.field === 'right' && declares(file, node.parent));
  if (isReturned(file, node)) return at(node, nothingFor(file, node), 'an empty value returned', true);
  return isSet && isAtWork(node) && at(node, NOTHING[file.grammar], 'an empty value in place of this one', true);
};

/** The hardest to catch come first. */
export const WAYS: Way[] = [
  swap('< to <=, <= to <, > to >=, >= to >'),
  swap('&& to ||, || to &&, and to or, or to and, ?? to &&'),
  dropStatement,
  swap('+ to -, - to +, * to /, / to *, % to *, // to *, += to -=, -= to +=, *= to /=, /= to *='),
  changeConstant,
  swap('== to !=, != to ==, === to !==, !== to ===, is to is not, is not to is', true),
  reverseCondition,
  loseValue,
  changeText,
];

/** Whether it runs only if a condition on its own line holds. A test of the condition says nothing of it. */
export function isGuardedOnItsLine(node: Syntax): boolean {
  const control = above(node, isControl);
  const condition = childAt(control, 'condition');
  return control?.line === node.line && !!condition && (node.start >= condition.end || node.end <= condition.start);
}
