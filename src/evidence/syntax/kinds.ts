// What a node is. The grammars mostly agree on their names, so one set serves them all.

import type { Parsed, Syntax } from './parse';
import { childAt, namedIn, sourceOf } from './parse';

export const oneOf = (names: string): ((node?: Syntax) => boolean) => {
  const types = new Set(names.split(/\s+/));
  return (node) => node?.named === true && types.has(node.type);
};

/** Its parts are statements or members. */
export const isBlock = oneOf(`program module source_file compilation_unit translation_unit statement_block block
  statement_list compound_statement body_statement block_body then class_body declaration_list field_declaration_list
  constructor_body`);

export const isFunction = oneOf(`function_declaration function_expression generator_function_declaration
  generator_function arrow_function method_definition function_definition lambda method_declaration func_literal
  function_item closure_expression lambda_expression constructor_declaration accessor_declaration
  local_function_statement method singleton_method anonymous_function`);

export const isCall = oneOf(`call call_expression method_invocation invocation_expression function_call_expression
  member_call_expression nullsafe_member_call_expression scoped_call_expression macro_invocation`);

export const isAssignment = oneOf('assignment assignment_expression assignment_statement');

export const isString = oneOf(`string string_literal interpreted_string_literal encapsed_string template_string
  raw_string_literal`);

export const isCommentNode = ({ named, type }: Syntax): boolean => named && type.endsWith('comment');

/** A string that stands alone is a docstring, or a directive such as "use strict". */
export function isRemark(node: Syntax): boolean {
  return isCommentNode(node) || (node.type === 'expression_statement' && namedIn(node).every(isString));
}

const isImportStatement = oneOf(`import_statement import_from_statement future_import_statement import_declaration
  use_declaration using_directive using_declaration namespace_use_declaration preproc_include package_clause
  package_declaration extern_crate_declaration require_expression require_once_expression`);

const isWrapper = oneOf(`lexical_declaration variable_declaration variable_declarator expression_statement
  member_expression await_expression`);

/** A statement that only loads other code, or names its own package. */
export function isImport(file: Parsed, node: Syntax): boolean {
  if (isImportStatement(node)) return true;
  const [first] = node.children;
  if (isCall(node)) return first !== undefined && /^(?:require(?:_relative)?|import)$/.test(sourceOf(file, first));
  const parts = namedIn(node).filter(({ field }) => field !== 'name' && field !== 'property');
  return isWrapper(node) && parts.length > 0 && parts.every((part) => isImport(file, part));
}

const isTypeNode = oneOf(`type_annotation type_arguments type_parameters type_alias_declaration interface_declaration
  ambient_declaration function_signature method_signature abstract_method_signature index_signature implements_clause
  accessibility_modifier override_modifier type_predicate_annotation asserts_annotation`);

/** It is gone by the time that the code runs. */
export function isOnlyType(file: Parsed, node: Syntax): boolean {
  if (file.grammar !== 'typescript' && file.grammar !== 'tsx') return false;
  const { parent, type } = node;
  if (isTypeNode(node)) return true;
  if (/^(?:as|satisfies|non_null)_expression$/.test(parent?.type ?? '')) return parent?.children[0] !== node;
  if (!node.named) return /^(?:readonly|abstract|declare)$/.test(type) || (type === '?' && isOptional(parent));
  const isTypeWord = (child: Syntax) => !child.named && child.type === 'type';
  return (
    /^(?:import|export)_(?:statement|specifier)$/.test(type) &&
    node.children.some((child) => isTypeWord(child) || isTypeNode(child))
  );
}

const isOptional = oneOf('optional_parameter public_field_definition');

const MARKS_TESTS = /^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b)/;

/** The parts of a Rust block that are for tests, such as `#[cfg(test)] mod` and `#[test] fn`, with what stands above each. */
export function rustTestsIn(file: Parsed, block: Syntax): Syntax[] {
  const found: Syntax[] = [];
  let item: Syntax[] = [];
  for (const part of file.grammar === 'rust' ? block.children : []) {
    item.push(part);
    if (part.type === 'attribute_item' || isCommentNode(part)) continue;
    if (item.some((each) => each.type === 'attribute_item' && MARKS_TESTS.test(sourceOf(file, each))))
      found.push(...item);
    item = [];
  }
  return found;
}

/** The tests that lie in a file of code, at any depth. */
export function inlineTestsOf(file: Parsed, node = file.root): Syntax[] {
  const condition = childAt(node, 'condition');
  if (condition && sourceOf(file, condition) === '(import.meta.vitest)') return [node];
  const own = isBlock(node) ? rustTestsIn(file, node) : [];
  return [...own, ...node.children.flatMap((child) => (own.includes(child) ? [] : inlineTestsOf(file, child)))];
}
