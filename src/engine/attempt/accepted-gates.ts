import { CHECK } from '../../evidence/checks';
import { gatesIntact, isShellScript } from '../../evidence/gates-intact';
import { pathMatcher } from '../../evidence/paths';
import { isTest } from '../../model/file-kinds';
import type { Check } from '../../model/finding';
import type { Known } from '../steps/scope';

/** A failed `gates-intact` as a question for the reviewer, if the user has accepted every file that it is about. */
export async function acceptedGateChanges(
  { checks, work, gates = [], replaces }: Known,
  accepted: string[] = [],
): Promise<Check | undefined> {
  const check = checks.find(({ name, result }) => name === CHECK.gatesIntact && result === 'failed');
  if (!check || !work?.written || accepted.length === 0) return undefined;
  const isAccepted = await pathMatcher(accepted);
  // The experiments have answered for the tests' set-up, where they ran.
  const wasTried = (path: string) => replaces?.includes(CHECK.gatesIntact) && isTest(path) && !isShellScript(path);
  const others = work.written.changes.filter(({ path }) => !isAccepted(path) && !wasTried(path));
  const commands = gates.map(({ command }) => command);
  if ((await gatesIntact(others, commands, work.written.read)).result !== 'passed') return undefined;
  return {
    ...check,
    asks: [
      `The user accepts the change to what the gates run (${check.detail}). Does the job call for it, with no fault hidden by it?`,
    ],
  };
}
