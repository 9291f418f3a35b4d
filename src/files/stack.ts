import { readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';

/** An error's stack, by source file and line. Node's own mapping would read the maps at every start. */
export function stackOf(error: unknown): string {
  const stack = (error instanceof Error && error.stack) || String(error);
  const maps = new Map<string, SourceMap>();
  return stack.replace(/(?<=\(|at )((?:\/|\w:)[^\n]*?\.js):(\d+):(\d+)/g, (place, file: string, line, column) => {
    try {
      const map = maps.get(file) ?? new SourceMap(JSON.parse(readFileSync(`${file}.map`, 'utf8')));
      maps.set(file, map);
      const entry = map.findEntry(Number(line) - 1, Number(column) - 1);
      return 'originalSource' in entry ? `${entry.originalSource.replace('../', '')}:${entry.originalLine + 1}` : place;
    } catch {
      return place;
    }
  });
}
