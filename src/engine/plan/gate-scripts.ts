import { join, resolve } from 'node:path';
import { readText } from '../../files/read';
import { scriptsBehind } from '../../model/scripts';

import type { GatePlan } from './task';

export function hasUnapprovedScript({ approved, cwd }: Pick<GatePlan, 'approved' | 'cwd'>, command: string): boolean {
  return Object.hasOwn(approved, command) && approved[command] !== scriptText(cwd, command);
}

/** The package scripts that a command runs, as the user is shown them. */
export function scriptText(folder: string, command: string): string {
  // After a "cd", they are those of that folder.
  const [first = '', ...rest] = command.split(/(?:^|&&|;|\()\s*cd\s+("[^"]*"|'[^']*'|[^\s;&|]+)/);
  const parts = [{ at: folder, line: first }];
  for (let index = 0; index < rest.length; index += 2) {
    const entered = (rest[index] ?? '').replace(/^["']|["']$/g, '');
    parts.push({ at: resolve(parts.at(-1)?.at ?? folder, entered), line: rest[index + 1] ?? '' });
  }
  return parts
    .flatMap(({ at, line }) => Object.entries(scriptsBehind([line], packageJsonIn(at) || packageJsonIn(folder))))
    .map(([name, text]) => `${name}: ${text}`)
    .join('\n');
}

export function packageJsonIn(folder: string): string {
  return readText(join(folder, 'package.json'))?.text ?? '';
}
