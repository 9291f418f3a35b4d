// A bundle of its own, so that no other command parses it.

export { CLIENT_INFO_META_KEY, McpServer, type ServerContext } from '@modelcontextprotocol/server';
export { serveStdio } from '@modelcontextprotocol/server/stdio';
export { toStandardJsonSchema } from '@valibot/to-json-schema';
