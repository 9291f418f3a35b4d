import type { Confinement } from '../model/agent';
import { fieldsOf, parseJson, stringOf } from '../model/unknown';
import type { Backend, Launch, LaunchRequest, StreamReader } from './backend';
import { denyRules, grokSettings, ownSandbox } from './grok-settings';
import {
  BUBBLEWRAP,
  exchangeFile,
  forbiddenCommands,
  isConfined,
  namedSession,
  namingDenied,
  option,
  ownFile,
} from './launch';
import { assistantEvents, noteResult, toolResultEvents } from './messages';
import { captures, jsonLinesReader, session, usageOf } from './reader';
import { CLAUDE_PLACES, type CodePlaces, isTrustedIn, refuseRepositoryCode } from './repository-code';
import type { ToolNames } from './tools';

export const grok: Backend = {
  id: 'grok',
  name: 'Grok',
  description: 'xAI Grok Build',
  aliases: { 'grok-build': {} },
  defaults: { model: undefined, effort: 'xhigh' },
  markers: ['GROK_AGENT'],
  exported: ['GROK_AGENT', 'GROK_SESSION_ID'],
  program: 'grok',
  interactive: [],
  install: 'npm install -g @xai-official/grok',
  login: 'grok login',
  readOnly:
    "Grok's OS sandbox prevents writes on Linux, unless the project is in a temporary folder. Anywhere else, we only notice a write afterwards.",
  needs: { linux: [BUBBLEWRAP] },
  versions: { tested: '1.0.41' },
  settings: grokSettings,
  launch,
  reader,
  async probe(ask) {
    const { stdout } = await ask(['models']);
    const login = /^You are not authenticated/m.test(stdout) ? 'no' : /^You are /m.test(stdout) ? 'yes' : 'unknown';
    return { login, models: captures(stdout, /^ +[*-] (\S+)/gm) };
  },
};

/** Tools that start other agents, or work that outlives the run. `--no-subagents` alone leaves them usable. */
const DELEGATING = ['Agent', 'workflow', 'scheduler_create', 'scheduler_delete', 'scheduler_list', 'monitor'];

const RUN_WHEN_TRUSTED: CodePlaces = {
  ...CLAUDE_PLACES,
  '.grok/hooks': 'folder',
  '.grok/plugins': 'folder',
  '.grok/config.toml': /mcp_servers|hooks/,
  '.cursor/hooks.json': /"command"/,
  '.cursor/mcp.json': /"(?:command|url)"/,
};

function launch(request: LaunchRequest): Launch {
  if (isTrustedIn(ownFile(request, 'GROK_HOME', '.grok', 'trusted_folders.toml'), request)) {
    refuseRepositoryCode('Grok', request, RUN_WHEN_TRUSTED);
  }
  const confined = isConfined(request);
  const { args: sessionArgs, sessionId } = namedSession(request);
  const denied = [
    ...denyRules(request),
    ...forbiddenCommands(request).map((command) => `Bash(${command}*)`),
    ...namingDenied(request).map((pattern) => `Bash(git${pattern})`),
  ];
  // Only one profile can be in force, and the user's own comes first.
  const own = ownSandbox(request);
  if (confined) denied.push(`Edit(${request.project}/**)`);
  return {
    args: [
      // Without `--verbatim` a long brief is cut short.
      ...['--prompt-file', exchangeFile(request, 'brief.md'), '--verbatim'],
      ...['--output-format', 'streaming-messages-json', '--include-partial-messages'],
      ...['--no-subagents', '--no-plan', '--disallowed-tools', DELEGATING.join(',')],
      // In the modes that ask, the first question ends the run.
      ...(request.permissions === 'auto' ? ['--permission-mode', 'auto'] : ['--always-approve']),
      ...option('--sandbox', own?.name ?? (confined ? 'read-only' : undefined)),
      ...denied.flatMap((rule) => ['--deny', rule]),
      ...(request.web ? [] : ['--disable-web-search']),
      ...option('-m', request.model),
      ...option('--effort', request.effort),
      ...sessionArgs,
    ],
    // Folder trust is what keeps a repository's hooks and MCP servers off.
    env: { GROK_FOLDER_TRUST: '1', GROK_SUBAGENTS: '0', ...(request.web && { GROK_WEB_FETCH: '1' }) },
    stdin: () => '',
    files: {},
    confinement: own && !own.readOnly ? 'none' : confinementOf(request),
    writesReport: !(confined || own) || isLeftWritable(request.exchange, request),
    sessionId,
  };
}

/** Off Linux, a sandbox that cannot be applied only warns. */
function confinementOf(request: LaunchRequest): Confinement {
  const held = isConfined(request) && request.platform === 'linux' && !isLeftWritable(request.project, request);
  return held ? 'sandbox' : 'none';
}

/** The read-only sandbox leaves the temporary folders and Grok's own home open. */
function isLeftWritable(path: string, request: LaunchRequest): boolean {
  const open = ['/tmp', '/var/tmp', request.env.TMPDIR, ownFile(request, 'GROK_HOME', '.grok', '')];
  return open.some((folder) => folder && `${path}/`.startsWith(folder.replace(/\/*$/, '/')));
}

const TOOLS: ToolNames = {
  read: ['read_file'],
  search: ['grep', 'list_dir'],
  run: ['run_terminal_command'],
  write: ['write', 'search_replace'],
  web: ['web_search', 'web_fetch'],
};

const UNAPPROVED = 'Grok ended the run at a tool call that it could not approve.';

function reader(): StreamReader {
  let lastTurnCounted = false;
  return jsonLinesReader({
    isLast: ({ type }) => type === 'result',
    event(event, transcript) {
      switch (event.type) {
        case 'system':
          return session(transcript, event.session_id);
        case 'assistant':
          lastTurnCounted = Boolean(usageOf(fieldsOf(event.message).usage)?.outputTokens);
          return assistantEvents(event, transcript, TOOLS);
        case 'user':
          return toolResultEvents(event, unwrapResult);
        case 'result':
          noteResult(event, transcript);
          if (transcript.error?.message === 'cancelled') transcript.error.message = UNAPPROVED;
          // A dropped stream also ends in "success". Its only trace is a turn with no token count.
          if (!lastTurnCounted) transcript.stream = 'unknown';
          return session(transcript, event.session_id);
        default:
          return [];
      }
    },
  });
}

function unwrapResult(content: string): { ok: boolean; output: string } {
  const result = fieldsOf(parseJson(content));
  const output = stringOf(result.output_for_prompt ?? fieldsOf(result.FileContent).content) ?? content;
  return { ok: !/"exit_code":(?!0\b)/.test(content), output };
}
