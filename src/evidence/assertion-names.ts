// In JavaScript and Python, assertions go by whatever names a file imports them under.

const MODULE = `['"](?:(?:node:)?assert(?:/strict)?|uvu/assert|@std/assert)['"]`;
const REQUIRED = String.raw`require\(\s*${MODULE}\s*\)(?:\.strict\b)?`;
const BINDS = new RegExp(
  String.raw`\bimport\b([\w$\s,{}*]{1,1000}?)\bfrom\s*${MODULE};?|\b(?:const|let|var)\b([\w$\s,{}:]{1,1000})=\s*(?:${REQUIRED}|assert(?:\.strict\b)?)(?![.(\w]);?`,
  'g',
);
const NAME_LIST = /\{[^{}]{1,1000}\}(?=\s*(?:from\b|=\s*(?:require|assert)\b))/g;
const PYTHON_IMPORT = /^[ \t]*from [\w.]+ import (\([^()]{0,2000}\)|(?:.*\\\r?\n){0,50}.*)/gm;
const CALLED = /(?<![\w$.])[\w$]+(?=\(|\.\w+\()/g;

/** The text with each use of an assertion module written as `assert.…(`, and without the imports of it. */
export function withPlainAssertions(text: string): string {
  const plainNames = new Map<string, string>();
  const uncommented = text.replace(NAME_LIST, (names) => names.replace(/\/\/.*|\/\*[^*]*\*\//g, ''));
  const withoutPython = uncommented.replace(PYTHON_IMPORT, (_, names: string) => {
    for (const [, name = '', alias = ''] of names.matchAll(/\b(assert\w*|raises) as (\w+)/g))
      plainNames.set(alias, name);
    return '';
  });
  const rest = withoutPython.replace(BINDS, (_, imported?: string, required?: string) => {
    const [whole = '', named = ''] = (imported ?? required ?? '').split('{');
    for (const name of whole.replace(/\*\s*as\b/, '').match(/[\w$]+/g) ?? []) plainNames.set(name, 'assert');
    for (const entry of named.split(',')) {
      const words = entry.match(/[\w$]+/g);
      if (words) plainNames.set(words.at(-1) ?? '', words[0] === 'strict' ? 'assert' : `assert.${words[0]}`);
    }
    return '';
  });
  const inline = rest.replace(new RegExp(REQUIRED, 'g'), 'assert');
  return plainNames.size === 0 ? inline : inline.replace(CALLED, (name) => plainNames.get(name) ?? name);
}
