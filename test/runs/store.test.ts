import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { writeJson } from '../../src/files/json';
import { recentRecords } from '../../src/history/recent';
import { makeExchange } from '../../src/runs/exchange';
import { limitedUntil, noteLimit } from '../../src/runs/limits';
import { lastHolder, takeLock } from '../../src/runs/lock';
import { LineSplitter } from '../../src/runs/output';
import { newRecord, RunStore } from '../../src/runs/store';
import { cleanEnv, scratch } from '../support/sandbox';

const newStore = () => new RunStore(scratch(), cleanEnv());

test('of many that find a lock free at once, one takes it', async () => {
  const store = newStore();
  const running = async (id) => id !== 'ended';
  await takeLock(store, 'writing', 'ended', running);
  const holders = await Promise.all(['a', 'b', 'c', 'd'].map((id) => takeLock(store, 'writing', id, running)));
  expect(holders).toEqual(Array(4).fill(lastHolder(store, 'writing')));
  expect(holders[0]).not.toBe('ended');
});

test('a damaged lock is free', async () => {
  const store = newStore();
  await takeLock(store, 'writing', 'a', async () => true);
  fs.writeFileSync(store.shared('locks', 'writing', '1'), '');
  expect(await takeLock(store, 'writing', 'b', async () => true)).toBe('b');
});

test('a run is named by "last", its id or its unique end, and by nothing that leaves the store', () => {
  const store = newStore();
  const [older, newer] = ['20260101-000000-0a1', '20260102-000000-0b1'];
  for (const id of [older, newer, `${older}.1`]) writeJson(store.path(id, 'run.json'), {});
  expect(['last', older, 'a1.1'].map((text) => store.resolve(text))).toEqual([newer, older, `${older}.1`]);
  expect(() => store.resolve('1')).toThrow('matches several runs');
  for (const text of ['', '..', 'a1.2', 'a1./']) expect(() => store.resolve(text)).toThrow('is not a run');
});

test('after the clock is set back, the newest run is still the last, and so is a queue that is run again', () => {
  const store = newStore();
  const start = (time) => {
    vi.setSystemTime(new Date(time));
    const id = store.reserve();
    store.write(newRecord({ id, job: id, role: 'verify', asked: '', runner: { pid: 1, started: '', scope: '' } }));
    return id;
  };
  try {
    const ids = ['2026-03-01T12:00:00.5Z', '2026-03-01T11:00:00Z', '2026-03-01T10:00:00Z'].map((time) => {
      const id = start(time);
      expect(store.resolve('last')).toBe(id);
      return id;
    });
    expect(recentRecords(store).map(({ id }) => id)).toEqual(ids.toReversed());
    store.noteStartedAgain(ids[0]);
    expect(store.resolve('last')).toBe(ids[0]);
    expect(start('2026-03-01T09:00:00Z')).toBe(store.resolve('last'));
  } finally {
    vi.useRealTimers();
  }
});

test('an exchange folder is never reused', () => {
  expect(makeExchange('same')).not.toBe(makeExchange('same'));
});

test('a limit is forgotten once its time has passed', () => {
  const env = cleanEnv();
  noteLimit(env, 'codex', '2020-01-01T00:00:00Z');
  expect(limitedUntil(env, 'codex')).toBeUndefined();
});

test('lines survive any cut of the stream, inside a character too', () => {
  const lines = [];
  const splitter = new LineSplitter((line) => lines.push(line));
  for (const byte of Buffer.from('é€\r\n\nlast')) splitter.write(Buffer.from([byte]));
  splitter.flush();
  expect(lines).toEqual(['é€', 'last']);
});
