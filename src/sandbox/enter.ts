import { bubblewrapArguments } from './bubblewrap';
import { findSandbox } from './find';
import type { Command, Room } from './room';
import { seatbeltArguments } from './seatbelt';

/** The same command, confined to a room as far as this system allows. */
export function enter(room: Room, given: Command): Command {
  const { cwd, env } = given;
  const sandbox = findSandbox(env);
  if (sandbox.kind === 'none') return given;
  const inner = given.shell ? ['/bin/sh', '-c', given.command] : [given.command, ...given.args];
  const [confining, TMPDIR] =
    sandbox.kind === 'bubblewrap'
      ? [[...bubblewrapArguments(room, env, sandbox.overlay), '--chdir', cwd, '--'], '/tmp']
      : [seatbeltArguments(room), room.temp];
  return { command: sandbox.program, args: [...confining, ...inner], cwd, env: { ...env, TMPDIR } };
}
