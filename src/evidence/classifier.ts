import type { Side } from '../model/file-kinds';
import { sideOf } from '../model/file-kinds';
import type { FileKinds } from '../model/site';
import { pathMatcher } from './paths';

export type Classifier = (path: string) => Side;

/** What a file is, by the project's profile or else by its path. */
export async function classifier(kinds?: FileKinds): Promise<Classifier> {
  if (!kinds) return sideOf;
  const [isTests, isCode] = await Promise.all([pathMatcher(kinds.tests), pathMatcher(kinds.code)]);
  return (path) => (isCode(path) ? 'code' : isTests(path) ? 'test' : sideOf(path));
}
