// A change, taken apart into its code and its tests.

import { posix } from 'node:path';
import { losesEveryAssertion, type TestText } from '../../evidence/experiments/assertions';
import { addsDocTests, changesBehaviour, hasInlineTests, needsNoTest } from '../../evidence/experiments/behaviour';
import { sideOf } from '../../evidence/experiments/sides';
import { withTestPartsOf } from '../../evidence/experiments/sides-mixed';
import { decodeText } from '../../files/decode';
import { type Files, isSameFile, type StoredFile } from '../../git/tree-files';
import { isProgramText } from '../../model/file-kinds';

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
  /** The tests in the changed files, as text. */
  texts: TestText[];
  /** What each of `code` is, if it needs no test. */
  kinds: (string | undefined)[];
}

/** A runner loads these by itself, so a new one changes what the earlier tests do. */
const SET_UP = /^(?:conftest\.py|(?:.*[._-])?(?:setup|main_test)\b.*)$/i;

export function variationsOf(before: Files, after: Files): Variations {
  const found: Variations = {
    code: [],
    tests: [],
    withoutCode: new Map(),
    withOldTests: new Map(),
    inseparable: [],
    texts: [],
    kinds: [],
  };
  for (const [path, old] of before) {
    const now = after.get(path);
    const side = sideOf(path);
    if (isSameFile(old, now) || side === 'prose') continue;
    const status = !old ? 'added' : now ? 'modified' : 'deleted';
    const [oldText, text] = [textOf(old), textOf(now)];
    if (side === 'test' && isProgramText(path)) found.texts.push({ path, before: oldText, after: text });
    if (side === 'test' || side === 'test-settings') {
      found.tests.push({ path, status, isSetUp: side === 'test-settings' || SET_UP.test(posix.basename(path)) });
      found.withOldTests.set(path, old);
      continue;
    }
    const oldCode = old && now ? withTestPartsOf(path, oldText, text) : undefined;
    const oldTests = now && (old || side === 'manifest') ? withTestPartsOf(path, text, oldText) : undefined;
    const testsChanged = now && oldTests !== undefined && oldTests.trim() !== text.trim();
    // With no manifest at all the gate would not start, which is no test's doing.
    if (old || side !== 'manifest')
      found.withoutCode.set(path, old && testsChanged && oldCode !== undefined ? withText(old, oldCode) : old);
    if (testsChanged) {
      found.tests.push({ path, status, isSetUp: side === 'manifest' });
      found.withOldTests.set(path, withText(now, oldTests));
    } else if (oldTests === undefined && (hasInlineTests(path, text) || hasInlineTests(path, oldText)))
      found.inseparable.push(path);
    else if (addsDocTests(oldText, text)) found.inseparable.push(path);
    else if (now && isProgramText(path) && losesEveryAssertion({ path, before: oldText, after: text })) {
      found.tests.push({ path, status, isSetUp: false });
      found.withOldTests.set(path, old);
    }
    if (side !== 'code') continue;
    const [had = '', has = ''] = [oldText, text].map((version) => withTestPartsOf(path, '', version));
    if (had !== has) found.texts.push({ path, before: had, after: has });
    if (!changesBehaviour(path, oldText, oldTests ?? text)) continue;
    found.code.push(path);
    found.kinds.push(needsNoTest(path, text));
  }
  return found;
}

function textOf(file?: StoredFile): string {
  return file ? decodeText(file.bytes).text : '';
}

function withText({ mode }: StoredFile, text: string): StoredFile {
  return { mode, bytes: Buffer.from(text) };
}
