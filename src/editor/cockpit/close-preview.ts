import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { kindOfSession, outcomeText, sliceTitle } from '../../cockpit/close/outcome';
import { type ClosePlan, commitsText, previewedEdit } from '../../cockpit/close/plan';
import { decodeText } from '../../files/decode';
import { readText } from '../../files/read';
import { runGit } from '../../git/git';
import { adviceFor } from '../../model/errors';
import { count, someOf } from '../../model/text';
import type { SessionClose } from '../../session/close';
import { pickOne, type Row } from '../shell/ask';
import { commandLink } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { NEW_MESSAGE } from './close-questions';

type Next = 'choose' | 'files' | 'message' | 'commit' | 'push' | 'edit' | 'ask-agent' | 'discard';

/** A pick and not a dialog, so that the diff behind it can be scrolled. */
export async function previewClose(
  hub: Hub,
  plan: ClosePlan,
  { notes, draft, cockpit, headline, because, left }: SessionClose,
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
      return adviceFor(error, 'editor');
    }
  };
  const edited = new Set(edit.files.map(({ file }) => file));
  const asTheyAre = [...stateCommit.files.filter(({ file }) => !edited.has(file)), ...(workCommit?.files ?? [])];
  const files = [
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
  ];
  const commits = [
    workCommit && `${count(workCommit.files.length, 'file')} of work`,
    `${count(stateCommit.files.length, 'file')} of state`,
  ];
  const rows: Row<Next | 'read'>[] = [
    {
      label: `$(milestone) ${plain(outcomeText(kindOfSession(draft), sliceTitle(cockpit, draft)))}`,
      description: 'change what this session was…',
      detail: plain(because),
      value: 'choose',
    },
    { label: '$(eye) Read the diff first', description: 'then go on from the status bar', value: 'read' },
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
  return hub.texts.preview(title, files, async () => {
    for (;;) {
      const next = await pickOne(title, plain(`${fate || ''}Nothing is written until you commit`), rows);
      if (next !== 'read') return next;
      await untilRead();
    }
  });
}

let goOn: (() => void) | undefined;

export const goOnWithClose = (): void => goOn?.();

/** Unlike a notification, the status bar covers nothing, and never hides by itself. */
async function untilRead(): Promise<void> {
  const item = Object.assign(vscode.window.createStatusBarItem(), {
    text: '$(check) Go on with the close',
    command: commandLink('Go on with the close', 'goOnWithClose'),
    backgroundColor: new vscode.ThemeColor('statusBarItem.warningBackground'),
  });
  item.show();
  const earlier = goOn;
  await new Promise<void>((resolve) => {
    goOn = resolve;
  });
  goOn = earlier;
  item.dispose();
}
