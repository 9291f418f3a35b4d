export function tokensText(tokens = 0): string {
  return tokens > 0 ? `${tokens < 1000 ? tokens : `${Math.round(tokens / 1000)}k`} tokens` : '';
}
