import { expect, test } from 'vitest';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { standIn } from '../support/stand-in';
import { implement, shop, write } from './writing/support';

test.skipIf(windows)("started from a git hook, an agent's and a gate's git work in their own folder", async () => {
  const [project, hooked] = [shop(), shop()];
  const exported = {
    GIT_DIR: hooked.at('.git'),
    GIT_WORK_TREE: hooked.root,
    GIT_INDEX_FILE: hooked.at('.git/index'),
    GIT_LITERAL_PATHSPECS: '1',
  };
  const ssh = { GIT_SSH_COMMAND: 'ssh -4' };
  const user = standIn({ claude: [write('src/a.js'), done()] }, { ...exported, ...ssh });
  const run = await implement(user, project, '--gate', "git diff --name-only -- '*.js' | grep src/a.js");
  expect(run.gates).toMatchObject([{ result: 'passed' }]);
  const [{ env }] = user.launches('claude');
  expect(env).toMatchObject(ssh);
  expect(Object.keys(env).filter((name) => name in exported)).toEqual([]);
});
