import type { AgentEvent, Usage } from '../model/agent';
import { type Fields, fieldsOf, listOf, numberOf, stringOf } from '../model/unknown';
import { say, type Transcript, usageOf } from './reader';
import { type ToolNames, toolEnd, toolStart } from './tools';

// Several CLIs print Anthropic's message format: `assistant` and `user` events that hold blocks, then a `result`.

export function blocksOf(event: Fields): Fields[] {
  return listOf(fieldsOf(event.message).content).map(fieldsOf);
}

export function assistantEvents(event: Fields, transcript: Transcript, tools: ToolNames): AgentEvent[] {
  return blocksOf(event).flatMap((block) => {
    if (block.type === 'text') return say(transcript, block.text);
    return block.type === 'tool_use' ? [toolStart(tools, block.id, block.name, block.input)] : [];
  });
}

/** `unwrap` is for a CLI that packs a result's text, and its exit code, in a wrapper of its own. */
export function toolResultEvents(
  event: Fields,
  unwrap?: (content: string) => { ok: boolean; output: string },
): AgentEvent[] {
  return blocksOf(event)
    .filter((block) => block.type === 'tool_result')
    .map(({ tool_use_id: id, content, is_error: failed }) => {
      const text = Array.isArray(content)
        ? content.map((part) => stringOf(fieldsOf(part).text) ?? '').join('\n')
        : stringOf(content);
      const result = text === undefined ? undefined : unwrap?.(text);
      return toolEnd(id, failed !== true && result?.ok !== false, result?.output ?? text);
    });
}

/** A run can print several results, and the last one counts. `subtype` may say "success" on a failure. */
export function noteResult(event: Fields, transcript: Transcript): void {
  const text = stringOf(event.result) ?? '';
  const errors = listOf(event.errors).map(stringOf).join(' ').trim();
  const failed = event.is_error === true;
  transcript.stream = 'complete';
  transcript.usage = resultUsage(event);
  transcript.finalText = failed && !errors ? '' : text;
  transcript.error = failed ? { message: errors || text, status: numberOf(event.api_error_status) } : undefined;
}

function resultUsage(event: Fields): Usage | undefined {
  const usage = usageOf(event.usage);
  if (!usage) return undefined;
  // This format counts cached input apart from the rest.
  const { cache_read_input_tokens: read, cache_creation_input_tokens: created } = fieldsOf(event.usage);
  const inputTokens = (usage.inputTokens ?? 0) + (numberOf(read) ?? 0) + (numberOf(created) ?? 0);
  return { ...usage, inputTokens, costUsd: numberOf(event.total_cost_usd) || undefined };
}
