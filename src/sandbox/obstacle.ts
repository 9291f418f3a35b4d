// Why there is no sandbox on Linux, from what bubblewrap printed and from the system's own settings.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { realPath } from '../files/paths';
import { programOnPath } from '../files/programs';
import type { Env } from '../model/agent';
import { oneLine } from '../model/text';

export interface Obstacle {
  cause: 'unsupported' | 'not-installed' | 'apparmor' | 'namespaces-off' | 'container' | 'unknown';
  /** A clause that can follow "since". */
  why: string;
  /** Whole sentences, which end in the command where there is one. Absent when nothing can be done. */
  remedy?: string;
}

const INSTALLERS = {
  'apt-get': 'apt-get install',
  dnf: 'dnf install',
  zypper: 'zypper install',
  pacman: 'pacman -S',
  apk: 'apk add',
};
/** AppArmor lets bubblewrap make its namespace, and refuses the first thing that it does there. */
const REFUSED_INSIDE = /(?:RTM_NEWADDR|setting up uid map): (?:Operation not permitted|Permission denied)/;
const NO_NAMESPACE = /new namespace|mount proc|make \/ slave|pivot_root/;
const SYSTEM_BUBBLEWRAP = '/usr/bin/bwrap';
const PROFILE = '/etc/apparmor.d/bwrap-userns-restrict';
const LOAD_PROFILE = `sudo apparmor_parser -r ${PROFILE}`;
/** Ubuntu 24.04 ships the profile in a package that is not installed, and in a folder that is not read. */
const ADD_PROFILE = `sudo apt-get install apparmor-profiles && sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict ${PROFILE} && ${LOAD_PROFILE}`;
/** The kernel settings that forbid user namespaces when they are 0, each with a value that allows them. */
const SWITCHES = { 'kernel.unprivileged_userns_clone': 1, 'user.max_user_namespaces': 15_000 };

export function howToInstall(packages: string, env: Env): string {
  const command = Object.entries(INSTALLERS).find(([program]) => programOnPath(program, env))?.[1];
  return command ? `Run: sudo ${command} ${packages}` : `Install with your system's package manager: ${packages}`;
}

/** `printed` is the error output of `program`, and `system` the folder that holds /proc and /etc. */
export function obstacleTo(program: string, printed: string, system = '/'): Obstacle {
  const has = (path: string) => existsSync(join(system, path));
  const setting = (name: string) => kernelSetting(system, name);
  const said = oneLine(printed, 300) || 'it printed nothing';
  const restricted = setting('kernel.apparmor_restrict_unprivileged_userns');
  const inContainer = has('.dockerenv') || has('run/.containerenv');

  if (REFUSED_INSIDE.test(printed) && restricted === '1' && !inContainer) {
    // The profile knows bubblewrap by its path.
    const first =
      realPath(program) === SYSTEM_BUBBLEWRAP
        ? ''
        : `Install the bubblewrap package, and put ${SYSTEM_BUBBLEWRAP} ahead of ${program} on PATH. `;
    const remedy = `${first}To load the AppArmor profile that lets it start, run: ${has(PROFILE) ? LOAD_PROFILE : ADD_PROFILE}`;
    return { cause: 'apparmor', why: `AppArmor blocks bubblewrap (${said})`, remedy };
  }
  const off = Object.entries(SWITCHES).find(([name]) => setting(name) === '0');
  if (NO_NAMESPACE.test(printed) && off) {
    return {
      cause: 'namespaces-off',
      why: `this system has turned off the user namespaces that bubblewrap needs (${off[0]} is 0)`,
      remedy: `To turn them on, run${inContainer ? " on the container's host" : ''}: echo ${off.join('=')} | sudo tee /etc/sysctl.d/60-user-namespaces.conf && sudo sysctl --system`,
    };
  }
  if (REFUSED_INSIDE.test(printed) && restricted === undefined) {
    const remedy = `On Ubuntu 24.04 the usual cause is AppArmor. To load the profile that lets it start there, run: ${ADD_PROFILE}`;
    return { cause: 'unknown', why: `bubblewrap does not start (${said})`, remedy };
  }
  if (inContainer && (NO_NAMESPACE.test(printed) || REFUSED_INSIDE.test(printed))) {
    return {
      cause: 'container',
      why: `this container does not let bubblewrap start (${said})`,
      remedy:
        "Work outside the container, or have it allow user namespaces. That weakens the container's own protection. To do so, start it with: docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined",
    };
  }
  return {
    cause: 'unknown',
    why: `bubblewrap does not start (${said})`,
    remedy:
      'It works once this command does: bwrap --ro-bind / / --dev /dev --proc /proc --unshare-net --unshare-pid true',
  };
}

function kernelSetting(system: string, name: string): string | undefined {
  try {
    return readFileSync(join(system, 'proc/sys', ...name.split('.')), 'utf8').trim();
  } catch {
    return undefined;
  }
}
