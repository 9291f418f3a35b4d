import { fieldsOf, parseJson, stringOf } from './unknown';

/** `npm:NAME` is how concurrently spells a call. */
const SCRIPT_CALL =
  /\b(?:(?:npm|pnpm|yarn|bun)(?::|\s+(?:(?:run|run-script|-s|--silent)\s+)*)|node\s+--run[\s=])([\w:.*-]+)/g;
/** Each of their arguments is a script's name, or a pattern for some. */
const SCRIPT_RUNNER = /\b(?:run-[sp]|npm-run-all2?)\s([^;&|]*)/g;

function calledIn(line: string, names: string[]): string[] {
  const words = [
    ...[...line.matchAll(SCRIPT_CALL)].map(([, called = '']) => (called === 't' ? 'test' : called)),
    ...[...line.matchAll(SCRIPT_RUNNER)].flatMap(([, args = '']) => args.match(/[\w:.*-]+/g) ?? []),
  ];
  const fitting = (word: string) => new RegExp(`^${word.replaceAll('.', '\\.').replace(/\*+/g, '.*')}$`);
  return words.flatMap((word) => (word.includes('*') ? names.filter((name) => fitting(word).test(name)) : word));
}

/** The package.json scripts that some command lines run, directly or through one another, with their text. */
export function scriptsBehind(commands: string[], packageJson: string): Record<string, string> {
  const scripts = scriptsOf(packageJson);
  const found = new Map<string, string>();
  const lines = [...commands];
  for (const line of lines) {
    for (const script of calledIn(line, Object.keys(scripts))) {
      for (const name of [`pre${script}`, script, `post${script}`]) {
        const text = stringOf(scripts[name]);
        if (text === undefined || found.has(name)) continue;
        found.set(name, text);
        lines.push(text);
      }
    }
  }
  return Object.fromEntries(found);
}

export function scriptsOf(packageJson: string): Record<string, unknown> {
  return fieldsOf(fieldsOf(parseJson(packageJson)).scripts);
}

/** The scripts of its own that a project's install runs. */
export const INSTALL_SCRIPTS = [
  'preinstall',
  'install',
  'postinstall',
  'prepublish',
  'preprepare',
  'prepare',
  'postprepare',
];
