import type { Fields } from '../model/unknown';
import type { LaunchRequest } from './backend';
import { sandboxChoice } from './claude-settings';
import { approvedCommands } from './launch';

/**
 * The sandbox in which a writer runs commands unasked. A rule allows Bash as a whole only while no command can leave
 * it. Otherwise Claude Code approves those that it can tell will stay inside, which leaves out loops and the like.
 */
export function writerSandbox(request: LaunchRequest): { settings: Fields; allow: string[] } | undefined {
  if (!request.writes || request.permissions === 'auto') return undefined;
  const { choice, hasExits } = sandboxChoice(request);
  if (choice === 'unwanted' || !request.canSandbox?.()) return undefined;
  // A sandbox of the user's own keeps its bounds. Ours lets out what they approved, such as an install.
  const letOut = choice === 'none' && request.approvedBeyondGates ? spellings(request) : [];
  const ours = {
    excludedCommands: letOut.filter((command) => !/^cd /.test(command)).flatMap((command) => [command, `${command} *`]),
    network: { allowLocalBinding: true, ...(request.network && { allowedDomains: ['*'] }) },
  };
  return {
    settings: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      autoAllowBashIfSandboxed: true,
      ...(choice === 'none' && ours),
    },
    allow: hasExits || letOut.length > 0 ? [] : ['Bash'],
  };
}

/** The approved commands, with "npm test" and "npm run test" as one. */
export function spellings(request: LaunchRequest): string[] {
  const both = (command: string) =>
    ['$1 test', '$1 run test'].map((spelling) => command.replace(/^(npm|pnpm|yarn) (?:run )?test(?= |$)/, spelling));
  return [...new Set(approvedCommands(request).flatMap(both))];
}
