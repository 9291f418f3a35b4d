const VENDORS: Record<string, RegExp> = {
  Anthropic: /https?:\/\/(?:[\w-]+\.){0,3}(?:anthropic\.com|claude\.com|claude\.ai)(?![\w.-]*\w)/i,
  OpenAI: /https?:\/\/(?:[\w-]+\.){0,3}openai\.com(?![\w.-]*\w)/i,
};
const YEAR = /\b20\d\d\b/;

/** What the practices stage failed to bring: it owes one dated link to each vendor's own guidance. */
export function missingGuidance(answer: string): string | undefined {
  const entries = answer.split(/\n(?=\S|\n)/);
  const dated = entries.filter((entry) => YEAR.test(entry.replace(/https?:\S+/g, '')));
  const missing = Object.keys(VENDORS).filter((vendor) => !dated.some((entry) => VENDORS[vendor]?.test(entry)));
  return missing.length > 0 ? `The answer has no dated link to the guidance of ${missing.join(' or ')}.` : undefined;
}
