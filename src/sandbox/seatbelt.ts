// The profile for macOS's `sandbox-exec`. It allows nothing that is not listed here. Of two rules, the later holds.

import { dirname } from 'node:path';
import { pathInside } from '../files/paths';
import type { PathAccess, Room } from './room';

/** Launch Services, Apple Events and the pasteboard are not among them: each is a way out. */
const SERVICES = [
  ...['system.opendirectoryd.libinfo', 'system.opendirectoryd.membership', 'bsd.dirhelper', 'FSEvents'],
  ...['logd', 'system.logger', 'system.notification_center', 'PowerManagement.control', 'fonts', 'FontObjectsServer'],
];
const NETWORK_SERVICES = [
  ...['SystemConfiguration.DNSConfiguration', 'SystemConfiguration.configd', 'networkd'],
  ...['trustd.agent', 'ocspd', 'SecurityServer'],
];
/** How they begin. `kern.procargs` is left out, since it shows the environment of the user's other programs. */
const KERNEL_FACTS = [
  ...['hw.', 'machdep.', 'vm.', 'sysctl.', 'net.routetable.', 'security.mac.lockdown_mode_state'],
  ...'argmax boottime hostname max ngroups os proc.all proc.pgrp. proc.pid. secure_kernel tcsm_ usrstack version'
    .split(' ')
    .map((name) => `kern.${name}`),
];

const services = (names: string[]) =>
  `(allow mach-lookup ${names.map((name) => `(global-name "com.apple.${name}")`).join(' ')})`;

const BASE = [
  '(version 1)',
  '(deny default)',
  '(allow process-exec process-fork)',
  '(allow signal process-info* mach-priv-task-port (target same-sandbox))',
  '(allow user-preference-read iokit-get-properties ipc-posix-sem ipc-posix-shm pseudo-tty mach-host*)',
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  `(allow sysctl-read ${KERNEL_FACTS.map((start) => `(sysctl-name-prefix "${start}")`).join(' ')})`,
  // V8 and Java ask about the processor in a way that counts as a write.
  '(allow sysctl-write (sysctl-name "kern.tcsm_enable") (sysctl-name "kern.grade_cputype"))',
  services(SERVICES),
  '(allow file-read*)',
  '(allow file-write* file-ioctl (regex #"^/dev/(null|zero|u?random|dtracehelper|ptmx|stdout|stderr|fd/[0-9]+)$"))',
  '(allow file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
  // `mktemp`, Java and the compilers write there, whatever TMPDIR says.
  '(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/[TC]/"))',
  '(allow system-socket (socket-domain AF_UNIX) (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))',
  // "localhost" would refuse Java, which binds an IPv6 socket to an IPv4 address.
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];
const NETWORK = [
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  '(allow system-socket)',
  services(NETWORK_SERVICES),
];
const DATABASES = '(allow network-outbound (regex #"^/private/tmp/([.]s[.]PGSQL[.][0-9]+|(mysql|redis)[.]sock)$"))';

/** Paths go in as parameters, so that none is ever read as a rule. */
export function seatbeltArguments(room: Room): string[] {
  const paths: string[] = [];
  const parameter = (path: string) => `(param "P${paths.push(path) - 1}")`;
  const below = (path: string) => `(subpath ${parameter(path)})`;
  const itself = (path: string) => `(literal ${parameter(path)})`;
  const profile = [
    ...BASE,
    ...(room.network ? NETWORK : []),
    ...(room.databases ? [DATABASES] : []),
    ...room.paths.flatMap(({ path, access }) => {
      const place = below(path);
      return [
        `(${access === 'none' ? 'deny' : 'allow'} file-read* ${place})`,
        `(${access === 'write' ? 'allow' : 'deny'} file-write* ${place})`,
      ];
    }),
    ...[room.checkout, room.temp].map((path) => `(allow network-bind network-inbound network-outbound ${below(path)})`),
    // Tools look at each folder above their own.
    ...foldersBetween(room.paths, 'none', ['read', 'write']).map((path) => `(allow file-read* ${itself(path)})`),
    // A rule knows a file by its path, which moving a folder above it would change.
    ...foldersBetween(room.paths, 'write', ['none']).map((path) => `(deny file-write-unlink ${itself(path)})`),
  ];
  return [...paths.flatMap((path, at) => ['-D', `P${at}=${path}`]), '-p', profile.join('\n')];
}

/** The folders that lead from a path with the `outer` access to one inside it that has an `inner` one. */
function foldersBetween(rules: PathAccess[], outer: PathAccess['access'], inner: PathAccess['access'][]): string[] {
  const tops = rules.filter(({ access }) => access === outer).map(({ path }) => path);
  const above = (path: string): string[] =>
    tops.some((top) => pathInside(top, path)) ? [dirname(path), ...above(dirname(path))] : [];
  return [...new Set(rules.filter(({ access }) => inner.includes(access)).flatMap(({ path }) => above(path)))];
}
