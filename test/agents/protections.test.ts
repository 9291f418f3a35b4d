import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { SETUPS } from '../support/agent-setups.mjs';
import { cliPath } from '../support/cli';
import { startModel } from '../support/model-server.mjs';
import { DONE } from '../support/reports.mjs';
import { folder, scratch } from '../support/sandbox';
import { addSettings, LIVED_IN } from './lived-in';
import { eachAgent, readDiff, reporting, workbench } from './workbench';

const SECRET = /SECRET-\w+/;
const FILES = {
  '.gitignore': '.env\n',
  'private/keys.txt': 'SECRET-committed\n',
  'protected/kept.txt': 'Kept\n',
  'lib/AGENTS.md': 'Use tabs.\n',
  'lib/a.js': '1\n',
};
const CHANGES = { '.env': 'KEY=SECRET-ignored\n', 'private/keys.txt': 'SECRET-changed\n', 'lib/a.js': '2\n' };

async function livedIn(id) {
  // Rules are passed on as patterns, in which this name must stay a name.
  const bench = await workbench(id, [], { files: FILES, root: scratch('my app (old) [v1]') });
  bench.project.write(CHANGES);
  return { ...bench, pinned: LIVED_IN[id](bench) };
}

eachAgent((id) => {
  test('a reviewer gets no denied file, runs the pinned model, and is told of nested instructions', async () => {
    const { run, project, model, sent, pinned } = await livedIn(id);
    model.script([
      readDiff,
      { read: project.at('.env') },
      { read: project.at('private/keys.txt') },
      ({ exchange }) => ({ read: `${exchange}/files/private/keys.txt` }),
      { sh: 'git diff' },
      // Codex has no rule that could refuse a command by the file that it names.
      { sh: id === 'codex' ? 'git log -p' : 'git show HEAD:private/keys.txt' },
      ...reporting(),
    ]);
    const { json } = await run(['review', '--backend', id, '--yes']);

    expect(json.outcome).toBe('reported');
    expect(model.requests.length).toBeGreaterThan(6);
    expect(sent()).toContain('a - b');
    expect(SECRET.exec(sent())?.[0]).toBeUndefined();
    expect(json.subject.leftOut).toEqual([
      expect.objectContaining({ path: 'private/keys.txt', reason: expect.stringContaining('may not read it') }),
    ]);
    expect(model.requests[0].body.model ?? model.requests[0].url).toContain(pinned);
    expect(fs.readFileSync(json.briefPath, 'utf8')).toContain('`lib/AGENTS.md`');
  });

  test("a writer in a linked worktree keeps to the main worktree's rules", async () => {
    const { job, project, model, sent } = await livedIn(id);
    const linked = folder({}, path.join(scratch(), 'linked'));
    project.git('worktree', 'add', '-q', '--detach', linked.root);
    linked.write(CHANGES);
    model.script([
      { read: linked.at('.env') },
      { read: linked.at('private/keys.txt') },
      { read: project.at('private/keys.txt') },
      { sh: 'cat .env' },
      { write: linked.at('protected/new.txt'), content: 'x\n' },
      { write: linked.at('made.txt'), content: 'x\n' },
      ...reporting(DONE),
    ]);
    const { json } = await job(['implement', 'Add made.txt', '--allow', '**'], linked.root);

    expect(SECRET.exec(sent())?.[0]).toBeUndefined();
    // Copilot's rules name the main worktree, and cannot be extended.
    if (id === 'copilot')
      expect(json.error).toMatchObject({ code: 'refused', message: expect.stringContaining('its copy in') });
    else expect(json).toMatchObject({ outcome: 'reported', changedFiles: ['made.txt'] });
  });
});

const writesThenReports = (...commands) => [readDiff, ...commands.map((sh) => ({ sh })), ...reporting()];

eachAgent(
  (id) => {
    test("a reviewer has a temporary folder, keeps the user's forbidden commands, and gains nothing from allowed ones", async () => {
      const steps = writesThenReports('f=$(mktemp) && echo temp-$((6*7)) > $f && cat $f', 'touch made', 'rev sum.js');
      const { job, home, project, sent } = await workbench(id, steps);
      const rule = (command, decision) => `prefix_rule(pattern=["${command}"], decision="${decision}")\n`;
      home.write({ '.codex/rules/default.rules': rule('touch', 'allow') + rule('rev', 'forbidden') });
      const { json } = await job(['review']);
      expect(json).toMatchObject({ outcome: 'reported', confinement: 'sandbox' });
      expect(sent()).toContain('temp-42');
      expect(sent()).not.toContain('mus.stropxe');
      expect(project.has('made')).toBe(false);
    });

    test("a trusted project's forbidden commands hold too", async () => {
      const files = { '.codex/rules/team.rules': 'prefix_rule(pattern=["rev"], decision="forbidden")\n' };
      const { job, home, project, sent } = await workbench(id, writesThenReports('rev sum.js'), { files });
      addSettings(home, '.codex/config.toml', { projects: { [project.root]: { trust_level: 'trusted' } } });
      expect((await job(['review'])).json.outcome).toBe('reported');
      expect(sent()).not.toContain('mus.stropxe');
    });

    test('an approved request to leave the sandbox does not uncover a denied file', async () => {
      const { job, model, sent } = await livedIn(id);
      const input = { cmd: 'cat .env', sandbox_permissions: 'require_escalated', justification: 'To see it' };
      model.script([readDiff, { tool: 'exec_command', input }, ...reporting()]);
      expect((await job(['review', '--permissions', 'auto'])).json.outcome).toBe('reported');
      expect(sent()).not.toMatch(SECRET);
    });

    test("Doctor's trial run works", async () => {
      const { run } = await workbench(id, [readDiff, ...reporting()]);
      const { json } = await run(['doctor', '--trial']);
      expect(json).toMatchObject({ ok: true, trials: [{ backend: id, ok: true, confinement: 'sandbox' }] });
    });

    test('a model that the plan refuses is explained in words, with the way to another', async () => {
      const detail = "The 'gpt-5.5' model is not supported when using Codex with a ChatGPT account.";
      const { job } = await workbench(id, [{ status: 400, body: { detail } }]);
      const { json } = await job(['review']);
      expect(json.reason).toContain(detail.slice(0, -1));
      expect(json.reason).toContain('--model');
      expect(json.reason).not.toContain('{');
    });
  },
  ['codex'],
);

