import type { Document, Table } from '../model/document';
import { oneLine } from '../model/text';
import { literal } from '../verdict/show/markdown-parts';

export const LONGEST_CELL = 2000;

export function documentMarkdown({ title, sections }: Document): string {
  const parts = sections.flatMap(({ heading, blocks }) => [
    ...(heading ? [`## ${literal(heading)}`] : []),
    ...blocks.map((block) => (typeof block === 'string' ? literal(block) : tableMarkdown(block))),
  ]);
  return [`# ${literal(title)}`, ...parts].join('\n\n');
}

function tableMarkdown({ columns, rows }: Table): string {
  const cells = (row: string[]) => row.map((cell) => literal(oneLine(cell, LONGEST_CELL)));
  if (!columns) return rows.map((row) => `- ${cells(row).join(': ')}`).join('\n');
  return [cells(columns), columns.map(() => '---'), ...rows.map(cells)]
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');
}
