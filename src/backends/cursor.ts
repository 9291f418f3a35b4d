import type { AgentEvent } from '../model/agent';
import { CockpitError } from '../model/errors';
import { type Fields, fieldsOf, stringOf, stringsOf } from '../model/unknown';
import type { Backend, Launch, LaunchRequest, OwnSettings, Place, StreamReader } from './backend';
import { realDisk } from './disk';
import { isConfined, option, ownFile, pathsOn, wholeBrief } from './launch';
import { blocksOf, noteResult } from './messages';
import { denier, ignoreFileRules, pathRules } from './path-rules';
import { captures, jsonLinesReader, say, session } from './reader';
import { lastText, layersIn, projectLayers, projectPaths, splitRule, valueAt } from './settings-files';
import { type ToolNames, toolEnd, toolStart } from './tools';

export const cursor: Backend = {
  id: 'cursor',
  name: 'Cursor',
  description: 'Cursor CLI (cursor-agent)',
  aliases: { 'cursor-agent': {} },
  defaults: {},
  markers: ['CURSOR_AGENT'],
  exported: ['CURSOR_AGENT'],
  trailer: /@cursor\.com/i,
  untested: true,
  // Its other name, `agent`, can belong to Grok.
  program: 'cursor-agent',
  install: "use Cursor's installer at cursor.com/cli (the npm package named cursor-agent is not theirs)",
  login: 'cursor-agent login',
  readOnly:
    'Cursor runs in ask mode, which it calls read-only. That is untested, so we check afterwards that the project has not changed.',
  noEffort: "Cursor takes the effort as part of the model's name.",
  settings,
  launch,
  reader,
  async probe(ask, { env }) {
    const [status, list] = await Promise.all([ask(['status']), ask(['--list-models'])]);
    const models = list.ok ? captures(list.stdout, /^([\w.-]+) - /gm) : [];
    // The status ignores an API key.
    if (/not logged in/i.test(status.stdout)) return { login: env.CURSOR_API_KEY ? 'unknown' : 'no', models };
    return { login: /logged in/i.test(status.stdout) ? 'yes' : 'unknown', models };
  },
};

const PROJECT_RULES = ['.cursor/cli.json', '.cursorignore'];

function settings(place: Place): OwnSettings {
  const user = layersIn(ownFile(place, 'CURSOR_CONFIG_DIR', '.cursor', 'cli-config.json'));
  const rules = [...user, ...projectLayers(place, '.cursor/cli.json')].flatMap((layer) =>
    stringsOf(valueAt(layer.fields, 'permissions.deny'))
      .map(splitRule)
      .flatMap(({ tool, argument = '**' }) =>
        tool === 'Read' ? pathRules(place, layer, argument.includes('/') ? argument : `**/${argument}`) : [],
      ),
  );
  return {
    model: lastText(user, 'model.modelId'),
    deniedBy: denier(place, [...rules, ...ignoreFileRules(place, '.cursorignore')]),
  };
}

/** Cursor takes no rules from a flag, so those that only another checkout has would be lost. */
function requireRulesHere(request: LaunchRequest): void {
  const { join } = pathsOn(request.platform);
  for (const name of PROJECT_RULES) {
    const lost = projectPaths(request, name).find(
      ({ file, folder }) => realDisk.text(file) && !realDisk.text(join(request.project, folder, name)),
    );
    if (!lost) continue;
    throw new CockpitError(
      'refused',
      `Cursor runs in ${request.project}, where it would not load the rules in ${lost.file}. Copy or commit that file, or choose another backend.`,
    );
  }
}

function launch(request: LaunchRequest): Launch {
  requireRulesHere(request);
  const confined = isConfined(request);
  return {
    args: [
      // Without `--trust`, a new folder stops the run. It approves no tool.
      ...['-p', '--trust', '--output-format', 'stream-json'],
      ...['--workspace', request.project, '--add-dir', request.exchange],
      ...(confined ? ['--mode', 'ask'] : ['--force']),
      ...option('--model', request.model),
      ...option('--resume', request.resume),
    ],
    env: {},
    stdin: wholeBrief,
    files: {},
    confinement: 'none',
    writesReport: !confined,
  };
}

const TOOLS: ToolNames = {
  read: ['read'],
  search: ['grep', 'glob', 'ls', 'semSearch'],
  run: ['shell'],
  write: ['write', 'edit', 'delete'],
  web: ['webSearch', 'webFetch'],
};

function reader(): StreamReader {
  return jsonLinesReader({
    isLast: ({ type }) => type === 'result',
    event(event, transcript) {
      switch (event.type) {
        case 'system':
          return session(transcript, event.session_id);
        case 'assistant':
          return say(
            transcript,
            blocksOf(event)
              .map((block) => stringOf(block.text))
              .join(''),
          );
        case 'tool_call':
          return toolEvents(event);
        case 'result': {
          // The result joins all that was said, narration included.
          const lastMessage = transcript.finalText;
          noteResult(event, transcript);
          transcript.finalText = lastMessage || transcript.finalText;
          return [];
        }
        default:
          return [];
      }
    },
  });
}

function toolEvents(event: Fields): AgentEvent[] {
  const [key, call] = Object.entries(fieldsOf(event.tool_call)).find(([name]) => name.endsWith('ToolCall')) ?? [];
  const { args, result } = fieldsOf(call);
  if (event.subtype === 'started') return [toolStart(TOOLS, event.call_id, key?.replace(/ToolCall$/, ''), args)];
  const { success } = fieldsOf(result);
  const ok = success !== undefined && !fieldsOf(success).exitCode;
  return event.subtype === 'completed'
    ? [toolEnd(event.call_id, ok, fieldsOf(success).content ?? fieldsOf(success).stdout)]
    : [];
}
