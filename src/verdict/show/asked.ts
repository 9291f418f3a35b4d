import { titleOf } from '../../model/roles';
import type { Run } from '../../model/run';
import type { Subject } from '../../model/subject';
import { count, oneLine, someOf } from '../../model/text';

/** The verdict's first line: what was asked, and of how much code. */
export function askedLine(verb: string, subject: Subject, question?: string): string {
  return askedParts(verb, subject, question).join('');
}

/** The size of the change, with which a run's line ends. Empty for a run whose line says something else. */
export function sizeNote({
  asked,
  role,
  subject,
  question,
}: Pick<Run, 'asked' | 'role' | 'subject' | 'question'>): string {
  const [lead, size] = subject ? askedParts(titleOf(role), subject, question) : ['', ''];
  return asked === lead + size ? size : '';
}

function askedParts(verb: string, subject: Subject, question = ''): [lead: string, size: string] {
  const asked = oneLine(question, 160);
  if (subject.target.kind === 'question') return [asked, ''];
  const { what, size } = wordsFor(subject);
  return asked ? [`${asked} `, `(${what}: ${size})`] : [`${verb} ${what} `, `(${size})`];
}

function wordsFor({ files, label, target }: Subject): Record<'what' | 'size', string> {
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  const size =
    count(files.length, 'file') + (target.kind === 'files' ? '' : `, +${total('added')} -${total('removed')}`);
  const narrowed =
    target.kind !== 'files' && target.kind !== 'since' && target.kind !== 'question' && target.paths?.length
      ? ` in ${someOf(target.paths, 2)}`
      : '';
  return { what: oneLine(label + narrowed), size };
}
