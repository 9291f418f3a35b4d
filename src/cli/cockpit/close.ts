import { existsSync, fstatSync, lstatSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Cockpit } from '../../cockpit/base/model';
import { wordedCheck } from '../../cockpit/check/finding';
import type { CloseDraft } from '../../cockpit/close/draft';
import { draftText, parseDraft } from '../../cockpit/close/draft-file';
import { kindOfSession } from '../../cockpit/close/outcome';
import { planText } from '../../cockpit/close/plan';
import { requireCockpit } from '../../cockpit/find';
import { inspectCockpit } from '../../cockpit/inspect';
import { decodeText } from '../../files/decode';
import { pathInside } from '../../files/paths';
import { readText } from '../../files/read';
import { askToPublish } from '../../jobs/publish';
import { CockpitError } from '../../model/errors';
import {
  finishSessionClose,
  notReady,
  planSessionClose,
  prepareSessionClose,
  type SessionClosed,
  type SessionCloseRequest,
} from '../../session/close';
import type { Evidence } from '../../session/evidence';
import { choicesFor } from '../../session/outcome';
import { pushChecked } from '../../session/push';
import { contextOf } from '../jobs/options';
import { type Call, EXIT, type Handler } from '../shell/command';
import { say } from '../shell/say';
import { checkText } from './check';

export const close: Handler = async (call) => {
  const { root } = requireCockpit(call.cwd);
  const from = call.value('from');
  const override = call.flag('draft') ? undefined : call.value('override');
  if (override?.trim() === '') throw new CockpitError('usage', '--override needs a reason: the log records it.');
  const said = saidIn(call, root);
  const context = await contextOf(call);
  const drafts = [...(from ? [resolve(call.cwd, from)] : []), ...redirectedInto(call.cwd)];
  const leaveOut = drafts.flatMap((path) => pathInside(root, path) ?? []);
  if (call.flag('agent') || call.value('backend'))
    return (await import('./draft-by-agent')).draftByAgent(call, context, { ...said, leaveOut });
  const given = from === undefined ? undefined : await readDraft(call, from);
  const readOnly = call.flag('dry-run') || call.flag('draft');
  const request = { ...said, given, leaveOut, readOnly };
  let prepared = await prepareSessionClose(context, request);
  const decided = readOnly || call.flag('yes') || said.choice?.kind || given?.shipped !== undefined;
  const asks = call.ask.interactive && !decided && (!prepared.nothingToClose || prepared.planned || prepared.halfDone);
  if (asks) {
    const choices = choicesFor(prepared.cockpit, {
      kind: kindOfSession(prepared.draft),
      prompt: prepared.draft.prompt,
    });
    const picked = await call.ask.choose(
      {
        title: 'What was this session?',
        detail: prepared.headline,
        topic: 'shipped',
      },
      choices.map(({ label }, at) => ({ value: String(at), label })),
    );
    const again = await prepareSessionClose(context, { ...request, choice: choices[Number(picked)]?.choice });
    prepared = { ...again, notes: [...new Set([...prepared.notes, ...again.notes])] };
  }
  const { cockpit, draft, nothingToClose, notes, evidence } = prepared;
  const obstacles = prepared.obstacles.map((each) => ({
    job: each.job,
    run: each.run,
    problem: each.problem,
    remedy: remedyFor(each),
  }));
  for (const note of notes) call.note(note);
  if (call.flag('draft')) return say(call, { version: 1, draft, evidence, obstacles }, draftText(draft).trimEnd());
  if (nothingToClose && prepared.planned)
    call.note(
      "Only the cockpit's own files have changed. To close that as a session, pass --shipped, --unfinished or --other-work.",
    );
  else if (nothingToClose && prepared.halfDone)
    call.note(`${draft.prompt} was closed as not finished. If it needs no more work, pass --shipped.`);
  if (nothingToClose) return alreadyClosed(call, cockpit);

  if (obstacles.length > 0 && override === undefined)
    throw notReady(obstacles.map(({ problem, remedy }) => `${problem}. ${remedy}`));
  const plan = await planSessionClose(prepared, override);
  const other =
    said.choice?.kind || asks
      ? ''
      : '\nIf that is wrong, pass --shipped, --unfinished or --other-work. To name another slice, pass --prompt PROMPT.';
  const preview = `${prepared.headline}${other}\n\n${await planText(plan)}`;
  const session = { kind: kindOfSession(draft), prompt: draft.prompt || null };
  if (call.flag('dry-run')) return say(call, { version: 1, session, plan }, preview);
  call.note(preview);
  const confirmed = await call.ask.confirm({
    title: `Close session ${plan.sessionId} of ${cockpit.name} as shown?`,
    action: call.flag('push') ? 'Commit and push' : 'Commit',
    topic: 'close',
  });
  if (!confirmed) throw new CockpitError('dismissed', 'Nothing was changed.');

  const closed = await finishSessionClose(context, plan, call.flag('push'), askToPublish(call.ask));
  const result = { ...closed, session };
  const commits = [closed.workCommit && `work commit ${closed.workCommit}`, `state commit ${closed.stateCommit}`];
  return conclude(
    call,
    result,
    `Closed session ${closed.sessionId}: ${commits.filter(Boolean).join(', ')}.\n${prepared.headline}`,
  );
};

function remedyFor({ job, first, run }: Evidence['obstacles'][number]): string {
  const ways = [
    run && `"cockpit runs show ${run}" shows what you can do about it.`,
    job && `${first ? `${first} run` : 'Run'} "cockpit ${job}".`,
  ];
  return ways.filter(Boolean).join(' ') || 'Check the work yourself.';
}

function saidIn(call: Call, root: string): SessionCloseRequest {
  const [kind, second] = (['shipped', 'unfinished', 'other-work'] as const).filter((name) => call.flag(name));
  const [written, message] = [call.value('prompt'), call.value('message')];
  if (second) throw new CockpitError('usage', `A session is not both --${kind} and --${second}. Pass one.`);
  if (kind === 'other-work' && written !== undefined)
    throw new CockpitError(
      'usage',
      '--other-work means that the session was not about a slice, so it cannot go with --prompt. Pass only one of them.',
    );
  if (message?.trim() === '') throw new CockpitError('usage', '--message needs the text of the commit message.');
  if (written?.trim() === '') throw new CockpitError('usage', "--prompt needs a prompt's name or path.");
  const inProject = (path: string) => pathInside(root, resolve(call.cwd, path)) ?? path;
  const prompt =
    written && existsSync(resolve(call.cwd, written)) && /\.md$/i.test(written) ? inProject(written) : written;
  return { choice: { kind, prompt }, message, leave: call.values('leave').map(inProject) };
}

/** A second run changes nothing, and still makes the push that the first may have missed. */
async function alreadyClosed(call: Call, cockpit: Cockpit): Promise<number> {
  const { check } = await inspectCockpit(cockpit);
  const push = call.flag('push') && !call.flag('dry-run');
  const pushFailure = push ? await pushChecked(cockpit.root, check, askToPublish(call.ask)) : undefined;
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
  const check = wordedCheck(result.check, 'terminal');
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
