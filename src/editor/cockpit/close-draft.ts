import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Cockpit } from '../../cockpit/base/model';
import type { CloseDraft } from '../../cockpit/close/draft';
import { draftText, parseDraft } from '../../cockpit/close/draft-file';
import { readText } from '../../files/read';
import { writeAtomic } from '../../files/write';
import { digest } from '../../git/disk';
import type { Context } from '../../jobs/setup/context';
import { answered, dialog } from '../shell/ask';
import type { Hub } from '../shell/hub';

const KEEP = 'Keep mine';

/** The file in which the user edits a close. It is kept until the session is closed, so it outlasts a cancel, a failure or a reload. */
export class CloseDraftFile {
  private readonly path: string;
  /** A copy of the draft as we filled it in. */
  private readonly filledPath: string;

  constructor(
    private readonly hub: Hub,
    { store }: Context,
    private readonly cockpit: Cockpit,
  ) {
    this.path = store.shared('close-drafts', digest(`${cockpit.root} ${cockpit.lastLog?.id}`, 12), 'Close session.md');
    this.filledPath = `${this.path}.filled`;
  }

  /** What the user has typed counts, even in a tab that a reload brought back unsaved. */
  async saved(): Promise<string | undefined> {
    const { fsPath } = vscode.Uri.file(this.path);
    await vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && uri.fsPath === fsPath)?.save();
    return readText(this.path)?.text;
  }

  /** What the user changed in the draft. The rest is filled in afresh, since the work may have gone on. */
  typedIn(saved: string | undefined): Partial<CloseDraft> | undefined {
    if (saved === undefined) return undefined;
    const filled = readText(this.filledPath)?.text;
    const [typed, ours] = [parseDraft(saved, 'The draft'), filled ? parseDraft(filled, 'The draft') : {}];
    const changed = Object.entries(typed).filter(
      ([key, value]) => !isDeepStrictEqual(value, ours[key as keyof CloseDraft]),
    );
    // "Finished" is said of the slice that the draft named.
    const about = typed.shipped !== ours.shipped && typed.prompt ? { prompt: typed.prompt } : {};
    return changed.length > 0 ? { ...about, ...Object.fromEntries(changed) } : undefined;
  }

  edit(): Promise<string> {
    return this.hub.drafts.edit(this.path, {
      action: 'Preview the close',
      kind: 'close',
      cockpitRoot: this.cockpit.root,
    });
  }

  /** Edits it, starting from `draft` unless the user has a text of their own. The result tells which keys they changed. */
  async editFrom(draft: CloseDraft, saved: string | undefined): Promise<(...keys: string[]) => boolean> {
    if (saved === undefined || saved === readText(this.filledPath)?.text) {
      for (const path of [this.path, this.filledPath]) writeAtomic(path, draftText(draft));
    }
    const before = readText(this.path)?.text ?? '';
    await this.edit();
    const after = readText(this.path)?.text ?? '';
    const lines = (text: string, keys: string[]) => text.match(new RegExp(`^(?:${keys.join('|')}):.*`, 'gm'))?.join();
    return (...keys) => lines(before, keys) !== lines(after, keys);
  }

  /** Puts an agent's draft in its place, unless the user would keep their own. */
  async offer(draft: CloseDraft): Promise<void> {
    const text = draftText(draft);
    const own = await this.saved();
    if (own !== undefined && own !== text) {
      const detail = "The agent's draft stays in its report, under Runs, whichever you choose.";
      const answer = await dialog('You already have a draft of this close.', detail, KEEP, "Use the agent's");
      if (answered(answer) === KEEP) return;
    }
    rmSync(this.filledPath, { force: true });
    writeAtomic(this.path, text);
  }

  remove(): void {
    for (const path of [this.filledPath, this.path]) rmSync(path, { force: true });
  }
}
