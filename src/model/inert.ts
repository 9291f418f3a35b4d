/**
 * Text in which GitHub and GitLab find no mention, no issue to close and no command. A word joiner shows as nothing.
 * A package's scope cannot be told from a team, as in @org/name, so only the commonest is let through.
 */
export function inert(text: string): string {
  return text.replace(
    /(?<!\w)@(?=\w)(?!types\/)|[#!](?=\d)|\bGH-(?=\d)|:(?=\/\/\S+\/(?:issues|pull|merge_requests)\/\d)|^(?=\/[a-z])/gim,
    '$&\u2060',
  );
}
