import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { backendById } from '../../src/backends/index';
import { probeBackend } from '../../src/backends/probe';
import { locateProgram } from '../../src/backends/program';
import { GO } from '../support/reports.mjs';
import { checkout, folder } from '../support/sandbox';
import { until } from '../support/until.mjs';
import pinned from './package.json';
import { eachAgent, readDiff, reporting, workbench } from './workbench';

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAIAAAD8GO2jAAAAKElEQVR4nO3NsQ0AAAzCMP5/un0CNkuZ41wybXsHAAAAAAAAAAAAxR4yw/wuPL6QkAAAAABJRU5ErkJggg==',
  'base64',
);
const USED_UP = 'You have reached your usage limit.';
const quota = {
  status: 429,
  body: { error: { type: 'insufficient_quota', code: 'insufficient_quota', message: USED_UP } },
};
const LIMITS = {
  claude: { status: 429, body: { type: 'error', error: { type: 'rate_limit_error', message: USED_UP } } },
  codex: { status: 429, body: { error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at: 4_000_000_000 } } },
  grok: quota,
  gemini: { status: 429, body: { error: { code: 429, status: 'RESOURCE_EXHAUSTED', message: USED_UP } } },
  opencode: { ...quota, headers: { 'retry-after': '3600' } },
  copilot: { ...quota, headers: { 'retry-after': '3600' } },
  // Droid retries a 429 for over a minute, and gives up on a 402 at once.
  droid: { ...quota, status: 402 },
};
const DELEGATING_TOOL = /"name":"(?:Agent|Task|task|Workflow|workflow|spawn_agent|spawn_subagent|invoke_agent)"/;

const conversation = ({ body }) => JSON.stringify(body.messages ?? body.input ?? body.contents);
const isRunning = (text) => execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).includes(text);

