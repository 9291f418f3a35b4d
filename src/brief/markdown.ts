// Small pieces for putting other people's text into a brief without letting it pose as the brief.

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

export function quoted(text: string): string {
  return text
    .trim()
    .split(/\r?\n/)
    .map((line) => (line ? `> ${line}` : '>'))
    .join('\n');
}

/** A code span on one line, whatever the text holds. */
export function code(text: string): string {
  const flat = /\p{Cc}/u.test(text) ? JSON.stringify(text) : text;
  const longestRun = (flat.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = '`'.repeat(longestRun + 1);
  return longestRun > 0 ? `${fence} ${flat} ${fence}` : `${fence}${flat}${fence}`;
}

export function pathCode(path: string): string {
  return code(path.startsWith('@') ? `./${path}` : path);
}

/** Several CLIs replace `@name` with that file's content. An invisible word joiner makes the name match no file. */
export function withoutMentions(text: string): string {
  return text.replace(/(?<![\w/\\])@(?=[^\s\u2060])/g, '@\u2060');
}
