import type { AgentEvent } from '../model/agent';
import { CockpitError } from '../model/errors';
import { type Fields, fieldsOf, listOf, numberOf, stringOf, stringsOf } from '../model/unknown';
import type { Backend, Launch, LaunchRequest, OwnSettings, Place, StreamReader } from './backend';
import { GIT_READS, homeOf, isConfined, option, pathsOn } from './launch';
import { denier, pathRules } from './path-rules';
import { captures, jsonLinesReader, pieceByPiece, session, type Transcript, usageOf } from './reader';
import type { Layer } from './settings-files';
import { lastText, lastValue, layersIn, splitRule, valueAt } from './settings-files';
import { type ToolNames, toolEnd, toolStart } from './tools';

export const agy: Backend = {
  id: 'agy',
  name: 'Antigravity',
  description: 'Google Antigravity CLI (Gemini models)',
  aliases: { antigravity: {} },
  defaults: { effort: 'high' },
  markers: ['ANTIGRAVITY_AGENT'],
  exported: ['ANTIGRAVITY_AGENT'],
  untested: true,
  program: 'agy',
  install: "use Google's installer at antigravity.google (the npm package named agy is not theirs)",
  login: 'run agy and sign in',
  readOnly:
    'Antigravity runs in a mode that should allow only reading and four git commands. That is untested, so we check afterwards that the project has not changed.',
  caution: {
    text: "Google's terms are reported to forbid using Antigravity through other software on a consumer plan, at the risk of a suspended account. Read antigravity.google/terms first.",
    needsYes: true,
  },
  settings,
  launch,
  reader,
  async probe(ask) {
    const { ok, stdout } = await ask(['models']);
    return { login: 'unknown', models: ok ? captures(stdout, /^[ *-]*([a-z][a-z\d.]*-[\w.-]+)/gm) : [] };
  },
};

function ownLayers(place: Place): Layer[] {
  return layersIn(pathsOn(place.platform).join(homeOf(place), '.gemini/antigravity-cli/settings.json'));
}

function settings(place: Place): OwnSettings {
  const layers = ownLayers(place);
  const rules = layers.flatMap((layer) =>
    stringsOf(valueAt(layer.fields, 'permissions.deny'))
      .map(splitRule)
      .flatMap(({ tool, argument = '*' }) => (tool === 'read_file' ? pathRules(place, layer, argument) : [])),
  );
  return { model: lastText(layers, 'model'), deniedBy: denier(place, rules) };
}

const ONLY_GIT_READS = `The only commands that you may run are ${GIT_READS.join(', ')}, each by itself. Any other command, and any write, ends your run with no answer. Read and search with your file tools.`;

function launch(request: LaunchRequest): Launch {
  const confined = isConfined(request);
  const layers = ownLayers(request);
  const deny = stringsOf(lastValue(layers, 'permissions.deny'));
  if (request.writes && request.permissions === 'strict' && deny.length > 0) {
    throw new CockpitError(
      'refused',
      `Antigravity can only write here with its permission checks off, and we cannot tell that the deny rules in ${layers[0]?.file} would hold.`,
      { next: { action: 'allow-auto' } },
    );
  }
  const reviewing = { agentMode: '', permissions: { allow: GIT_READS.map((command) => `command(${command})`), deny } };
  // It refuses an effort beside a model whose name holds one, and for other vendors' models.
  const model = request.model ?? lastText(layers, 'model') ?? '';
  const fixesEffort = /\b(?:low|medium|high|thinking)\)?$|^claude/i.test(model);
  return {
    args: [
      // Its own time limit differs by version, so it is set beyond ours.
      ...['--output-format', 'stream-json', '--print-timeout', '24h', '--disable-slash-commands'],
      // Its default headless mode edits files. A writer given the exchange folder was seen to work there instead.
      ...(confined ? ['--settings', JSON.stringify(reviewing)] : ['--dangerously-skip-permissions']),
      ...(request.writes ? [] : ['--add-dir', request.exchange]),
      ...option('--model', request.model),
      ...option('--effort', fixesEffort ? undefined : request.effort),
      ...option('--conversation', request.resume),
      ...['-p=', '--input-format', 'stream-json'],
    ],
    env: {},
    stdin: (content) => `${JSON.stringify({ event: 'user', message: { role: 'user', content } })}\n`,
    files: {},
    confinement: 'none',
    writesReport: !confined,
    advice: confined ? ONLY_GIT_READS : undefined,
  };
}

const TOOLS: ToolNames = {
  read: ['view_file', 'read_file'],
  search: ['grep_search', 'find_by_name', 'list_dir'],
  run: ['run_command'],
  write: ['write_to_file', 'write_file', 'replace_file_content', 'multi_replace_file_content'],
  web: ['search_web', 'read_url_content'],
};

function reader(): StreamReader {
  const words = pieceByPiece();
  const running = new Set<string>();
  let lastCommand = '';

  function stepEvents(step: Fields, transcript: Transcript): AgentEvent[] {
    if (step.step_type === 'agent_response') return words.add(transcript, step.text_delta);
    if (step.step_type !== 'tool') return [];
    const id = `step-${numberOf(step.step_index)}`;
    const start = toolStart(TOOLS, id, step.tool_name, fieldsOf(step.tool_info).parameters);
    if (start.type === 'tool' && start.action === 'run') lastCommand = start.detail;
    const events = running.has(id) ? [] : [...words.end(transcript), start];
    if (step.state === 'ACTIVE') {
      running.add(id);
      return events;
    }
    running.delete(id);
    return [...events, toolEnd(id, step.state === 'DONE')];
  }

  function resultEvents(result: Fields, transcript: Transcript): AgentEvent[] {
    const events = words.end(transcript);
    transcript.finalText ||= stringOf(result.response) ?? '';
    transcript.usage = usageOf(result.usage);
    const refused = listOf(result.denied_actions).map((each) =>
      stringOf(fieldsOf(each).display_name ?? fieldsOf(each).action ?? each),
    );
    if (refused.length > 0 && !transcript.finalText.trim()) {
      const cause = [...new Set(refused)].join(', ') + (lastCommand && `; its last command was: ${lastCommand}`);
      transcript.error = { kind: 'failed', message: `The agent gave no answer after it was refused a tool (${cause})` };
    } else if (result.status === 'SUCCESS' && !result.finished_reason) transcript.stream = 'complete';
    else {
      const reasons = [result.error, fieldsOf(result.error).message, result.finished_reason, result.status];
      transcript.error = { message: reasons.map(stringOf).find(Boolean) ?? '' };
    }
    return events;
  }

  return jsonLinesReader({
    isLast: ({ event }) => event === 'result',
    event(event, transcript) {
      if (event.event === 'init') return session(transcript, event.conversation_id);
      if (event.event === 'step_update') return stepEvents(fieldsOf(event.step_update), transcript);
      return event.event === 'result' ? resultEvents(fieldsOf(event.result), transcript) : [];
    },
  });
}
