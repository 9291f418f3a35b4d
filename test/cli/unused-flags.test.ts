import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/commands';
import { healthy, NEXT } from '../cockpit/project';
import { json, ROUTES, reviews, shop, write } from '../jobs/writing/support';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { standIn } from '../support/stand-in';

const named = ({ stderr }) => [...stderr.matchAll(/^--(.+) has no effect here\.$/gm)].map(([, name]) => name);

function routed() {
  const user = standIn({ claude: [write('src/a.js'), done()], codex: reviews() });
  user.config(ROUTES);
  return user;
}

describe.skipIf(windows)('nothing is passed over in silence', () => {
  test('every option of "runs" that an action does not use is named', async () => {
    const [project, user] = [shop(), routed()];
    await json(user, project, 'implement', 'Raise a', '--gate', 'true', '--yes');
    const { yes, caller, 'dry-run': refused, ...options } = COMMANDS.find(({ name }) => name === 'runs').options;
    const flags = Object.entries(options).flatMap(([name, { value }]) => (value ? [`--${name}`, 'x'] : `--${name}`));
    for (const action of ['show', 'follow', 'cancel', 'diff'])
      expect(named(await user.cockpit(project, 'runs', action, 'last', ...flags))).toEqual(Object.keys(options));
    expect(named(await user.cockpit(project, 'runs', 'diff', 'last', '--json'))).toEqual(['json']);
    expect(named(await user.cockpit(project, 'runs', '--format', 'sarif'))).toEqual(['format sarif']);
    expect(named(await user.cockpit(project, 'runs', 'show', 'last', '--format', 'markdown'))).toEqual([]);
  }, 60_000);

  test.each([
    ['implement Raise --gate true --tests optional --model m --rounds 1 --dry-run --json', []],
    ['implement Raise --gate true --reviewer codex --host-network --dry-run', ['reviewer', 'host-network']],
    ['role research --question Why --backend codex --allow src --gate true --dry-run', ['allow', 'gate']],
    ['role implement Raise --gate true --tests optional --staged --dry-run', ['staged']],
    ['close --draft --push --override Why', ['push', 'override']],
    ['queue --dry-run', ['dry-run']],
  ])('%s', async (line, unused) => {
    const result = await routed().cockpit(healthy(), ...line.split(' '), '--yes');
    expect([result.code, named(result)]).toEqual([0, unused]);
  });

  test('a prompt that is too large to read is named', async () => {
    const [project, user] = [healthy(), routed()];
    fs.truncateSync(project.at(NEXT), 200 << 20);
    for (const line of ['queue', 'queue run --yes', 'implement --yes']) {
      const { stdout, stderr } = await user.cockpit(project, ...line.split(' '));
      expect(stderr).toMatch(/PHASE-2\.md.*over the limit/);
      expect(stdout + stderr).not.toContain('Nothing is queued');
    }
  }, 60_000);
});
