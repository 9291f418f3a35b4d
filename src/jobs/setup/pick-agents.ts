// The first job's one question. Every role follows from who writes and who reviews.

import type { Backend } from '../../backends/backend';
import { loadConfig } from '../../routing/config';
import type { ConfigEntry } from '../../routing/remember';
import { remember } from '../../routing/remember';
import type { Context } from './context';
import { backendChoice, installedBackends, readersOf } from './pick-backend';

const topic = 'backend' as const;
/** With more than this, the pairs would not fit on a screen. */
const MOST_PAIRED = 3;
const ONCE = 'once';

/** Asks and saves the answer, unless the config says some of it already. */
export async function pickAgents(context: Context): Promise<void> {
  const { ask, config } = context;
  const isFirst = Object.keys(config.defaults).length === 0 && !config.settings.author && config.state !== 'missing';
  if (!isFirst || !(ask.interactive || ask.hasPerson) || context.dryRun) return;
  const installed = installedBackends(context);
  const detail = `Saved in ${config.path}. The backend that writes also does the planning.`;
  const rows = (backends: Backend[]) => backends.map((each) => backendChoice(context, each));
  const first =
    installed.length > MOST_PAIRED && (await ask.choose({ title: 'Who writes?', detail, topic }, rows(installed)));
  const writers = first ? installed.filter(({ id }) => id === first) : installed;
  const pairs = writers.flatMap((writer) => installed.map((reviewer) => ({ writer, reviewer })));
  const answer = await ask.choose({ title: 'Who writes, and who reviews?', detail, topic }, [
    ...pairs
      .toSorted((a, b) => Number(a.writer === a.reviewer) - Number(b.writer === b.reviewer))
      .map(({ writer, reviewer }) => ({
        value: `${writer.id} ${reviewer.id}`,
        label: `${writer.name} writes, ${reviewer.name} reviews`,
        detail: writer === reviewer ? 'the same vendor, in a new conversation' : undefined,
      })),
    { value: ONCE, label: 'Choose for this job only…' },
  ]);
  if (answer === ONCE) return;
  const [writer = '', reviewer = ''] = answer.split(' ');
  const entries: ConfigEntry[] = [
    ...readersOf(reviewer),
    ['defaults', 'code-review', reviewer],
    ['defaults', 'implement', writer],
    ['cockpit', 'author', writer],
  ];
  if (writer === reviewer && installed.length > 1) entries.push(['cockpit', 'same_vendor', true]);
  await remember(config.path, entries);
  // The rest of this job reads the same object.
  Object.assign(config, await loadConfig(context.env));
}
