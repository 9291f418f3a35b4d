import type { CheckedCitation } from '../../model/finding';

/** Where a cited line is in a file that has been edited since: its best match by context, or undefined when it is gone. */
export function relocate({ excerpt, line }: CheckedCitation, lines: string[], near = line ?? 1): number | undefined {
  const cited = excerpt && line ? line - excerpt.startLine : -1;
  const wanted = excerpt?.lines.map((text) => text.trim());
  if (!wanted || wanted[cited] === undefined) return undefined;
  let best: { line: number; context: number } | undefined;
  for (const [at, text] of lines.entries()) {
    if (text.trim() !== wanted[cited]) continue;
    const context = wanted.filter((each, offset) => lines[at - cited + offset]?.trim() === each).length;
    const closer = best && context === best.context && Math.abs(at + 1 - near) < Math.abs(best.line - near);
    if (!best || context > best.context || closer) best = { line: at + 1, context };
  }
  return best?.line;
}
