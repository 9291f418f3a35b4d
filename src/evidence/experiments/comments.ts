const QUOTED = String.raw`"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}'`;
/** The first group is a string, which stays. */
const COMMENTS: [path: RegExp, pattern: RegExp][] = [
  [
    /\.(?:[cm]?[jt]sx?|go|rs|java|kts?|scala|swift|c|cc|cpp|h|hpp|cs|dart|php|zig)$/,
    new RegExp(String.raw`(${QUOTED}|\`[^\`]*\`)|(?<!\S)(?:\/\/.*|\/\*[^]*?(?:\*\/|$))`, 'g'),
  ],
  [
    // A docstring opens a file, or follows the colon of a definition.
    /\.py$/,
    new RegExp(String.raw`(?:^|(?<=:\r?\n)[ \t]*)r?"""[^]*?"""|("""[^]*?"""|'''[^]*?'''|${QUOTED})|#.*`, 'g'),
  ],
  [/\.(?:rb|sh|bash|exs?|pl|r|jl|tf)$/, new RegExp(String.raw`(${QUOTED})|(?<!\S)#(?![!{]).*`, 'g')],
];
const COMMENT_LINE = /^[ \t]*(?:\/\/|\/\*|\*(?:[ /]|$)|#(?: |$)|-- |<!--).*/gm;

export function withoutComments(path: string, text: string): string {
  const pattern = COMMENTS.find(([kind]) => kind.test(path))?.[1];
  return pattern ? text.replace(pattern, '$1') : text.replace(COMMENT_LINE, '');
}
