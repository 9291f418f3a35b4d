import type { Follower } from '../../history/follow';
import { progressReader, pulseText } from '../../verdict/show/progress';
import { paint } from '../../verdict/show/styled';
import { hasColour } from '../shell/call';

const CLEAR_LINE = '\r\x1b[K';
const QUIET_MS = 30_000;

/** On a terminal the times tick on one line. In a log they appear only when nothing else has for a while. */
export function progressOnStderr(startedAt: string): Follower & { end(): void } {
  const { stderr } = process;
  const lineOf = progressReader(startedAt);
  const clear = stderr.isTTY ? CLEAR_LINE : '';
  let printedAt = Date.now();
  const print = (text: string) => {
    printedAt = Date.now();
    stderr.write(`${clear}${text}\n`);
  };
  return {
    onEvent(event) {
      const line = lineOf(event, stderr.columns || 160);
      if (line) print(paint([line], hasColour(stderr)));
    },
    onPulse(pulse) {
      if (stderr.isTTY) stderr.write(clear + pulseText(pulse));
      else if (Date.now() - printedAt >= QUIET_MS) print(pulseText(pulse));
    },
    end: () => print(''),
  };
}
