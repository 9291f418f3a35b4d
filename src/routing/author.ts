import type { BackendInfo, Env } from '../model/agent';

export interface Author {
  family: string;
  reason: string;
}

export interface AuthorClues {
  /** The backend of our own implement run that changed the reviewed files. */
  implementedBy?: string;
  coAuthors: string[];
  /** The trailers are those of the reviewed commits themselves, not of commits near them. */
  committed: boolean;
  /** The user's answer to "who writes your code?". */
  answer?: string;
  /** The editor's name. */
  host?: string;
}

/** The answer of someone whose code no one agent writes. */
export const NO_AGENT = 'me';

const HOSTS: [RegExp, string][] = [
  [/cursor/i, 'cursor'],
  [/antigravity/i, 'agy'],
];

export function findAuthor(clues: AuthorClues, backends: BackendInfo[]): Author | undefined {
  const clue = (family: string | undefined, reason: string) => (family ? { family, reason } : undefined);
  const signer = clues.coAuthors.map((name) => backends.find(({ trailer }) => trailer?.test(name))).find(Boolean);
  const trailer = clue(
    signer?.id,
    clues.committed ? 'a Co-authored-by trailer' : 'Co-authored-by trailers of recent commits',
  );
  const author =
    clue(clues.implementedBy, 'it was the writer in an earlier run') ??
    (clues.committed ? trailer : undefined) ??
    clue(clues.answer, 'your answer in config.toml') ??
    trailer ??
    clue(HOSTS.find(([name]) => name.test(clues.host ?? ''))?.[1], 'this editor');
  return author?.family === NO_AGENT ? undefined : author;
}

/** The agent whose environment marker we inherited, if any. */
export function findCaller(env: Env, backends: BackendInfo[], atTerminal = false): string | undefined {
  const setting = (kind: 'markers' | 'sharedMarkers') =>
    backends.find((backend) => backend[kind]?.some((name) => env[name]))?.id;
  return setting('markers') ?? (atTerminal ? undefined : setting('sharedMarkers'));
}
