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
  const parts = [{ at: folder, line: '' }];
  for (const { words, text } of shellCommands(command)) {
    const last = parts.at(-1) ?? { at: folder, line: '' };
    if (words[0] === 'cd' && words[1]) parts.push({ at: resolve(last.at, words[1]), line: '' });
    else last.line += `${text};`;
  }
  return parts
    .flatMap(({ at, line }) => Object.entries(scriptsBehind([line], packageJsonIn(at) || packageJsonIn(folder))))
    .map(([name, text]) => `${name}: ${text}`)
    .join('\n');
}

export function packageJsonIn(folder: string): string {
  return readText(join(folder, 'package.json'))?.text ?? '';
}
