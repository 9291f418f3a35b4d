import * as vscode from 'vscode';
import { prepareProve, prepareProveAgain } from '../../jobs/prove';
import { prepareReview } from '../../jobs/review';
import { CockpitError } from '../../model/errors';
import type { Target } from '../../model/subject';
import type { Handlers } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { type Options, pickOptions } from '../shell/options';
import { ANY_RUN, runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import { ReviewLens, sideOf } from './lens';
import { fileTarget, pickChange, pickTarget } from './pick-target';
import { runRole, unstuck, unstuckActions } from './roles';

const TITLE = 'Second opinion';

export function registerReview(hub: Hub): Handlers<'review'> {
  const preparing = new Set<string>();
  /** A double click asks twice before the first run exists. Once it does, the job itself joins the two. */
  async function review(folder: string, target: Target, { editBrief, ...options }: Options = {}): Promise<void> {
    const key = JSON.stringify([folder, target, options]);
    if (preparing.has(key)) return;
    preparing.add(key);
    try {
      const context = await hub.context(folder);
      const onDisk = target.kind === 'uncommitted' || target.kind === 'files';
      if (onDisk) await saveFirst(hub, context.root, { writes: false, paths: target.paths });
      const job = await progress(() => prepareReview(context, { ...options, target }));
      await launch(hub, context, job, { editBrief });
    } finally {
      preparing.delete(key);
    }
  }

  async function reviewDiffs(uris: vscode.Uri[], staged: boolean): Promise<void> {
    const files = uris.flatMap((uri) => hub.workspace.fileOf(uri) ?? []);
    const kind = staged || uris.some((uri) => sideOf(uri) === 'staged') ? 'staged' : 'uncommitted';
    needed(files[0]);
    // A selection in the Explorer can reach across projects.
    for (const root of new Set(files.map(({ project }) => project.root)))
      await review(root, { kind, paths: files.flatMap(({ project, path }) => (project.root === root ? path : [])) });
  }

  hub.own(vscode.languages.registerCodeLensProvider([{ scheme: 'file' }, { scheme: 'git' }], new ReviewLens(hub)));
  hub.own(
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, unstuckActions, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );

  return {
    secondOpinion: async () => {
      const folder = await hub.workspace.pickFolder();
      const context = await hub.context(folder);
      const target = await pickTarget(hub, context, `${TITLE} (1/2)`);
      const question =
        target.kind === 'question' ? await context.ask.text({ title: 'What is the question?' }) : undefined;
      const role = target.kind === 'question' ? 'question' : 'code-review';
      await review(folder, target, await pickOptions(context, `${TITLE} (2/2)`, { role }, { question }));
    },
    reviewTarget: ({ root, target }) => review(root, target),
    reviewChanges: async (inside) => review(await folderOf(hub, inside), { kind: 'uncommitted' }),
    reviewStaged: async (inside) => review(await folderOf(hub, inside), { kind: 'staged' }),
    reviewDiff: (...uris) => reviewDiffs(orActive(uris), false),
    reviewStagedDiff: (...uris) => reviewDiffs(orActive(uris), true),
    reviewFile: (uri = vscode.window.activeTextEditor?.document.uri) => {
      const { root, target } = needed(uri && fileTarget(hub, uri));
      return review(root, target);
    },
    proveChange: async (inside) => {
      const context = await hub.context(await folderOf(hub, inside));
      await saveFirst(hub, context.root, { writes: false });
      const target = await pickChange(context, 'Do my tests notice this change?');
      await launch(hub, context, await prepareProve(context, { target }));
    },
    proveChangeAgain: async (ref) => {
      const { project, run } = await runFor(hub, ref, ANY_RUN);
      const context = await hub.context(hub.workspace.folderFor(project.root, run.subject?.files[0]?.path));
      await saveFirst(hub, context.root, { writes: false });
      await launch(hub, context, await prepareProveAgain(context, run.id));
    },
    runRole: () => runRole(hub),
    unstuck: (uri, diagnostic) => unstuck(hub, uri, diagnostic),
  };
}

function progress<T>(work: () => Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Preparing the review' }, work);
}

/** The palette names no file. */
function orActive(uris: vscode.Uri[]): vscode.Uri[] {
  const active = vscode.window.activeTextEditor?.document.uri;
  return uris.length > 0 || !active ? uris : [active];
}

async function folderOf(hub: Hub, inside: vscode.Uri | undefined): Promise<string> {
  return (inside && hub.workspace.fileOf(inside)?.project.root) || hub.workspace.pickFolder();
}

function needed<T>(file: T | undefined): T {
  if (file) return file;
  throw new CockpitError(
    'nothing-to-review',
    'No file of this project is open. Open the one to review, or pick something else.',
  );
}
