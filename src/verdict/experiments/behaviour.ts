// Whether a test could be expected to notice a file's change, and what a writer may say when none does.

import { posix } from 'node:path';
import { isImageOrFont, isUserInterface } from '../../model/file-kinds';
import { oneLine } from '../../model/text';

/** Data, settings and declarations. A change to one may matter, but no policy asks for its test. */
const INERT =
  /(?:^|\/)\.[^/]+(?:\/|$)|\.(?:jsonc?|json5|ya?ml|toml|ini|cfg|conf|lock|lockb|sum|mod|xml|csv|tsv|properties|map|example|sample|d\.[cm]?ts|pyi|config\.[cm]?[jt]s)$/i;
const COMMENT_LINE = /^[ \t]*(?:\/\/|\/\*|\*(?:[ /]|$)|#(?: |$)|-- |<!--).*/gm;
const TOKEN = /[\p{L}\p{N}_]+|[^\s\p{L}\p{N}_]/gu;

/** False for inert files, and for a change that only removes code, or touches only comments and layout. */
export function changesBehaviour(path: string, before: string, after: string): boolean {
  const isScript = posix.extname(path) !== '' || after.startsWith('#!');
  if (INERT.test(path) || isImageOrFont(path) || !isScript || after.includes('\0')) return false;
  const tokens = (text: string) => text.replace(COMMENT_LINE, '').match(TOKEN) ?? [];
  const [old, now] = [tokens(before), tokens(after)];
  let kept = 0;
  for (const token of old) if (token === now[kept]) kept++;
  return kept < now.length;
}

export function hasInlineTests(path: string, text: string): boolean {
  return path.endsWith('.rs') ? /#\[(?:\w+::)?test\b/.test(text) : text.includes('import.meta.vitest');
}

const HAS_NO_TEST =
  /\b(?:no|without(?: an?| any)?|not (?:add|writ|need)\w*(?: an?| any)?|skipp\w+(?: the)?) (?:\w+ ){0,2}tests?\b|\btests?\b\W+(?:(?:are|is|was|were) )?(?:none|optional|not (?:needed|added|required)|skipped)\b/i;
const POLICY_REASON = /\b(?:renam\w+|refactor\w*|generated|copy|wording|config\w*|screens?)\b/i;

/** The line of a report that gives one of the test policy's reasons for having no test. */
export function reasonForNoTest(report: string): string | undefined {
  const lines = report.split('\n').map((line) => oneLine(line.replace(/^\W+|\*\*/g, ''), 300));
  // A heading may stand on the line above its reason.
  return lines
    .map((line, at) => (/^(?:no )?tests?\W*$/i.test(lines[at - 1] ?? '') ? `${lines[at - 1]}: ${line}` : line))
    .find((line) => HAS_NO_TEST.test(line) && POLICY_REASON.test(line));
}

/** A screen is checked by looking at it, so it is its own reason. */
export function onlyScreens(code: string[]): string | undefined {
  return code.every(isUserInterface) ? 'Only screens changed' : undefined;
}
