import { pickOne, type Row } from './ask';
import { nameFolder } from './command-folder';
import { plain } from './plain';
import type { Workspace } from './workspace';

/** Something that a command can act on, and the folders of the window that it belongs to. */
export type Candidate<T> = Row<T> & { folders: string[] };

interface Question {
  title: string;
  placeHolder: string;
  /** The folder that the user is in. */
  active: string | undefined;
}

/**
 * The only candidate in the active folder, or else the one that the user picks. One in another folder is never taken
 * unasked, even when there is no other.
 */
export async function pickInFolder<T>(
  workspace: Workspace,
  candidates: Candidate<T>[],
  { title, placeHolder, active }: Question,
): Promise<T> {
  const nameOf = ({ folders }: Candidate<T>) => folders.flatMap((each) => workspace.nameOf(each) ?? []).join(', ');
  const here = candidates.filter(({ folders }) => active !== undefined && folders.includes(active));
  const likely = active !== undefined && workspace.hasSeveral ? here : workspace.folders.length > 1 ? [] : candidates;
  const rows = [...new Set([...here, ...candidates])].map((value) => ({
    label: value.label,
    description: [plain(nameOf(value)), value.description].filter(Boolean).join(' · '),
    value,
  }));
  const elsewhere = active !== undefined && here.length === 0 && workspace.nameOf(active);
  const hint = elsewhere ? `There is none in ${plain(elsewhere)}. Pick one from another folder` : placeHolder;
  const picked = (likely.length === 1 && likely[0]) || (await pickOne(title, hint, rows));
  nameFolder(nameOf(picked) || undefined);
  return picked.value;
}
