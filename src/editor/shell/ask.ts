import * as vscode from 'vscode';
import type { Ask, Confirmation, Question } from '../../model/ask';
import { CockpitError } from '../../model/errors';
import { withFolder } from './command-folder';
import { plain } from './plain';

export const editorAsk: Ask = {
  interactive: true,
  hasPerson: true,
  tell: (text) => void vscode.window.showInformationMessage(plain(text)),
  async choose(question, choices) {
    const items = choices.map(({ value, label, detail }) => ({
      value,
      label: plain(label),
      description: detail && plain(detail),
    }));
    return answered(await vscode.window.showQuickPick(items, pickOptions(question))).value;
  },
  async confirm(question) {
    return (await briefly(question, question.action)) === question.action;
  },
  async confirmOrChange(question) {
    const { action, change = 'Change…' } = question;
    const answer = await briefly(question, action, change);
    return answer === action ? 'yes' : answer === change ? 'change' : 'no';
  },
  async list(question, initial) {
    let items = initial;
    for (;;) {
      const rows = [
        { label: '$(check) Done', at: -1 },
        { label: '$(add) Add…', at: items.length },
        ...items.map((item, at) => ({ label: plain(item), description: 'edit or remove', at })),
      ];
      const { at } = answered(await vscode.window.showQuickPick(rows, pickOptions(question)));
      if (at < 0) return items;
      const prompt = `${question.detail ? `${plain(question.detail)} ` : ''}Leave it empty to remove it.`;
      const text = await vscode.window.showInputBox({
        title: titled(question.title),
        value: items[at],
        prompt,
        ignoreFocusOut: true,
      });
      if (text !== undefined) items = text.trim() ? items.toSpliced(at, 1, text.trim()) : items.toSpliced(at, 1);
    }
  },
  async text({ title, detail }, initial) {
    return answered(
      await vscode.window.showInputBox({
        title: titled(title),
        prompt: detail && plain(detail),
        value: initial,
        ignoreFocusOut: true,
      }),
    );
  },
};

/** A dismissed pick ends the whole command, quietly. */
export function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new CockpitError('dismissed', 'Cancelled.');
  return answer;
}

/** A row of a pick. Its label may hold our own icons, so text from elsewhere goes through `plain` first. */
export type Row<T> = vscode.QuickPickItem & { value: T };

const HANDOVER_MS = 20;

export async function pickOne<T>(title: string, placeHolder: string, rows: Row<T>[]): Promise<T> {
  const pick = Object.assign(vscode.window.createQuickPick<Row<T>>(), {
    title: titled(title),
    placeholder: placeHolder,
    ignoreFocusOut: true,
    matchOnDescription: true,
    items: rows,
  });
  const picked = await new Promise<Row<T> | undefined>((resolve) => {
    pick.onDidAccept(() => pick.selectedItems[0] && resolve(pick.selectedItems[0]));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  // A question that follows takes its place. Closed first, it would hand the keyboard back to the page that it came
  // from, and that would take it from the next question.
  setTimeout(() => pick.dispose(), HANDOVER_MS);
  return answered(picked).value;
}

export async function pickSeveral<T>(title: string, placeHolder: string, rows: Row<T>[]): Promise<T[]> {
  const picked = await vscode.window.showQuickPick(rows, {
    title: titled(title),
    placeHolder,
    ignoreFocusOut: true,
    canPickMany: true,
    matchOnDetail: true,
  });
  return answered(picked?.length ? picked : undefined).map(({ value }) => value);
}

/** In a window with several folders, a question says which of them it is about. */
export function titled(title: string): string {
  return plain(withFolder(title));
}

function pickOptions({ title, detail }: Question): vscode.QuickPickOptions {
  const hint = plain(detail ?? 'Pick one');
  return { title: titled(title), placeHolder: hint.charAt(0).toUpperCase() + hint.slice(1), ignoreFocusOut: true };
}

const DETAILS = 'Details…';

async function briefly({ title, brief, detail }: Confirmation, ...actions: string[]): Promise<string | undefined> {
  const answer = brief === undefined ? DETAILS : await dialog(title, brief, ...actions, DETAILS);
  return answer === DETAILS ? dialog(title, detail, ...actions) : answer;
}

export function dialog(title: string, detail: string | undefined, ...actions: string[]): Thenable<string | undefined> {
  // A dialog drops ordinary spaces at the start of a line.
  const indented = detail && plain(detail).replace(/^ +/gm, (spaces) => '\u00a0'.repeat(spaces.length));
  return vscode.window.showInformationMessage(titled(title), { modal: true, detail: indented }, ...actions);
}
