import fs from 'node:fs';
import path from 'node:path';
import { backendById } from '../../src/backends/index';

export const NOW = new Date('2026-12-25T12:00:00Z');
export const recordings = path.join(import.meta.dirname, 'recordings');

export function recording(name) {
  const text = (file) => fs.readFileSync(path.join(recordings, name, file), 'utf8');
  const ending = text('exit').trim();
  const exit = /^\d+$/.test(ending) ? { code: Number(ending) } : { signal: ending };
  return { stdout: text('stdout'), stderr: text('stderr'), exit };
}

/** Feeds output to a backend's reader. `stdout` is text, or a list of events. */
export function replay(id, { stdout = '', stderr = '', exit = { code: 0 } }) {
  const reader = backendById(id).reader();
  const lines = Array.isArray(stdout) ? stdout.map((event) => JSON.stringify(event)) : stdout.split('\n');
  const events = [
    ...lines.flatMap((line) => reader.read(line, 'stdout')),
    ...stderr.split('\n').flatMap((line) => reader.read(line, 'stderr')),
  ];
  const ok = (id) => events.find((event) => event.type === 'tool-end' && event.id === id)?.ok;
  const tools = events.filter(({ type }) => type === 'tool').map((tool) => [tool.action, tool.detail, ok(tool.id)]);
  return { events, tools, stuck: reader.stuck?.(), ...reader.finish(exit, NOW) };
}
