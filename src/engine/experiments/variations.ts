// A change, taken apart into its code and its tests.

import { posix } from 'node:path';
import type { Classifier } from '../../evidence/classifier';
import { addsDocTests, effectOf, hasInlineTests, needsNoTest } from '../../evidence/experiments/behaviour';
import { withTestPartsOf } from '../../evidence/experiments/sides-mixed';
import { decodeText } from '../../files/decode';
import { type Files, isSameFile, type StoredFile } from '../../git/tree-files';
import { isProgramText } from '../../model/file-kinds';
import type { PackageOf } from './packages';

export interface Variations {
  /** The files whose change a test could be expected to notice. */
  code: string[];
  /** The files whose tests, helpers or test settings changed. */
  tests: { path: string; status: 'added' | 'modified' | 'deleted'; isSetUp: boolean }[];
  /** What to put in the new tree to take the code's change out, and to put the earlier tests back. */
  withoutCode: Files;
  withOldTests: Files;
  /** Files with tests inside them that go when their code is taken out. */
  inseparable: string[];
  /** The earlier versions of the files from which code was only removed. */
  removals: Files;
  /** The new text of the files that hold changed tests. */
  texts: Map<string, string>;
  /** What each of `code` is, if it needs no test. */
  kinds: (string | undefined)[];
}

/** A runner loads these by itself, so a new one changes what the earlier tests do. */
const SET_UP = /^(?:conftest\.py|(?:.*[._-])?(?:setup|main_test)\b.*)$/i;

export async function variationsOf(
  before: Files,
  after: Files,
  kindOf: Classifier,
  packageOf: PackageOf,
): Promise<Variations> {
  const found: Variations = {
    code: [],
    tests: [],
    withoutCode: new Map(),
    withOldTests: new Map(),
    inseparable: [],
    removals: new Map(),
    texts: new Map(),
    kinds: [],
  };
  for (const [path, old] of before) {
    const now = after.get(path);
    const side = kindOf(path);
    if (isSameFile(old, now) || side === 'prose') continue;
    const status = !old ? 'added' : now ? 'modified' : 'deleted';
    const [oldText, text] = [textOf(old), textOf(now)];
    if (side === 'test' && now && isProgramText(path)) found.texts.set(path, text);
    if (side === 'test' || side === 'test-settings') {
      found.tests.push({ path, status, isSetUp: side === 'test-settings' || SET_UP.test(posix.basename(path)) });
      found.withOldTests.set(path, old);
      continue;
    }
    const oldCode = old && now ? await withTestPartsOf(path, oldText, text) : undefined;
    const oldTests = now && (old || side === 'manifest') ? await withTestPartsOf(path, text, oldText) : undefined;
    const testsChanged = now && oldTests !== undefined && oldTests.trim() !== text.trim();
    // With no manifest at all the gate would not start, which is no test's doing.
    if (old || side !== 'manifest')
      found.withoutCode.set(path, old && testsChanged && oldCode !== undefined ? withText(old, oldCode) : old);
    if (testsChanged) {
      found.tests.push({ path, status, isSetUp: side === 'manifest' });
      found.withOldTests.set(path, withText(now, oldTests));
    } else if (oldTests === undefined && ((await hasInlineTests(path, text)) || (await hasInlineTests(path, oldText))))
      found.inseparable.push(path);
    else if (addsDocTests(oldText, text)) found.inseparable.push(path);
    if (side !== 'code') continue;
    if (testsChanged || found.inseparable.includes(path)) found.texts.set(path, text);
    const effect = await effectOf(path, oldText, oldTests ?? text);
    if (effect === 'removes' && now && !testsChanged) found.removals.set(path, old);
    if (effect !== 'changes') continue;
    found.code.push(path);
    found.kinds.push(needsNoTest(path, text, packageOf(path)));
  }
  return found;
}

export function textOf(file?: StoredFile): string {
  return file ? decodeText(file.bytes).text : '';
}

function withText({ mode }: StoredFile, text: string): StoredFile {
  return { mode, bytes: Buffer.from(text) };
}
