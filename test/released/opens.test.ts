import { describe, expect, test } from 'vitest';
import { windows } from '../support/platform';
import { RELEASES, scenesOf, thaw } from './support';
import { leaves } from './surface.mjs';

/** Results that have changed on purpose, by release and scene: where each is, and what it is now. */
const CHANGED = {
  // Each worktree dismissed the finding that the other left open, and they now share their dismissals.
  'bc9b42d worktrees': [
    [/\.state$/, 'dismissed'],
    [/^recommendation$/, 'decide'],
  ],
};

const valueAt = (json, at) => at.split('.').reduce((value, key) => value?.[key], json);
const isEmptyObject = (value) => JSON.stringify(value) === '{}';

/** Lists of these keep their length: a later build may add fields, but no run, finding, file or slice. */
const lengths = (json) =>
  leaves(json).flatMap(([at]) =>
    [...at.matchAll(/(?:^|\.)(?:children|findings|changedFiles|slices)(?=\.\d)/g)].map((match) => {
      const list = `${at.slice(0, match.index + match[0].length)}.length`;
      return [list, valueAt(json, list)];
    }),
  );

describe.skipIf(windows).each(RELEASES)('what %s stored', (release) => {
  test.each(scenesOf(release))('%s opens with every fact', async (name) => {
    const { user, printed } = thaw(release, name);
    const [released, today] = [{}, {}];
    for (const { cwd, args, exit, json } of printed) {
      const result = await user.run([...args, '--json'], { cwd });
      const answer = { ...JSON.parse(result.stdout), exit: result.exit };
      for (const [at, value] of [...leaves({ ...json, exit }), ...lengths(json)]) {
        const label = `${args.join(' ')}: ${at}`;
        const changed = CHANGED[`${release} ${name}`]?.find(([place]) => place.test(at))?.[1];
        released[label] = changed ?? (isEmptyObject(value) ? expect.any(Object) : value);
        today[label] = valueAt(answer, at);
      }
    }
    expect(Object.keys(released).length).toBeGreaterThan(10);
    expect(today).toEqual(released);
  });
});
