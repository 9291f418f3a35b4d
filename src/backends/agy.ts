import type { AgentEvent } from '../model/agent';
import { type Fields, fieldsOf, numberOf, stringOf } from '../model/unknown';
import type { Backend, Launch, LaunchRequest, StreamReader } from './backend';
import { isConfined, option } from './launch';
import { captures, jsonLinesReader, pieceByPiece, session, type Transcript, usageOf } from './reader';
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
    'It is started in a mode that should refuse writes and commands; that is untested, so the project is compared before and after.',
  launch,
  reader,
  async probe(ask) {
    const { ok, stdout } = await ask(['models']);
    return { login: 'unknown', models: ok ? captures(stdout, /^[ *-]*([a-z][a-z\d.]*-[\w.-]+)/gm) : [] };
  },
};

function launch(request: LaunchRequest): Launch {
  const confined = isConfined(request);
  return {
    args: [
      // Its own time limit differs by version, so it is set beyond ours.
      ...['--output-format', 'stream-json', '--print-timeout', '24h', '--disable-slash-commands'],
      // Its default headless mode edits files. A writer given the exchange folder was seen to work there instead.
      ...(confined ? ['--settings', '{"agentMode":""}'] : ['--dangerously-skip-permissions']),
      ...(request.writes ? [] : ['--add-dir', request.exchange]),
      ...option('--model', request.model),
      ...option('--effort', request.effort),
      ...option('--conversation', request.resume),
      ...['-p=', '--input-format', 'stream-json'],
    ],
    env: {},
    stdin: (content) => `${JSON.stringify({ event: 'user', message: { role: 'user', content } })}\n`,
    files: {},
    confinement: 'none',
    writesReport: !confined,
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

  function stepEvents(step: Fields, transcript: Transcript): AgentEvent[] {
    if (step.step_type === 'agent_response') return words.add(transcript, step.text_delta);
    if (step.step_type !== 'tool') return [];
    const id = `step-${numberOf(step.step_index)}`;
    const start = toolStart(TOOLS, id, step.tool_name, fieldsOf(step.tool_info).parameters);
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
    if (result.status === 'SUCCESS' && !result.finished_reason) transcript.stream = 'complete';
    else {
      const reasons = [result.error, fieldsOf(result.error).message, result.finished_reason, result.status];
      transcript.error = { message: reasons.map(stringOf).find(Boolean) ?? '' };
    }
    return events;
  }

  return jsonLinesReader({
    event(event, transcript) {
      if (event.event === 'init') return session(transcript, event.conversation_id);
      if (event.event === 'step_update') return stepEvents(fieldsOf(event.step_update), transcript);
      return event.event === 'result' ? resultEvents(fieldsOf(event.result), transcript) : [];
    },
  });
}
