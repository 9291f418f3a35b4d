// A change that no model could read whole cannot earn `ship`, so the user hears of it before the run is paid for.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { changeBytes } from '../../engine/agent/frozen-change';
import { MEGABYTE } from '../../files/read';
import { freeze } from '../../git/freeze';
import type { Choice } from '../../model/ask';
import type { Role } from '../../model/roles';
import { kindOf } from '../../model/roles';
import type { Subject } from '../../model/subject';
import { count } from '../../model/text';
import type { Context } from './context';

/** About 300,000 tokens. */
const MOST_READ_BYTES = MEGABYTE;
const MOST_OFFERED = 12;
const [ALL, TYPED] = ['/all', '/typed'];

export async function withinReach(
  context: Context,
  whole: Subject,
  frozen: string,
  role: Role = 'code-review',
): Promise<{ subject: Subject; warning?: string }> {
  const { ask } = context;
  for (let subject = whole; ; ) {
    const { target } = subject;
    const bytes = changeBytes(subject, frozen);
    const isSelection = target.kind === 'files' && target.lines;
    if (bytes <= MOST_READ_BYTES || kindOf(role) !== 'review' || target.kind === 'question' || isSelection)
      return { subject };
    const size = `This change is ${(bytes / MEGABYTE).toFixed(1)} MB to read, in ${count(subject.files.length, 'file')}. That is more than a model can read at once.`;
    const detail = 'We cannot recommend shipping unless the reviewer reads all of it.';
    if (!ask.interactive || context.dryRun)
      return { subject, warning: `${size} ${detail} Name some paths to narrow it.` };
    const picked = await ask.choose({ title: size, detail }, [
      ...largestPlaces(subject),
      { value: TYPED, label: 'Only the paths that I name…' },
      { value: ALL, label: 'Review all of it anyway' },
    ]);
    if (picked === ALL) return { subject };
    const paths = picked === TYPED ? await ask.list({ title: 'Paths to review' }, []) : [picked];
    if (paths.length === 0) continue;
    for (const name of ['changes.diff', 'files']) rmSync(join(frozen, name), { recursive: true, force: true });
    subject = await freeze(context, { ...target, paths }, frozen);
  }
}

/** The folders and files just below what all the reviewed files have in common. */
function largestPlaces({ files }: Subject): Choice<string>[] {
  const [first = [], ...others] = files.map(({ path }) => path.split('/'));
  const depth = first.findIndex((name, at) => others.some((names) => names[at] !== name));
  const places = new Map<string, number>();
  for (const { path } of depth < 0 ? [] : files) {
    const place = path.split('/', depth + 1).join('/');
    places.set(place, (places.get(place) ?? 0) + 1);
  }
  return [...places]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MOST_OFFERED)
    .map(([place, amount]) => ({ value: place, label: `Only ${place}`, detail: count(amount, 'file') }));
}
