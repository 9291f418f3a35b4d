import { execFileSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { namesIn } from '../files/json';

export interface ProcessRow {
  pid: number;
  parent: number;
  started: string;
}

/** The live processes, or just the one with `pid`. Zombies are dead. */
export function listProcesses(pid?: number, platform: NodeJS.Platform = process.platform): ProcessRow[] {
  if (platform === 'linux') {
    const pids = pid === undefined ? namesIn('/proc').map(Number).filter(Number.isInteger) : [pid];
    return pids.flatMap((each) => parseProcStat(readProc(`${each}/stat`)) ?? []);
  }
  const [program, args] = listingCommand(platform, pid);
  try {
    const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
    return parseListing(execFileSync(program, args, { encoding: 'utf8', env, windowsHide: true, timeout: 20_000 }));
  } catch {
    // `ps -p` exits 1 when there is no such process.
    return [];
  }
}

/** Prints one "pid parent state start-time" line per process. */
export function listingCommand(platform: NodeJS.Platform, pid?: number): [string, string[]] {
  if (platform !== 'win32') return ['ps', [...(pid ? ['-p', `${pid}`] : ['-A']), '-o', 'pid=,ppid=,stat=,lstart=']];
  const query = `Get-CimInstance Win32_Process${pid ? ` -Filter 'ProcessId=${pid}'` : ''}`;
  const row = `'{0} {1} R {2}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.Ticks`;
  return ['powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', `${query} | ForEach-Object { ${row} }`]];
}

export function parseListing(output: string): ProcessRow[] {
  return output.split('\n').flatMap((line) => {
    const [pid, parent, state, ...started] = line.trim().split(/\s+/);
    return started.length > 0 && !state?.startsWith('Z')
      ? [{ pid: Number(pid), parent: Number(parent), started: started.join(' ') }]
      : [];
  });
}

function parseProcStat(stat: string): ProcessRow | undefined {
  // The command's name comes second, in parentheses, and may itself hold spaces and parentheses.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent] = fields;
  const started = fields[19];
  return started && state !== 'Z' ? { pid: Number.parseInt(stat, 10), parent: Number(parent), started } : undefined;
}

/** Linux only: whether a process was started with this variable. */
export function hasVariable(pid: number, assignment: string): boolean {
  return readProc(`${pid}/environ`).split('\0').includes(assignment);
}

/** Pids mean nothing on another machine, in another container, or after a restart. */
export function processScope(): string {
  if (process.platform !== 'linux') return hostname();
  try {
    return `${readProc('sys/kernel/random/boot_id').trim()} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return hostname();
  }
}

function readProc(file: string): string {
  try {
    return readFileSync(`/proc/${file}`, 'latin1');
  } catch {
    return '';
  }
}
