import type { LogEvent } from '../../model/run';
import { oneLine } from '../../model/text';
import { duration } from '../../model/time';
import type { Line } from './styled';

/** Turns a run's events into readable progress, one line each at most. */
export function progressReader(startedAt: string): (event: LogEvent, columns: number) => Line | undefined {
  const start = Date.parse(startedAt);
  const calls = new Map<string, string>();
  return (event, columns) => {
    const by = event.by ? `${event.by} ` : '';
    const short = (text: string) => oneLine(text, Math.max(30, columns - 16 - by.length));
    const row = (...spans: Line): Line => [['dim', `${duration(event.at - start).padStart(6)}  ${by}`], ...spans];
    switch (event.type) {
      case 'stage':
        return row(['bold', oneLine(event.text, 400)]);
      case 'tool':
        calls.set(`${event.run} ${event.id}`, event.detail);
        return row(['link', event.action.padEnd(7)], short(event.detail));
      case 'tool-end':
        return event.ok
          ? undefined
          : row(['warn', 'failed '], ['dim', short(calls.get(`${event.run} ${event.id}`) ?? '')]);
      case 'say':
        return row(['dim', `says   ${short(event.text)}`]);
      case 'retry':
        return row(['warn', 'retry  '], short(event.message));
      case 'notice':
        return row(['dim', `note   ${short(event.message)}`]);
      default:
        return undefined;
    }
  };
}

export interface Pulse {
  elapsed: number;
  idle: number;
}

export function pulseText({ elapsed, idle }: Pulse): string {
  return `Running for ${duration(elapsed)}, last activity ${duration(idle)} ago`;
}
