import { join } from 'node:path';
import { realPath } from '../files/paths';
import { cacheFolder, type Room } from './room';

const LOOPBACK_ONLY = [
  '(deny network*)',
  '(allow network-bind network-inbound (local ip "localhost:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
  '(allow network* (subpath (param "CACHES")))',
];

/** For macOS's `sandbox-exec`. Paths go in as parameters, so that none is ever read as a rule. */
export function seatbeltArguments(room: Room): string[] {
  const writable = {
    CHECKOUT: room.checkout,
    CACHES: cacheFolder(room),
    ...Object.fromEntries((room.writable ?? []).map((path, at) => [`WRITABLE_${at}`, path])),
  };
  const profile = [
    '(version 1)',
    '(allow default)',
    '(deny file-write*)',
    '(allow file-write* (subpath "/dev"))',
    ...Object.keys(writable).map((name) => `(allow file-write* (subpath (param "${name}")))`),
    '(deny file-write* (subpath (param "GIT")))',
    ...(room.network ? [] : LOOPBACK_ONLY),
  ];
  const parameters = Object.entries({ ...writable, GIT: join(room.checkout, '.git') });
  return [...parameters.flatMap(([name, path]) => ['-D', `${name}=${realPath(path)}`]), '-p', profile.join('\n')];
}
