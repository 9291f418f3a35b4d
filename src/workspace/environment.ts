// The variables of whatever runs in a workspace, be it an agent or a command of ours.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { digest } from '../git/disk';
import type { Env } from '../model/agent';
import { repointed } from './copy';
import { movesOf } from './dependencies';
import { nameOf, noteOf, type Workspace } from './workspace';

const FIRST_PORT = 20_000;
const VENDORS_KEY =
  /^(?:ANTHROPIC|CLAUDE|OPENAI|AZURE_OPENAI|CODEX|GEMINI|GOOGLE|XAI|GROK|CURSOR|FACTORY|OPENCODE|OPENROUTER|COPILOT|GH|GITHUB|AWS)_(?:\w*_)?(?:KEY|TOKEN|SECRET|CREDENTIALS|HEADERS)(?:_|$)/i;

/** What to lay over the user's own. */
export function variablesOf(workspace: Workspace): Env {
  const { checkout, env } = workspace;
  const name = nameOf(workspace);
  const [pool = '', number] = name.split('_');
  const hasVenv = noteOf(workspace).kept.some((path) => existsSync(join(checkout, path, 'pyvenv.cfg')));
  return {
    ...pointedHere(workspace),
    COCKPIT_WORKSPACE: name,
    // Only Linux can give it a loopback of its own.
    PORT: String(FIRST_PORT + (Number.parseInt(digest(pool, 4), 16) % 300) * 40 + (Number(number) || 0)),
    // Python takes a file of the same size and second for the same file, and Go a test whose own package is unchanged.
    PYTHONDONTWRITEBYTECODE: '1',
    GOFLAGS: `${env.GOFLAGS ?? ''} -count=1`.trim(),
    // A folder that is shared with the project would hold the wrong code for one of the two.
    CARGO_TARGET_DIR: undefined,
    UV_PROJECT_ENVIRONMENT: undefined,
    POETRY_VIRTUALENVS_IN_PROJECT: 'true',
    // These would install before each command, where there is no network.
    pnpm_config_verify_deps_before_run: 'false',
    ...(hasVenv && { UV_NO_SYNC: '1' }),
  };
}

/** A variable such as PATH or VIRTUAL_ENV that leads into the project leads to the same place here, if there is one. */
function pointedHere(workspace: Workspace): Env {
  const moves = movesOf(workspace);
  const moved = (path: string) => (existsSync(repointed(path, moves)) ? repointed(path, moves) : path);
  const entries = Object.entries(workspace.env).flatMap(([name, value = '']) =>
    moves.some(({ from }) => value.includes(from)) ? [[name, value.split(delimiter).map(moved).join(delimiter)]] : [],
  );
  return Object.fromEntries(entries);
}

/** Takes out the vendors' keys, but for those that the user's own commands name. */
export function withoutKeys(env: Env, commands: string[]): Env {
  const named = new Set(commands.flatMap((command) => command.match(/\w+/g) ?? []));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !VENDORS_KEY.test(name) || named.has(name)));
}
