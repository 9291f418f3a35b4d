import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { namesIn } from '../files/json';
import { powerShell, programOnPath } from '../files/programs';

export interface ProcessRow {
  pid: number;
  parent: number;
  started: string;
}

/** The live processes, or just the one with `pid`. Zombies are dead. Undefined when the listing failed, which proves nothing. */
export function listProcesses(pid?: number): ProcessRow[] | undefined {
  if (process.platform === 'linux') {
    const pids = pid === undefined ? namesIn('/proc').map(Number).filter(Number.isInteger) : [pid];
    return pids.flatMap((each) => parseProcStat(readProc(`${each}/stat`)) ?? []);
  }
  try {
    return rowsIn(execFileSync(...listingCommand(process.platform, pid), { ...listingOptions(), stdio: 'pipe' }));
  } catch {
    return undefined;
  }
}

/** The whole table, without holding up an agent's input and output while `ps` or PowerShell starts. */
export async function listInBackground(): Promise<ProcessRow[] | undefined> {
  if (process.platform === 'linux') return listProcesses();
  return new Promise<ProcessRow[] | undefined>((resolve) => {
    execFile(...listingCommand(process.platform), listingOptions(), (error, output) =>
      resolve(error ? undefined : rowsIn(output)),
    );
  }).catch(() => undefined);
}

function listingOptions() {
  return {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' },
    windowsHide: true,
    timeout: 20_000,
  } as const;
}

function rowsIn(output: string): ProcessRow[] | undefined {
  return /^\s*\d/m.test(output) ? parseListing(output) : undefined;
}

/** Prints one "pid parent state start-time" line per process. */
export function listingCommand(platform: NodeJS.Platform, pid?: number): [string, string[]] {
  if (platform !== 'win32')
    return [programOnPath('ps') ?? '/bin/ps', [...(pid ? ['-p', `${pid}`] : ['-A']), '-o', 'pid=,ppid=,stat=,lstart=']];
  const query = `Get-CimInstance Win32_Process${pid ? ` -Filter 'ProcessId=${pid}'` : ''}`;
  const row = `'{0} {1} R {2}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.Ticks`;
  return [
    powerShell(process.env),
    ['-NoProfile', '-NonInteractive', '-Command', `${query} | ForEach-Object { ${row} }`],
  ];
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

/** The run whose agent started this process, for one that was not handed the variable. Windows does not say. */
export function runAbove(): string | undefined {
  if (process.platform === 'win32') return undefined;
  const variables = (pid: number) =>
    process.platform === 'linux'
      ? readProc(`${pid}/environ`)
      : (spawnSync('/bin/ps', ['eww', '-o', 'command=', '-p', `${pid}`], { encoding: 'utf8' }).stdout ?? '');
  // The agent is the parent, or stands behind a wrapper such as npx.
  for (let [pid, steps] = [process.ppid, 0]; pid > 1 && steps < 3; steps++) {
    const run = /(?:^|[\0 ])HARNESS_SUBAGENT_RUN=([\w.-]+)/.exec(variables(pid))?.[1];
    if (run) return run;
    pid = listProcesses(pid)?.[0]?.parent ?? 0;
  }
  return undefined;
}

/** Pids mean nothing on another machine, in another container, or after a restart. */
export function processScope(): string {
  try {
    if (process.platform === 'linux')
      return `${readProc('sys/kernel/random/boot_id').trim()} ${readlinkSync('/proc/self/ns/pid')}`;
    // A Mac takes a new host name on each network. This folder is made once, with the system.
    const { ino, birthtimeMs } = statSync('/var/tmp');
    return process.platform === 'win32' ? hostname() : `${ino} ${birthtimeMs}`;
  } catch {
    return hostname();
  }
}

/** Earlier versions noted the host name. */
export function isThisScope(scope: string): boolean {
  return scope === processScope() || scope === hostname();
}

function readProc(file: string): string {
  try {
    return readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}
