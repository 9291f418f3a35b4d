import { spawn } from 'node:child_process';
import { powerShell, programOnPath } from '../files/programs';
import type { Env } from '../model/agent';

const STAY_AWAKE = [
  `$system = Add-Type -PassThru -Name Power -MemberDefinition '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'`,
  '$system::SetThreadExecutionState(2147483649)',
  '[Console]::In.ReadToEnd()',
].join('; ');

/**
 * Keeps the machine from going to sleep by itself, where the system offers that, until the result is called. Each
 * command lasts as long as its input is open, so it ends with the runner however that ends.
 */
export function keepAwake(env: Env): () => void {
  const [program, ...args] = commandFor(env);
  if (!program) return () => {};
  const child = spawn(program, args, { env, stdio: ['pipe', 'ignore', 'ignore'], windowsHide: true });
  for (const emitter of [child, child.stdin]) emitter.on('error', () => {});
  child.unref();
  return () => child.stdin.destroy();
}

function commandFor(env: Env): string[] {
  if (process.platform === 'darwin') return ['/usr/bin/caffeinate', '-i', '/bin/cat'];
  if (process.platform === 'win32')
    return [powerShell(env), '-NoProfile', '-EncodedCommand', Buffer.from(STAY_AWAKE, 'utf16le').toString('base64')];
  const inhibit = programOnPath('systemd-inhibit', env);
  return inhibit ? [inhibit, '--what=idle:sleep', '--who=Harness Cockpit', '--why=A queue is running', 'cat'] : [];
}
