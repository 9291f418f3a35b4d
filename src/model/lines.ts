/** The lines of a text, whichever way they end. */
export function splitLines(text: string): string[] {
  return text.includes('\r') ? text.split(/\r\n|\n|\r/) : text.split('\n');
}

/** The marks of a line that opens or closes a code block, and the language that it names. */
export function fenceOf(line = ''): { marker: string; language: string } | undefined {
  const text = line.trim();
  const marker = /^(?:`{3,}|~{3,})/.exec(text)?.[0];
  if (!marker || text.includes('`', marker.length)) return undefined;
  return { marker, language: text.slice(marker.length).trim().toLowerCase() };
}

/** For each line, whether it belongs to a fenced code block. A fence that never closes hides nothing. */
export function fencedLines(lines: string[]): boolean[] {
  const fenced = lines.map(() => false);
  let open: { marker: string; at: number } | undefined;
  lines.forEach((line, at) => {
    const fence = fenceOf(line);
    if (!fence) return;
    if (!open) open = { marker: fence.marker, at };
    else if (!fence.language && fence.marker.startsWith(open.marker)) {
      fenced.fill(true, open.at, at + 1);
      open = undefined;
    }
  });
  return fenced;
}

/** Turns offsets into line numbers. */
export function lineFinder(text: string): (offset: number) => number {
  const lineEnd = /\r\n|\n|\r/g;
  const ends: number[] = [];
  while (lineEnd.test(text)) ends.push(lineEnd.lastIndex - 1);
  return (offset) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}
