import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { healthOf } from '../../cockpit/check/check';
import { draftText, parseDraft } from '../../cockpit/close/draft-file';
import { type ClosePlan, commitsText } from '../../cockpit/close/plan';
import { decodeText } from '../../files/decode';
import { readText } from '../../files/read';
import { writeAtomic } from '../../files/write';
import { digest } from '../../git/disk';
import { runGit } from '../../git/git';
import { readRun } from '../../history/read-run';
import { draftedClose } from '../../jobs/draft-close';
import type { Context } from '../../jobs/setup/context';
import { adviceFor, CockpitError, codeOf } from '../../model/errors';
import { count } from '../../model/text';
import { finishSessionClose, planSessionClose, prepareSessionClose, type SessionClose } from '../../session/close';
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

type Next = 'commit' | 'push' | 'edit' | 'ask-agent' | 'discard';

/** Shows the whole close as a diff, lets the user edit its prose, and applies it. */
export async function closeSession(hub: Hub, about: WorkRef | undefined): Promise<void> {
  const context = isRunRef(about)
    ? await sessionContext(hub, about)
    : await hub.context((await hub.cockpits.pick(about)).cockpit.root);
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
  for (;;) {
    let close: SessionClose;
    let plan: ClosePlan;
    const saved = await savedDraft(draftPath);
    try {
      close =
        saved === undefined
          ? await prepareSessionClose(context)
          : await prepareSessionClose(context, { given: parseDraft(saved, 'The draft') });
      if (close.nothingToClose)
        return void vscode.window.showInformationMessage('The last session is closed, and there is no work since.');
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
    if (next === 'discard') {
      if (await dialog('Discard your draft of this close?', 'It cannot be brought back.', 'Discard')) rmSync(draftPath);
    } else if (next === 'edit') {
      if (saved === undefined) writeAtomic(draftPath, draftText(close.draft));
      await editDraft();
    } else {
      await finish(context, plan, next === 'push');
      rmSync(draftPath, { force: true });
      return hub.cockpits.refresh();
    }
  }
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
  writeAtomic(path, text);
}

async function reasonToOverride({ ask, cwd }: Context, { obstacles }: SessionClose): Promise<string> {
  const remedies = [...new Set(obstacles.map(({ job }) => job))];
  const detail = obstacles.map(({ problem }) => `${problem}.`).join('\n');
  const answer = answered(
    await dialog(
      'The session is not ready to close.',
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
async function preview(hub: Hub, plan: ClosePlan, { notes, draft }: SessionClose, hasDraft: boolean): Promise<Next> {
  const { root, workCommit, stateCommit, edit, sessionId } = plan;
  const title = `Close session ${sessionId}`;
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
      after: () => [title, 'Nothing is written until you commit.', commitsText(plan), ...notes].join('\n\n'),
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
    { label: '$(check) Commit', description: commits.filter(Boolean).join(', then '), value: 'commit' },
    { label: '$(repo-push) Commit and push', value: 'push' },
    {
      label: '$(edit) Edit the log and the next prompt…',
      description: hasDraft ? 'your draft is in use' : undefined,
      value: 'edit',
    },
    hasDraft
      ? { label: '$(discard) Discard my draft', value: 'discard' }
      : { label: '$(hubot) Have an agent draft them', value: 'ask-agent' },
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

async function finish(context: Context, plan: ClosePlan, push: boolean): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Notification, title: 'Closing the session' };
  const { logFile, check, pushed, pushFailure, afterCloseFailure } = await vscode.window.withProgress(progress, () =>
    finishSessionClose(context, plan, push),
  );
  const parts = [
    `The session is closed. Check: ${healthOf(check)}.`,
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
