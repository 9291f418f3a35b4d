import { fieldsOf, stringOf } from '../model/unknown';
import type { Backend, Launch, LaunchRequest, StreamReader } from './backend';
import {
  exchangeFile,
  forbiddenCommands,
  GIT_READS,
  isConfined,
  namedSession,
  option,
  scratchFile,
  tomlString,
  wholeBrief,
} from './launch';
import { captures, jsonLinesReader, pieceByPiece, remark, session, usageOf } from './reader';
import { type ToolNames, toolEnd, toolStart } from './tools';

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
  launch,
  reader,
  async probe(ask) {
    const { stdout } = await ask(['--skip-trust', '--list-models']);
    return { login: 'unknown', models: captures(stdout, /^([\w.-]+) \(/gm) };
  },
};

const SHELL = 'run_shell_command';
const WEB = ['google_web_search', 'web_fetch'];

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

function policyFor(request: LaunchRequest): string {
  const forbidden = forbiddenCommands(request);
  const rules = [
    // Leaving plan mode switches a headless run to approving everything.
    rule('deny', 900, { toolName: ['enter_plan_mode', 'exit_plan_mode', 'invoke_agent'] }),
    rule(request.web ? 'allow' : 'deny', 900, { toolName: WEB }),
  ];
  if (forbidden.length > 0) rules.push(rule('deny', 900, { toolName: SHELL, commandPrefix: forbidden }));
  if (isConfined(request)) {
    const report = JSON.stringify(exchangeFile(request, 'report.md')).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    rules.push(
      rule('deny', 900, { toolName: SHELL, argsPattern: '--output' }),
      rule('allow', 800, { toolName: SHELL, commandPrefix: GIT_READS }),
      rule('allow', 800, { toolName: 'write_file', argsPattern: `"file_path":${report}` }),
      // This outranks whatever the user's own settings allow.
      rule('deny', 700, { toolName: [SHELL, 'write_file', 'replace'] }),
    );
  }
  return rules.join('\n');
}

function rule(decision: 'allow' | 'deny', priority: number, match: Record<string, string | string[]>): string {
  const conditions = Object.entries(match).map(
    ([key, value]) =>
      `${key} = ${Array.isArray(value) ? `[${value.map(tomlString).join(', ')}]` : tomlString(value)}\n`,
  );
  return `[[rule]]\n${conditions.join('')}decision = "${decision}"\npriority = ${priority}\n`;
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
          return [
            toolEnd(event.tool_id, event.status === 'success' && !GIT_FAILURE.test(stringOf(event.output) ?? '')),
          ];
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
