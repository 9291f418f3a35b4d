import { printable } from '../../model/text';

/** For notifications, dialogs and labels, which turn `[text](command:…)` into a link and `$(name)` into an icon. */
export function plain(text: string): string {
  return printable(text).replace(/(?<=[\]$])\(/g, '\u2060(');
}
