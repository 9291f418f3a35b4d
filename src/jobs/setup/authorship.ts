import { BACKENDS } from '../../backends';
import { recentRecords } from '../../history/recent';
import { writtenFilesChanged } from '../../history/staleness';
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
      implementedBy: subject && implementer(context, subject),
      coAuthors: subject?.coAuthors ?? [],
      committed: kind === 'branch' || kind === 'commit' || kind === 'range' || kind === 'since',
      answer: answer && (backendNamed(answer, BACKENDS)?.backend ?? answer),
      host: context.host,
    },
    BACKENDS,
  );
}

/** The backend of the latest writing run that left one of these files as it is now. */
function implementer({ root, store }: Pick<Context, 'root' | 'store'>, subject: Subject): string | undefined {
  const reviewed = new Set(subject.files.map(({ path }) => path));
  const writer = recentRecords(store).find(({ role, written = {} }) => {
    const shared = Object.entries(written).filter(([path]) => reviewed.has(path));
    return kindOf(role) === 'write' && writtenFilesChanged(root, Object.fromEntries(shared)).length < shared.length;
  });
  return writer?.backend ?? undefined;
}
