import { appendFileSync } from 'node:fs';
import { MEGABYTE } from '../files/read';

const LOG_HEAD_BYTES = 4 * MEGABYTE;
const LOG_TAIL_BYTES = MEGABYTE / 4;
const MAX_LINE_BYTES = 8 * MEGABYTE;

/** A file that keeps the start and the end of a process's output, however much comes between. */
export class CappedLog {
  private total = 0;
  private tail: Buffer[] = [];
  private tailBytes = 0;

  constructor(readonly path: string) {
    appendQuietly(path, '');
  }

  write(chunk: Buffer): void {
    this.total += chunk.length;
    if (this.total <= LOG_HEAD_BYTES) {
      appendQuietly(this.path, chunk);
      return;
    }
    this.tail.push(chunk);
    this.tailBytes += chunk.length;
    while (this.tail.length > 1 && this.tailBytes > LOG_TAIL_BYTES) this.tailBytes -= this.tail.shift()?.length ?? 0;
  }

  close(): void {
    if (this.tail.length === 0) return;
    appendQuietly(this.path, `\n[The output came to ${this.total} bytes. Its end follows.]\n`);
    appendQuietly(this.path, Buffer.concat(this.tail));
  }
}

/** Cuts a byte stream into lines. A line over the limit is skipped, so memory stays bounded. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private bytes = 0;

  constructor(private readonly onLine: (line: string) => void) {}

  write(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
      if (this.bytes === 0) this.emit(chunk.toString('utf8', start, end));
      else {
        this.keep(chunk.subarray(start, end));
        this.flush();
      }
      start = end + 1;
    }
    this.keep(chunk.subarray(start));
  }

  flush(): void {
    this.emit(Buffer.concat(this.parts).toString());
    this.parts = [];
    this.bytes = 0;
  }

  private emit(line: string): void {
    if (line) this.onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
  }

  private keep(part: Buffer): void {
    this.bytes += part.length;
    if (this.bytes > MAX_LINE_BYTES) this.parts = [];
    else if (part.length > 0) this.parts.push(part);
  }
}

export function appendQuietly(path: string, data: string | Buffer): void {
  ifDiskAllows(() => appendFileSync(path, data, { mode: 0o600 }));
}

/** For a write that a run can do without. Losing it to a full disk is better than losing the run. */
export function ifDiskAllows(write: () => void): void {
  try {
    write();
  } catch {
    // The write that ends the run reports the disk.
  }
}