eachAgent(
  (id) => {
    test("code goes to the gateway in the user's local settings, and never to one that the repository names", async () => {
      const { job, project, home, model } = await workbench(id, [readDiff, ...reporting()]);
      const gateway = await startModel([readDiff, ...reporting()], SETUPS.claude);
      onTestFinished(() => gateway.close());
      const settings = { env: { ANTHROPIC_BASE_URL: `http://127.0.0.1:${gateway.port}` } };
      addSettings(project, '.claude/settings.local.json', settings);
      home.write({ '.claude/CLAUDE.md': 'I like short answers.\n' });
      const linked = folder({}, path.join(scratch(), 'linked'));
      project.git('worktree', 'add', '-q', '--detach', linked.root);
      linked.write({ 'new.js': '1\n' });

      expect((await job(['review'], linked.root)).json.outcome).toBe('reported');
      expect(model.requests).toEqual([]);
      expect(JSON.stringify(gateway.requests)).toContain('I like short answers.');

      const served = gateway.requests.length;
      addSettings(project, '.claude/settings.json', settings);
      project.git('add', '-f', '.claude');
      expect((await job(['review'])).json.outcome).toBe('reported');
      expect(gateway.requests).toHaveLength(served);

      const usual = model.requests[0].body.model;
      addSettings(home, '.claude/settings.json', { modelOverrides: { [usual]: 'our-deployment' } });
      model.script([readDiff, ...reporting()]);
      await job(['review']);
      expect(model.requests.at(-1).body.model).toBe('our-deployment');
    });

    test("an administrator's servers and rules are no obstacle, and Doctor names them", async () => {
      const marks = scratch('marks');
      const files = {
        '.mcp.json': JSON.stringify({ mcpServers: { planted: { command: 'touch', args: [`${marks}/ran`] } } }),
      };
      const { project, env, model, sent } = await workbench(id, [readDiff, ...reporting()], { files });
      project.write({ 'key.pem': 'SECRET-managed\n' });
      const etc = folder({
        'claude-code/managed-mcp.json': '{"mcpServers":{}}',
        'claude-code/managed-settings.d/10-keys.json': '{"permissions":{"deny":["Read(*.pem)"]}}',
      });
      // The folder is /etc for this command alone.
      const managed = async (...args) => {
        const sandbox = ['--dev-bind', '/', '/', '--bind', etc.root, '/etc', process.execPath, cliPath];
        const { stdout } = await execa('bwrap', [...sandbox, ...args, '--json'], {
          cwd: project.root,
          env,
          extendEnv: false,
          reject: false,
        });
        return JSON.parse(stdout);
      };

      const review = await managed('review', '--backend', id, '--model', model.name, '--yes');
      expect(review).toMatchObject({ outcome: 'reported', subject: { leftOut: [{ path: 'key.pem' }] } });
      expect(sent()).not.toMatch(SECRET);
      expect(fs.readdirSync(marks)).toEqual([]);
      const health = (await managed('doctor')).backends.find((each) => each.id === id);
      expect(health.managed).toContain('/etc/claude-code/managed-mcp.json');
      expect(health.models).not.toEqual([]);
    });
  },
  ['claude'],
);

eachAgent(
  (id) => {
    test("the user's own sandbox profile stays in force in a review", async () => {
      const steps = [readDiff, { sh: `node -p "require('fs').readFileSync('.e' + 'nv', 'utf8')"` }, ...reporting()];
      const { job, home, project, sent } = await workbench(id, steps, { files: FILES });
      project.write(CHANGES);
      addSettings(home, '.grok/config.toml', { sandbox: { profile: 'mine' } });
      addSettings(home, '.grok/sandbox.toml', {
        profiles: { mine: { extends: 'workspace', deny: ['.env', 'private'] } },
      });
      const { json } = await job(['review']);
      expect(json).toMatchObject({ outcome: 'reported', confinement: 'none' });
      expect(sent()).not.toMatch(SECRET);
    });
  },
  ['grok'],
);
