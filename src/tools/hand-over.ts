import { join } from 'node:path';
import type { Backend } from '../backends/backend';
import { findingText } from '../brief/finding-text';
import { withoutMentions } from '../brief/markdown';
import { fillTemplate } from '../files/shipped';
import { writeAtomic } from '../files/write';
import type { Context } from '../jobs/setup/context';
import { locate, notInstalled } from '../jobs/setup/programs';
import type { Finding } from '../model/finding';
import { printable } from '../model/text';
import { makeExchange } from '../runs/exchange';

/** Well under the 32,767 characters of a Windows command line. */
const MOST_IN_ARGUMENT = 12_000;

/** How to start the user's own interactive agent on a text. It is no run of ours: nothing is confined or recorded. */
export function interactiveLaunch(
  context: Context,
  backend: Backend,
  text: string,
): { command: string; args: string[]; env: Record<string, string> } {
  const program = locate(backend, context);
  if (!program.found) throw notInstalled(`${backend.name} is not installed.`, [backend], context);
  // Our own words come first, so the text is never taken for a flag or a slash command.
  let prompt = `From Harness Cockpit:\n\n${withoutMentions(printable(text))}`;
  if (prompt.length > MOST_IN_ARGUMENT) {
    const file = join(makeExchange(`handed-over-${Date.now()}`), 'start.md');
    writeAtomic(file, prompt, 0o600);
    prompt = `Read ${file} and go on from there.`;
  }
  const env: Record<string, string> = program.env.PATH ? { PATH: program.env.PATH } : {};
  return { command: program.command, args: [...program.prefixArgs, ...(backend.interactive ?? []), prompt], env };
}

export function findingsForAgent(findings: Finding[]): string {
  return fillTemplate('findings-for-agent.md', { findings: findings.map(findingText).join('\n\n') });
}
