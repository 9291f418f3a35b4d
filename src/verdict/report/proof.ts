import { ownReport } from './own-text';

export interface ClaimedProof {
  tests: string[];
  command?: string;
}

/** The `Tests:` and `Command:` lines of a report. The last of each counts. */
export function readProof(report: string): ClaimedProof {
  const { text } = ownReport(report);
  const field = (name: string) => {
    const line = new RegExp(`^[-*_ \\t]*${name}[*_]*:[*_]*[ \\t]*(?:\\n+\`\`\`\\w*\\n)?(.+)`, 'gim');
    return [...text.replaceAll('\r\n', '\n').matchAll(line)].at(-1)?.[1]?.trim();
  };
  const unquoted = (words: string) =>
    words
      .trim()
      .replace(/^(`+)(.*)\1\.?$/, '$2')
      .trim();
  const tests = field('Tests?')?.split(',') ?? [];
  return {
    tests: tests.map((path) => unquoted(path).replaceAll('\\', '/').replace(/^\.\//, '')).filter(Boolean),
    command: unquoted(field('Command') ?? '') || undefined,
  };
}
