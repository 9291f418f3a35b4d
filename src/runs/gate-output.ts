import { stripVTControlCharacters } from 'node:util';
import { MEGABYTE, readBytes } from '../files/read';
import type { GateResult } from '../model/record';
import { oneLine } from '../model/text';

const LONGEST_LINE = 300;
/** A stack frame in the runtime or in a package, which says nothing of the project's own code. */
const OTHERS_FRAME = /^\s+(?:(?:at |❯ )(?:.*[ (/\\])?(?:node:|node_modules[/\\])|[\w .<>[\]]*\(?node:).*:\d+:\d+\)?$/;
const TELLS_OF_FAILURE = /^\s*(?:not ok\b|[✖✗×✕✘]|E {2,})|\b(?:fail(?:ed|ure)?|\w*error|expected|actual|panic\w*)\b/i;
/** Whatever words its title has. */
const PASSED_TEST = /^\s*(?:ok\b|[✓✔√])/;

/** The end of a failed gate's output. Many runners end on a tally, so the first lines that tell of a failure go before it. */
export function failingLines({ result, logPath }: GateResult, most: number): string | undefined {
  if (result !== 'failed' || !logPath) return undefined;
  const lines = stripVTControlCharacters(readBytes(logPath, 64 * MEGABYTE)?.toString() ?? '')
    .split(/[\r\n]+/)
    .map((line) => line.slice(0, LONGEST_LINE).trimEnd())
    .filter((line) => line && !OTHERS_FRAME.test(line));
  if (lines.length <= most) return lines.join('\n') || undefined;
  const half = Math.floor(most / 2);
  const telling = withBlocksInline(lines.slice(0, -half))
    .filter((line) => TELLS_OF_FAILURE.test(line) && !PASSED_TEST.test(line))
    .slice(0, half);
  return [...telling, '…', ...lines.slice(telling.length > 0 ? -half : -most)].join('\n');
}

/** The line that most likely names what failed. */
export function firstFailure(gate: GateResult): string | undefined {
  const lines = failingLines(gate, 16)?.split('\n') ?? [];
  return (lines.find((line) => TELLS_OF_FAILURE.test(line) && !PASSED_TEST.test(line)) ?? lines.at(-1))?.trim();
}

/** TAP gives a message of several lines as a YAML block, under a key that alone says nothing. */
function withBlocksInline(lines: string[]): string[] {
  return lines
    .join('\n')
    .replace(
      /^( *)(\w+): \|-?((?:\n\1 +.*){1,6})/gm,
      (_, indent, key, block: string) => `${indent}${key}: ${oneLine(block, LONGEST_LINE)}`,
    )
    .split('\n');
}
