import { yamlLibrary } from '../../../files/libraries';
import { lineFinder } from '../../../model/lines';
import { isFields } from '../../../model/unknown';
import { type Field, isBlankOrComment, unquoted, type Value } from './field';

/** What the parser made of a stretch of its input. */
interface Node {
  start: number;
  end: number;
  result: unknown;
  children: Node[];
}

interface Input {
  text: string;
  lineAt(offset: number): number;
}

// The first would start a second document, and the second takes quadratic time.
const UNFIT = /\n---|\s{1000}/;
const MAX_ALIASES = 100;

let parser: ReturnType<typeof yamlLibrary> | undefined;

const tag = (name: string, kind: string) => ({
  [`tag:yaml.org,2002:${name}`]: { kind, resolve: () => true, construct: (data: unknown) => data },
});
/** YAML's failsafe schema: text, lists and maps. gray-matter does not export its parser's. */
const FAILSAFE = {
  compiledImplicit: [],
  compiledTypeMap: {
    scalar: tag('str', 'scalar'),
    sequence: tag('seq', 'sequence'),
    mapping: tag('map', 'mapping'),
    fallback: {},
  },
};

/** The keys of these lines, in order and with any duplicates. Undefined unless the lines are a YAML map. */
export function yamlFields(lines: string[], firstLine: number): Field[] | undefined {
  if (lines.every(isBlankOrComment)) return [];
  // The parser's offsets count from the end of the opening fence.
  const text = `\n${lines.join('\n')}\n`;
  const root = UNFIT.test(text) ? undefined : parse(text);
  if (!root || !isFields(root.result)) return undefined;
  const lineOf = lineFinder(text);
  const input = { text, lineAt: (offset: number) => firstLine + lineOf(offset) - 2 };
  const pairs = pairsOf(root, text);
  return pairs.map(([key, value], at) => {
    const line = input.lineAt(key.start);
    const content = contentOf(value, input);
    const next = pairs[at + 1]?.[0];
    // Inside quotes or a block of text, a line that starts with "#" is no comment.
    const last = lastLeafOf(value ?? key);
    const textEnd = /["'|>]/.test(openerOf(last, text)) ? input.lineAt(endOf(last, text) - 1) : line;
    let endLine = Math.max(line, (next ? input.lineAt(next.start) : firstLine + lines.length) - 1);
    while (endLine > textEnd && isBlankOrComment(lines[endLine - firstLine] ?? '')) endLine--;
    return { key: typeof key.result === 'string' ? key.result : sourceOf(key, key, text), line, endLine, ...content };
  });
}

/** The tree of what the parser read, which is its only account of positions. Aliases are never expanded. */
function parse(text: string): Node | undefined {
  const top: Node = { start: 0, end: 0, result: null, children: [] };
  const open = [top];
  const gap = /\s*(?:#.*\s*)*/y;
  let aliases = 0;
  const listener = (event: 'open' | 'close', { position, result }: { position: number; result: unknown }) => {
    if (event === 'open') {
      open.push({ start: position, end: position, result: null, children: [] });
      return;
    }
    const { start, children } = open.pop() ?? top;
    // A value is first tried as a key, and is then reported twice.
    const inner = children.length === 1 && children[0]?.result === result ? children[0] : undefined;
    gap.lastIndex = start;
    gap.test(text);
    const node = inner ?? { start: Math.min(gap.lastIndex, position), end: position, result, children };
    if (!inner && text[node.start] === '*' && ++aliases > MAX_ALIASES) throw new Error('Too many aliases.');
    open.at(-1)?.children.push(node);
  };
  try {
    // `json` lets a key come twice, for the caller to report with its lines.
    parser ??= yamlLibrary();
    parser.parse(text, { schema: FAILSAFE, json: true, listener });
    return top.children[0];
  } catch {
    return undefined;
  }
}

/** Each child that is not empty, with the one after it when a colon joins them. */
function pairsOf({ children }: Node, text: string): [Node, Node?][] {
  const pairs: [Node, Node?][] = [];
  for (const child of children) {
    const last = pairs.at(-1);
    if (last?.length === 1 && /^\s*:/.test(text.slice(last[0].end, child.start))) last.push(child);
    else if (child.result !== null) pairs.push([child]);
  }
  return pairs;
}

function contentOf(node: Node | undefined, input: Input): Pick<Field, 'shape' | 'values' | 'lastItemEnd'> {
  if (!node || node.result === null) return { shape: 'scalar', values: [] };
  const { text, lineAt } = input;
  const opener = openerOf(node, text);
  if (!Array.isArray(node.result)) {
    const isBlock = typeof node.result !== 'string' && opener !== '{' && opener !== '*';
    const shape = isBlock ? 'block' : opener === '|' ? 'literal' : opener === '>' ? 'folded' : 'scalar';
    return { shape, values: [toValue([node], input)].filter((value) => value.text) };
  }
  if (opener === '*') {
    const line = lineAt(node.start);
    return {
      shape: 'flow',
      values: node.result.flatMap((item) => (typeof item === 'string' ? { text: item, line } : [])),
    };
  }
  const values = pairsOf(node, text).map((pair) => toValue(pair, input));
  const last = node.children.findLast(({ result }) => result !== null);
  if (opener !== '[' || !last) return { shape: opener === '[' ? 'flow' : 'list', values };
  const end = endOf(last, text);
  return { shape: 'flow', values, lastItemEnd: { line: lineAt(end), column: columnOf(end, text) } };
}

function toValue([node, paired]: [Node, Node?], { text, lineAt }: Input): Value {
  const line = lineAt(node.start);
  if (paired || typeof node.result !== 'string') return { text: sourceOf(node, paired ?? node, text), line };
  const opener = openerOf(node, text);
  if (opener === '"' || opener === "'") return { text: node.result, line, quoted: true };
  if (opener === '|' || opener === '>') return { text: node.result.trim(), line: line + 1 };
  return /^[“‘]/.test(node.result) ? unquoted(node.result, line) : { text: node.result.trim(), line };
}

function lastLeafOf(node: Node): Node {
  const last = typeof node.result === 'string' ? undefined : node.children.at(-1);
  return last ? lastLeafOf(last) : node;
}

/** The first character after any anchor or tag. */
function openerOf({ start, end }: Node, text: string): string {
  return /^(?:[&!]\S*\s+(?:#.*\s+)*){0,2}(.?)/.exec(text.slice(start, end))?.[1] ?? '';
}

function sourceOf(first: Node, last: Node, text: string): string {
  const lines = text.slice(first.start, last.end).split('\n');
  return lines.flatMap((line) => (isBlankOrComment(line) ? [] : line.trim())).join(' ');
}

function endOf({ start, end }: Node, text: string): number {
  return start + text.slice(start, end).trimEnd().length;
}

function columnOf(offset: number, text: string): number {
  return offset - text.lastIndexOf('\n', offset - 1) - 1;
}
