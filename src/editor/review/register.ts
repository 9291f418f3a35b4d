import * as vscode from 'vscode';
import { prepareReview } from '../../jobs/review';
import { CockpitError } from '../../model/errors';
import type { Target } from '../../model/subject';
import { fieldsOf, listOf } from '../../model/unknown';
import { hasText } from '../../runs/record-shape';
import { launch } from '../runs/launch';
import type { Hub } from '../shell/hub';
import { saveFirst } from '../shell/unsaved';
import { type LensReview, ReviewLens, sideOf } from './lens';
import { type Options, pickOptions } from './options';
import { fileTarget, pickTarget } from './pick-target';
import { runRole, unstuck, unstuckActions } from './roles';

const TITLE = 'Second opinion';

export function registerReview(hub: Hub): void {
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
      const draft = await progress(() => prepareReview(context, { ...options, target }));
      await launch(hub, context, draft, { editBrief });
    } finally {
      preparing.delete(key);
    }
  }

  hub.command('secondOpinion', async () => {
    const folder = await hub.workspace.pickFolder();
    const context = await hub.context(folder);
    const target = await pickTarget(hub, context, `${TITLE} (1/2)`);
    const question =
      target.kind === 'question' ? await context.ask.text({ title: 'What is the question?', flagHint: '' }) : undefined;
    const role = target.kind === 'question' ? 'question' : 'code-review';
    await review(folder, target, await pickOptions(context, `${TITLE} (2/2)`, { role }, { question }));
  });
  hub.command('reviewTarget', (lens) => isLensReview(lens) && review(lens.root, lens.target));
  hub.command('reviewChanges', async (source) => review(await folderOf(hub, source), { kind: 'uncommitted' }));
  hub.command('reviewStaged', async (source) => review(await folderOf(hub, source), { kind: 'staged' }));
  for (const [name, staged] of [
    ['reviewDiff', false],
    ['reviewStagedDiff', true],
  ] as const) {
    hub.command(name, (...sources) => {
      const uris = urisOf(sources);
      const files = uris.flatMap((uri) => hub.workspace.fileOf(uri) ?? []);
      const kind = staged || uris.some((uri) => sideOf(uri) === 'staged') ? 'staged' : 'uncommitted';
      return review(needed(files[0]).project.root, { kind, paths: files.map(({ path }) => path) });
    });
  }
  hub.command('reviewFile', (source) => {
    const [uri] = urisOf([source]);
    const { root, target } = needed(uri && fileTarget(hub, uri));
    return review(root, target);
  });
  hub.command('runRole', () => runRole(hub));
  hub.command('unstuck', (uri, diagnostic) => unstuck(hub, uri, diagnostic));
  hub.own(vscode.languages.registerCodeLensProvider([{ scheme: 'file' }, { scheme: 'git' }], new ReviewLens(hub)));
  hub.own(
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, unstuckActions, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
}

function progress<T>(work: () => Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Preparing the review' }, work);
}

/** Menus pass addresses, or Source Control rows that hold one; the palette passes nothing. */
function urisOf(sources: unknown[]): vscode.Uri[] {
  const uris = sources
    .map((source) => fieldsOf(source).resourceUri ?? source)
    .filter((each) => each instanceof vscode.Uri);
  const active = vscode.window.activeTextEditor?.document.uri;
  return uris.length > 0 || !active ? uris : [active];
}

/** Source Control passes a repository, or a group of its rows. */
async function folderOf(hub: Hub, source: unknown): Promise<string> {
  const { rootUri, resourceStates } = fieldsOf(source);
  const uri = rootUri ?? fieldsOf(listOf(resourceStates)[0]).resourceUri;
  return (uri instanceof vscode.Uri && hub.workspace.fileOf(uri)?.project.root) || hub.workspace.pickFolder();
}

function needed<T>(file: T | undefined): T {
  if (file) return file;
  throw new CockpitError(
    'nothing-to-review',
    'No file of this workspace is open. Open the one to review, or pick something else.',
  );
}

function isLensReview(value: unknown): value is LensReview {
  return hasText(value, 'root') && hasText(value.target, 'kind');
}
