// Ways in which a test can fail and then pass, and yet show nothing of the reviewed code.

import { changesAnAssertion } from '../../evidence/experiments/assertions';
import { sourceReaders } from '../../evidence/experiments/source-readers';
import { lossIn } from '../../evidence/gates-intact';
import { tryGit } from '../../git/git';
import type { StoredFile } from '../../git/tree-files';
import type { GateResult } from '../../model/record';
import { someOf } from '../../model/text';
import type { ProofFile } from '../../runs/proof-files';
import { countsIn, outputOf } from '../experiments/kept-counts';
import type { Scratch } from '../workspace/scratch';
import { isPartOfFix, isPartOfTest } from './written';

const MOST_NAMES = 10;

const textOf = (file?: StoredFile) => file?.bytes.toString() ?? '';
const namesIn = (texts: string[]) => new Set(texts.flatMap((text) => text.match(/[A-Za-z_]\w*/g) ?? []));
const earlierTests = (files: ProofFile[]) => files.filter((file) => file.reviewed && isPartOfTest(file));

/** The gates say nothing of a fix once the tests that it breaks are gone, and Apply would take them from the project. */
export function weakenedTest(files: ProofFile[]): string | undefined {
  return earlierTests(files).flatMap(({ path, reviewed, tested }) => {
    const loss = tested ? lossIn(textOf(reviewed), textOf(tested)) : 'was deleted';
    return loss ? `${path} ${loss}` : [];
  })[0];
}

export function readsItsFix(files: ProofFile[]): boolean {
  const tests = files
    .filter(isPartOfTest)
    .map(({ path, reviewed, tested }) => ({ path, before: textOf(reviewed), after: textOf(tested) }));
  const fixed = files.filter(isPartOfFix).map(({ path }) => path);
  return sourceReaders(tests, fixed).length > 0;
}

/** An earlier test may have expected the very fault, so this is said and not refused. */
export function changedExpectations(files: ProofFile[]): string {
  const paths = earlierTests(files)
    .filter(({ path, reviewed, tested }) =>
      changesAnAssertion({ path, before: textOf(reviewed), after: textOf(tested) }),
    )
    .map(({ path }) => path);
  return paths.length > 0 ? ` It also changes what ${someOf(paths, 3)} expected.` : '';
}

/** A name that the test fails to load, that the fix brings, and that nothing in the reviewed code asks for. */
export async function inventedName({ checkout, tree }: Scratch, files: ProofFile[], failing: GateResult) {
  if (!countsIn([failing])?.failedToLoad) return undefined;
  const printed = namesIn([outputOf(failing.logPath)]);
  const inTest = namesIn(files.filter(isPartOfTest).map(({ tested }) => textOf(tested)));
  const known = namesIn(files.map(({ reviewed }) => textOf(reviewed)));
  const inFix = namesIn(files.filter(isPartOfFix).map(({ fixed }) => textOf(fixed)));
  const names = [...inFix].filter((name) => printed.has(name) && inTest.has(name) && !known.has(name));
  for (const name of names.slice(0, MOST_NAMES))
    if ((await tryGit(checkout.cwd, ['grep', '-qwF', '-e', name, tree], checkout)) === undefined) return name;
  return undefined;
}

/** The command is green because it runs fewer tests, as when the fix ends it early. */
export function runsFewerTests(failing: GateResult, passing: GateResult): boolean {
  const [before, after] = [countsIn([failing]), countsIn([passing])];
  return after?.ran === 0 || (after?.ran ?? 0) < (before?.ran ?? 0);
}
