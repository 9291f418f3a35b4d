import { parse, stringify } from 'smol-toml';

/** Adds settings to a CLI's file, in the format that its name says. */
export function addSettings(folder, file, settings) {
  const toml = file.endsWith('.toml');
  const before = folder.has(file) ? (toml ? parse : JSON.parse)(folder.read(file)) : {};
  folder.write({ [file]: (toml ? stringify : JSON.stringify)({ ...before, ...settings }) });
}

/**
 * How a user of each CLI denies `.env` and `private/`, keeps `protected/` from being written, and pins a model.
 * Where a CLI has project settings, the rules are in an untracked file of the project.
 */
export const LIVED_IN = {
  claude({ home, project }) {
    const deny = ['Read(./.env)', 'Read(/private/**)', 'Edit(./protected/**)'];
    addSettings(project, '.claude/settings.local.json', { permissions: { deny } });
    addSettings(home, '.claude/settings.json', { model: 'haiku', permissions: { allow: ['Bash', 'Read'] } });
    return 'haiku';
  },
  codex({ home }) {
    const workspace = { '**/.env': 'deny', private: 'deny', protected: 'read' };
    addSettings(home, '.codex/config.toml', {
      model: 'gpt-5.5',
      default_permissions: 'mine',
      permissions: { mine: { extends: ':workspace', filesystem: { ':workspace_roots': workspace } } },
    });
    return 'gpt-5.5';
  },
  grok({ home, project }) {
    const deny = ['Read(**/.env)', 'Read(private/**)', 'Edit(protected/**)'];
    addSettings(project, '.grok/config.toml', { permission: { deny } });
    addSettings(home, '.grok/config.toml', { models: { default: 'scripted' } });
    return 'scripted';
  },
  gemini({ home, project }) {
    const deny = (toolName, argsPattern) => ({ toolName, argsPattern, decision: 'deny', priority: 100 });
    const rule = [deny('read_file', '\\.env"'), deny(['write_file', 'replace'], 'protected/')];
    addSettings(home, '.gemini/policies/mine.toml', { rule });
    project.write({ '.geminiignore': '# Ours\r\nprivate/\r\n' });
    return 'gemini-2.5-pro';
  },
  // It asks about `.env` by itself.
  opencode({ home, project }) {
    addSettings(project, 'opencode.json', { permission: { read: { 'private/*': 'deny' } } });
    home.write({
      '.config/opencode/opencode.jsonc': '// Mine\n{ "permission": { "edit": { "protected/*": "deny" } }, }',
    });
    return 'scripted';
  },
  droid({ home, project }) {
    const filesystem = { denyRead: ['.env', 'private'], denyWrite: ['protected'] };
    addSettings(project, '.factory/settings.local.json', { sandbox: { enabled: true, filesystem } });
    addSettings(home, '.factory/settings.json', { sessionDefaultSettings: { model: 'custom:scripted' } });
    return 'scripted';
  },
  copilot({ home, project }) {
    const filesystem = { deniedPaths: ['.env', 'private', 'protected'].map(project.at) };
    addSettings(home, '.copilot/settings.json', { sandbox: { enabled: true, userPolicy: { filesystem } } });
    return 'scripted';
  },
};
