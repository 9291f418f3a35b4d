import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { healthOf } from '../../cockpit/check/check';
import type { CloseDraft } from '../../cockpit/close/draft';
import { draftText, parseDraft } from '../../cockpit/close/draft-file';
import { kindOfSession, outcomeText, sliceTitle } from '../../cockpit/close/outcome';
import { type ClosePlan, commitsText, previewedEdit } from '../../cockpit/close/plan';
import { decodeText } from '../../files/decode';
import { readText } from '../../files/read';
import { writeAtomic } from '../../files/write';
import { digest } from '../../git/disk';
import { runGit } from '../../git/git';
import { readRun } from '../../history/read-run';
import { draftedClose } from '../../jobs/draft-close';
import { askToPublish } from '../../jobs/publish';
import type { Context } from '../../jobs/setup/context';
import { adviceFor, CockpitError, codeOf, messageOf, nextStepOf } from '../../model/errors';
import { count, someOf } from '../../model/text';
import {
  finishSessionClose,
  planSessionClose,
  prepareSessionClose,
  type SessionClose,
  type SessionCloseRequest,
} from '../../session/close';
import { type Choice, choicesFor } from '../../session/outcome';
import { answered, dialog, pickOne, type Row } from '../shell/ask';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { isRunRef } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import { EDITOR_WORDING } from '../shell/wording';
import { sessionContext, type WorkRef } from '../shell/work-ref';

const KEEP = 'Keep mine';
const OPEN_LOG = 'Open the log';
const REMEDIES = { audit: 'Audit', verify: 'Verify' };

const GO_ON = "Go on with the hook's fixes";
const NEW_MESSAGE = 'Change the commit message…';

type Next = 'choose' | 'files' | 'message' | 'commit' | 'push' | 'edit' | 'ask-agent' | 'discard';

/** Shows the whole close as a diff, lets the user edit its prose, and applies it. */
export async function closeSession(hub: Hub, about: WorkRef | undefined): Promise<void> {
  const context = isRunRef(about)
    ? await sessionContext(hub, about)
    : await hub.context((await hub.cockpits.pickSurely(about)).cockpit.root);
  await saveFirst(hub, context.root, { writes: true });
  const fresh = await prepareSessionClose(context);
  const row = { cockpitRoot: fresh.cockpit.root };
  // Kept until the session is closed, so the user's prose outlasts a cancel, a failure or a reload.
  const draftPath = context.store.shared(
    'close-drafts',
    digest(`${fresh.cockpit.root} ${fresh.cockpit.lastLog?.id}`, 12),
    'Close session.md',
  );
  const editDraft = () => hub.drafts.edit(draftPath, { action: 'Preview the close', kind: 'close', ...row });
  const run = isRunRef(about) ? await readRun(context, about.runId) : undefined;
  if (run?.role === 'draft-close') {
    await offerDraft(draftPath, draftText((await prepareSessionClose(context, { given: draftedClose(run) })).draft));
    await editDraft();
  }

  let override: { reason: string; of: string } | undefined;
  const said: SessionCloseRequest = {};
  for (;;) {
    let close: SessionClose;
    let plan: ClosePlan;
    const saved = await savedDraft(draftPath);
    try {
      close = await prepareSessionClose(context, { ...said, given: typedIn(draftPath, saved) });
      if (close.nothingToClose && close.planned && !said.choice) {
        said.choice = await askChoice(close);
        continue;
      }
      if (close.nothingToClose)
        return void vscode.window.showInformationMessage(
          plain(`The last session of ${close.cockpit.name} is closed, and there is no work since.`),
        );
      // The first reading is the one that settles an interrupted close.
      if (fresh.settled) close.notes.unshift(fresh.settled);
      const of = JSON.stringify(close.obstacles);
      if (close.obstacles.length > 0 && override?.of !== of)
        override = { of, reason: await reasonToOverride(context, close) };
      plan = await planSessionClose(close, override?.reason);
    } catch (error) {
      if (saved === undefined || codeOf(error) !== 'usage') throw error;
      void vscode.window.showErrorMessage(plain(adviceFor(error, EDITOR_WORDING)));
      await editDraft();
      continue;
    }

    const next = await preview(hub, plan, close, saved !== undefined);
    if (next === 'ask-agent') return void runCommand('draftClose', row);
    if (next === 'choose') said.choice = await askChoice(close);
    else if (next === 'files') Object.assign(said, { leave: await askFilesToLeave(close), withSecrets: true });
    else if (next === 'message') said.message = await askMessage(context, plan);
    else if (next === 'discard') {
      if (await dialog('Discard your draft of this close?', 'It cannot be brought back.', 'Discard')) rmSync(draftPath);
    } else if (next === 'edit') {
      if (saved === undefined || saved === readText(filledPath(draftPath))?.text) {
        for (const path of [draftPath, filledPath(draftPath)]) writeAtomic(path, draftText(close.draft));
      }
      const before = readText(draftPath)?.text ?? '';
      await editDraft();
      // The user's latest word counts, whether it was picked or typed.
      const line = (text: string, keys: string) => text.match(new RegExp(`^(?:${keys}):.*`, 'gm'))?.join();
      const retyped = (keys: string) => line(before, keys) !== line(readText(draftPath)?.text ?? '', keys);
      if (retyped('shipped|prompt|phase')) said.choice = undefined;
      if (retyped('commit_message')) said.message = undefined;
    } else {
      try {
        await finish(context, plan, next === 'push', close.cockpit.name);
      } catch (error) {
        const action = nextStepOf(error)?.action;
        if (action !== 'close-again' && action !== 'give-message') throw error;
        answered(
          await dialog(
            `${close.cockpit.name}: a hook refused the commit.`,
            messageOf(error),
            action === 'close-again' ? GO_ON : NEW_MESSAGE,
          ),
        );
        if (action === 'give-message') said.message = await askMessage(context, plan);
        continue;
      }
      rmSync(filledPath(draftPath), { force: true });
      rmSync(draftPath, { force: true });
      return hub.cockpits.refresh();
    }
  }
}

