import { basename } from 'node:path';
import { isTest } from '../model/file-kinds';
import type { Check } from '../model/finding';
import type { FileChange } from '../model/record';
import { scriptsBehind } from '../model/scripts';
import { someOf } from '../model/text';
import { withPlainAssertions } from './assertion-names';
import { CHECK, failed, passed } from './checks';

export type ReadSide = (path: string, side: 'before' | 'after') => Promise<string>;

const GATE_CONFIG =
  /^(?:(?:vitest|jest|playwright|karma|eslint|cypress)\.conf(?:ig)?\.\w+|\.eslintrc(?:\.\w+)?|\.eslintignore|\.mocharc\.\w+|biome\.jsonc?|tsconfig(?:\.\w+)?\.json|pytest\.ini|tox\.ini|conftest\.py|mypy\.ini|\.?ruff\.toml|\.golangci\.ya?ml|\.npmrc)$/;
const RUNNER_FILES: Record<string, RegExp> = { make: /^(?:GNU)?makefile$/i, just: /^justfile$/i, rake: /^Rakefile$/ };
const INTERPRETER = /^(?:(?:ba|z|da)?sh|source|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|pwsh|go|make)$/;
const SETTINGS_FLAG = /^(?:-[cfp]|--(?:config|project|file|rcfile|require|import))$/;
const TEST_CASE = /\b(?:it|test)(?:\.\w+)?\s*\(|\bdef test_|\bfunc Test|#\[(?:tokio::)?test\]|@Test\b/g;
const ASSERTION = /\b(?:expect|assert\w*)\b[\s(.!]/g;
const SKIP =
  /\.(?:skip|only|todo)\b|\bx(?:it|test|describe)\s*\(|\bskip\s*:\s*true|\bmark\.(?:skip|xfail)|\bunittest\.skip|\bt\.Skip|#\[ignore\]|@(?:Disabled|Ignore)\b|^(?:process|sys)\.exit\(0?\)/gm;

/** A gate that passes proves little if the same run deleted its tests or edited what it runs. */
export async function gatesIntact(changes: FileChange[], gates: string[], read: ReadSide): Promise<Check> {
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
    if (status === 'added') return undefined;
    if (!isTest(path)) return isRun(path) ? dependedOn : undefined;
    if (status === 'deleted') return `${path} was deleted`;
    const [before, after] = await sides();
    // A file in a test folder that holds no test, and that a gate runs, is what runs the others.
    if (isRun(path) && !before.match(TEST_CASE) && !before.match(ASSERTION)) return dependedOn;
    const loss = lossIn(before, after);
    return loss && `${path} ${loss}`;
  }

  const weakenings: string[] = [];
  for (const change of changes) weakenings.push(...[(await weakening(change)) ?? []].flat());
  return weakenings.length > 0
    ? failed(CHECK.gatesIntact, `the gates may have been weakened: ${someOf(weakenings)}`)
    : passed(CHECK.gatesIntact, 'left tests and gates intact');
}

/** A line's programs, their scripts and their settings. A file that is only checked, as by a linter, is not among them. */
export function whatItRuns(line: string): string[] {
  return line.split(/[;&|()\n]+/).flatMap((command) => {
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

export function lossIn(before: string, after: string): string | undefined {
  const live = (text: string) => withPlainAssertions(text.replace(/^[ \t]*(?:\/\/|# ).*/gm, ''));
  const [was, is] = [live(before), live(after)];
  const growth = (pattern: RegExp) => (is.match(pattern)?.length ?? 0) - (was.match(pattern)?.length ?? 0);
  if (growth(SKIP) > 0) return 'now skips tests';
  if (growth(TEST_CASE) < 0) return 'lost tests';
  return growth(ASSERTION) < 0 ? 'lost assertions' : undefined;
}
