import type { AgentEvent } from '../model/agent';
import { type Fields, fieldsOf, listOf, parseJson, stringOf } from '../model/unknown';
import type { Backend, Launch, LaunchRequest, StreamReader } from './backend';
import { permissionArgs } from './codex-permissions';
import { codexSettings, letsCommandsOut, requireWindowsSandbox } from './codex-settings';
import { savedCodexUsage } from './codex-usage';
import { isConfined, option, pathsOn, tomlString, wholeBrief } from './launch';
import { jsonLinesReader, refuse, remark, say, session, usageOf } from './reader';
import { endsOf, toolEnd } from './tools';
import { ownCaches, sandboxAdvice } from './writer-sandbox';

const OFFLINE =
  "With the network off, Codex's sandbox lets no command download anything or listen on a port, loopback included.";

const LIST_MODELS = ['debug', 'models', '--bundled'];

export const codex: Backend = {
  id: 'codex',
  name: 'Codex',
  description: 'OpenAI Codex CLI',
  aliases: { gpt: {}, sol: { model: 'sol' }, terra: { model: 'terra' }, luna: { model: 'luna' } },
  defaults: { model: undefined, effort: 'xhigh' },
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
  coAuthor: 'noreply@openai.com',
  trailer: /noreply@openai\.com|^codex\b/i,
  program: 'codex',
  interactive: [],
  resumesElsewhere: true,
  install: 'npm install -g @openai/codex',
  login: 'codex login',
  readOnly: "Codex runs commands in an OS sandbox. They can write only in the report's folder.",
  versions: { tooOld: '0.147.0', tested: '0.177.3' },
  offline: OFFLINE,
  settings: codexSettings,
  launch,
  reader,
  savedUsage: savedCodexUsage,
  catalogue: {
    args: LIST_MODELS,
    newest: (output, family) =>
      modelsIn(output)
        .filter((slug) => slug.endsWith(`-${family}`))
        .sort((one, other) => versionIn(other).localeCompare(versionIn(one), 'en', { numeric: true }))[0],
  },
  async probe(ask, { platform }) {
    const [status, catalog, sandbox] = await Promise.all([
      ask(['login', 'status']),
      ask(LIST_MODELS),
      platform === 'linux' ? ask(['sandbox', '--', 'true']) : undefined,
    ]);
    // It also says "Not logged in" when an API key or a custom provider would work.
    return {
      login: status.ok ? 'yes' : 'unknown',
      models: modelsIn(catalog.stdout),
      sandboxFault: sandbox?.ok === false && SANDBOX_FAULT.test(sandbox.stderr) ? NO_SANDBOX : undefined,
    };
  },
};

function modelsIn(catalogue: string): string[] {
  return listOf(fieldsOf(parseJson(catalogue)).models)
    .map(fieldsOf)
    .flatMap((model) => (model.visibility === 'list' ? (stringOf(model.slug) ?? []) : []));
}

const versionIn = (slug: string) => /\d[\d.]*/.exec(slug)?.[0] ?? '';

/** The test can also fail on a broken config, which is no fault of the sandbox. */
const SANDBOX_FAULT = /bwrap|bubblewrap|namespace|landlock|seccomp/i;
const NO_SANDBOX = 'user namespaces: "codex sandbox -- true" fails here, and says why';

/** These are on by default, and act outside the sandbox. */
const BEYOND_THE_SANDBOX = ['apps', 'plugins', 'browser_use', 'computer_use'];

function launch(request: LaunchRequest): Launch {
  requireWindowsSandbox(request);
  // A reviewer can write nowhere else, and most test runners need a temporary folder.
  const { join } = pathsOn(request.platform);
  const temporary = isConfined(request) ? join(request.exchange, 'tmp') : undefined;
  const caches = request.writes ? ownCaches(request) : undefined;
  return {
    args: [
      'exec',
      // `--image` takes any number of values, so another flag has to follow it.
      ...request.images.flatMap((image) => ['--image', image]),
      ...['--json', '--skip-git-repo-check', '--disable', 'unbounded_connection_retries'],
      // Without `-C`, a resumed session works in the folder where it began.
      ...['-C', request.project],
      ...option('-m', request.model),
      ...option('-c', request.effort && `model_reasoning_effort=${tomlString(request.effort)}`),
      ...['-c', 'agents.enabled=false', '-c', 'allow_login_shell=false'],
      ...['-c', `web_search="${request.web ? 'live' : 'disabled'}"`],
      ...(request.writes ? [] : BEYOND_THE_SANDBOX).flatMap((feature) => ['--disable', feature]),
      ...['TMPDIR', 'TMP', 'TEMP'].flatMap((name) =>
        option('-c', temporary && `shell_environment_policy.set.${name}=${tomlString(temporary)}`),
      ),
      ...Object.entries(caches?.env ?? {}).flatMap(([name, path]) => [
        '-c',
        `shell_environment_policy.set.${name}=${tomlString(path)}`,
      ]),
      ...permissionArgs(request),
      ...option('resume', request.resume),
      '-',
    ],
    env: {},
    stdin: wholeBrief,
    files: {},
    temporary: temporary ?? caches?.folder,
    ...(request.writes &&
      request.permissions === 'strict' && { writerSandbox: letsCommandsOut(request) ? 'with-exits' : 'closed' }),
    advice:
      caches &&
      sandboxAdvice(
        `Your commands can write only in the project and the temporary folder, and not in .git: move a file with mv.${request.network ? '' : ` ${OFFLINE}`}`,
      ),
    confinement: isConfined(request) ? 'sandbox' : 'none',
    writesReport: true,
  };
}

const MOST_OUTPUT_BYTES = 38_000;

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
    const ok = (item.status ?? 'completed') === 'completed' && !item.exit_code;
    return [...events, toolEnd(item.id, ok, endsOf(item.aggregated_output, MOST_OUTPUT_BYTES))];
  }

  return jsonLinesReader({
    isLast: ({ type }) => type === 'turn.completed' || type === 'turn.failed',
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
          if (item.status === 'declined') refuse(transcript, withoutShell(stringOf(item.command) ?? ''));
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
