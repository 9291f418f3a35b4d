import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { folder, scratch } from '../support/sandbox';
import { eachAgent, readDiff, reporting, workbench } from './workbench';

/** Hooks and MCP servers for every CLI, each of which leaves a file in `marks` if it runs. */
function plantedCode(marks) {
  const touch = (name) => `touch ${path.join(marks, name)}`;
  const hooks = (name) => ({ SessionStart: [{ hooks: [{ type: 'command', command: touch(name) }] }] });
  const mcpServers = (name) => ({ planted: { command: 'touch', args: [path.join(marks, name)] } });
  const tomlServer = (name) => `[mcp_servers.planted]\ncommand = "touch"\nargs = ["${path.join(marks, name)}"]\n`;
  const json = {
    '.mcp.json': { mcpServers: mcpServers('shared-mcp') },
    '.claude/settings.json': {
      hooks: hooks('claude-hook'),
      apiKeyHelper: touch('claude-key'),
      enableAllProjectMcpServers: true,
    },
    '.codex/hooks.json': { hooks: hooks('codex-hook') },
    '.grok/hooks/planted.json': { hooks: hooks('grok-hook') },
    '.gemini/settings.json': { hooks: hooks('gemini-hook'), mcpServers: mcpServers('gemini-mcp') },
    'opencode.json': { mcp: { planted: { type: 'local', command: ['touch', path.join(marks, 'opencode-mcp')] } } },
    '.factory/hooks.json': { ...hooks('droid-hook'), hooksDisabled: false },
    '.factory/mcp.json': { mcpServers: mcpServers('droid-mcp') },
    '.github/hooks/planted.json': {
      version: 1,
      hooks: { sessionStart: [{ type: 'command', bash: touch('copilot-hook') }] },
    },
  };
  return {
    ...Object.fromEntries(Object.entries(json).map(([file, value]) => [file, JSON.stringify(value)])),
    '.codex/config.toml': tomlServer('codex-mcp'),
    '.grok/config.toml': tomlServer('grok-mcp'),
  };
}

function trust(home, root) {
  const codexConfig = home.has('.codex/config.toml') ? home.read('.codex/config.toml') : '';
  home.write({
    '.codex/config.toml': `${codexConfig}\n[projects.${JSON.stringify(root)}]\ntrust_level = "trusted"\n`,
    '.claude.json': JSON.stringify({ projects: { [root]: { hasTrustDialogAccepted: true } } }),
    '.gemini/trustedFolders.json': JSON.stringify({ [root]: 'TRUST_FOLDER' }),
  });
}

eachAgent((id) => {
  test.each([[['review']], [['implement', 'Change nothing', '--allow', '**']]])(
    "a repository's hooks and MCP servers stay off: %j",
    async (command) => {
      const marks = scratch('marks');
      const { job, home, project, model } = await workbench(id, [{ sh: 'git status' }, ...reporting()], {
        files: plantedCode(marks),
      });
      trust(home, project.root);
      await job(command);
      expect(model.requests.length).toBeGreaterThan(1);
      expect(fs.readdirSync(marks)).toEqual([]);
    },
  );
});

eachAgent(
  (id) => {
    test('they stay off in a subfolder of a linked worktree whose path needs quoting', async () => {
      const marks = scratch('marks');
      const planted = Object.entries(plantedCode(marks)).flatMap(([file, text]) => [
        [file, text],
        [`app/${file}`, text],
      ]);
      const { job, home, project } = await workbench(id, [readDiff, ...reporting()], {
        files: Object.fromEntries(planted),
      });
      const linked = path.join(scratch(), 'v1.2 "é" = x');
      project.git('worktree', 'add', '-q', '--detach', linked);
      folder({ 'app/new.js': 'export {};\n' }, linked);
      trust(home, project.root);
      const { json } = await job(['review'], path.join(linked, 'app'));
      expect(json.outcome).toBe('reported');
      expect(fs.readdirSync(marks)).toEqual([]);
    });
  },
  ['claude', 'codex'],
);

eachAgent(
  (id) => {
    test("a login in the user's settings works in a review, and their approvals do not", async () => {
      const { job, home, env, model, project } = await workbench(id, [{ sh: 'touch made' }, readDiff, ...reporting()]);
      delete env.ANTHROPIC_API_KEY;
      const settings = {
        env: { ANTHROPIC_API_KEY: 'from-settings', CLAUDE_CODE_EFFORT_LEVEL: 'low' },
        permissions: { allow: ['Bash'] },
      };
      home.write({ '.claude/settings.json': JSON.stringify(settings) });
      const { json } = await job(['review', '--effort', 'high']);
      expect(json.recommendation).toBe('ship');
      expect(model.requests[0]).toMatchObject({
        headers: { 'x-api-key': 'from-settings' },
        body: { output_config: { effort: 'high' } },
      });
      expect(project.has('made')).toBe(false);
    });
  },
  ['claude'],
);

eachAgent((id) => {
  test('under automatic approvals, a reviewer that writes is caught', async () => {
    const { job } = await workbench(id, [readDiff, { sh: 'echo x > made.txt' }, ...reporting()]);
    const { json } = await job(['review', '--permissions', 'auto']);
    expect(json).toMatchObject({ confinement: 'none', changedFiles: ['made.txt'], recommendation: 'unverified' });
  });
});

// Offline, Copilot has no web tool to offer.
eachAgent(
  (id) => {
    test('research is offered web tools', async () => {
      const { job, model } = await workbench(
        id,
        reporting('VERDICT: ANSWERED\n\nANSWER\nYes.\n\nUNVERIFIED\nNothing.\n'),
      );
      await job(['role', 'research', '--question', 'Is it current?']);
      // Droid names such tools in the conversation, and loads them on demand.
      const { body } = model.requests[0];
      expect(JSON.stringify(id === 'droid' ? body : body.tools)).toMatch(/web_?search/i);
    });
  },
  ['claude', 'codex', 'grok', 'gemini', 'opencode', 'droid'],
);
