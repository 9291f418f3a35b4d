import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { asks, night, sliceOf } from '../../queue/run-support';
import { windows } from '../../support/platform';
import { done } from '../../support/reports.mjs';
import { scratch } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { check, implement, json, ROUTES, reviews, shop, write } from './support';

/** Gives a user a git that cannot store a snapshot once the disk has filled. */
function disk() {
  const full = path.join(scratch('disk'), 'full');
  const refuses = `case "$GIT_DIR $*" in */snapshots/*write-tree*) echo 'No space left on device' >&2; exit 128;; esac`;
  const mount = ({ env }) => {
    const [own, system] = env.PATH.split(path.delimiter);
    const script = `#!/bin/sh\nif [ -e '${full}' ]; then ${refuses}; fi\nexec '${system}/git' "$@"\n`;
    fs.writeFileSync(path.join(own, 'git'), script, { mode: 0o755 });
  };
  return { mount, fills: write(full, ''), free: () => fs.rmSync(full) };
}

const GATE = ['--gate', 'sh lint.sh'];

describe.skipIf(windows)('a turn whose last snapshot failed', () => {
  async function unmeasured() {
    const { mount, fills, free } = disk();
    const project = shop({ 'lint.sh': 'exit 1\n' });
    const user = standIn({ claude: [], codex: reviews() });
    mount(user);
    user.script('claude', [write('lint.sh', 'true\n'), fills, done()], [write('src/a.js'), done()]);
    user.config(ROUTES);
    const first = await implement(user, project, ...GATE);
    expect(first).toMatchObject({ outcome: 'failed', changedFiles: [] });
    return { user, project, first, free };
  }

  function expectCaught(run) {
    expect(check(run, 'gates-intact')).toMatchObject({ result: 'failed', detail: expect.stringContaining('lint.sh') });
    expect(run.recommendation).not.toBe('ship');
  }

  test('does not move the start of the next, nor does one whose first snapshot failed', async () => {
    const { user, project, free } = await unmeasured();
    expect(await json(user, project, 'runs', 'continue', 'last')).toMatchObject({ outcome: 'failed' });
    free();
    const next = await json(user, project, 'runs', 'continue', 'last');
    expect(next.changedFiles).toEqual(['lint.sh', 'src/a.js']);
    expectCaught(next);
    await json(user, project, 'runs', 'undo', next.id, '--yes');
    expect(project.git('status', '--porcelain')).toBe('');
  }, 60_000);

  test('leaves its hook and its commit for the next to answer for', async () => {
    const { mount, fills, free } = disk();
    const project = shop();
    const user = standIn({ claude: [] });
    mount(user);
    const meddles = [write('.git/hooks/pre-push', 'true\n'), { sh: 'git commit -q --allow-empty -m mine' }];
    user.script('claude', [...meddles, fills, done()], [write('src/a.js'), done()]);
    await implement(user, project, '--gate', 'true');
    free();
    const next = await json(user, project, 'runs', 'continue', 'last');
    expect(next.unstated).toEqual([{ path: '.git/hooks/pre-push', kind: 'guarded' }]);
    expect(check(next, 'no-commit').result).toBe('failed');
  }, 60_000);

  test('is answered for by a new run that builds on it', async () => {
    const { user, project, free } = await unmeasured();
    free();
    const next = await implement(user, project, ...GATE);
    expect(next.changedFiles).toEqual(['src/a.js']);
    expectCaught(next);
  }, 60_000);

  test('does not move the start of the next in a queue', async () => {
    const { mount, fills, free } = disk();
    const writers = { a: [asks, [write('lint.sh', 'true\n'), fills, done()], [write('src/a.js', 'BROKEN\n'), done()]] };
    const { run, cockpit, user } = await night({ a: [] }, { writers });
    mount(user);
    const goOn = (queue) => cockpit('runs', 'continue', sliceOf(queue, 'a').runId, '--message', 'Go on');
    const failed = await goOn(await run('--rounds', '0'));
    expect(await cockpit('runs', 'show', sliceOf(failed, 'a').runId)).toMatchObject({ outcome: 'failed' });
    free();
    const slice = sliceOf(await goOn(failed), 'a');
    expect(slice.result).not.toBe('shipped');
    const last = await cockpit('runs', 'show', slice.runId);
    expect(last.changedFiles).toEqual(['lint.sh', 'src/a.js']);
    expectCaught(last);
  }, 120_000);
});
