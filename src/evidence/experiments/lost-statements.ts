// Which statements of tests a change took out or altered. Imports, comments, layout and a statement's place do not count.

import { isProgramText } from '../../model/file-kinds';
import type { Classifier } from '../classifier';
import type { ReadSide } from '../gates-intact';
import { inlineTestsOf } from '../syntax/kinds';
import { parse } from '../syntax/parse';
import type { Statement } from '../syntax/statements';
import { linesAsStatements, statementsOf } from '../syntax/statements';

export interface Versions {
  path: string;
  before: string;
  after: string;
  /** It is a file of code, which may have tests inside it. */
  isCode?: boolean;
}

export type TestStatement = Statement & { path: string };

/** What the files had and no longer have, and what they have gained. One that moved to another of them is neither. */
export async function compareTests(files: Versions[]): Promise<{ lost: TestStatement[]; gained: TestStatement[] }> {
  const [lost, gained]: [TestStatement[][], TestStatement[][]] = [[], []];
  for (const file of files) {
    const [had = [], has = []] = (await versionsOf(file)).map((all) =>
      all.map((each) => ({ ...each, path: file.path })),
    );
    lost.push(without(had, has));
    gained.push(without(has, had));
  }
  return { lost: without(lost.flat(), gained.flat()), gained: without(gained.flat(), lost.flat()) };
}

/** Each of `others` stands for one statement like it. */
export function without<Each extends Statement>(statements: Each[], others: Statement[]): Each[] {
  const left = new Map<string, number>();
  for (const { gist } of others) left.set(gist, (left.get(gist) ?? 0) + 1);
  return statements.filter(({ gist }) => {
    const amount = left.get(gist) ?? 0;
    left.set(gist, amount - 1);
    return amount <= 0;
  });
}

/** Both versions of those files that may hold tests. */
export async function testsAmong(paths: string[], kindOf: Classifier, read: ReadSide): Promise<Versions[]> {
  const files: Versions[] = [];
  for (const path of paths) {
    const isCode = kindOf(path) !== 'test';
    if (!isCode || path.endsWith('.rs'))
      files.push({ path, isCode, before: await read(path, 'before'), after: await read(path, 'after') });
  }
  return files;
}

async function versionsOf({ path, before, after, isCode }: Versions): Promise<Statement[][]> {
  if (before === after || before.includes('\0')) return [];
  const [old, now] = [await parse(path, before), await parse(path, after)];
  if (old && now) return [old, now].map((file) => statementsOf(file, isCode ? inlineTestsOf(file) : undefined));
  return isCode ? [] : [before, after].map((text) => linesAsStatements(text, isProgramText(path)));
}
