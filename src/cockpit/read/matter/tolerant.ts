import { type Field, indentOf, isBlankOrComment, unquoted, type Value, valueEnd } from './field';
import { yamlFields } from './yaml';

const KEY = /^(?!-\s)["']?([^\s"'#:[\]{}][^"':]{0,200})["']?\s{0,8}:/;
// The parser is slow to fail, and only a damaged file has this many entries.
const MAX_PARSED = 1000;

/**
 * Reads a block that is not YAML as a whole, such as one with an unquoted colon or a tab. Each entry that is YAML by
 * itself is read as YAML, and the others as their writer meant them. `stray` lines belong to no key.
 */
export function tolerantFields(lines: string[], firstLine: number): { fields: Field[]; stray: number[] } {
  const fields: Field[] = [];
  const stray: number[] = [];
  for (const { start, end } of entriesOf(lines)) {
    const [entry, line] = [lines.slice(start, end), firstLine + start];
    const field =
      (fields.length + stray.length < MAX_PARSED ? yamlFields(entry, line)?.[0] : undefined) ?? looseField(entry, line);
    if (field) fields.push(field);
    else stray.push(line);
  }
  return { fields, stray };
}

/** An entry starts at the margin. It takes what is indented, list items, and the rest of an open bracket or quote. */
function entriesOf(lines: string[]): { start: number; end: number }[] {
  const entries: { start: number; end: number }[] = [];
  let margin: number | undefined;
  let closer: string | undefined;
  lines.forEach((line, at) => {
    const [indent, text, last] = [indentOf(line).length, line.trim(), entries.at(-1)];
    if (isBlankOrComment(line)) {
      // In quotes or a block of text, an indented line that starts with "#" is no comment.
      if (last && text && indent > (margin ?? 0)) last.end = at + 1;
      return;
    }
    margin ??= indent;
    if (last && (indent > margin || text.startsWith('-') || (closer && !KEY.test(text)))) last.end = at + 1;
    else {
      entries.push({ start: at, end: at + 1 });
      closer = undefined;
    }
    const opener = /(?:^|:\s*)(?:(\[)[^\]]*|(")[^"]*|(')[^']*)$/.exec(text.slice(0, 1000));
    if (closer) closer = text.includes(closer) ? undefined : closer;
    else if (opener) closer = opener[1] ? ']' : (opener[2] ?? opener[3]);
  });
  return entries;
}

function looseField([first = '', ...rest]: string[], line: number): Field | undefined {
  const key = KEY.exec(first.trim());
  if (!key) return undefined;
  const head = withoutComment(first.trim().slice(key[0].length));
  const below = rest.flatMap((text, at) => (isBlankOrComment(text) ? [] : { text: text.trim(), line: line + at + 1 }));
  const place = { key: (key[1] ?? '').trim(), line, endLine: below.at(-1)?.line ?? line };
  const isBlock = /^[|>][+-]?$/.test(head);
  const parts = head && !isBlock ? [{ text: head, line }, ...below] : below;
  const opening = isBlock ? '' : withoutComment(parts[0]?.text ?? '');
  if (/^\[[^\]]*\]?$|^(["'`])[^"'`]*\1 ?, ?\1/.test(opening))
    return { ...place, shape: 'flow', values: parts.flatMap(flowItems) };
  if (!head && /^-/.test(opening)) return { ...place, shape: 'list', values: listItems(parts) };
  const text = parts.map((part) => part.text).join(isBlock ? '\n' : ' ');
  const shape = isBlock ? 'literal' : head || !text ? 'scalar' : 'block';
  return { ...place, shape, values: parts[0] ? [unquoted(text, parts[0].line)] : [] };
}

function flowItems({ text, line }: Value): Value[] {
  const inner = withoutComment(text).replace(/^\[|\]$/g, '');
  const items = inner.match(/(?:"[^"]{0,999}"|(?<!\w)'[^']{0,999}'|[^,]){1,9999}/g) ?? [];
  return items.map((item) => unquoted(item, line)).filter((item) => item.text);
}

function listItems(parts: Value[]): Value[] {
  const items: Value[] = [];
  for (const { text, line } of parts) {
    const last = items.at(-1);
    if (last && !text.startsWith('-')) last.text += ` ${text}`;
    else items.push(unquoted(withoutComment(text.slice(1)), line));
  }
  return items;
}

function withoutComment(raw: string): string {
  return raw.slice(0, valueEnd(raw)).trim();
}
