import { fieldsOf, parseJson, stringOf } from './unknown';

const SCRIPT_CALL = /\b(?:npm|pnpm|yarn|bun)\s+(?:(?:run|run-script|-s|--silent)\s+)*([\w:.-]+)/g;

/** The package.json scripts that some command lines run, directly or through one another, with their text. */
export function scriptsBehind(commands: string[], packageJson: string): Record<string, string> {
  const scripts = scriptsOf(packageJson);
  const found = new Map<string, string>();
  const lines = [...commands];
  for (const line of lines) {
    for (const [, called = ''] of line.matchAll(SCRIPT_CALL)) {
      const script = called === 't' ? 'test' : called;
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
