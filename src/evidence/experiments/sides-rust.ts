/** Comments, strings and characters, whose braces and attributes are only text. */
const NOT_CODE =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\bb?r(#*)"[\s\S]*?(?:"\1|$)|"(?:[^"\\]|\\[\s\S])*"?|'(?:[^'\\]|\\(?:u\{\w+\}|x\w\w|.))'/g;
const MARKS_TESTS = /#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b)/;
const TOKEN = new RegExp(`${MARKS_TESTS.source}|[{}[\\]();]`, 'g');

/**
 * Parts a Rust file into its top-level items for tests (`#[cfg(test)] mod`, `#[test] fn`) and the rest.
 * Undefined when its brackets do not match, or a test lies inside another item.
 */
export function splitRust(text: string): { code: string; tests: string } | undefined {
  const bare = text.replace(NOT_CODE, (found) => ' '.repeat(found.length));
  const parts = { code: '', tests: '' };
  let [depth, itemStart, inTest] = [0, 0, false];
  for (const { 0: token, index } of bare.matchAll(TOKEN)) {
    if (token.startsWith('#')) {
      if (depth === 0) inTest = true;
      else if (!inTest && !token.includes('cfg')) return undefined;
    }
    depth += token.match(/[{[(]/g)?.length ?? 0;
    if (/^[}\])]$/.test(token)) depth--;
    const endsInnerAttribute = token === ']' && depth === 0 && /^\s*#!/.test(bare.slice(itemStart, index));
    if (depth !== 0 || !(token === '}' || token === ';' || endsInnerAttribute)) continue;
    // `use a::{b, c};` goes on after its brace.
    if (token === '}' && bare[index + 1] === ';') continue;
    const end = bare[index + 1] === '\n' ? index + 2 : index + 1;
    parts[inTest ? 'tests' : 'code'] += text.slice(itemStart, end);
    [itemStart, inTest] = [end, false];
  }
  return depth === 0 && !inTest ? { code: parts.code + text.slice(itemStart), tests: parts.tests } : undefined;
}
