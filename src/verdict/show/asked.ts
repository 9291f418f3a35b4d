import type { Subject } from '../../model/subject';
import { count, oneLine, someOf } from '../../model/text';

/** The verdict's first line: what was asked, and of how much code. */
export function askedLine(verb: string, subject: Subject, question?: string): string {
  const { files, label, target } = subject;
  const asked = oneLine(question ?? '', 160);
  if (target.kind === 'question') return asked;
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  const size =
    count(files.length, 'file') + (target.kind === 'files' ? '' : `, +${total('added')} -${total('removed')}`);
  const narrowed =
    target.kind !== 'files' && target.kind !== 'since' && target.paths?.length ? ` in ${someOf(target.paths, 2)}` : '';
  const what = oneLine(label + narrowed);
  return asked ? `${asked} (${what}: ${size})` : `${verb} ${what} (${size})`;
}
