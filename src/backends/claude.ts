import type { AgentEvent, AgentFailure } from '../model/agent';
import { type Fields, fieldsOf, listOf, numberOf, parseJson, stringOf } from '../model/unknown';
import type { Backend, Host, Launch, LaunchRequest, StreamReader } from './backend';
import { spellings, writerSandbox } from './claude-sandbox';
import { carriedSettings, claudeSettings, managedServers, rulePath } from './claude-settings';
import { realDisk } from './disk';
import {
  forbiddenCommands,
  isConfined,
  namedSession,
  namingDenied,
  option,
  ownFile,
  scratchFile,
  standingAfter,
  wholeBrief,
} from './launch';
import { assistantEvents, noteResult, toolResultEvents } from './messages';
import { jsonLinesReader, refuse, remark, session, type Transcript } from './reader';
import { fromEpochSeconds } from './reset-time';
import type { ToolNames } from './tools';
import { ownCaches, sandboxAdvice } from './writer-sandbox';

export const claude: Backend = {
  id: 'claude',
  name: 'Claude',
  description: 'Anthropic Claude Code',
  aliases: {
    'claude-code': {},
    opus: { model: 'opus' },
    fable: { model: 'fable' },
    sonnet: { model: 'sonnet' },
    haiku: { model: 'haiku' },
  },
  defaults: { model: 'opus', effort: 'xhigh' },
  markers: ['CLAUDE_CODE_CHILD_SESSION'],
  sharedMarkers: ['CLAUDECODE'],
  exported: [
    'CLAUDECODE',
    'AI_AGENT',
    'CLAUDE_PID',
    'CLAUDE_EFFORT',
    ...['SESSION_ID', 'ENTRYPOINT', 'CHILD_SESSION', 'EXECPATH', 'MESSAGING_SOCKET', 'MESSAGING_TOKEN', 'SSE_PORT'].map(
      (name) => `CLAUDE_CODE_${name}`,
    ),
  ],
  coAuthor: 'noreply@anthropic.com',
  trailer: /noreply@anthropic\.com/i,
  program: 'claude',
  interactive: [],
  resumesElsewhere: true,
  install: 'npm install -g @anthropic-ai/claude-code',
  login: 'claude auth login',
  readOnly: "Claude Code's permission rules allow reading and the report, and refuse the rest, tests included.",
  versions: { tooOld: '2.1.247', tested: '2.1.358' },
  update: 'claude update',
  caution: {
    text: 'Claude runs without its own interface here. On a subscription, Anthropic may bill such runs from a separate credit. See your plan at support.claude.com, and the terms at anthropic.com/legal.',
    unless: 'ANTHROPIC_API_KEY',
  },
  settings: claudeSettings,
  launch,
  reader,
  async probe(ask, host) {
    const initialize = { type: 'control_request', request_id: 'models', request: { subtype: 'initialize' } };
    const streaming = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
    const [status, handshake] = await Promise.all([
      ask(['auth', 'status']),
      ask(['-p', '--restricted', ...noServers(host), ...streaming], `${JSON.stringify(initialize)}\n`),
    ]);
    const { loggedIn } = fieldsOf(parseJson(status.stdout));
    const models = handshake.stdout
      .split('\n')
      .flatMap((line) => listOf(fieldsOf(fieldsOf(fieldsOf(parseJson(line)).response).response).models))
      .flatMap((model) => stringOf(fieldsOf(model).value) ?? []);
    return { login: loggedIn === true ? 'yes' : loggedIn === false ? 'no' : 'unknown', models };
  },
};

/** Claude Code refuses the flag where an administrator lists the servers. That list shuts out all others by itself. */
function noServers(host: Host): string[] {
  return managedServers(host) ? [] : ['--strict-mcp-config'];
}

function launch(request: LaunchRequest): Launch {
  const confined = isConfined(request);
  const web = request.web ? ['WebSearch', 'WebFetch'] : [];
  const tools = [...shellsOf(request), 'Read', 'Glob', 'Grep', 'Write', ...(request.writes ? ['Edit'] : []), ...web];
  const mode = request.permissions === 'auto' ? 'auto' : request.writes ? 'acceptEdits' : 'dontAsk';
  const { args: sessionArgs, sessionId } = namedSession(request);
  const settingsFile = scratchFile(request, 'claude-settings.json');
  // `--restricted` drops the user's own instructions with their settings.
  const own = confined ? realDisk.text(ownFile(request, 'CLAUDE_CONFIG_DIR', '.claude', 'CLAUDE.md')) : '';
  const instructions = scratchFile(request, 'claude-instructions.md');
  const sandbox = writerSandbox(request);
  const caches = sandbox && ownCaches(request);
  return {
    args: [
      ...['-p', '--output-format', 'stream-json', '--verbose', ...noServers(request)],
      // Either flag keeps the repository's settings, and so its hooks, from loading.
      ...(confined ? ['--restricted'] : ['--setting-sources', 'user']),
      ...['--permission-mode', mode, '--tools', tools.join(','), '--add-dir', request.exchange],
      ...['--settings', settingsFile],
      ...['--append-system-prompt-file', instructions],
      ...option('--model', request.model),
      ...option('--effort', request.effort),
      ...sessionArgs,
    ],
    // The watchdog would wait out a limit in silence.
    env: { CLAUDE_CODE_RETRY_WATCHDOG: undefined, ...pinnedVariables(request), ...caches?.env },
    stdin: wholeBrief,
    files: {
      [settingsFile]: JSON.stringify({
        ...settingsFor(request, [...web, ...(sandbox?.allow ?? [])]),
        sandbox: sandbox?.settings,
      }),
      [instructions]: standingAfter(own, request),
    },
    temporary: caches?.folder,
    writerSandbox: sandbox && (sandbox.allow.includes('Bash') ? 'closed' : 'with-exits'),
    advice:
      sandbox &&
      sandboxAdvice(
        `You may run any command. It runs in a sandbox that can write only in the project and the temporary folder${request.network ? '' : ', and has no network beyond its own loopback'}.${sandbox.allow.length > 0 ? '' : ' Keep commands plain, with no loop or variable in front, and run an approved one by itself.'}`,
      ),
    confinement: confined ? 'filter' : 'none',
    writesReport: true,
    sessionId,
  };
}

