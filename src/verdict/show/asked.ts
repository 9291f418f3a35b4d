import type { Run } from '../../model/run';
import type { Subject } from '../../model/subject';
import { count, oneLine, someOf } from '../../model/text';

/** The verdict's first line: what was asked, and of how much code. */
export function askedLine(verb: string, subject: Subject, question?: string): string {
  const asked = oneLine(question ?? '', 160);
  if (subject.target.kind === 'question') return asked;
  const { what, afterQuestion, afterWhat } = wordsFor(subject);
  return asked ? `${asked} ${afterQuestion}` : `${verb} ${what} ${afterWhat}`;
}

/** The brackets that `askedLine` put at the end of a run's line. Empty for a line that was made otherwise. */
export function sizeNote({ asked, subject }: Pick<Run, 'asked' | 'subject'>): string {
  if (!subject) return '';
  const { afterQuestion, afterWhat } = wordsFor(subject);
  return [afterQuestion, afterWhat].find((note) => asked.endsWith(note)) ?? '';
}

function wordsFor({ files, label, target }: Subject): Record<'what' | 'afterQuestion' | 'afterWhat', string> {
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  const size =
    count(files.length, 'file') + (target.kind === 'files' ? '' : `, +${total('added')} -${total('removed')}`);
  const narrowed =
    target.kind !== 'files' && target.kind !== 'since' && target.kind !== 'question' && target.paths?.length
      ? ` in ${someOf(target.paths, 2)}`
      : '';
  const what = oneLine(label + narrowed);
  return { what, afterQuestion: `(${what}: ${size})`, afterWhat: `(${size})` };
}
