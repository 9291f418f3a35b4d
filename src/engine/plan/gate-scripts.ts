import { join } from 'node:path';
import { readText } from '../../files/read';
import { scriptsBehind } from '../../model/scripts';

/** The package scripts that a command runs, as the user is shown them. */
export function scriptText(folder: string, command: string): string {
  return Object.entries(scriptsBehind([command], packageJsonIn(folder)))
    .map(([name, text]) => `${name}: ${text}`)
    .join('\n');
}

export function packageJsonIn(folder: string): string {
  return readText(join(folder, 'package.json'))?.text ?? '';
}