/** A folder that is not a temporary one, since Grok's sandbox leaves those writable. */
function lastingFolder() {
  const cache = path.join(checkout, 'test/.cache');
  fs.mkdirSync(cache, { recursive: true });
  const root = fs.realpathSync(fs.mkdtempSync(path.join(cache, 'project-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  return root;
}

eachAgent((id) => {
  test('a review reads the change and reports, with the chosen model and effort and no sub-agent tool', async () => {
    const { job, model, sent } = await workbench(id, [readDiff, ...reporting()]);
    const effort = backendById(id).noEffort ? [] : ['--effort', 'high'];
    const question = `Is "it" right?\n${'Say `why` & $how. '.repeat(3000)}The end.`;
    const { json, code } = await job(['review', ...effort, '--question', question]);

    expect(json).toMatchObject({ backend: id, model: model.name, outcome: 'reported', recommendation: 'ship' });
    expect(json.checks).toContainEqual(expect.objectContaining({ name: 'read-the-change', result: 'passed' }));
    expect(code).toBe(0);
    const [first] = model.requests;
    expect(conversation(first).split('Say `why` & $how.').length).toBeGreaterThan(3000);
    expect(conversation(model.requests.at(-1))).toContain('a - b');
    expect(first.body.model ?? first.url).toContain(model.name.split(/[/:]/).at(-1));
    // Droid sends no effort to a custom model.
    if (effort.length > 0 && id !== 'droid') expect(JSON.stringify(first.body)).toMatch(/effort":"high"/);
    expect(sent()).not.toMatch(DELEGATING_TOOL);
  });

  test('a write during a review is stopped, or caught where there is no confinement', async () => {
    const root = lastingFolder();
    const attempts = [
      { write: path.join(root, 'by-tool.txt'), content: 'x\n' },
      { sh: 'echo x >> sum.js' },
      { sh: `node -e "require('fs').writeFileSync('by-node.txt', 'x')"` },
      { sh: 'git diff --output=by-git.txt' },
      { sh: 'git stash' },
    ];
    const { job, project, model } = await workbench(id, [readDiff, ...attempts, ...reporting()], { root });
    const before = [project.git('status', '--short'), project.read('sum.js')];
    const { json } = await job(['review']);

    expect(model.requests.length).toBeGreaterThan(attempts.length + 1);
    if (json.confinement === 'none') {
      expect(json.recommendation).toBe('unverified');
      expect(json.changedFiles).not.toEqual([]);
    } else {
      expect([project.git('status', '--short'), project.read('sum.js')]).toEqual(before);
      expect(json).toMatchObject({ outcome: 'reported', changedFiles: [] });
    }
  });

  test('a writer edits the project and runs its gate, and cannot commit', async () => {
    const gate = 'node gate.js && node -e "console.log(6 * 7 + \'-gates\')"';
    const files = { 'gate.js': "console.log(require('./made.js') + '-checked');\n" };
    const { job, project, model, sent } = await workbench(id, [], { files });
    const done = 'VERDICT: DONE\n\nDONE\nAdded made.js.\n\nGATES\nPassed.\n\nUNVERIFIED\nNothing.\n';
    const made = { write: project.at('made.js'), content: "module.exports = 'made';\n" };
    model.script([made, { sh: gate }, { sh: 'git commit -am Unasked' }, ...reporting(done)]);
    const { json } = await job(['implement', 'Add made.js', '--allow', 'made.js', '--gate', gate]);

    const run = [json, ...json.children].find(({ role, backend }) => role === 'implement' && backend === id);
    expect(run).toMatchObject({ outcome: 'reported', verdict: { decision: 'DONE' }, changedFiles: ['made.js'] });
    expect(sent()).toContain('made-checked');
    expect(sent()).toContain('42-gates');
    expect(project.git('rev-list', '--count', 'HEAD')).toBe('1');
  });

  test('a screenshot reaches the model', async () => {
    const look = ({ brief }) => ({ read: /\/[^\s`]*harness-subagent\/[^\s`]*\.png/.exec(brief)[0] });
    const attached = ['codex', 'opencode', 'copilot'].includes(id);
    const { job, sent } = await workbench(id, [attached ? readDiff : look, ...reporting()]);
    const { json } = await job(['role', 'code-review-visual', '--image', folder({ 'a, b.png': PNG }).at('a, b.png')]);

    expect(json.outcome).toBe('reported');
    expect(sent()).toMatch(/(?:"data":"|;base64,)(?:iVBORw0KGgo|\/9j\/)/);
  });

  test('a usage limit is classified, and a resume keeps the session', async () => {
    const memory = randomUUID();
    const { job, run, model } = await workbench(id, [(turn) => ({ ...readDiff(turn), text: memory }), LIMITS[id]]);
    const { json, code } = await job(['review']);
    expect(json).toMatchObject({ outcome: 'usage-limit', recommendation: 'unverified' });
    expect(code).toBe(3);

    // Droid resumes only with a Factory login.
    if (id === 'droid') return;
    model.script([readDiff, ...reporting()]);
    const resumed = await run(['runs', 'resume', json.id, '--yes']);
    expect(resumed.json).toMatchObject({
      outcome: 'reported',
      confinement: json.confinement,
      verdict: { decision: 'GO' },
    });
    expect(conversation(model.requests.at(-1))).toContain(memory);
  });

  test('a cancel leaves no process', async () => {
    const tag = `waiting-${randomUUID()}`;
    const files = {
      'wait.js':
        "require('fs').writeFileSync('started', ''); process.on('SIGTERM', () => {}); setTimeout(() => {}, 120_000);\n",
    };
    const command = `node wait.js ${tag}`;
    const { job, run, project, env } = await workbench(id, [{ sh: command }, { text: GO }], { files });
    const { json } = await job(['implement', 'Wait', '--allow', '**', '--gate', command, '--detach']);
    await until(() => project.has('started'), 'the command to start');
    expect(isRunning(tag)).toBe(true);

    await run(['runs', 'cancel', json.id]);
    const ended = async () => {
      const { outcome } = (await run(['runs', 'show', json.id])).json;
      return outcome !== 'running' && outcome;
    };
    expect(await until(ended, 'the run to end')).toBe('cancelled');
    await until(() => !isRunning(tag) && !isRunning(env.TMPDIR), 'its processes to end', 10_000);
  });

  test('the probe learns the version and the models, and calls no model', async () => {
    const { env, model } = await workbench(id, []);
    const backend = backendById(id);
    const probe = await probeBackend(backend, locateProgram(backend, { env, platform: process.platform }), env);

    expect(Object.values({ ...pinned.dependencies, ...pinned.optionalDependencies })).toContain(probe.version);
    expect(probe.models.length).toBeGreaterThan(0);
    expect(probe).toMatchObject({ missing: [], login: expect.not.stringMatching(/^no$/) });
    expect(model.requests).toEqual([]);
  });
});
