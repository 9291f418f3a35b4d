import type { Usage } from '../model/agent';

/** What a CLI reports for its whole session, earlier runs included, when that session is resumed. */
export const CUMULATIVE: Record<string, (keyof Usage)[]> = {
  claude: ['costUsd'],
  codex: ['inputTokens', 'outputTokens'],
};

/** What two turns of one agent session used together. */
export function usageOfBoth(backend: string, first?: Usage, second?: Usage): Usage | undefined {
  if (!first || !second) return first ?? second;
  const total = (field: keyof Usage) => {
    const [before, after] = [first[field], second[field]];
    if (before === undefined || after === undefined) return before ?? after;
    return CUMULATIVE[backend]?.includes(field) && after > before ? after : before + after;
  };
  return { inputTokens: total('inputTokens'), outputTokens: total('outputTokens'), costUsd: total('costUsd') };
}
