// The whole profile as one list, so that it is changed in one step.

import type { FileKinds } from '../../model/site';
import type { Profile } from './profile-file';

const LABELLED = /^(gate|command|install|path|set-?up|preview|tests|code|network)\s*:\s*(.*)$/is;

export const LINES_HINT =
  'A line starts with "gate:", "command:", "install:", "path:", "setup:", "preview:", "tests:", "code:" or "network:".';

export function linesOf({
  gates,
  commands,
  companions,
  setup,
  installs = [],
  kinds,
  preview,
  network,
}: Profile): string[] {
  return [
    ...gates.map((each) => `gate: ${each}`),
    ...commands.map((each) => `command: ${each}`),
    ...companions.map((each) => `path: ${each}`),
    ...(setup ? [`setup: ${setup}`] : installs.map(({ command }) => `install: ${command}`)),
    ...(preview ? [`preview: ${preview}`] : []),
    ...Object.entries(kinds ?? {}).flatMap(([kind, globs]) => globs.map((each) => `${kind}: ${each}`)),
    `network: ${network ? 'on' : 'off'}`,
  ];
}

/** A line with no label is a gate, and the last word on the network counts. An install of the user's own is a set-up. */
export function profileFrom(lines: string[], found: Profile['installs'] = []): Profile {
  const entries = lines.map((line) => LABELLED.exec(line.trim()) ?? ['', 'gate', line.trim()]);
  const under = (wanted: string) => [
    ...new Set(
      entries.flatMap(([, label, value]) => (label?.toLowerCase().replace('-', '') === wanted && value ? value : [])),
    ),
  ];
  const areFound = under('install').every((line) => found.some(({ command }) => command === line));
  const setup = (under('setup').length > 0 || areFound ? under('setup') : under('install')).join(' && ') || undefined;
  return {
    gates: under('gate'),
    commands: under('command'),
    companions: under('path'),
    setup,
    kinds: kindsOf(under),
    preview: under('preview').at(-1),
    installs: found.filter(({ command }) => setup || under('install').includes(command)),
    network: /^(?:on|yes|true)$/i.test(entries.findLast(([, label]) => label?.toLowerCase() === 'network')?.[2] ?? ''),
  };
}

export function kindsOf(globsOf: (kind: keyof FileKinds) => string[]): FileKinds | undefined {
  const [tests, code] = [globsOf('tests'), globsOf('code')];
  return tests.length + code.length > 0 ? { tests, code } : undefined;
}
