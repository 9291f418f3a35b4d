import type { AgentEvent } from '../model/agent';
import type { Fields } from '../model/unknown';
import { fieldsOf, stringOf } from '../model/unknown';
import type { Backend, Launch, LaunchRequest, StreamReader } from './backend';
import { policyFor, WEB } from './gemini-policy';
import { geminiSettings, SHELL } from './gemini-settings';
import { isConfined, namedSession, option, scratchFile, wholeBrief } from './launch';
import { captures, jsonLinesReader, pieceByPiece, remark, session, usageOf } from './reader';
import { endsOf, type ToolNames, toolEnd, toolStart } from './tools';

export const gemini: Backend = {
  id: 'gemini',
  name: 'Gemini',
  description: 'Google Gemini CLI (legacy; not Antigravity)',
  aliases: { 'gemini-cli': {} },
  defaults: {},
  markers: ['GEMINI_CLI'],
  exported: ['GEMINI_CLI', 'GEMINI_CLI_IN_SHELL'],
  program: 'gemini',
  interactive: ['--prompt-interactive'],
  install: 'npm install -g @google/gemini-cli',
  login: 'set GEMINI_API_KEY, or run gemini and sign in',
  readOnly: 'A policy file allows reading, four git commands and the report, and refuses the rest.',
  noEffort: 'Gemini CLI has no effort setting.',
  versions: { tested: '0.72.0' },
  settings: geminiSettings,
  launch,
  reader,
  async probe(ask) {
    const { stdout } = await ask(['--skip-trust', '--list-models']);
    return { login: 'unknown', models: captures(stdout, /^([\w.-]+) \(/gm) };
  },
};

function launch(request: LaunchRequest): Launch {
  const confined = isConfined(request);
  const policy = scratchFile(request, 'gemini-policy.toml');
  const { args: sessionArgs, sessionId } = namedSession(request);
  return {
    args: [
      ...['--skip-trust', '-o', 'stream-json', '--approval-mode', confined ? 'default' : 'yolo'],
      ...['--include-directories', request.exchange, '--policy', policy],
      // An empty list would allow every server, so it holds a name that none has.
      ...['--allowed-mcp-server-names', request.newSessionId],
      ...option('-m', request.model),
      ...sessionArgs,
    ],
    // Settings load before `--skip-trust` takes effect, so this keeps out the hooks of a folder that the user trusts.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'false' },
    stdin: wholeBrief,
    files: { [policy]: policyFor(request) },
    confinement: confined ? 'filter' : 'none',
    writesReport: true,
    sessionId,
  };
}

const TOOLS: ToolNames = {
  read: ['read_file', 'read_many_files'],
  search: ['glob', 'grep_search', 'list_directory'],
  run: [SHELL],
  write: ['write_file', 'replace'],
  web: WEB,
};

/** The stream omits a command's exit code, so a git command that failed shows only by its output. */
const GIT_FAILURE = /^fatal: /;

function reader(): StreamReader {
  const words = pieceByPiece();
  let lastError = '';
  return jsonLinesReader({
    isLast: ({ type }) => type === 'result',
    noise: /^(?:at |Warning: |YOLO mode|Error executing tool)/,
    plain: (line) => remark('retry', /^(Attempt \d+ failed[^.]*)\./.exec(line)?.[1]),
    event(event, transcript) {
      switch (event.type) {
        case 'init':
          return session(transcript, event.session_id);
        case 'message':
          return event.role === 'assistant' ? words.add(transcript, event.content) : [];
        case 'tool_use':
          return [...words.end(transcript), toolStart(TOOLS, event.tool_id, event.tool_name, event.parameters)];
        case 'tool_result':
          return [resultOf(event)];
        case 'error':
          lastError = stringOf(event.message) ?? '';
          return remark('notice', lastError);
        case 'result':
          transcript.usage = usageOf(event.stats);
          if (event.status === 'success') transcript.stream = 'complete';
          else transcript.error = { message: stringOf(fieldsOf(event.error).message) ?? lastError };
          return words.end(transcript);
        default:
          return [];
      }
    },
  });
}

const MOST_OUTPUT_BYTES = 16_000;

/** A command's result is shown. Of a read, only the range is, and only when it is not the whole file. */
function resultOf({ tool_id: id, status, output }: Fields): AgentEvent {
  const text = stringOf(output) ?? '';
  const ok = status === 'success' && !GIT_FAILURE.test(text);
  if (stringOf(id)?.startsWith(SHELL)) return toolEnd(id, ok, endsOf(text, MOST_OUTPUT_BYTES));
  const [, start, end] = /^Read lines (\d+)-(\d+) of/.exec(text) ?? [];
  return toolEnd(id, ok, undefined, start ? { start: Number(start), end: Number(end) } : undefined);
}
