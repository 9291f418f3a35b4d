import type { AgentEvent } from '../model/agent';
import { type Fields, fieldsOf, listOf, parseJson, stringOf } from '../model/unknown';
import type { Backend, Launch, LaunchRequest, StreamReader } from './backend';
import { isConfined, option, projectAndParents, tomlString, wholeBrief } from './launch';
import { jsonLinesReader, remark, say, session, usageOf } from './reader';
import { toolEnd } from './tools';

export const codex: Backend = {
  id: 'codex',
  name: 'Codex',
  description: 'OpenAI Codex CLI',
  aliases: { gpt: {}, sol: {}, terra: {}, luna: {} },
  defaults: { model: 'gpt-5.6-sol', effort: 'xhigh' },
  markers: ['CODEX_THREAD_ID'],
  exported: [
    'THREAD_ID',
    'SESSION_ID',
    'VERSION',
    'CI',
    'TOOL_CALL_ID',
    'MANAGED_BY_NPM',
    'SANDBOX',
    'SANDBOX_NETWORK_DISABLED',
  ].map((name) => `CODEX_${name}`),
  trailer: /noreply@openai\.com|^codex\b/i,
  program: 'codex',
  interactive: [],
  install: 'npm install -g @openai/codex',
  login: 'codex login',
  readOnly: "Codex's OS sandbox lets commands run, and lets nothing but the report's folder be written.",
  launch,
  reader,
  async probe(ask) {
    const [status, catalog] = await Promise.all([ask(['login', 'status']), ask(['debug', 'models', '--bundled'])]);
    const models = listOf(fieldsOf(parseJson(catalog.stdout)).models)
      .map(fieldsOf)
      .flatMap((model) => (model.visibility === 'list' ? (stringOf(model.slug) ?? []) : []));
    // It also says "Not logged in" when an API key or a custom provider would work.
    return { login: status.ok ? 'yes' : 'unknown', models };
  },
};

const PROFILE = 'cockpit_review';

function launch(request: LaunchRequest): Launch {
  return {
    args: [
      'exec',
      // `--image` takes any number of values, so another flag has to follow it.
      ...request.images.flatMap((image) => ['--image', image]),
      ...['--json', '--skip-git-repo-check', '--disable', 'unbounded_connection_retries'],
      ...option('-m', request.model),
      ...option('-c', request.effort && `model_reasoning_effort=${tomlString(request.effort)}`),
      ...['-c', 'agents.enabled=false', '-c', 'allow_login_shell=false'],
      ...['-c', `web_search="${request.web ? 'live' : 'disabled'}"`, '-c', distrust(request)],
      ...permissionArgs(request),
      ...option('resume', request.resume),
      '-',
    ],
    env: {},
    stdin: wholeBrief,
    files: {},
    confinement: isConfined(request) ? 'sandbox' : 'none',
    writesReport: true,
  };
}

function permissionArgs(request: LaunchRequest): string[] {
  const neverAsk = ['-c', 'approval_policy="never"'];
  if (isConfined(request)) {
    const filesystem = `{":root"="read",${tomlString(request.exchange)}="write"}`;
    // An allow rule of the user's would run its command outside the sandbox, and `-s` would replace the profile.
    return [
      ...[...neverAsk, '--ignore-rules'],
      ...['-c', `default_permissions="${PROFILE}"`, '-c', `permissions.${PROFILE}.filesystem=${filesystem}`],
    ];
  }
  return [
    ...(request.permissions === 'auto' ? ['--approve-for-me'] : [...neverAsk, '-s', 'workspace-write']),
    ...['--add-dir', request.exchange, '-c', `sandbox_workspace_write.network_access=${request.network}`],
  ];
}

/** A trusted folder's MCP servers run outside the sandbox. Codex reads `.codex` in the project and above it. */
function distrust(request: LaunchRequest): string {
  const entries = projectAndParents(request).map((folder) => `${tomlString(folder)}={trust_level="untrusted"}`);
  return `projects={${entries.join(',')}}`;
}

function reader(): StreamReader {
  const running = new Set<unknown>();

  function toolEvents(item: Fields, finished: boolean): AgentEvent[] {
    const start = toolOf(item);
    if (!start) return [];
    const events = running.has(item.id) ? [] : [start];
    if (!finished) {
      running.add(item.id);
      return events;
    }
    running.delete(item.id);
    return [...events, toolEnd(item.id, (item.status ?? 'completed') === 'completed' && !item.exit_code)];
  }

  return jsonLinesReader({
    noise: /codex_core::(?:tools|exec)|^WARNING:|^- To /,
    event(event, transcript) {
      const item = fieldsOf(event.item);
      switch (event.type) {
        case 'thread.started':
          return session(transcript, event.thread_id);
        case 'item.started':
          return toolEvents(item, false);
        case 'item.completed':
          if (item.type === 'agent_message') return say(transcript, item.text);
          return item.type === 'error' ? remark('notice', item.message) : toolEvents(item, true);
        case 'error': {
          const message = stringOf(event.message) ?? '';
          if (message.startsWith('Reconnecting')) return remark('retry', message);
          transcript.error = { message };
          return [];
        }
        case 'turn.failed':
          transcript.error = { message: stringOf(fieldsOf(event.error).message) ?? '' };
          return [];
        case 'turn.completed':
          transcript.stream = 'complete';
          transcript.error = undefined;
          transcript.usage = usageOf(event.usage);
          return [];
        default:
          return [];
      }
    },
  });
}

function toolOf(item: Fields): AgentEvent | undefined {
  const tool = { type: 'tool' as const, id: stringOf(item.id) ?? '', paths: [] };
  switch (item.type) {
    case 'command_execution':
      return { ...tool, action: 'run', detail: withoutShell(stringOf(item.command) ?? '') };
    case 'file_change': {
      const paths = listOf(item.changes).flatMap((change) => stringOf(fieldsOf(change).path) ?? []);
      return { ...tool, action: 'write', detail: paths.join(', '), paths };
    }
    case 'web_search':
      return { ...tool, action: 'web', detail: stringOf(item.query) ?? '' };
    case 'mcp_tool_call':
      return { ...tool, action: 'other', detail: stringOf(item.tool) ?? 'tool' };
    default:
      return undefined;
  }
}

/** `/bin/bash -c 'git diff'` reads better as `git diff`. */
function withoutShell(command: string): string {
  const script = command.replace(/^\S*sh -l?c /, '');
  return script === command ? command : script.replace(/^(['"])(.*)\1$/s, '$2');
}
