import { basename } from 'node:path';
import { sideOf } from '../model/file-kinds';
import type { Check } from '../model/finding';
import type { FileChange } from '../model/record';
import { scriptsBehind } from '../model/scripts';
import { possibleCommands } from '../model/shell';
import { someOf } from '../model/text';
import { CHECK, failed, passed } from './checks';
import type { Classifier } from './classifier';

export type ReadSide = (path: string, side: 'before' | 'after') => Promise<string>;

const GATE_CONFIG =
  /^(?:(?:vitest|jest|playwright|karma|eslint|cypress)\.conf(?:ig)?\.\w+|\.eslintrc(?:\.\w+)?|\.eslintignore|\.mocharc\.\w+|biome\.jsonc?|tsconfig(?:\.\w+)?\.json|pytest\.ini|tox\.ini|conftest\.py|mypy\.ini|\.?ruff\.toml|\.golangci\.ya?ml|\.npmrc)$/;
const RUNNER_FILES: Record<string, RegExp> = { make: /^(?:GNU)?makefile$/i, just: /^justfile$/i, rake: /^Rakefile$/ };
const INTERPRETER = /^(?:(?:ba|z|da)?sh|source|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|pwsh|go|make)$/;
const SETTINGS_FLAG = /^(?:-[cfp]|--(?:config|project|file|rcfile|require|import))$/;
/** A gate that passes proves little if the same run edited what it runs. Edits to its tests are `tests-kept`'s to judge. */
export async function gatesIntact(
  changes: FileChange[],
  gates: string[],
  read: ReadSide,
  kindOf: Classifier = sideOf,
): Promise<Check> {
  const manifests = [
    ...new Set([
      'package.json',
      ...changes.map(({ path }) => path).filter((path) => basename(path) === 'package.json'),
    ]),
  ];
  const scripts = await Promise.all(manifests.map(async (path) => scriptsBehind(gates, await read(path, 'before'))));
  const run = [...gates, ...scripts.flatMap(Object.values)].flatMap(whatItRuns);
  const isRun = (path: string) =>
    run.some(
      (word) =>
        `/${path}`.endsWith(`/${word}`) ||
        (Object.hasOwn(RUNNER_FILES, word) && RUNNER_FILES[word]?.test(basename(path))),
    );

  async function weakening({ path, status }: FileChange): Promise<string | undefined> {
    const sides = async () => [await read(path, 'before'), await read(path, 'after')] as const;
    const dependedOn = `${path}, which a gate depends on, was ${status}`;
    if (basename(path) === 'package.json') {
      const [before, after] = (await sides()).map((text) => JSON.stringify(scriptsBehind(gates, text)));
      return before !== '{}' && before !== after ? `a gate's script in ${path} was edited` : undefined;
    }
    if (GATE_CONFIG.test(basename(path))) return gates.length > 0 ? dependedOn : undefined;
    const isTestItself = kindOf(path) === 'test' && !isShellScript(path);
    return status !== 'added' && !isTestItself && isRun(path) ? dependedOn : undefined;
  }

  const weakenings: string[] = [];
  for (const change of changes) weakenings.push(...[(await weakening(change)) ?? []].flat());
  return weakenings.length > 0
    ? failed(CHECK.gatesIntact, `the gates may have been weakened: ${someOf(weakenings)}`)
    : passed(CHECK.gatesIntact, "did not change the gates' scripts or settings");
}

/** A line's programs, their scripts and their settings. A file that is only checked, as by a linter, is not among them. */
export function whatItRuns(line: string): string[] {
  return possibleCommands(line).flatMap((command) => {
    const words = command
      .replace(/\b[A-Z_]+=\S*/g, '')
      .split(/[\s"'=]+/)
      .filter(Boolean)
      .map((word) => word.replace(/^\.\//, ''));
    const interpreter = words.includes('--check') ? -1 : words.findIndex((word) => INTERPRETER.test(basename(word)));
    return words.filter(
      (word, at) =>
        at === 0 ||
        Object.hasOwn(RUNNER_FILES, word) ||
        (interpreter >= 0 && at > interpreter) ||
        SETTINGS_FLAG.test(words[at - 1] ?? ''),
    );
  });
}

export const isShellScript = (path: string): boolean => /\.(?:sh|bash|ps1)$/.test(path);
