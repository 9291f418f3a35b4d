// An import would load each of these at every start, and most runs need none of them.

export const diffLibrary = (): typeof import('diff') => require('diff');
export const ignoreLibrary = (): typeof import('ignore') => require('ignore');
export const jsoncLibrary = (): typeof import('jsonc-parser') => require('jsonc-parser');
export const globLibrary = (): typeof import('picomatch') => require('picomatch');
export function markdownLibrary(): typeof import('markdown-it').default {
  const library = require('markdown-it');
  // Our bundle of it is made from its ES module.
  return library.default ?? library;
}
export const tomlLibrary = (): typeof import('smol-toml') => require('smol-toml');
export const parserLibrary = (): typeof import('@vscode/tree-sitter-wasm') => require('@vscode/tree-sitter-wasm');
/** gray-matter has a YAML parser, which its types leave out. */
export const yamlLibrary = (): { parse(text: string, options?: object): unknown } =>
  require('gray-matter').engines.yaml;
