import { nextUp, queueOf } from '../../cockpit/base/queue';
import type { Context } from '../../jobs/setup/context';
import { openSession } from '../../session/session';
import { answered, pickOne } from '../shell/ask';
import { isBuildable } from '../shell/cockpits';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { sessionContext, uriOf, type WorkRef } from '../shell/work-ref';

/** The prompt that was clicked, or else the next one, another that is queued, or a task in the user's words. */
export async function pickSlice(
  hub: Hub,
  about: WorkRef | undefined,
  title: string,
): Promise<{ context: Context; slice?: string }> {
  const context = await sessionContext(hub, about);
  const clicked = uriOf(about);
  if (clicked) return { context, slice: clicked.fsPath };
  const { cockpit } = await openSession(context);
  const typed = async () =>
    answered((await context.ask.text({ title: `${title}: what should be built?` })).trim() || undefined);
  if (!cockpit) return { context, slice: await typed() };
  const nextSlice = nextUp(cockpit);
  const prompts = queueOf(cockpit).map(({ prompt }) => prompt);
  const queued = prompts.filter((prompt) => isBuildable(prompt) && prompt.file !== nextSlice?.file);
  const pick = await pickOne<() => Promise<string | undefined>>(title, 'What should be built?', [
    ...(nextSlice
      ? [
          {
            label: `$(play) ${plain(nextSlice.title)}`,
            description: plain(`next: ${nextSlice.file}`),
            value: async () => undefined,
          },
        ]
      : []),
    ...queued.map(({ title, file }) => ({
      label: plain(title || file),
      description: plain(file),
      value: async () => file,
    })),
    { label: '$(edit) A task in my own words…', value: typed },
  ]);
  return { context, slice: await pick() };
}
