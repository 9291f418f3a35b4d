import { beforeAll, describe, expect, test } from 'vitest';
import { windows } from '../support/platform';
import { RELEASES, scenesOf, thaw } from './support';
import { leaves } from './surface.mjs';

/** Sentences that a build composes as it prints. Everything else is a fact. */
const WORDING = /^(children\.\d+\.)*(reason|judgeNote)$|^check\.findings\.\d+\.(message|fix)$/;

/** Results that have changed on purpose, by scene: where each is, and what it is now. */
const CHANGED = {
  // Gates that pass are no reason to commit while an audit objects.
  'audit-and-verify': [
    [/^children\.0\.reason$/, 'Every gate passed. That speaks of the gates alone, and is no review.'],
  ],
  // Each worktree dismissed the finding that the other left open, and they now share their dismissals.
  worktrees: [
    [/\.state$/, 'dismissed'],
    [/^recommendation$/, 'decide'],
    [/^reason$/, 'Your call: the reviewer objects, but 1, 2 are dismissed.'],
  ],
};

const valueAt = (json, at) => at.split('.').reduce((value, key) => value?.[key], json);
const isEmptyObject = (value) => JSON.stringify(value) === '{}';

/** Lists of these keep their length: a later build may add fields, but no run, finding or file. */
const lengths = (json) =>
  leaves(json).flatMap(([at]) =>
    [...at.matchAll(/(?:^|\.)(?:children|findings|changedFiles|gates)(?=\.\d)/g)].map((match) => {
      const list = `${at.slice(0, match.index + match[0].length)}.length`;
      return [list, valueAt(json, list)];
    }),
  );

describe.skipIf(windows).each(RELEASES)('what %s stored', (release) => {
  describe.each(scenesOf(release))('%s', (name) => {
    const [facts, wording] = [0, 1].map(() => ({ released: {}, today: {} }));

    beforeAll(async () => {
      const { user, printed } = thaw(release, name);
      for (const { cwd, args, exit, json } of printed) {
        const result = await user.run([...args, '--json'], { cwd });
        const today = { ...JSON.parse(result.stdout), exit: result.exit };
        for (const [at, value] of [...leaves({ ...json, exit }), ...lengths(json)]) {
          const [kind, label] = [WORDING.test(at) ? wording : facts, `${args.join(' ')}: ${at}`];
          const changed = CHANGED[name]?.find(([place]) => place.test(at))?.[1];
          kind.released[label] = changed ?? (isEmptyObject(value) ? expect.any(Object) : value);
          kind.today[label] = valueAt(today, at);
        }
      }
    });

    test('opens with every fact', () => {
      expect(Object.keys(facts.released).length).toBeGreaterThan(10);
      expect(facts.today).toEqual(facts.released);
    });

    test('is worded as it was', () => {
      expect(wording.today).toEqual(wording.released);
    });
  });
});
