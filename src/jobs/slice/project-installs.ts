// The installs that a project declares. They are for the user to approve.

import { existsSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import type { Install, Installing } from '../../model/site';
import type { Session } from '../../session/session';
import { installsIn } from '../../workspace/installs';
import { foldersBelow } from './project-gates';

const SIGNS_OF_INSTALL = ['node_modules', '.pnp.cjs', '.venv'];

/** Those of the cockpit's folder and of the folders above it, and those below it that the user or a gate works in. */
export function projectInstalls({ folder, inTree }: Session, gates: string[]): Install[] {
  const parts = inTree('.')
    .split('/')
    .filter((part) => part !== '.');
  const root = resolve(folder, ...parts.map(() => '..'));
  const above = ['.', ...parts.map((_, at) => parts.slice(0, at + 1).join('/'))].filter((each) =>
    PLAIN_PATH.test(each),
  );
  const below = foldersBelow(folder).filter(
    (each) =>
      SIGNS_OF_INSTALL.some((name) => existsSync(join(folder, each, name))) ||
      gates.some((gate) => gate.includes(`cd ${each} `)),
  );
  const isTop = (each: string): boolean =>
    each === '.' || (!existsSync(join(root, posix.dirname(each), 'package.json')) && isTop(posix.dirname(each)));
  return [...above, ...below.map(inTree).filter((each) => PLAIN_PATH.test(each))].flatMap((each) =>
    installsIn(root, each, isTop(each)),
  );
}

/** It goes into a command line as it is. */
const PLAIN_PATH = /^[\w@.][\w.@/-]*$/;

/** How a workspace gets its packages, as the user is shown it. */
export function installLines({ setup, installs = [] }: Installing, withScripts: (command: string) => string): string[] {
  const relocks = installs.flatMap(({ relock }) => relock ?? []);
  if (setup)
    return [
      'Set-up, in each workspace, with the network:',
      withScripts(setup),
      ...(relocks.length > 0 ? [`Run first, when a slice changes its packages: ${relocks.join(', ')}`] : []),
    ];
  const shown = installs.map(({ command, scripts = '' }) =>
    [`  ${command}`, ...scripts.split('\n').filter(Boolean)].join('\n      runs '),
  );
  return shown.length > 0 ? ['Install, in each workspace, with the network:', ...shown] : [];
}
