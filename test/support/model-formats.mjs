// The wire formats of the scripted model. Each turns a reply, `{ text, call: { name, input }, fail, tokens }`, into
// the `events` of a stream and, where a CLI may ask without streaming, the `whole` answer.

export function formatFor(path) {
  if (path.endsWith('/messages')) return anthropicMessages;
  if (path.endsWith('/responses')) return openAiResponses;
  if (path.endsWith('/chat/completions')) return openAiChat;
  return /:(stream)?generateContent$/i.test(path) ? googleContent : undefined;
}

function anthropicMessages({ text, call, fail, tokens }, { model }, id) {
  const blocks = [text && { type: 'text', text }, call && { type: 'tool_use', id: `toolu_${id}`, ...call }].filter(
    Boolean,
  );
  const stop_reason = call ? 'tool_use' : 'end_turn';
  const usage = { input_tokens: tokens, output_tokens: 1 };
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], stop_reason: null, usage };
  const start = { type: 'message_start', message };
  if (fail) return { events: [start, { type: 'error', error: fail }], whole: { type: 'error', error: fail } };
  const blockEvents = (block, index) => {
    const [empty, delta] =
      block.type === 'text'
        ? [{ text: '' }, { type: 'text_delta', text }]
        : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ];
  };
  const end = { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 20 } };
  return {
    events: [start, ...blocks.flatMap(blockEvents), end, { type: 'message_stop' }],
    whole: { ...message, content: blocks, stop_reason },
  };
}

function openAiResponses({ text, call, fail, tokens }, _body, id) {
  const response = { id: `resp_${id}` };
  const start = { type: 'response.created', response };
  if (fail) return { events: [start, { type: 'response.failed', response: { ...response, error: fail } }] };
  const items = [];
  if (text)
    items.push({ type: 'message', role: 'assistant', id: `msg_${id}`, content: [{ type: 'output_text', text }] });
  if (typeof call?.input === 'string') items.push({ type: 'custom_tool_call', call_id: `call_${id}`, ...call });
  else if (call) {
    items.push({
      type: 'function_call',
      call_id: `call_${id}`,
      name: call.name,
      namespace: call.namespace,
      arguments: JSON.stringify(call.input),
    });
  }
  const usage = { input_tokens: tokens, output_tokens: 20, total_tokens: tokens + 20 };
  const done = items.map((item) => ({ type: 'response.output_item.done', item }));
  return { events: [start, ...done, { type: 'response.completed', response: { ...response, usage } }] };
}

function openAiChat({ text, call, tokens }, { model }, id) {
  const head = { id: `chat_${id}`, created: 1, model };
  const tool_calls = call && [
    {
      index: 0,
      id: `call_${id}`,
      type: 'function',
      function: { name: call.name, arguments: JSON.stringify(call.input) },
    },
  ];
  const message = { role: 'assistant', content: text ?? '', tool_calls };
  const finish_reason = call ? 'tool_calls' : 'stop';
  const usage = { prompt_tokens: tokens, completion_tokens: 20, total_tokens: tokens + 20 };
  const chunk = (choice) => ({ ...head, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] });
  return {
    events: [
      chunk({ delta: message, finish_reason: null }),
      { ...chunk({ delta: {}, finish_reason }), usage },
      '[DONE]',
    ],
    whole: { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
  };
}

function googleContent({ text, call, tokens }) {
  const parts = [text && { text }, call && { functionCall: { name: call.name, args: call.input } }].filter(Boolean);
  const usageMetadata = { promptTokenCount: tokens, candidatesTokenCount: 20, totalTokenCount: tokens + 20 };
  const candidate = { content: { role: 'model', parts }, index: 0 };
  const last = { content: { role: 'model', parts: [{ text: '' }] }, index: 0, finishReason: 'STOP' };
  return {
    events: [{ candidates: [candidate] }, { candidates: [last], usageMetadata }],
    whole: { candidates: [{ ...candidate, finishReason: 'STOP' }], usageMetadata },
  };
}
