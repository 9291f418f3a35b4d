/** Text in which GitHub and GitLab find no mention, no issue to close and no command. A word joiner shows as nothing. */
export function inert(text: string): string {
  return text.replace(
    /(?<!\w)@(?=[\w-]+(?![\w/-]))|[#!](?=\d)|\bGH-(?=\d)|:(?=\/\/\S+\/(?:issues|pull|merge_requests)\/\d)|^(?=\/[a-z])/gim,
    '$&\u2060',
  );
}
