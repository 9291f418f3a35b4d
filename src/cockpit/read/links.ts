import { posix } from 'node:path';
import type { Item, Link } from '../base/model';
import { leavesProject, stemOf, tidyPath } from '../base/names';
import type { Reading } from './files';

export type Linker = (item: Item) => Link;

/** Resolves references to the Markdown `files` of `folder`, or to others in the project, however they are spelled. */
export function linker({ root, source }: Reading, folder: string, files: string[]): Linker {
  const known = new Set(files);
  let byStem: Map<string, string> | undefined;
  const find = ({ text, file }: Item): string | undefined => {
    if (known.has(text)) return text;
    const path = tidyPath(root, text);
    const spellings = [path, posix.join(folder, path), posix.join(posix.dirname(file), path)]
      .map((each) => (/\.md$/i.test(each) ? each : `${each}.md`))
      .filter((each) => !leavesProject(each));
    const listed = spellings.find((each) => known.has(each));
    if (listed) return listed;
    byStem ??= new Map(files.map((each) => [stemOf(each), each]));
    const named = path.includes('/') ? undefined : byStem.get(stemOf(path));
    return named ?? spellings.find((each) => source.kind(each) === 'file');
  };
  return (item) => ({ file: item.file, line: item.line, text: item.text, target: find(item) });
}
