import { fstatSync, lstatSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Cockpit } from '../../cockpit/base/model';
import { wordedCheck } from '../../cockpit/check/finding';
import type { CloseDraft } from '../../cockpit/close/draft';
import { draftText, parseDraft } from '../../cockpit/close/draft-file';
import { planText } from '../../cockpit/close/plan';
import { requireCockpit } from '../../cockpit/find';
import { inspectCockpit } from '../../cockpit/inspect';
import { decodeText } from '../../files/decode';
import { pathInside } from '../../files/paths';
import { readText } from '../../files/read';
import { CockpitError } from '../../model/errors';
import {
  finishSessionClose,
  notReady,
  planSessionClose,
  prepareSessionClose,
  type SessionClosed,
} from '../../session/close';
import { pushChecked } from '../../session/close-cockpit';
import { contextOf } from '../jobs/options';
import { type Call, EXIT, type Handler } from '../shell/command';
import { say } from '../shell/say';
import { WORDING } from '../shell/wording';
import { checkText } from './check';

export const close: Handler = async (call) => {
  const { root } = requireCockpit(call.cwd);
  const [from, override] = [call.value('from'), call.value('override')];
  if (override?.trim() === '') throw new CockpitError('usage', '--override needs a reason: the log records it.');
  const context = await contextOf(call);
  const drafts = [...(from ? [resolve(call.cwd, from)] : []), ...redirectedInto(call.cwd)];
  const leaveOut = drafts.flatMap((path) => pathInside(root, path) ?? []);
  if (call.flag('agent') || call.value('backend'))
    return (await import('./draft-by-agent')).draftByAgent(call, context, leaveOut);
  const given = from === undefined ? undefined : await readDraft(call, from);
  const readOnly = call.flag('dry-run') || call.flag('draft');
  const prepared = await prepareSessionClose(context, { given, leaveOut, readOnly });
  const { cockpit, draft, nothingToClose, notes, evidence } = prepared;
  const obstacles = prepared.obstacles.map(({ job, problem, first }) => ({
    job,
    problem,
    remedy: `${first ? `${first} run` : 'Run'} "cockpit ${job}".`,
  }));
  for (const note of notes) call.note(note);
  if (call.flag('draft')) return say(call, { version: 1, draft, evidence, obstacles }, draftText(draft).trimEnd());
  if (nothingToClose) return alreadyClosed(call, cockpit);

  if (obstacles.length > 0 && override === undefined)
    throw notReady(obstacles.map(({ problem, remedy }) => `${problem}. ${remedy}`));
  const plan = await planSessionClose(prepared, override);
  const preview = await planText(plan);
  if (call.flag('dry-run')) return say(call, { version: 1, plan }, preview);
  call.note(preview);
  const confirmed = await call.ask.confirm({
    title: `Close session ${plan.sessionId} as shown?`,
    action: call.flag('push') ? 'Commit and push' : 'Commit',
    flagHint: 'Pass --yes to close. To write the log and the next prompt yourself, start from "cockpit close --draft".',
  });
  if (!confirmed) throw new CockpitError('dismissed', 'Nothing was changed.');

  const closed = await finishSessionClose(context, plan, call.flag('push'));
  const commits = [closed.workCommit && `work commit ${closed.workCommit}`, `state commit ${closed.stateCommit}`];
  return conclude(call, closed, `Closed session ${closed.sessionId}: ${commits.filter(Boolean).join(', ')}.`);
};

/** A second run changes nothing, and still makes the push that the first may have missed. */
async function alreadyClosed(call: Call, cockpit: Cockpit): Promise<number> {
  const { check } = await inspectCockpit(cockpit);
  const push = call.flag('push') && !call.flag('dry-run');
  const pushFailure = push ? await pushChecked(cockpit.root, check) : undefined;
  const sessionId = cockpit.lastLog?.id;
  const result = { version: 1, alreadyClosed: true, sessionId, check, pushed: push && !pushFailure, pushFailure };
  return conclude(call, result, `Session ${sessionId} is already closed, and there is no work since.`);
}

function conclude(
  call: Call,
  result: Pick<SessionClosed, 'check' | 'pushed' | 'pushFailure' | 'afterCloseFailure'>,
  headline: string,
): number {
  const { pushed, pushFailure, afterCloseFailure } = result;
  const check = wordedCheck(result.check, WORDING);
  const lines = [
    headline,
    checkText(check),
    pushed && 'Pushed.',
    pushFailure && `Not pushed. ${pushFailure}`,
    afterCloseFailure,
  ];
  say(call, { ...result, check }, lines.filter(Boolean).join('\n'));
  return check.ok && !pushFailure && !afterCloseFailure ? EXIT.ok : EXIT.attention;
}

async function readDraft(call: Call, from: string): Promise<Partial<CloseDraft>> {
  const read = from === '-' ? decodeText(await buffer(process.stdin)) : readText(resolve(call.cwd, from));
  if (read) return parseDraft(read.text, from);
  throw new CockpitError('not-found', `${from} does not exist. Write it, starting from "cockpit close --draft".`);
}

/** The file in `folder` that our output goes to. The shell has created it already, and it is no part of the work. */
function redirectedInto(folder: string): string[] {
  const output = fstatSync(process.stdout.fd, { bigint: true });
  const paths = output.isFile() ? readdirSync(folder).map((name) => join(folder, name)) : [];
  return paths.filter((path) => {
    const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
    return stats?.ino === output.ino && stats.dev === output.dev;
  });
}
