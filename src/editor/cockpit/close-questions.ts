import * as vscode from 'vscode';
import { kindOfSession } from '../../cockpit/close/outcome';
import type { ClosePlan } from '../../cockpit/close/plan';
import type { Context } from '../../jobs/setup/context';
import { CockpitError } from '../../model/errors';
import type { SessionClose } from '../../session/close';
import { type Choice, choicesFor } from '../../session/outcome';
import { answered, dialog, pickOne, titled } from '../shell/ask';
import { runCommand } from '../shell/commands';
import { plain } from '../shell/plain';

const REMEDIES = { audit: 'Audit', verify: 'Verify', prove: 'Try my tests' };
const OVERRIDE = 'Close anyway…';
const SHOW_VERDICT = 'Show the verdict';

export const NEW_MESSAGE = 'Change the commit message…';

export function askChoice({ cockpit, draft }: SessionClose): Promise<Choice> {
  const choices = choicesFor(cockpit, { kind: kindOfSession(draft), prompt: draft.prompt });
  const rows = choices.map(({ label, choice }) => ({ label: plain(label), value: choice }));
  return pickOne(`${cockpit.name}: what was this session?`, 'Only a finished slice is marked shipped', rows);
}

export async function askFilesToLeave({ cockpit, work, left }: SessionClose): Promise<string[]> {
  const rows = [...work.uncommitted, ...left]
    .sort()
    .map((file) => ({ file, label: plain(file), picked: !left.includes(file) }));
  const options = {
    title: titled(`${cockpit.name}: files to commit`),
    placeHolder: 'A file that you untick stays uncommitted',
    ignoreFocusOut: true,
  };
  const ticked = answered(await vscode.window.showQuickPick(rows, { ...options, canPickMany: true }));
  return rows.map(({ file }) => file).filter((file) => !ticked.some((row) => row.file === file));
}

export async function askMessage(
  { ask }: Context,
  { workCommit, stateCommit }: ClosePlan,
): Promise<string | undefined> {
  return (await ask.text({ title: 'Commit message' }, (workCommit ?? stateCommit).message)).trim() || undefined;
}

export async function reasonToOverride(
  { ask, cwd, root }: Context,
  { obstacles, cockpit }: SessionClose,
): Promise<string> {
  const remedies = [...new Set(obstacles.flatMap(({ job }) => job ?? []))];
  const runId = obstacles.find(({ run }) => run)?.run;
  const detail = obstacles.map(({ problem }) => `${problem}.`).join('\n');
  const answer = answered(
    await dialog(
      `${cockpit.name}: the session is not ready to close.`,
      detail,
      ...(runId ? [SHOW_VERDICT] : []),
      ...remedies.map((job) => REMEDIES[job]),
      OVERRIDE,
    ),
  );
  const remedy = remedies.find((job) => REMEDIES[job] === answer);
  if (remedy === 'prove') void runCommand('proveChange', vscode.Uri.file(cwd));
  else if (remedy) void runCommand(remedy, { cockpitRoot: cwd });
  else if (runId && answer === SHOW_VERDICT) void runCommand('showVerdict', { root, runId });
  if (answer !== OVERRIDE) throw new CockpitError('dismissed', 'Cancelled.');
  let reason = '';
  while (!reason.trim())
    reason = await ask.text({ title: 'Why close anyway?', detail: 'The log records your reason.' });
  return reason;
}
