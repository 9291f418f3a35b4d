import { expect, test } from 'vitest';
import { ROUTES, write } from '../jobs/writing/support';
import { windows } from '../support/platform';
import { builds, night, results, sliceOf } from './run-support';

test.skipIf(windows)(
  'a writer or a reviewer that stalls parks its slice, and the rest goes on',
  { timeout: 180_000 },
  async () => {
    const { user, run, cockpit, subjects } = await night(
      { a: [], b: [], c: [], d: [] },
      { writers: { a: [[write('src/a.js'), { hang: true }], builds('a')] }, reviewers: { c: [[{ hang: true }]] } },
    );
    user.config(`${ROUTES}[cockpit]\ntimeout_seconds = 10\n`);
    const queue = await run();
    expect(results(queue)).toEqual({ a: 'parked', b: 'shipped', c: 'parked', d: 'shipped' });
    expect(subjects(queue.branch).filter((subject) => subject.length === 1)).toEqual(['b', 'd']);
    for (const name of ['a', 'c']) expect(sliceOf(queue, name).reason).toMatch(/deadline|time/);

    await cockpit('runs', 'continue', sliceOf(queue, 'a').runId, '--yes');
    expect(results(await cockpit('runs', 'show', queue.id))).toMatchObject({ a: 'shipped', c: 'parked' });
  },
);
