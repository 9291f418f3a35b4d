import { optionsOf } from './shell/call';
import type { Command } from './shell/command';

export function generalHelp(commands: Command[]): string {
  return [
    'Usage: cockpit COMMAND [options]',
    '',
    columns(commands.map(({ name, summary }) => [name, summary])),
    '',
    'Run "cockpit COMMAND --help" for its options.',
    'Exit codes: 0 good, 1 needs your attention, 2 could not start, 3 unverified.',
  ].join('\n');
}

export function commandHelp(command: Command): string {
  const options = Object.entries(optionsOf(command)).map(([name, { value, help, repeats }]): [string, string] => [
    value ? `--${name} ${value}` : `--${name}`,
    repeats ? `${help} (repeatable)` : help,
  ]);
  const usage = ['Usage: cockpit', command.name, command.args, '[options]'].filter(Boolean).join(' ');
  return [
    usage,
    '',
    `${command.summary}.`,
    '',
    ...(command.details ? [command.details, ''] : []),
    columns(options),
  ].join('\n');
}

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}
