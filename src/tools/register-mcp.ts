// Tells the user's agents of `cockpit mcp`.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { backendById } from '../backends';
import { ownFile, tomlString } from '../backends/launch';
import { asker } from '../backends/probe';
import type { FoundProgram } from '../backends/program';
import { encodeText } from '../files/decode';
import { realPath } from '../files/paths';
import { MEGABYTE, readText } from '../files/read';
import { homeFolder, stateFolder } from '../files/state-folder';
import { writeAtomic } from '../files/write';
import { locate } from '../jobs/setup/programs';
import type { Env } from '../model/agent';
import { messageOf } from '../model/errors';
import { oneLine } from '../model/text';
import { fieldsOf, parseJson } from '../model/unknown';
import { loadConfig, parseToml } from '../routing/config';

const NAME = 'harness-cockpit';

/** Codex hands a server only the variables that are named. These find our files, and let Claude Code log in. */
const PASSED_ON = [
  ...[
    'HARNESS_SUBAGENT_RUN',
    'HARNESS_SUBAGENT_CONFIG',
    'HARNESS_COCKPIT_SEARCH_PATH',
    'XDG_CONFIG_HOME',
    'XDG_STATE_HOME',
  ],
  ...[
    'CODEX_HOME',
    'CLAUDE_CONFIG_DIR',
    'CLAUDE_CODE_OAUTH_TOKEN',
    'ANTHROPIC_API_KEY',
    'ANTHROPIC_AUTH_TOKEN',
    'ANTHROPIC_BASE_URL',
  ],
  ...['CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC', 'HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY', 'NODE_EXTRA_CA_CERTS'],
];

export interface Registration {
  backend: string;
  file: string;
  result: 'registered' | 'current' | 'offered' | 'failed';
  problem?: string;
}

/** With each of Claude Code and Codex that is installed. `agrees` is given what would change. An entry that is there stays. */
export async function registerMcp(env: Env, agrees: (files: string[]) => Promise<boolean>): Promise<Registration[]> {
  const where = { env, config: await loadConfig(env) };
  const launcher = join(stateFolder(env), 'bin', 'cockpit');
  const [command = '', ...args] = [
    ...(process.platform === 'win32' ? ['cmd', '/c', `${launcher}.cmd`] : [launcher]),
    'mcp',
  ];
  const agents = [
    {
      backend: 'claude',
      file: join(env.CLAUDE_CONFIG_DIR || homeFolder(env), '.claude.json'),
      has: async (text: string) => NAME in fieldsOf(fieldsOf(parseJson(text)).mcpServers),
      // Its running sessions write that file too, so it is left to make the change.
      async add(program: FoundProgram) {
        const { ok, stderr } = await asker(
          program,
          env,
        )(['mcp', 'add', '--scope', 'user', NAME, '--', command, ...args]);
        if (!ok) throw new Error(stderr || '"claude mcp add" failed');
      },
    },
    {
      backend: 'codex',
      file: ownFile({ env, platform: process.platform }, 'CODEX_HOME', '.codex', 'config.toml'),
      has: (text: string) =>
        parseToml(text, '').then(
          (all) => NAME in fieldsOf(all.mcp_servers),
          () => false,
        ),
      // "codex mcp add" cannot name the variables to pass on.
      async add() {
        const { text, encoding } = readText(this.file) ?? { text: '', encoding: 'utf8' };
        const list = (items: string[]) => `[${items.map(tomlString).join(', ')}]`;
        const table = `\n[mcp_servers.${NAME}]\ncommand = ${tomlString(command)}\nargs = ${list(args)}\nenv_vars = ${list(PASSED_ON)}\n`;
        const after = text + (text.includes('\r\n') ? table.replaceAll('\n', '\r\n') : table);
        await parseToml(after, this.file);
        const mode = statSync(this.file, { throwIfNoEntry: false })?.mode ?? 0o600;
        writeAtomic(realPath(this.file), encodeText({ text: after, encoding }), mode & 0o777);
      },
    },
  ].flatMap((agent) => {
    const program = locate(backendById(agent.backend), where);
    return program.found ? { ...agent, program, isThere: false } : [];
  });
  for (const agent of agents) agent.isThere = await agent.has(readText(agent.file, 256 * MEGABYTE)?.text ?? '');
  const lacking = agents.flatMap(({ file, isThere }) => (isThere ? [] : file));
  const isWanted = lacking.length > 0 && (await agrees(lacking));
  return Promise.all(
    agents.map(async (agent): Promise<Registration> => {
      const { backend, file, isThere, program } = agent;
      if (isThere || !isWanted) return { backend, file, result: isThere ? 'current' : 'offered' };
      return agent.add(program).then(
        () => ({ backend, file, result: 'registered' }),
        (error: unknown) => ({ backend, file, result: 'failed', problem: oneLine(messageOf(error), 300) }),
      );
    }),
  );
}
