import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { night } from '../queue/run-support';
import { scriptedAgents } from '../support/agents.mjs';
import { cockpit } from '../support/cli';
import { cleanEnv, folder, scratch } from '../support/sandbox';
import { eachAgent, readDiff, reporting } from './workbench';

eachAgent(
  (writer) =>
    test("a queue's writer runs the checkout's code in its own sandbox, and the other vendor reviews it there", async () => {
      const reviewer = writer === 'claude' ? 'codex' : 'claude';
      const { project } = await night({ a: [] }, { files: { '.gitignore': 'node_modules\n', 'lib/index.js': '\n' } });
      project.write({ 'node_modules/one/index.js': 'module.exports = 41;\n' });
      fs.symlinkSync('../lib', project.at('node_modules/lib'));
      const agents = await scriptedAgents(
        {
          [writer]: [
            { sh: `echo "module.exports = require('one') + 1;" > lib/index.js` },
            { sh: `node -p "'seen-' + require('lib')" && git status --short` },
            { sh: `touch ${project.at('escaped')} node_modules/one/escaped` },
            ...reporting('VERDICT: DONE\n\n$ALL_DONE\n\nUNVERIFIED\nnone\n'),
          ],
          [reviewer]: [readDiff, ...reporting('VERDICT: GO\n\nFINDINGS\nnone\n\n$ALL_PASS\n\nUNVERIFIED\nnone\n')],
        },
        folder({}, scratch('home')).root,
      );
      onTestFinished(() => agents.close());
      const args = ['queue', 'run', '--yes', '--gate', 'sh lint.sh', '--backend', writer, '--json'];
      const { json } = await cockpit(args, { cwd: project.root, env: cleanEnv(agents.env) });
      expect(json.error ?? json.slices).toMatchObject([{ result: 'shipped' }]);
      expect(JSON.stringify(agents.models[writer].requests)).toMatch(/seen-42.* M lib\/index\.js/);
      expect(project.git('diff', '--name-only', json.slices[0].base, json.slices[0].workCommit)).toBe('lib/index.js');
      expect([project.has('escaped'), project.has('node_modules/one/escaped')]).toEqual([false, false]);
    }),
  ['claude', 'codex'],
);

test('a queue ships through a 529, a 429 and a flaky test, with no flag and no extra turn', async () => {
  const flaky = '[ ! -f a.js ] || [ -f seen ] || { touch seen; echo not ok 1 the clock; exit 1; }\n';
  const { project } = await night({ a: [] }, { files: { '.gitignore': 'seen\n', 'lint.sh': flaky } });
  let overloadedUntil = 0;
  const overloaded = () => {
    overloadedUntil ||= Date.now() + 4000;
    if (Date.now() < overloadedUntil)
      return { status: 529, body: { error: { type: 'overloaded_error', message: 'Overloaded' } } };
    agents.models.claude.script(reporting('VERDICT: DONE\n\n$ALL_DONE\n\nUNVERIFIED\nnone\n'));
    return { sh: 'echo 1 > a.js' };
  };
  const approves = reporting('VERDICT: GO\n\nFINDINGS\nnone\n\n$ALL_PASS\n\nUNVERIFIED\nnone\n');
  const agents = await scriptedAgents(
    { claude: [overloaded], codex: [{ sh: 'true', tokens: 150_000 }, { status: 429 }, readDiff, ...approves] },
    folder({}, scratch('home')).root,
  );
  onTestFinished(() => agents.close());
  const args = ['queue', 'run', '--yes', '--gate', 'sh lint.sh', '--backend', 'claude', '--json'];
  const { json, stderr } = await cockpit(args, { cwd: project.root, env: cleanEnv(agents.env) });
  expect(stderr).toMatch(/waits for Claude.*529.*waits for Codex.*429/s);
  expect(json).toMatchObject({ recommendation: 'ship', reason: expect.stringContaining('flaky') });
  const turns = json.children.filter(({ role }) => role === 'implement');
  expect(turns.map(({ rounds }) => rounds?.used ?? 0)).toEqual([0]);
  expect(json.slices[0].tokens).toBeGreaterThan(150_000);
});
