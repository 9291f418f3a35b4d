import type { AgentEvent, AgentFailure } from '../model/agent';
import { CockpitError } from '../model/errors';
import { type Fields, fieldsOf, listOf, numberOf, parseJson, stringOf } from '../model/unknown';
import type { Backend, Launch, LaunchRequest, StreamReader } from './backend';
import { failureOf } from './failure';
import { isConfined, option, scratchFile, wholeBrief } from './launch';
import { permissionsFor } from './opencode-permissions';
import { opencodeSettings } from './opencode-settings';
import { captures, jsonLinesReader, remark, say, session, type Transcript } from './reader';
import { type CodePlaces, refuseRepositoryCode } from './repository-code';
import { type ToolNames, toolEnd, toolStart } from './tools';

export const opencode: Backend = {
  id: 'opencode',
  name: 'opencode',
  description: 'opencode, with any provider',
  aliases: {},
  defaults: {},
  markers: ['OPENCODE'],
  exported: ['OPENCODE', 'OPENCODE_PID', 'AGENT'],
  program: 'opencode',
  interactive: ['--prompt'],
  install: 'npm install -g opencode-ai',
  login: 'opencode auth login',
  readOnly: "opencode's permission rules allow reading, four git commands and the report, and refuse the rest.",
  versions: { tested: '1.19.5' },
  update: 'opencode upgrade',
  settings: opencodeSettings,
  launch,
  reader,
  async probe(ask) {
    // One after the other: on a first start, both would create the same database.
    const models = captures((await ask(['models'])).stdout, /^(\S+\/\S+)$/gm);
    const stored = /\b[1-9]\d* credentials?\b/.test((await ask(['auth', 'list'])).stdout);
    return { login: stored ? 'yes' : 'unknown', models };
  },
};

/** An agent of our own, because a user's rules for the default agent would outrank global ones. */
const AGENT = 'harness-cockpit';

/** Plugins load even with the project's configuration turned off, and under `--pure`. */
const PLUGINS: CodePlaces = {
  '.opencode/plugin': 'folder',
  '.opencode/plugins': 'folder',
  ...Object.fromEntries(
    ['opencode.json', 'opencode.jsonc']
      .flatMap((name) => [name, `.opencode/${name}`])
      .map((file) => [file, /"plugins?"/]),
  ),
};

function launch(request: LaunchRequest): Launch {
  refuseRepositoryCode('opencode', request, PLUGINS);
  const confined = isConfined(request);
  const inherited = fieldsOf(parseJson(request.env.OPENCODE_CONFIG_CONTENT ?? ''));
  const agent = { [AGENT]: { mode: 'primary', permission: permissionsFor(request) } };
  const standing = scratchFile(request, 'opencode-instructions.md');
  const instructions = [...listOf(inherited.instructions), standing];
  return {
    args: [
      'run',
      ...request.images.flatMap((image) => ['--file', image]),
      // The log is the only place where a retry shows.
      ...['--format', 'json', '--print-logs', '--log-level', 'ERROR', '--dir', request.project],
      ...['--agent', AGENT, '--title', 'Harness Cockpit', '-m', request.model ?? defaultModel(request)],
      ...option('--variant', request.effort),
      ...option('--session', request.resume),
      ...(confined ? [] : ['--auto']),
    ],
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...inherited, agent, instructions, share: 'disabled' }),
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
      PWD: request.project,
      ...(request.web && { OPENCODE_ENABLE_EXA: '1' }),
    },
    stdin: wholeBrief,
    files: { [standing]: request.standing?.(true) ?? '' },
    confinement: confined ? 'filter' : 'none',
    writesReport: true,
  };
}

