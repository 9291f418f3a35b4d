import { join, resolve } from 'node:path';
import { readText } from '../../files/read';
import { scriptsBehind } from '../../model/scripts';
import { shellCommands } from '../../model/shell';

import type { GatePlan } from './task';

export function hasUnapprovedScript({ approved, cwd }: Pick<GatePlan, 'approved' | 'cwd'>, command: string): boolean {
  return Object.hasOwn(approved, command) && approved[command] !== scriptText(cwd, command);
}

/** The package scripts that a command runs, as the user is shown them. */
export function scriptText(folder: string, command: string): string {
  // After a "cd", they are those of that folder.
  const parts: { at: string; line: string }[] = [];
  let [at, rest] = [folder, command];
  for (const { text, words } of shellCommands(command)) {
    const [program, entered] = words;
    const start = rest.indexOf(text);
    if (program !== 'cd' || !entered || start < 0) continue;
    parts.push({ at, line: rest.slice(0, start) });
    [at, rest] = [resolve(at, entered), rest.slice(start + text.length)];
  }
  return [...parts, { at, line: rest }]
    .flatMap(({ at, line }) => Object.entries(scriptsBehind([line], packageJsonIn(at) || packageJsonIn(folder))))
    .map(([name, text]) => `${name}: ${text}`)
    .join('\n');
}

export function packageJsonIn(folder: string): string {
  return readText(join(folder, 'package.json'))?.text ?? '';
}
