import { tomlLibrary } from '../files/libraries';
import { type Fields, listOf } from '../model/unknown';
import type { LaunchRequest } from './backend';
import { excludedTools, ownPolicies, ownRules, SHELL, toolsOf } from './gemini-settings';
import { deniedNames, escapeRegExp, exchangeFile, forbiddenCommands, GIT_READS, isConfined } from './launch';

export const WEB = ['google_web_search', 'web_fetch'];
const READING = ['read_file', 'read_many_files', 'glob', 'grep_search', 'list_directory'];

/** Gemini gives the tools that its settings allow 300, and those that they exclude 400. The highest wins. */
const PRIORITY = { reviewerMayNot: 310, granted: 320, usersLowest: 401, report: 990, never: 999 };

/** The run's policy file. It stands in for the user's own, so it holds their rules too, in their order. */
export function policyFor(request: LaunchRequest): string {
  const confined = isConfined(request);
  const never = (match: Fields) => ({ ...match, decision: 'deny', priority: PRIORITY.never });
  const allow = (match: Fields, priority = PRIORITY.granted) => ({ ...match, decision: 'allow', priority });
  const forbidden = forbiddenCommands(request);
  const rules: Fields[] = [
    // Leaving plan mode switches a headless run to approving everything.
    never({ toolName: ['enter_plan_mode', 'exit_plan_mode', 'invoke_agent'] }),
    request.web ? allow({ toolName: WEB }) : never({ toolName: WEB }),
    ...(forbidden.length > 0 ? [never({ toolName: SHELL, commandPrefix: forbidden })] : []),
    ...deniedNames(request).map((path) =>
      never({ toolName: [SHELL, 'read_file', 'read_many_files'], argsPattern: naming(path) }),
    ),
    ...excludedTools(request).map(({ rule }) => never(rule)),
    ...ownRules(request)
      .flatMap(({ rule }) => (confined && rule.decision === 'allow' ? onlyReading(rule) : [rule]))
      .map((rule, rank) => ({ ...rule, priority: Math.min(PRIORITY.usersLowest + rank, PRIORITY.report - 1) })),
  ];
  if (confined) {
    const report = escapeRegExp(JSON.stringify(exchangeFile(request, 'report.md')));
    rules.push(
      never({ toolName: SHELL, argsPattern: '--output' }),
      allow({ toolName: SHELL, commandPrefix: GIT_READS }),
      allow({ toolName: 'write_file', argsPattern: `"file_path":${report}` }, PRIORITY.report),
      { toolName: [SHELL, 'write_file', 'replace'], decision: 'deny', priority: PRIORITY.reviewerMayNot },
    );
  }
  const checkers = ownPolicies(request).flatMap(({ fields }) => listOf(fields.safety_checker));
  return tomlLibrary().stringify({ rule: rules, ...(checkers.length > 0 && { safety_checker: checkers }) });
}

/** A user's approval counts in a review only as far as it lets the agent read. */
function onlyReading(rule: Fields): Fields[] {
  const toolName = READING.filter((tool) => toolsOf(rule).some((name) => name === tool || name === '*'));
  return toolName.length > 0 && !rule.mcpName ? [{ ...rule, toolName }] : [];
}

/** Matches a path as a word of its own in a call's JSON. */
function naming(path: string): string {
  return `[^\\w.-]${escapeRegExp(JSON.stringify(path).slice(1, -1))}${path.endsWith('/') ? '' : '[^\\w.-]'}`;
}
