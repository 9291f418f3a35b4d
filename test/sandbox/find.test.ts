import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { findSandbox } from '../../src/sandbox/find';
import { obstacleTo } from '../../src/sandbox/obstacle';
import { healthy } from '../cockpit/project';
import { linux } from '../support/platform';
import { folder, scratch } from '../support/sandbox';
import { standIn } from '../support/stand-in';

// What bubblewrap prints on Ubuntu 24.04, with a network of its own and without, and then where it gets no namespace.
const LOOPBACK = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';
const UID_MAP = 'bwrap: setting up uid map: Permission denied';
const FORBIDDEN =
  'bwrap: No permissions to create new namespace, likely because the kernel does not allow non-privileged user namespaces.';
const USED_UP =
  'bwrap: Creating new namespace failed: nesting depth or /proc/sys/user/max_*_namespaces exceeded (ENOSPC)';
const RESTRICTION = 'proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const UBUNTU = { [RESTRICTION]: '1\n' };

/** Bubblewrap 0.9, which refuses the flags for an overlay before it tries anything. */
const bubblewrap = (then) =>
  `#!/bin/sh\ncase "$*" in *--overlay-src*) echo 'bwrap: Unknown option --overlay-src' >&2; exit 1;; esac\n${then}\n`;
const BLOCKED = bubblewrap(`echo '${LOOPBACK}' >&2; exit 1`);
const install = (bin, name, script) => fs.writeFileSync(path.join(bin, name), script, { mode: 0o755 });

/** A user whose PATH has the system's programs, except for those of a sandbox. */
function userWith(programs) {
  const user = standIn({ claude: [], codex: [] });
  const [bin, system] = user.env.PATH.split(':');
  for (const name of fs.readdirSync(system).filter((each) => !['bwrap', 'socat', 'apt-get'].includes(each)))
    fs.symlinkSync(path.join(system, name), path.join(bin, name));
  for (const [name, script] of Object.entries({ 'apt-get': '', ...programs })) install(bin, name, script);
  user.env.PATH = bin;
  return user;
}

describe.skipIf(!linux)('without a sandbox', () => {
  test.each([
    [LOOPBACK, UBUNTU, 'apparmor', /run: sudo apt-get install apparmor-profiles && .* && sudo apparmor_parser -r /],
    [UID_MAP, { ...UBUNTU, 'etc/apparmor.d/bwrap-userns-restrict': '' }, 'apparmor', /run: sudo apparmor_parser -r /],
    [LOOPBACK, {}, 'unknown', /apparmor_parser/],
    [LOOPBACK, { [RESTRICTION]: '0\n' }, 'unknown', /bwrap --ro-bind/],
    ['bwrap: execvp /bin/sh: No such file or directory', UBUNTU, 'unknown', /bwrap --ro-bind/],
    [FORBIDDEN, { 'proc/sys/kernel/unprivileged_userns_clone': '0\n' }, 'namespaces-off', /userns_clone=1/],
    [USED_UP, { 'proc/sys/user/max_user_namespaces': '0\n' }, 'namespaces-off', /max_user_namespaces=\d+/],
    [FORBIDDEN, { ...UBUNTU, '.dockerenv': '' }, 'container', /--security-opt/],
  ])('%s, on a system with %j, is put down to %s', (printed, files, cause, remedy) => {
    const obstacle = obstacleTo('/usr/bin/bwrap', printed, folder(files).root);
    expect(obstacle).toMatchObject({ cause, remedy: expect.stringMatching(remedy) });
  });

  test("a bubblewrap that AppArmor's profile would not cover is named", () => {
    expect(obstacleTo('/opt/bin/bwrap', LOOPBACK, folder(UBUNTU).root).remedy).toContain('/opt/bin/bwrap');
  });

  test('each step of mending is seen by the same process', () => {
    const env = { PATH: scratch('bin') };
    install(env.PATH, 'dnf', '');
    expect(findSandbox(env)).toMatchObject({
      cause: 'not-installed',
      remedy: expect.stringContaining('sudo dnf install bubblewrap'),
    });
    install(env.PATH, 'bwrap', BLOCKED);
    expect(findSandbox(env)).toMatchObject({ kind: 'none', why: expect.stringContaining(LOOPBACK) });
    install(env.PATH, 'bwrap', bubblewrap('exit 0'));
    expect(findSandbox(env)).toMatchObject({ kind: 'bubblewrap', overlay: false });
  });

  test.each([
    ['missing', {}],
    ['blocked', { bwrap: BLOCKED }],
  ])('Doctor reports a %s bubblewrap as a problem, with its remedy', async (_, programs) => {
    const user = userWith(programs);
    const { code, json } = await user.cockpit(folder(), 'doctor', '--json');
    expect(code).toBe(1);
    expect(json.sandbox).toEqual(findSandbox(user.env));
    expect(json.problems).toEqual([expect.stringContaining(json.sandbox.remedy)]);
    const report = (await user.cockpit(folder(), 'doctor', '--report')).stdout;
    expect(report).toContain(`none: ${json.sandbox.cause}`);
    expect(report).not.toContain('bwrap');
  });

  test("the queue's confirmation asks for a package only when it is missing", async () => {
    const project = healthy();
    const told = async (user) => {
      const flags = ['--dry-run', '--backend', 'claude', '--gate', 'true'];
      const { stdout, stderr } = await user.cockpit(project, 'queue', 'run', ...flags);
      return /^Unconfined: Claude.*/m.exec(stdout + stderr)?.[0] ?? stdout + stderr;
    };
    expect(await told(userWith({}))).toMatch(/apt-get install bubblewrap socat$/);
    expect(await told(userWith({ bwrap: bubblewrap('exit 0') }))).toMatch(/apt-get install socat$/);
    const blocked = userWith({ bwrap: BLOCKED, socat: '' });
    const sandbox = findSandbox(blocked.env);
    const line = await told(blocked);
    expect(line).toContain(LOOPBACK);
    expect(line).toContain(sandbox.kind === 'none' && sandbox.remedy);
    expect(line).not.toContain('socat');
  });
});
