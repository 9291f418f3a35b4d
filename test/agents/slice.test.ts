import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { healthy, NEXT } from '../cockpit/project';
import { scriptedAgents, whyUnavailable } from '../support/agents.mjs';
import { reports } from '../support/answers.mjs';
import { cockpit } from '../support/cli';
import { cleanEnv, folder, scratch } from '../support/sandbox';

const WORK = {
  'src/total.js': 'exports.total = (payments) => Math.round(payments.reduce((sum, each) => sum + each, 0));\n',
  'test/total.test.js': "require('node:assert').equal(require('../src/total.js').total([0.5, 1]), 2);\n",
};

const audits = [
  ({ exchange }) => ({ read: `${exchange}/changes.diff` }),
  ...reports('VERDICT: GO\n\nFINDINGS\nnone\n\n$ALL_PASS\n\n$ALL_FIXED'),
];

async function userOf(project, scripts) {
  const home = scratch('home');
  const agents = await scriptedAgents(scripts, home);
  onTestFinished(() => agents.close());
  folder(
    { 'config.toml': '[defaults]\nimplement = "codex"\naudit = "claude"\n' },
    path.join(home, '.config/harness-subagent'),
  );
  const env = cleanEnv(agents.env);
  return async (...args) => (await cockpit([...args, '--json'], { cwd: project.root, env })).json;
}

async function expectClosed(project, run) {
  const { logFile } = await run('close', '--yes');
  expect(project.read(logFile)).toMatch(/node --test passed[\s\S]*GO from claude; recommendation: ship/);
  expect(project.read(NEXT)).toContain('status: shipped');
  expect(project.git('show', 'HEAD:src/total.js')).toContain('Math.round');
  expect(project.git('status', '--porcelain')).toBe('');
  expect((await run('check')).ok).toBe(true);
}

describe.skipIf(whyUnavailable('claude') ?? whyUnavailable('codex'))('a queued prompt, to a closed session', () => {
  test('Codex writes, the gates pass and Claude audits', async () => {
    const project = healthy();
    const codex = [
      ...Object.entries(WORK).map(([file, content]) => ({ write: project.at(file), content })),
      ...reports('VERDICT: DONE\n\nDONE\n- `src/total.js`: rounds\n- `test/total.test.js`: half a cent\n\n$ALL_DONE'),
    ];
    const run = await userOf(project, { codex, claude: audits });
    expect(await run('implement', '--trust-gates', '--yes')).toMatchObject({
      backend: 'codex',
      recommendation: 'ship',
      changedFiles: Object.keys(WORK),
      gates: [{ command: 'node --test', result: 'passed' }],
      children: [{ role: 'audit', backend: 'claude', recommendation: 'ship' }],
    });
    await expectClosed(project, run);
  });

  test('the work is done by hand', async () => {
    const project = healthy();
    project.write(WORK);
    const run = await userOf(project, { claude: audits });
    expect((await run('verify', '--trust-gates')).recommendation).toBe('ship');
    expect((await run('close', '--yes')).error.message).toContain('An audit is due');
    expect((await run('audit')).recommendation).toBe('ship');
    await expectClosed(project, run);
  });
});
