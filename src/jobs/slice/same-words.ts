import { readFrontMatter } from '../../cockpit/read/front-matter';
import { splitLines } from '../../model/lines';

/** What a close or a change to the queue writes in a prompt. */
const OUR_KEYS = ['status', 'session_id', 'session_log', 'progress', 'next_after', 'depends_on'];

/** Whether two versions of a prompt ask for the same. Our own bookkeeping is no word of the user's. */
export function asksTheSame(one: string, other = ''): boolean {
  return wordsOf(one) === wordsOf(other);
}

function wordsOf(prompt: string): string {
  const { line = 1, endLine = 0, fields = [] } = readFrontMatter(prompt) ?? {};
  const stated = [...fields].filter(([key]) => !OUR_KEYS.includes(key));
  const prose = splitLines(prompt).filter((_, at) => at + 1 < line || at + 1 > endLine);
  return JSON.stringify([
    stated.map(([key, { values }]) => [key, values.map(({ text }) => text)]),
    prose.join('\n').trim(),
  ]);
}