/** A background command would outlive the answer, and the effort variable outranks the flag. */
function pinnedVariables({ effort }: LaunchRequest): Record<string, string> {
  return { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1', ...(effort && { CLAUDE_CODE_EFFORT_LEVEL: effort }) };
}

function settingsFor(request: LaunchRequest, tools: string[]): Fields {
  const own = carriedSettings(request, request.writes);
  const commands = request.writes ? spellings(request) : [];
  // Its rules for files cover `cat`, but not git.
  const gitReads = namingDenied(request).map((pattern) => `Bash(git${escaped(pattern)})`);
  const commandRules = (command: string) =>
    shellsOf(request).flatMap((shell) => [`${shell}(${escaped(command)})`, `${shell}(${escaped(command)} *)`]);
  return {
    ...own,
    env: { ...own.env, CLAUDE_CODE_RETRY_WATCHDOG: undefined, ...pinnedVariables(request) },
    permissions: {
      ...own.permissions,
      allow: [`Edit(/${rulePath(request.exchange, request)}/**)`, ...tools, ...commands.flatMap(commandRules)],
      deny: [
        ...own.permissions.deny,
        ...gitReads,
        ...(request.platform === 'win32' ? powerShellRefusals(request, own.permissions.deny) : []),
        ...(managedServers(request) ? ['mcp__*'] : []),
        ...forbiddenCommands(request).flatMap(commandRules),
      ],
    },
  };
}

/** On Windows it has either shell or both, by whether Git Bash is installed. */
function shellsOf({ platform }: Host): string[] {
  return platform === 'win32' ? ['Bash', 'PowerShell'] : ['Bash'];
}

/** The second shell must be no way round a command that the user denied to Bash, or round a denied file. */
function powerShellRefusals(request: LaunchRequest, deny: string[]): string[] {
  const naming = namingDenied(request).flatMap((pattern) => [pattern, pattern.replaceAll('/', '\\')]);
  return [
    ...deny.filter((rule) => /^Bash\((?!\*\))/.test(rule)).map((rule) => rule.replace('Bash', 'PowerShell')),
    ...[...new Set(naming)].map((pattern) => `PowerShell(${escaped(pattern)})`),
  ];
}

function escaped(command: string): string {
  return command.replace(/[\\()]/g, '\\$&');
}

const TOOLS: ToolNames = {
  read: ['Read'],
  search: ['Glob', 'Grep'],
  run: ['Bash', 'PowerShell'],
  write: ['Write', 'Edit', 'NotebookEdit'],
  web: ['WebSearch', 'WebFetch'],
};

const ERROR_KINDS = new Map<unknown, AgentFailure['kind']>([
  ['rate_limit', 'usage-limit'],
  ['billing_error', 'usage-limit'],
  ['authentication_failed', 'auth'],
]);

/** Some versions give the limit notice as a successful answer. It is then the whole answer. */
const LIMIT_NOTICE = /^(?:Claude (?:AI )?usage limit reached|You['’]ve hit your [\w -]{0,20}limit)[^\n]{0,160}$/;

function reader(): StreamReader {
  let kind: AgentFailure['kind'] | undefined;
  let resetsAt: string | undefined;

  function finishTurn(event: Fields, transcript: Transcript): void {
    noteResult(event, transcript);
    for (const denial of listOf(event.permission_denials))
      refuse(transcript, fieldsOf(fieldsOf(denial).tool_input).command);
    if (LIMIT_NOTICE.test(transcript.finalText.trim())) {
      transcript.error = { kind: 'usage-limit', message: transcript.finalText };
      transcript.finalText = '';
    }
    if (transcript.error) transcript.error = { kind, resetsAt, ...transcript.error };
  }

  return jsonLinesReader({
    isLast: ({ type }) => type === 'result',
    event(event, transcript) {
      switch (event.type) {
        case 'system':
          return systemEvents(event, transcript);
        case 'assistant':
          kind = ERROR_KINDS.get(event.error);
          // With `error` set, the text is the CLI's own, and the result repeats it.
          return event.error ? [] : assistantEvents(event, transcript, TOOLS);
        case 'user':
          return toolResultEvents(event);
        case 'rate_limit_event': {
          const limit = fieldsOf(event.rate_limit_info);
          resetsAt = limit.status === 'rejected' ? fromEpochSeconds(numberOf(limit.resetsAt)) : undefined;
          return [];
        }
        case 'result':
          finishTurn(event, transcript);
          return [];
        default:
          return [];
      }
    },
  });
}

function systemEvents(event: Fields, transcript: Transcript): AgentEvent[] {
  if (event.subtype === 'init') return session(transcript, event.session_id);
  if (event.subtype === 'informational') return remark('notice', event.content);
  if (event.subtype !== 'api_retry') return [];
  const attempt = `attempt ${numberOf(event.attempt) ?? '?'} of ${numberOf(event.max_retries) ?? '?'}`;
  return remark('retry', `${stringOf(event.error) ?? 'error'}, ${attempt}`);
}
