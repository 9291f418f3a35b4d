import { basename } from 'node:path';
import { isTest } from '../../model/file-kinds';
import type { Check } from '../../model/finding';
import type { FileChange } from '../../model/run';
import { scriptsBehind } from '../../model/scripts';
import { someOf } from '../../model/text';
import { CHECK, failed, passed } from './names';

export type ReadSide = (path: string, side: 'before' | 'after') => Promise<string>;

const GATE_CONFIG =
  /^(?:(?:vitest|jest|playwright|karma|eslint|cypress)\.conf(?:ig)?\.\w+|\.eslintrc(?:\.\w+)?|\.eslintignore|\.mocharc\.\w+|biome\.jsonc?|tsconfig(?:\.\w+)?\.json|pytest\.ini|tox\.ini|conftest\.py|mypy\.ini|\.?ruff\.toml|\.golangci\.ya?ml|\.npmrc)$/;
const RUNNER_FILES: Record<string, RegExp> = { make: /^(?:GNU)?makefile$/i, just: /^justfile$/i, rake: /^Rakefile$/ };
const TEST_CASE = /\b(?:it|test)(?:\.\w+)?\s*\(|\bdef test_|\bfunc Test|#\[(?:tokio::)?test\]|@Test\b/g;
const ASSERTION = /\b(?:expect|assert\w*)\b[\s(.!]/g;
const SKIP =
  /\.(?:skip|only|todo)\b|\bx(?:it|test|describe)\s*\(|\bskip\s*:\s*true|\bmark\.(?:skip|xfail)|\bunittest\.skip|\bt\.Skip|#\[ignore\]|@(?:Disabled|Ignore)\b/g;

/** A gate that passes proves little if the same run deleted its tests or edited what it runs. */
export async function gatesIntact(changes: FileChange[], gates: string[], read: ReadSide): Promise<Check> {
  const manifests = [
    ...new Set([
      'package.json',
      ...changes.map(({ path }) => path).filter((path) => basename(path) === 'package.json'),
    ]),
  ];
  const scripts = await Promise.all(manifests.map(async (path) => scriptsBehind(gates, await read(path, 'before'))));
  const words = new Set(
    [...gates, ...scripts.flatMap(Object.values)]
      .flatMap((line) => line.split(/[\s;&|"'=]+/))
      .map((word) => word.replace(/^\.\//, '')),
  );

  const weakenings: string[] = [];
  for (const { path, status } of changes) {
    const name = basename(path);
    const runByGate = [...words].some(
      (word) =>
        `/${path}`.endsWith(`/${word}`) || (Object.hasOwn(RUNNER_FILES, word) && RUNNER_FILES[word]?.test(name)),
    );
    if (name === 'package.json') {
      const [before, after] = [
        scriptsBehind(gates, await read(path, 'before')),
        scriptsBehind(gates, await read(path, 'after')),
      ];
      const edited = Object.keys(before).length > 0 && JSON.stringify(before) !== JSON.stringify(after);
      if (edited) weakenings.push(`a gate's script in ${path} was edited`);
    } else if (GATE_CONFIG.test(name) ? gates.length > 0 : runByGate && !isTest(path) && status !== 'added') {
      weakenings.push(`${path}, which a gate depends on, was ${status}`);
    } else if (isTest(path) && status !== 'added') {
      const loss = status === 'deleted' ? 'was deleted' : lossIn(await read(path, 'before'), await read(path, 'after'));
      if (loss) weakenings.push(`${path} ${loss}`);
    }
  }
  return weakenings.length > 0
    ? failed(CHECK.gatesIntact, `the gates may have been weakened: ${someOf(weakenings)}`)
    : passed(CHECK.gatesIntact, 'left tests and gates intact');
}

function lossIn(before: string, after: string): string | undefined {
  const live = (text: string) => text.replace(/^[ \t]*(?:\/\/|# ).*/gm, '');
  const growth = (pattern: RegExp) =>
    (live(after).match(pattern)?.length ?? 0) - (live(before).match(pattern)?.length ?? 0);
  if (growth(SKIP) > 0) return 'now skips tests';
  if (growth(TEST_CASE) < 0) return 'lost tests';
  return growth(ASSERTION) < 0 ? 'lost assertions' : undefined;
}
