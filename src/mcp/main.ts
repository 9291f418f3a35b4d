// `cockpit mcp [--caller ID]`. Standard output carries the protocol and nothing else.

import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { shippedPath } from '../files/shipped';
import { stackOf } from '../files/stack';
import { adviceFor, CockpitError, codeOf, messageOf } from '../model/errors';
import { printable } from '../model/text';
import { fieldsOf, parseJson, stringOf } from '../model/unknown';
import { originOf } from './origin';
import { CLIENT_INFO_META_KEY, McpServer, type ServerContext, serveStdio, toStandardJsonSchema } from './sdk';
import { TOOLS } from './tools';

const { values } = parseArgs({ args: process.argv.slice(3), options: { caller: { type: 'string' } } });

serveStdio(newServer, { onerror: (error) => console.error(messageOf(error)) });

function newServer(): McpServer {
  const version = String(fieldsOf(parseJson(readFileSync(shippedPath('package.json'), 'utf8'))).version);
  const server = new McpServer({ name: 'harness-cockpit', version });
  for (const [name, { description, input, readOnly, run }] of Object.entries(TOOLS)) {
    // None changes the project's files, or reaches anything but the user's own agents.
    const annotations = { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false };
    server.registerTool(
      name,
      { description, inputSchema: toStandardJsonSchema(input), annotations },
      async (args, { mcpReq }) => {
        const client = fieldsOf(mcpReq.envelope)[CLIENT_INFO_META_KEY] ?? server.server.getClientVersion();
        try {
          const origin = originOf(values.caller, stringOf(fieldsOf(client).name));
          const { text, data } = await run({ origin, signal: mcpReq.signal, progress: progressTo(mcpReq) }, args);
          return { content: [{ type: 'text', text: printable(text) }], structuredContent: data };
        } catch (error) {
          if (!(error instanceof CockpitError)) console.error(stackOf(error));
          const text = printable(`${adviceFor(error, 'terminal')} (code: ${codeOf(error) ?? 'internal'})`);
          return { content: [{ type: 'text', text }], isError: true };
        }
      },
    );
  }
  return server;
}

function progressTo({ _meta, notify }: ServerContext['mcpReq']): (message: string) => void {
  const progressToken = _meta?.progressToken;
  let progress = 0;
  return (message) => {
    if (progressToken === undefined) return;
    notify({ method: 'notifications/progress', params: { progressToken, progress: ++progress, message } }).catch(
      () => {},
    );
  };
}
