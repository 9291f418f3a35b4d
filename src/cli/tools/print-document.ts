import type { Document, Table } from '../../model/document';
import { oneLine } from '../../model/text';
import { documentMarkdown, LONGEST_CELL } from '../../tools/document-markdown';
import { type Line, wrap } from '../../verdict/show/styled';
import type { Call } from '../shell/command';

const NARROWEST_COLUMN = 30;

/** Prints `facts` as JSON, or else the document that was made from them. */
export function printDocument(call: Call, facts: unknown, document: Document): void {
  if (call.format === 'json') call.printJson(facts);
  else if (call.format === 'markdown') call.printMarkdown(documentMarkdown(document));
  else call.printLines(lines(document, process.stdout.columns || 120));
}

function lines({ title, sections }: Document, width: number): Line[] {
  const body = sections.flatMap(({ heading, blocks }): Line[] => [
    [],
    ...(heading ? [[['bold', heading]] satisfies Line] : []),
    ...blocks
      .flatMap((block) =>
        typeof block === 'string' ? wrap(block, width - 2).map((row): Line => [row]) : tableLines(block, width - 2),
      )
      .map((line) => (heading ? ['  ', ...line] : line)),
  ]);
  return [[['bold', title]], ...body];
}

/** Only the last column wraps. */
function tableLines({ columns, rows }: Table, width: number): Line[] {
  const all = [...(columns ? [columns] : []), ...rows].map((row) => row.map((cell) => oneLine(cell, LONGEST_CELL)));
  const widthOf = (column: number) => Math.max(...all.map((row) => row[column]?.length ?? 0)) + 2;
  return all.flatMap((row, at) => {
    const start = row
      .slice(0, -1)
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('');
    return wrap(row.at(-1) ?? '', Math.max(NARROWEST_COLUMN, width - start.length)).map((part, nth): Line => {
      const text = (nth === 0 ? start : ' '.repeat(start.length)) + part;
      return [[columns && at === 0 ? 'dim' : 'plain', text]];
    });
  });
}
