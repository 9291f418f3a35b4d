import { stringOf } from '../model/unknown';
import type { Backend, Launch, LaunchRequest, StreamReader } from './backend';
import { droidRefusals, droidSettings } from './droid-settings';
import { exchangeFile, isConfined, option, scratchFile } from './launch';
import { captures, jsonLinesReader, say, session, usageOf } from './reader';
import { type ToolNames, toolEnd, toolStart } from './tools';

export const droid: Backend = {
  id: 'droid',
  name: 'Droid',
  description: 'Factory Droid',
  aliases: { factory: {} },
  defaults: {},
  // Droid sets no marker of its own; this is the one variable that it adds for its tools.
  markers: ['FACTORY_DISABLE_SETTINGS_PERSISTENCE'],
  exported: ['FACTORY_DISABLE_SETTINGS_PERSISTENCE'],
  trailer: /factory-droid/i,
  program: 'droid',
  interactive: [],
  install: 'npm install -g @factory/cli',
  login: 'run droid and enter /login, or set FACTORY_API_KEY',
  readOnly: 'Droid gets no shell and no writing tool, so it reads the diff from a file and cannot run git or tests.',
  versions: { tested: '0.225.2' },
  settings: droidSettings,
  launch,
  reader,
  async probe(ask, { env }) {
    const { stdout } = await ask(['exec', '--help']);
    const listed = /^Available Models:$(.*?)^Model details:/ms.exec(stdout)?.[1] ?? '';
    return { login: env.FACTORY_API_KEY ? 'yes' : 'unknown', models: captures(listed, /^ +(\S+)/gm) };
  },
};

const TOOLS = {
  read: ['Read'],
  search: ['LS', 'Grep', 'Glob'],
  run: ['Execute'],
  write: ['Create', 'Edit', 'ApplyPatch'],
  web: ['WebSearch', 'FetchUrl'],
} satisfies ToolNames;

/** Droid runs a repository's hooks and MCP servers without asking. */
const NO_HOOKS_OR_MCP = { hooks: { hooksDisabled: true }, mcpPolicy: { enabled: true, allowlist: [] } };

function launch(request: LaunchRequest): Launch {
  const confined = isConfined(request);
  const settings = scratchFile(request, 'droid-settings.json');
  const standing = scratchFile(request, 'droid-instructions.md');
  // Its read-only mode believes the model's own rating of a command, so a review gets no shell at all.
  const tools = [...TOOLS.read, ...TOOLS.search, ...(confined ? [] : [...TOOLS.run, ...TOOLS.write])];
  return {
    args: [
      ...['exec', '-f', exchangeFile(request, 'brief.md'), '-o', 'stream-json', '--settings', settings],
      ...['--only-tools', [...tools, ...(request.web ? TOOLS.web : [])].join(',')],
      ...(confined ? [] : ['--auto', 'medium']),
      ...['--append-system-prompt-file', standing],
      ...option('-m', request.model),
      ...option('-r', request.effort),
      ...option('-s', request.resume),
    ],
    env: {},
    stdin: () => '',
    files: {
      [settings]: JSON.stringify({ ...NO_HOOKS_OR_MCP, ...droidRefusals(request) }),
      [standing]: request.standing?.(!confined) ?? '',
    },
    confinement: confined ? 'filter' : 'none',
    writesReport: !confined,
  };
}

function reader(): StreamReader {
  return jsonLinesReader({
    isLast: ({ type }) => type === 'completion',
    event(event, transcript) {
      switch (event.type) {
        case 'system':
          return session(transcript, event.session_id);
        case 'message':
          return event.role === 'assistant' ? say(transcript, event.text) : [];
        case 'tool_call':
          return [toolStart(TOOLS, event.id, event.toolName, event.parameters)];
        case 'tool_result':
          return [toolEnd(event.id, event.isError !== true, event.value)];
        case 'error': {
          // The first error has the cause, led by its HTTP status. The second only says "Exec failed".
          const message = stringOf(event.message) ?? '';
          transcript.error ??= { message, status: Number.parseInt(message, 10) };
          return [];
        }
        case 'completion':
          transcript.finalText = stringOf(event.finalText) ?? '';
          transcript.usage = usageOf(event.usage);
          // A dropped stream completes like any other.
          transcript.stream = 'unknown';
          return [];
        default:
          return [];
      }
    },
  });
}
