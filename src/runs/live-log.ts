import { closeSync, openSync, readSync, statSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';
import { readStored } from '../files/json';
import { MEGABYTE } from '../files/read';
import type { AgentEvent } from '../model/agent';
import type { LogEvent } from '../model/run';
import { LOG_EVENT } from '../model/run';
import { fitting } from '../model/schema';
import { parseJson } from '../model/unknown';
import { appendQuietly, ifDiskAllows, LineSplitter } from './output';
import type { RunStore } from './store';

const MAX_LOG_BYTES = 2 * MEGABYTE;
const MAX_TEXT = 2000;

/** What a job's runner tells its followers: the events of all its runs, and that it is alive. */
export class LiveLog {
  private bytes = 0;
  private activeAt = Date.now();
  /** Later beats overwrite in place, so a reader never finds the file empty. */
  private beaten = false;

  constructor(
    private readonly store: RunStore,
    private readonly job: string,
  ) {}

  step(run: string, text: string): void {
    this.active();
    this.append({ type: 'stage', text, run, at: Date.now() });
  }

  agent(run: string, event: AgentEvent, by?: string): void {
    if (this.bytes > MAX_LOG_BYTES) return;
    this.append({ ...event, run, by, at: Date.now() });
    if (this.bytes > MAX_LOG_BYTES)
      this.step(run, 'The live log is full. The run goes on, and its verdict will follow.');
  }

  active(): void {
    this.activeAt = Date.now();
  }

  beat(): void {
    ifDiskAllows(() => {
      writeFileSync(this.store.path(this.job, 'pulse'), String(this.activeAt), { flag: this.beaten ? 'r+' : 'w' });
      this.beaten = true;
    });
  }

  private append(event: LogEvent): void {
    const line = `${JSON.stringify(event, (_, value) => (typeof value === 'string' ? value.slice(0, MAX_TEXT) : value))}\n`;
    this.bytes += line.length;
    appendQuietly(this.store.path(this.job, 'events.jsonl'), line);
  }
}

/** When a job's runner last showed that it lives, and when its agent or gate last printed anything. */
export function readPulse(store: RunStore, job: string): { beatAt: number; activeAt?: number } {
  const file = store.path(job, 'pulse');
  const stats = statSync(file, { throwIfNoEntry: false }) ?? statSync(store.path(job), { throwIfNoEntry: false });
  return { beatAt: stats?.mtimeMs ?? 0, activeAt: readStored(file, v.number()) };
}

/** Each call of the result gives the events written since the call before. */
export function tailEvents(store: RunStore, job: string): () => LogEvent[] {
  const path = store.path(job, 'events.jsonl');
  let offset = 0;
  let events: LogEvent[] = [];
  const lines = new LineSplitter((line) => {
    const event = fitting(LOG_EVENT, parseJson(line));
    if (event) events.push(event);
  });
  return () => {
    events = [];
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (size <= offset) return events;
    const fresh = Buffer.alloc(size - offset);
    const descriptor = openSync(path, 'r');
    const read = readSync(descriptor, fresh, 0, fresh.length, offset);
    closeSync(descriptor);
    offset += read;
    lines.write(fresh.subarray(0, read));
    return events;
  };
}
