// The whole profile as one list, so that it is changed in one step.

import type { Profile } from './profile-file';

const LABELLED = /^(gate|command|path|set-?up|network)\s*:\s*(.*)$/is;

export const LINES_HINT = 'A line starts with "gate:", "command:", "path:", "setup:" or "network:".';

export function linesOf({ gates, commands, companions, setup, network }: Profile): string[] {
  return [
    ...gates.map((each) => `gate: ${each}`),
    ...commands.map((each) => `command: ${each}`),
    ...companions.map((each) => `path: ${each}`),
    ...(setup ? [`setup: ${setup}`] : []),
    `network: ${network ? 'on' : 'off'}`,
  ];
}

/** A line with no label is a gate, and the last word on the network counts. */
export function profileFrom(lines: string[]): Profile {
  const entries = lines.map((line) => LABELLED.exec(line.trim()) ?? ['', 'gate', line.trim()]);
  const under = (wanted: string) => [
    ...new Set(
      entries.flatMap(([, label, value]) => (label?.toLowerCase().replace('-', '') === wanted && value ? value : [])),
    ),
  ];
  return {
    gates: under('gate'),
    commands: under('command'),
    companions: under('path'),
    setup: under('setup').join(' && ') || undefined,
    network: /^(?:on|yes|true)$/i.test(entries.findLast(([, label]) => label?.toLowerCase() === 'network')?.[2] ?? ''),
  };
}
