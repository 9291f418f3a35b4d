import { BACKENDS } from '../../backends';
import { recentRecords } from '../../history/recent';
import { writtenFilesChanged } from '../../history/staleness';
import type { RunRecord } from '../../model/record';
import { kindOf } from '../../model/roles';
import type { Subject } from '../../model/subject';
import { type Author, findAuthor } from '../../routing/author';
import { backendNamed } from '../../routing/route';
import type { Context } from './context';

/** The family that wrote a change, as far as we can tell. */
export function authorOf(
  context: Pick<Context, 'root' | 'store' | 'config' | 'host'>,
  subject?: Subject,
): Author | undefined {
  const answer = context.config.settings.author;
  const kind = subject?.target.kind;
  return findAuthor(
    {
      implementedBy: subject && (writerOf(context, subject)?.backend ?? undefined),
      coAuthors: subject?.coAuthors ?? [],
      committed: kind === 'branch' || kind === 'commit' || kind === 'range' || kind === 'since',
      answer: answer && (backendNamed(answer, BACKENDS)?.backend ?? answer),
      host: context.host,
    },
    BACKENDS,
  );
}

/** The latest writing run that left one of these files as it is now. */
export function writerOf({ root, store }: Pick<Context, 'root' | 'store'>, subject: Subject): RunRecord | undefined {
  const reviewed = new Set(subject.files.map(({ path }) => path));
  return recentRecords(store).find(({ role, written = {} }) => {
    const shared = Object.entries(written).filter(([path]) => reviewed.has(path));
    return kindOf(role) === 'write' && writtenFilesChanged(root, Object.fromEntries(shared)).length < shared.length;
  });
}
