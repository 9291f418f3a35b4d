import { diffLibrary } from './libraries';

/** The known word of which `word` is likely a slip: a letter is wrong, missing, extra or swapped. */
export function nearest(word: string, known: string[]): string | undefined {
  if (word.length < 4 || known.includes(word)) return undefined;
  return known.find((each) => diffLibrary().diffChars(word.toLowerCase(), each, { maxEditLength: 2 }));
}