/** A copy of the draft as we filled it in. */
function filledPath(draftPath: string): string {
  return `${draftPath}.filled`;
}

/** What the user changed in the draft. The rest is filled in afresh, since the work may have gone on. */
function typedIn(draftPath: string, saved: string | undefined): Partial<CloseDraft> | undefined {
  if (saved === undefined) return undefined;
  const filled = readText(filledPath(draftPath))?.text;
  const [typed, ours] = [parseDraft(saved, 'The draft'), filled ? parseDraft(filled, 'The draft') : {}];
  const changed = Object.entries(typed).filter(
    ([key, value]) => !isDeepStrictEqual(value, ours[key as keyof CloseDraft]),
  );
  // "Finished" is said of the slice that the draft named.
  const about = typed.shipped !== ours.shipped && typed.prompt ? { prompt: typed.prompt } : {};
  return changed.length > 0 ? { ...about, ...Object.fromEntries(changed) } : undefined;
}

function askChoice({ cockpit, draft }: SessionClose): Promise<Choice> {
  const choices = choicesFor(cockpit, { kind: kindOfSession(draft), prompt: draft.prompt });
  const rows = choices.map(({ label, choice }) => ({ label: plain(label), value: choice }));
  return pickOne(`${cockpit.name}: what was this session?`, 'Only a finished slice is marked shipped', rows);
}

async function askFilesToLeave({ cockpit, work, left }: SessionClose): Promise<string[]> {
  const rows = [...work.uncommitted, ...left]
    .sort()
    .map((file) => ({ file, label: plain(file), picked: !left.includes(file) }));
  const options = {
    title: plain(`${cockpit.name}: files to commit`),
    placeHolder: 'A file that you untick stays uncommitted',
    ignoreFocusOut: true,
  };
  const ticked = answered(await vscode.window.showQuickPick(rows, { ...options, canPickMany: true }));
  return rows.map(({ file }) => file).filter((file) => !ticked.some((row) => row.file === file));
}

async function askMessage({ ask }: Context, { workCommit, stateCommit }: ClosePlan): Promise<string | undefined> {
  return (
    (await ask.text({ title: 'Commit message', flagHint: '' }, (workCommit ?? stateCommit).message)).trim() || undefined
  );
}

/** What the user has typed counts, even in a tab that a reload brought back unsaved. */
async function savedDraft(path: string): Promise<string | undefined> {
  const { fsPath } = vscode.Uri.file(path);
  await vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && uri.fsPath === fsPath)?.save();
  return readText(path)?.text;
}

async function offerDraft(path: string, text: string): Promise<void> {
  const own = await savedDraft(path);
  if (own !== undefined && own !== text) {
    const detail = "The agent's draft stays in its report, under Runs, whichever you choose.";
    const answer = await dialog('You already have a draft of this close.', detail, KEEP, "Use the agent's");
    if (answered(answer) === KEEP) return;
  }
  rmSync(filledPath(path), { force: true });
  writeAtomic(path, text);
}

