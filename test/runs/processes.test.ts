import { expect, test } from 'vitest';
import { listingCommand, listProcesses, parseListing } from '../../src/runs/process-table';
import { isAlive, markOf, processTree } from '../../src/runs/processes';

const row = (pid, parent, started = '5') => ({ pid: 5_000_000 + pid, parent: 5_000_000 + parent, started });
const treeOf = (table, marks, platform, belongs = () => false) =>
  processTree(table, marks, belongs, platform).map(({ pid }) => pid - 5_000_000);

test('a tree holds the marked processes, their descendants and the strays, and never a reused pid', () => {
  const table = [row(3, 2), row(2, 1), row(1, 0), row(7, 0), row(8, 7), row(9, 0, '6'), row(10, 9)];
  expect(treeOf(table, [row(1, 0), row(9, 0)], 'darwin')).toEqual([1, 2, 3]);
  expect(treeOf(table, [], 'linux', ({ pid }) => pid === row(7, 0).pid)).toEqual([7, 8]);
});

test('on Windows a process older than its supposed parent is an orphan of an earlier one', () => {
  const table = [row(1, 0), row(2, 1, '4'), row(3, 1, '6')];
  expect(treeOf(table, [row(1, 0)], 'win32')).toEqual([1, 3]);
});

test('listings of ps and PowerShell are read, without zombies', () => {
  expect(
    parseListing('  12   1 Ss  Mon Jan  5 10:00:00 2026\n 13 12 Z+ Mon Jan  5 10:00:01 2026\n4 0 R 6390\r\n0 0 R \r\n'),
  ).toEqual([
    { pid: 12, parent: 1, started: 'Mon Jan 5 10:00:00 2026' },
    { pid: 4, parent: 0, started: '6390' },
  ]);
  expect(listingCommand('win32')[0]).toMatch(/^C:\\Windows\\System32\\.*\\powershell\.exe$/i);
  expect(listingCommand('win32', 4)[1].at(-1)).toContain("-Filter 'ProcessId=4'");
  expect(listingCommand('darwin')[1]).toContain('-A');
});

test('this process is listed, and is alive only under its own start time', () => {
  expect(listProcesses(process.pid)).toMatchObject([{ pid: process.pid, parent: process.ppid }]);
  const mark = markOf(process.pid);
  expect([isAlive(mark, false), isAlive({ ...mark, started: 'earlier' }, false)]).toEqual([true, false]);
});

test('a process of another machine or container is judged by its signs of life', () => {
  const mark = { ...markOf(process.pid), scope: 'elsewhere' };
  expect([isAlive(mark, true), isAlive(mark, false)]).toEqual([true, false]);
});
