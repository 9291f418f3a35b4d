// A scripted model on loopback for the real agent CLIs. Each main request takes the next step; the last one repeats.
//
//   { text }                          an answer, which ends the turn
//   { sh } { read } { write, content } a call of the CLI's own shell, read or write tool; `text` may go with it
//   { tool, input }                   a call of any tool by name; Codex's MCP tools also take a `namespace`
//   { tokens }                        with any of those: how long the model says that the conversation is
//   { status, body, headers }         an HTTP error
//   { fail: { code, message } }       an error inside the stream (Claude and Codex)
//   { hang: true } { cut: true }      a stream that stalls, or is dropped, after its first event
//   async ({ exchange, brief, request }) => step
import http from 'node:http';
import zlib from 'node:zlib';
import { withAnswers } from './answers.mjs';
import { formatFor } from './model-formats.mjs';

/** `tools` maps the portable steps to one CLI's calls. Requests for titles or approvals (`isSide`) get `sideText`. */
export async function startModel(steps, { tools, isSide, sideText = 'Scripted' }) {
  const requests = [];
  let script = steps;
  let next = 0;
  let served = 0;

  async function nextStep(request) {
    requests.push(request);
    let step = script[Math.min(next++, script.length - 1)] ?? { text: 'The script is empty.' };
    while (typeof step === 'function') step = await step({ ...briefIn(request.body), request });
    const answered = ['text', 'content'].filter((key) => step[key]?.includes?.('$ALL_'));
    const { brief } = answered.length > 0 ? briefIn(request.body) : {};
    return { ...step, ...Object.fromEntries(answered.map((key) => [key, withAnswers(step[key], brief)])) };
  }

  async function answer(incoming, response) {
    const request = { url: incoming.url, headers: incoming.headers, body: await jsonBody(incoming) };
    const path = incoming.url.split('?')[0];
    const format = incoming.method === 'POST' && formatFor(path);
    if (path.endsWith(':countTokens')) return sendJson(response, 200, { totalTokens: 100 });
    if (!format) return sendJson(response, 404, {});

    const step = isSide(request) ? { text: sideText } : await nextStep(request);
    if (step.status) {
      return sendJson(response, step.status, step.body ?? { error: { message: `HTTP ${step.status}` } }, step.headers);
    }
    const id = `${Date.now().toString(36)}${served++}`;
    const reply = { tokens: 100, ...step, call: callOf(step, tools, request.body) };
    const { events, whole } = format(reply, request.body, id);
    if (request.body.stream || path.includes(':stream')) return sendStream(response, events, step);
    if (step.cut) return response.destroy();
    if (!step.hang) sendJson(response, step.fail ? 500 : 200, whole);
  }

  const server = http.createServer((incoming, response) =>
    answer(incoming, response).catch((error) => {
      sendJson(response, 400, { error: { message: `The scripted step failed: ${error.message}` } });
    }),
  );
  // A busy CLI does not notice that an idle connection was closed, and fails when it sends on it.
  server.keepAliveTimeout = 0;
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    server,
    port: server.address().port,
    /** The main requests so far, each `{ url, headers, body }`. */
    requests,
    /** Starts again with other steps. */
    script(newSteps) {
      script = newSteps;
      next = 0;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function callOf(step, tools, body) {
  if (step.tool) return { name: step.tool, input: step.input, namespace: step.namespace };
  const kind = ['sh', 'read', 'write'].find((each) => step[each] !== undefined);
  if (!kind) return undefined;
  const [name, input] = tools[kind](step[kind], { content: step.content ?? '', body });
  return { name, input };
}

/** The newest brief in a conversation, and the exchange folder whose report it asks for. */
function briefIn(body) {
  const texts = stringsIn(body.messages ?? body.input ?? body.contents);
  const brief = texts.findLast((text) => text.includes('YOU ARE THE WORKER')) ?? '';
  const folders = (text, ending) => [
    ...text.matchAll(
      new RegExp(`(?:[A-Z]:)?[\\\\/][^\\s\`'"()<>]*harness-subagent[\\\\/][\\w.-]*\\w(?=${ending})`, 'g'),
    ),
  ];
  const named = [folders(texts.join('\n'), '[\\\\/]report\\.md'), folders(brief, ''), folders(texts.join('\n'), '')];
  return { brief, exchange: named.find((found) => found.length > 0)?.at(-1)[0] };
}

function stringsIn(value) {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

async function jsonBody(incoming) {
  const chunks = [];
  for await (const chunk of incoming) chunks.push(chunk);
  const bytes = Buffer.concat(chunks);
  const text = String(incoming.headers['content-encoding'] === 'gzip' ? zlib.gunzipSync(bytes) : bytes);
  return text ? JSON.parse(text) : {};
}

function sendJson(response, status, value, headers) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
}

function sendStream(response, events, { hang, cut, headers }) {
  const frames = events.map((event) => {
    const data = typeof event === 'string' ? event : JSON.stringify(event);
    return `${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`;
  });
  response.writeHead(200, { 'content-type': 'text/event-stream', ...headers });
  if (hang || cut) response.write(frames[0], () => cut && response.destroy());
  else response.end(frames.join(''));
}