async function reasonToOverride({ ask, cwd }: Context, { obstacles, cockpit }: SessionClose): Promise<string> {
  const remedies = [...new Set(obstacles.map(({ job }) => job))];
  const detail = obstacles.map(({ problem }) => `${problem}.`).join('\n');
  const answer = answered(
    await dialog(
      `${cockpit.name}: the session is not ready to close.`,
      detail,
      ...remedies.map((job) => REMEDIES[job]),
      'Close anyway…',
    ),
  );
  const remedy = remedies.find((job) => REMEDIES[job] === answer);
  if (remedy) {
    void runCommand(remedy, { cockpitRoot: cwd });
    throw new CockpitError('dismissed', 'Cancelled.');
  }
  let reason = '';
  while (!reason.trim())
    reason = await ask.text({ title: 'Why close all the same?', detail: 'The log records your reason.', flagHint: '' });
  return reason;
}

/** A pick and not a dialog, so that the diff behind it can be scrolled. */
async function preview(
  hub: Hub,
  plan: ClosePlan,
  { notes, draft, cockpit, headline, left }: SessionClose,
  hasDraft: boolean,
): Promise<Next> {
  const { root, workCommit, stateCommit, sessionId } = plan;
  const edit = previewedEdit(plan);
  const title = `Close session ${sessionId} of ${cockpit.name}`;
  const committed = (file: string) => async () =>
    decodeText((await runGit(root, ['cat-file', 'blob', `HEAD:./${file}`])).stdout).text;
  const onDisk = (file: string) => () => {
    try {
      return readText(join(root, file))?.text ?? '';
    } catch (error) {
      return adviceFor(error, EDITOR_WORDING);
    }
  };
  const edited = new Set(edit.files.map(({ file }) => file));
  const asTheyAre = [...stateCommit.files.filter(({ file }) => !edited.has(file)), ...(workCommit?.files ?? [])];
  await hub.texts.showChanges(title, [
    // The pick hides the first lines, so they say nothing that it does not.
    {
      path: 'Commits.txt',
      after: () => [headline, 'Nothing is written until you commit.', commitsText(plan), ...notes].join('\n\n'),
    },
    ...edit.files.map(({ file, before, after }) => ({
      path: file,
      before: before === undefined ? undefined : () => before,
      after: () => after,
    })),
    ...asTheyAre.map(({ file, change }) => ({
      path: file,
      before: change === 'added' ? undefined : committed(file),
      after: change === 'removed' ? undefined : onDisk(file),
    })),
  ]);
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  const commits = [
    workCommit && `${count(workCommit.files.length, 'file')} of work`,
    `${count(stateCommit.files.length, 'file')} of state`,
  ];
  const rows: Row<Next>[] = [
    {
      label: `$(milestone) ${plain(outcomeText(kindOfSession(draft), sliceTitle(cockpit, draft)))}`,
      description: 'change what this session was…',
      value: 'choose',
    },
    { label: '$(check) Commit', description: commits.filter(Boolean).join(', then '), value: 'commit' },
    { label: '$(repo-push) Commit and push', value: 'push' },
    {
      label: '$(edit) Edit the log and the next prompt…',
      description: hasDraft ? 'your draft is in use' : undefined,
      value: 'edit',
    },
    ...(workCommit || left.length > 0
      ? [
          {
            label: '$(checklist) Choose the files…',
            description: plain(left.length > 0 ? `left out: ${someOf(left)}` : ''),
            value: 'files' as const,
          },
        ]
      : []),
    { label: `$(comment) ${NEW_MESSAGE}`, value: 'message' },
    hasDraft
      ? { label: '$(discard) Discard my draft', value: 'discard' }
      : { label: '$(hubot) Have an agent draft the log and the next prompt', value: 'ask-agent' },
  ];
  const fate = draft.prompt && `${basename(draft.prompt)} ${draft.shipped ? 'will be marked shipped' : 'stays open'}. `;
  try {
    return await pickOne(title, plain(`${fate}Read the diff below, then choose`), rows);
  } finally {
    const stillOpen = vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .filter((each) => each === tab && each.label.startsWith(title));
    await vscode.window.tabGroups.close(stillOpen);
  }
}

async function finish(context: Context, plan: ClosePlan, push: boolean, project: string): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Notification, title: 'Closing the session' };
  const { logFile, check, pushed, pushFailure, afterCloseFailure } = await vscode.window.withProgress(progress, () =>
    finishSessionClose(context, plan, push, askToPublish(context.ask)),
  );
  const parts = [
    `${project}: the session is closed. Check: ${healthOf(check)}.`,
    pushed && 'Pushed.',
    pushFailure && `Not pushed. ${pushFailure}`,
    afterCloseFailure,
  ];
  const message = plain(parts.filter(Boolean).join(' '));
  const shown =
    check.ok && !pushFailure && !afterCloseFailure
      ? vscode.window.showInformationMessage(message, OPEN_LOG)
      : vscode.window.showWarningMessage(message, OPEN_LOG);
  void shown.then((answer) => answer && vscode.window.showTextDocument(vscode.Uri.file(join(plan.root, logFile))));
}
