import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { GO } from '../support/reports.mjs';
import { folder, repository, scratch } from '../support/sandbox';
import { standIn } from '../support/stand-in';
import { until } from '../support/until.mjs';

/** A user whose `cockpit` takes the machine for a Mac, with a `ps` and a host name that a test can change. */
function onAMac(scripts) {
  const machine = folder({ hostname: 'home.local' });
  machine.write({
    'mac.cjs': `if (process.argv[1].includes('dist')) {
      Object.defineProperty(process, 'platform', { value: 'darwin' });
      require('os').hostname = () => require('fs').readFileSync(${JSON.stringify(machine.at('hostname'))}, 'utf8');
    }`,
    'bin/ps': `#!/bin/sh\ncd '${machine.root}'\n[ -f before-ps ] && . ./before-ps\nexec /bin/ps "$@"\n`,
  });
  fs.chmodSync(machine.at('bin/ps'), 0o755);
  const user = standIn(scripts, { NODE_OPTIONS: `--require ${machine.at('mac.cjs')}` });
  user.env.PATH = `${machine.at('bin')}:${user.env.PATH}`;
  const project = repository({ 'a.js': '1\n' });
  project.write({ 'a.js': '2\n' });
  return { user, machine, project };
}

const isAlive = (pid) =>
  /^\d+ \(.*\) [^Z]/.test(fs.existsSync(`/proc/${pid}/stat`) ? fs.readFileSync(`/proc/${pid}/stat`, 'utf8') : '');

describe.runIf(process.platform === 'linux')('where processes are listed by ps', () => {
  async function startWriter(before = {}) {
    const pidFile = path.join(scratch(), 'pid');
    const { user, machine, project } = onAMac({
      codex: [{ sh: `trap '' TERM; echo $$ > ${pidFile}.new; mv ${pidFile}.new ${pidFile}; sleep 100` }],
    });
    machine.write(before);
    const { json } = await user.cockpit(
      project,
      'implement',
      'Wait',
      '--allow',
      '**',
      '--backend',
      'codex',
      '--yes',
      '--detach',
      '--json',
    );
    await until(() => fs.existsSync(pidFile), 'the command to start');
    const pids = [user.launches('codex')[0].pid, Number(fs.readFileSync(pidFile, 'utf8'))];
    const run = async (action) => (await user.cockpit(project, 'runs', action, json.id, '--json')).json;
    return { machine, pids, run };
  }

  test.each([
    ['ps works', {}, {}],
    ['ps never works', { 'before-ps': 'exit 1' }, {}],
    ['ps stops working', {}, { 'before-ps': 'exit 1' }],
    ['the host name changes', {}, { hostname: 'cafe.example' }],
  ])('cancel ends a writer and its stubborn command when %s', async (_, before, later) => {
    const { machine, pids, run } = await startWriter(before);
    machine.write(later);
    expect((await run('show')).outcome).toBe('running');
    await run('cancel');
    expect((await run('show')).outcome).toBe('cancelled');
    await until(() => !pids.some(isAlive), 'its processes to end', 5000);
  });

  test('the writer of a runner that died is ended, though ps fails and the host name has changed', async () => {
    const { machine, pids, run } = await startWriter();
    const runner = Number(fs.readFileSync(`/proc/${pids[0]}/stat`, 'utf8').split(') ')[1].split(' ')[1]);
    machine.write({ 'before-ps': 'exit 1', hostname: 'cafe.example' });
    process.kill(runner, 'SIGKILL');
    await until(async () => (await run('show')).outcome === 'interrupted', 'the run to be recovered');
    await until(() => !pids.some(isAlive), 'its processes to end', 5000);
  });

  test('the brief does not wait for a listing', async () => {
    const briefed = path.join(scratch(), 'briefed');
    const { user, machine, project } = onAMac({
      codex: [{ write: briefed, content: '' }, { read: '$EXCHANGE/changes.diff' }, { report: GO }],
    });
    // A listing by the runner ends only once the agent has its brief, and leaves a mark if that never happens.
    const wait = `for i in $(seq 150); do [ -f ${briefed} ] && break; sleep 0.1; done; [ -f ${briefed} ] || touch waited`;
    machine.write({ 'before-ps': `if grep -q runner.js /proc/$PPID/cmdline; then ${wait}; fi` });
    const { json } = await user.cockpit(project, 'review', '--backend', 'codex', '--json');
    expect(json.recommendation).toBe('ship');
    expect(machine.has('waited')).toBe(false);
  });

  test('a CLI that stays after its last event is ended, and its report stands', async () => {
    const last = `${JSON.stringify({ type: 'result', subtype: 'success', is_error: false, result: GO })}\n`;
    const { user, project } = onAMac({
      claude: [{ read: '$EXCHANGE/changes.diff' }, { stdout: last }, { hang: true }],
    });
    const { json } = await user.cockpit(project, 'review', '--backend', 'claude', '--json');
    expect(json).toMatchObject({ outcome: 'reported', recommendation: 'ship' });
    expect(isAlive(user.launches('claude')[0].pid)).toBe(false);
  });
});