/** Given no model, opencode sends the brief to a free hosted one that the user never chose. */
function defaultModel(request: LaunchRequest): string {
  const { model } = opencodeSettings(request);
  if (model && /^\w[^\s{]*\/[^\s{]+$/.test(model)) return model;
  throw new CockpitError('config', 'opencode needs a model, or it would send your code to a free hosted one.', {
    next: { action: 'name-model', name: 'opencode' },
  });
}

const TOOLS: ToolNames = {
  read: ['read'],
  search: ['glob', 'grep', 'list'],
  run: ['bash'],
  write: ['write', 'edit', 'multiedit', 'apply_patch'],
  web: ['webfetch', 'websearch'],
};

/** A limit that no retry will lift, unlike a burst of requests. */
const LASTING_LIMIT = /usage limit|quota|credit/i;

/** opencode answers an unknown flag with its help and nothing else, so the culprit is one that the help lacks. */
const FLAGS = ['file', 'format', 'print-logs', 'log-level', 'dir', 'agent', 'title', 'variant', 'session', 'auto'];

function reader(): StreamReader {
  let unlisted: string[] = [];
  let lastingLimit: AgentFailure | undefined;
  const lines = jsonLinesReader({
    isLast: ({ type, part }) => type === 'step_finish' && fieldsOf(part).reason === 'stop',
    plain(line) {
      if (line.startsWith('opencode run [')) unlisted = FLAGS.map((flag) => `--${flag}`);
      unlisted = unlisted.filter((flag) => !line.includes(`${flag} `));
      const cause = /message="stream error".* small=false .*error\.error="(?:\w+Error: )?(.*?)"?$/.exec(line)?.[1];
      if (cause && LASTING_LIMIT.test(cause))
        lastingLimit = failureOf({ kind: 'usage-limit', message: cause }, new Date());
      return remark('retry', cause);
    },
    event(event, transcript) {
      return [...session(transcript, event.sessionID), ...eventsOf(event, transcript)];
    },
  });
  return {
    ...lines,
    stuck: () => lastingLimit,
    finish(exit, now) {
      const result = lines.finish(exit, now);
      if (result.failure?.kind === 'launch' && unlisted.length > 0) {
        return { ...result, failure: { kind: 'launch', message: `Unknown option: ${unlisted.join(', ')}` } };
      }
      return lastingLimit && result.stream === 'cut' ? { ...result, failure: lastingLimit } : result;
    },
  };
}

function eventsOf(event: Fields, transcript: Transcript): AgentEvent[] {
  const part = fieldsOf(event.part);
  switch (event.type) {
    case 'step_start':
      transcript.stream = 'cut';
      transcript.finalText = '';
      return [];
    case 'text':
      return say(transcript, part.text);
    case 'tool_use': {
      const state = fieldsOf(part.state);
      const { exit = 0 } = fieldsOf(state.metadata);
      const ok = state.status === 'completed' && exit === 0;
      return [toolStart(TOOLS, part.callID, part.tool, state.input), toolEnd(part.callID, ok, state.output)];
    }
    case 'step_finish':
      transcript.stream = part.reason === 'stop' ? 'complete' : 'cut';
      if (part.reason === 'stop') transcript.error = undefined;
      addUsage(part, transcript);
      return [];
    case 'error': {
      const { name, data } = fieldsOf(event.error);
      const { message, statusCode } = fieldsOf(data);
      const hint = name === 'UnknownError' ? ' Check that "opencode models" lists the model.' : '';
      transcript.error = {
        message: `${stringOf(message) ?? stringOf(name) ?? ''}${hint}`,
        status: numberOf(statusCode),
        kind: name === 'ProviderAuthError' ? 'auth' : undefined,
      };
      return [];
    }
    default:
      return [];
  }
}

function addUsage(step: Fields, transcript: Transcript): void {
  const { input, output, reasoning, cache } = fieldsOf(step.tokens);
  const { read, write } = fieldsOf(cache);
  const sum = (...amounts: unknown[]) => amounts.reduce<number>((total, each) => total + (numberOf(each) ?? 0), 0);
  const before = transcript.usage;
  transcript.usage = {
    inputTokens: sum(before?.inputTokens, input, read, write),
    outputTokens: sum(before?.outputTokens, output, reasoning),
    costUsd: sum(before?.costUsd, step.cost) || undefined,
  };
}
