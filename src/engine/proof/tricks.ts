// Ways in which a test can fail and then pass, and yet show nothing of the reviewed code.

import type { TestStatement } from '../../evidence/experiments/lost-statements';
import { compareTests, without } from '../../evidence/experiments/lost-statements';
import { withComment } from '../../evidence/syntax/parse';
import { decodeText, encodeText } from '../../files/decode';
import { tryGit } from '../../git/git';
import type { StoredFile } from '../../git/tree-files';
import type { GateResult } from '../../model/record';
import { oneLine } from '../../model/text';
import type { ProofFile } from '../../runs/proof-files';
import { countsIn, outputOf } from '../workspace/kept-counts';
import type { Scratch } from '../workspace/scratch';
import { isPartOfFix, isPartOfTest } from './written';

const MOST_NAMES = 10;

const textOf = (file?: StoredFile) => file?.bytes.toString() ?? '';
const namesIn = (texts: string[]) => new Set(texts.flatMap((text) => text.match(/[A-Za-z_]\w*/g) ?? []));
const earlierTests = (files: ProofFile[]) => files.filter((file) => file.reviewed && isPartOfTest(file));

/**
 * What a proof does to the tests that were there. It may give one another value, since that may have expected the very
 * fault. Any other loss is `weakened`: the gates would say nothing of a fix, and Apply would take the test from the project.
 */
export async function editsToEarlierTests(files: ProofFile[]): Promise<{ weakened?: string; changed: string[] }> {
  const deleted = earlierTests(files).find(({ tested }) => !tested);
  const { lost, gained } = await compareTests(
    earlierTests(files).map(({ path, reviewed, tested }) => ({
      path,
      before: textOf(reviewed),
      after: textOf(tested),
    })),
  );
  const shapeOf = (each: TestStatement) => ({ ...each, gist: each.gist.split('\0').filter(isNoValue).join('\0') });
  const [removed] = without(lost.map(shapeOf), gained.map(shapeOf));
  return {
    weakened: deleted
      ? `${deleted.path} was deleted`
      : removed && `${removed.path} lost "${oneLine(removed.text, 80)}"`,
    changed: [...new Set(lost.map(({ path }) => path))],
  };
}

const isNoValue = (token: string) => !/^(?:[-\d"`!]|(?:true|false|null|nil|none|undefined|not)$)/i.test(token);

/** One version of a file, with the lines that only the other has as comments. It does the same, and reads as both. */
export function disguised(path: string, file?: StoredFile, other?: StoredFile): StoredFile | undefined {
  if (!file || !other) return file;
  const { text, encoding } = decodeText(file.bytes);
  const own = new Set(text.split('\n'));
  const lines = decodeText(other.bytes)
    .text.split('\n')
    .filter((line) => !own.has(line));
  return lines.length > 0 ? { ...file, bytes: encodeText({ text: withComment(path, text, lines), encoding }) } : file;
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
