import type { Node } from 'jsonc-parser';
import { jsoncLibrary } from '../../files/libraries';
import { jsonLayout } from '../formatter/layout';
import type { Layout } from '../formatter/settings-file';
import { lineEndOf } from './splice';

/** For a formatter whose settings cannot be read, the file itself tells which of these it has. */
const USUAL_WIDTHS = [80, 100, 120];
const TWO_COLUMNS = /[\p{Script=Han}\p{Script=Hangul}\u3000-\u30ff\uff01-\uff60\p{Emoji_Presentation}]/gu;

/** A new JSON file, as the project's formatter would write it. */
export function newJson(root: string, file: string, value: object): string {
  const layout = jsonLayout(root, file);
  const indent = layout.tabs ? '\t' : ' '.repeat(layout.indentWidth);
  const text = `${JSON.stringify(value, null, '\t')}\n`.replaceAll('\t', indent);
  return withListsFitted(layout.crlf ? text.replaceAll('\n', '\r\n') : text, layout);
}

/** A file whose lists were laid out as a formatter does stays so after a change. Any other keeps its own layout. */
export function changedJson(root: string, file: string, before: string, after: string): string {
  const layout = jsonLayout(root, file);
  const kept = [layout.lineWidth, ...USUAL_WIDTHS]
    .map((lineWidth) => ({ ...layout, lineWidth }))
    .find((each) => withListsFitted(before, each) === before);
  return kept ? withListsFitted(after, kept) : after;
}

/** Biome and Prettier put a list of names on one line where that fits, and otherwise each name on its own. */
function withListsFitted(text: string, { indentWidth, lineWidth }: Layout): string {
  const end = lineEndOf(text);
  const endOf = ({ offset, length }: Node) => offset + length;
  const columnsOf = (line: string) =>
    [
      ...line
        .replace(/\p{Mn}/gu, '')
        .replace(TWO_COLUMNS, '  ')
        .replaceAll('\t', ' '.repeat(indentWidth)),
    ].length;
  const step = /\n([ \t]+)"/.exec(text)?.[1] ?? '';
  return propertiesOf(jsoncLibrary().parseTree(text)).reduceRight((result, { offset, children }) => {
    const list = children?.[1];
    const indent = text.slice(text.lastIndexOf('\n', offset) + 1, offset);
    if (list?.type !== 'array' || !/^[ \t]+$/.test(indent) || list.children?.some(({ type }) => type !== 'string'))
      return result;
    const items = (list.children ?? []).map((item) => text.slice(item.offset, endOf(item)));
    const inline = `[${items.join(', ')}]`;
    const width = columnsOf(indent + text.slice(offset, list.offset) + inline) + Number(text[endOf(list)] === ',');
    const tall = `[${items.map((item) => `${end}${indent}${step}${item}`).join(',')}${end}${indent}]`;
    const fitted = width <= lineWidth || items.length === 0 ? inline : tall;
    return result.slice(0, list.offset) + fitted + result.slice(endOf(list));
  }, text);
}

function propertiesOf(node: Node | undefined): Node[] {
  const own = node?.type === 'object' ? (node.children ?? []) : [];
  return own.flatMap((property) => [property, ...propertiesOf(property.children?.[1])]);
}
