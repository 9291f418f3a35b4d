// TOML libraries drop comments when they write, so config.toml is edited as text.

const HEADER = /^\s*\[([^\]]*)\]/;
const ASSIGNMENT = /^(\s*["']?([\w-]+)["']?\s*=\s*)("(?:[^"\\]|\\.)*"|'[^']*'|[^\s#]*)/;

/** The one-based line on which `key` is set in `table` ('' for the top level, where a key may be a table). */
export function lineOfKey(text: string, table: string, key: string): number | undefined {
  const lines = text.split('\n');
  const at = locate(lines, table, key).key ?? (table ? undefined : locate(lines, key, '').header);
  return at === undefined ? undefined : at + 1;
}

/** The same text with one key set; every other byte stays. */
export function withValue(text: string, table: string, key: string, value: string | boolean): string {
  const lines = text.split('\n');
  const cr = text.includes('\r\n') ? '\r' : '';
  const literal = JSON.stringify(value);
  const found = locate(lines, table, key);
  if (found.key !== undefined) {
    return lines
      .map((line, at) => (at === found.key ? line.replace(ASSIGNMENT, (_, start) => start + literal) : line))
      .join('\n');
  }
  const ended = text === '' || text.endsWith('\n') ? text : `${text}${cr}\n`;
  if (found.header === undefined) return `${ended}${ended && `${cr}\n`}[${table}]${cr}\n${key} = ${literal}${cr}\n`;
  return ended
    .split('\n')
    .toSpliced(found.header + 1, 0, `${key} = ${literal}${cr}`)
    .join('\n');
}

function locate(lines: string[], table: string, key: string): { header?: number; key?: number } {
  let current = '';
  let header: number | undefined;
  for (const [at, line] of lines.entries()) {
    const name = HEADER.exec(line)?.[1];
    if (name !== undefined) {
      current = name.replace(/["'\s]/g, '');
      if (current === table) header = at;
    } else if (current === table && ASSIGNMENT.exec(line)?.[2] === key) return { header, key: at };
  }
  return { header };
}
