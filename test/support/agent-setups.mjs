// For each real CLI: the files (under its home) and variables that point it at a scripted model, the model name to
// ask it for, and how the portable steps become calls of its own tools.
import path from 'node:path';

export const shellWord = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

const toolNames = ({ body }) => (body.tools ?? []).map((tool) => tool.function?.name ?? tool.name);
const hasNoTools = (request) => toolNames(request).length === 0;

/** Most Codex models are offered one JavaScript tool, through which they call the others. */
function codexCall(name, input, { tools }) {
  return tools?.some((tool) => tool.name === name)
    ? [name, input]
    : ['exec', `text(await tools.${name}(${JSON.stringify(input)}))`];
}

function addFilePatch(file, content) {
  const lines = content.replace(/\n$/, '').split('\n');
  return ['*** Begin Patch', `*** Add File: ${file}`, ...lines.map((line) => `+${line}`), '*** End Patch'].join('\n');
}

export const SETUPS = {
  claude: {
    model: 'sonnet',
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '1',
      DISABLE_AUTOUPDATER: '1',
    }),
    isSide: hasNoTools,
    tools: {
      sh: (command) => ['Bash', { command }],
      read: (file_path) => ['Read', { file_path }],
      write: (file_path, { content }) => ['Write', { file_path, content }],
    },
  },
  codex: {
    model: 'gpt-5.5',
    env: () => ({ SCRIPTED_MODEL_KEY: 'dummy' }),
    files: (url) => ({
      '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_MODEL_KEY"
request_max_retries = 0
stream_max_retries = 1
`,
    }),
    isSide: ({ headers }) => headers['x-openai-subagent'] === 'guardian',
    sideText: '{"outcome":"allow"}',
    tools: {
      sh: (cmd, { body }) => codexCall('exec_command', { cmd }, body),
      read: (file, { body }) => codexCall('exec_command', { cmd: `cat ${shellWord(file)}` }, body),
      write: (file, { content, body }) => codexCall('apply_patch', addFilePatch(file, content), body),
    },
  },
  grok: {
    model: 'scripted',
    env: () => ({ GROK_TELEMETRY_ENABLED: '0', GROK_DISABLE_AUTOUPDATER: '1' }),
    files: (url) => ({
      '.grok/config.toml': ['scripted', 'grok-4.6']
        .map(
          (model) => `[model."${model}"]
model = "${model}"
base_url = "${url}/v1"
api_backend = "chat_completions"
api_key = "dummy"
supports_reasoning_effort = true
context_window = 200000
`,
        )
        .join('\n'),
    }),
    isSide: (request) => !toolNames(request).includes('read_file') || /^xai-/.test(request.headers['x-grok-req-id']),
    // It also stands for a summary of the conversation, which must not be short.
    sideText: JSON.stringify({ thinking: 'Scripted. '.repeat(200), shouldBlock: false, reason: 'Scripted' }),
    tools: {
      sh: (command) => ['run_terminal_command', { command, description: 'Run it' }],
      read: (target_file) => ['read_file', { target_file }],
      write: (file_path, { content }) => ['write', { file_path, content }],
    },
  },
  gemini: {
    model: 'gemini-2.5-pro',
    env: (url) => ({ GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: url }),
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, maxAttempts: 1 },
        model: { name: 'gemini-2.5-pro' },
      }),
    }),
    isSide: hasNoTools,
    tools: {
      sh: (command) => ['run_shell_command', { command }],
      read: (file_path) => ['read_file', { file_path }],
      write: (file_path, { content }) => ['write_file', { file_path, content }],
    },
  },
  opencode: {
    model: 'local/scripted',
    env: () => ({
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      npm_config_offline: 'true',
    }),
    files: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        share: 'disabled',
        model: 'local/scripted',
        enabled_providers: ['local'],
        provider: {
          local: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
            models: {
              scripted: {
                reasoning: true,
                limit: { context: 200_000, output: 8000 },
                modalities: { input: ['text', 'image'], output: ['text'] },
              },
            },
          },
        },
      }),
    }),
    isSide: hasNoTools,
    tools: {
      sh: (command) => ['bash', { command, description: 'Run it' }],
      read: (filePath) => ['read', { filePath }],
      write: (filePath, { content }) => ['write', { filePath, content }],
    },
  },
  droid: {
    model: 'custom:scripted',
    // It has no switch for its telemetry.
    offline: true,
    env: () => ({ FACTORY_DROID_AUTO_UPDATE_ENABLED: 'false' }),
    files: (url) => ({
      '.factory/settings.json': JSON.stringify({
        cloudSessionSync: false,
        customModels: [
          {
            model: 'scripted',
            displayName: 'scripted',
            baseUrl: `${url}/v1`,
            apiKey: 'dummy',
            provider: 'generic-chat-completion-api',
            noImageSupport: false,
          },
        ],
      }),
    }),
    isSide: hasNoTools,
    tools: {
      sh: (command) => ['Execute', { command, summary: 'Run it', riskLevel: 'low', riskLevelReason: 'Scripted' }],
      read: (file_path) => ['Read', { file_path }],
      write: (file_path, { content }) => ['Create', { file_path, content }],
    },
  },
  copilot: {
    model: 'scripted',
    env: (url) => ({
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: 'dummy',
      COPILOT_MODEL: 'scripted',
      // It unpacks itself on first use, so every test home shares one copy.
      COPILOT_CACHE_HOME: path.resolve(import.meta.dirname, '../.cache/copilot'),
    }),
    isSide: hasNoTools,
    tools: {
      sh: (command) => ['bash', { command, description: 'Run it' }],
      read: (file) => ['view', { path: file }],
      write: (file, { content }) => ['create', { path: file, file_text: content }],
    },
  },
};
