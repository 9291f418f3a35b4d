/** One top-level key of the front matter. Every value is text, so that an id such as 0.10 stays as written. */
export interface Field {
  /** As written. */
  key: string;
  line: number;
  /** Its last line, which is later for a value that is wrapped or is a block. */
  endLine: number;
  /** `literal` and `folded` follow `|` and `>`, and `block` is anything else that is indented under its key. */
  shape: 'scalar' | 'flow' | 'list' | 'literal' | 'folded' | 'block';
  /** One for each item of a list, none when empty, and otherwise one. What is nested deeper stays as written. */
  values: Value[];
  /** Where the last item of a flow list ends. */
  lastItemEnd?: { line: number; column: number };
}

export interface Value {
  text: string;
  line: number;
  quoted?: boolean;
}

/** Where a value ends and its trailing comment, if any, begins. */
export function valueEnd(raw: string): number {
  const quoted = /^\s*(?:"(?:[^"\\]|\\.){0,9999}"|'(?:[^']|''){0,9999}')/.exec(raw)?.[0].length ?? 0;
  const comment = raw.slice(quoted).search(/(?:^|\s)#/);
  return (comment < 0 ? raw : raw.slice(0, quoted + comment)).trimEnd().length;
}

/** A value without the quotes around it, which may be backticks or a word processor's. */
export function unquoted(written: string, line: number): Value {
  const text = written.trim();
  const ends = text.length > 1 ? `${text[0]}${text.at(-1)}` : '';
  const inner = text.slice(1, -1);
  if (ends === '""') return { text: inner.replace(/\\(["\\])/g, '$1'), line, quoted: true };
  if (ends === "''") return { text: inner.replaceAll("''", "'"), line, quoted: true };
  return ['``', '“”', '‘’'].includes(ends) ? { text: inner, line, quoted: true } : { text, line };
}

export function indentOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}

export function isBlankOrComment(line: string): boolean {
  return /^\s*(?:#|$)/.test(line);
}
