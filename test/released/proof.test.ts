import { describe, expect, test } from 'vitest';
import { windows } from '../support/platform';
import { workingFiles } from './archive.mjs';
import { APPROVES, BULK_TEST, bulk, inFolder } from './shop.mjs';
import { releasesWith, thaw } from './support';

/** The reviewer calls the finding fixed, so only the proof's test can say otherwise. */
function reviewAgain(user, id) {
  user.script('codex', APPROVES);
  return user.json(['runs', 'again', id]);
}

describe.skipIf(windows).each(releasesWith('proof'))('a proof made with %s', (release) => {
  test('is applied, settles its finding, and is undone', async () => {
    const { user, id } = thaw(release, 'proof');
    const before = workingFiles(user);
    const applied = await user.json(['runs', 'apply', id]);
    for (const [file, content] of Object.entries(inFolder('shop', { ...bulk('>='), ...BULK_TEST })))
      expect(user.read(file)).toBe(content);
    expect(await reviewAgain(user, id)).toMatchObject({ recommendation: 'ship', findings: [] });
    await user.json(['runs', 'undo', applied.id, '--yes']);
    expect(workingFiles(user)).toEqual(before);
  });

  test('has its test run by Review again, whatever the reviewer says', async () => {
    const { user, id } = thaw(release, 'proof');
    user.write(inFolder('shop', bulk('> 1 +')));
    const again = await reviewAgain(user, id);
    expect(again).toMatchObject({ recommendation: 'fix', findings: [{ proof: 'reproduced', state: 'open' }] });
    user.write(inFolder('shop', bulk('>=')));
    expect(await reviewAgain(user, again.id)).toMatchObject({ recommendation: 'ship', findings: [] });
  });
});
