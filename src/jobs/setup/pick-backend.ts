import { BACKENDS } from '../../backends';
import type { Backend } from '../../backends/backend';
import { backendName } from '../../backends/names';
import type { Choice } from '../../model/ask';
import { ROLES, titleOf } from '../../model/roles';
import { localTime } from '../../model/time';
import { NO_AGENT } from '../../routing/author';
import { type ConfigEntry, remember } from '../../routing/remember';
import type { Route } from '../../routing/route';
import { limitedUntil } from '../../runs/limits';
import type { Wanted } from './choose-agent';
import type { Context } from './context';
import { locate, notInstalled } from './programs';

const topic = 'backend' as const;

/** The short pick for when nothing decides: who writes your code, who does this job, and whether to keep that. */
export async function pickBackend(
  context: Context,
  wanted: Wanted,
  { why, reason, keys }: Extract<Route, { kind: 'ask' }>,
): Promise<Exclude<Route, { kind: 'ask' }>> {
  const { ask, config } = context;
  const installed = installedBackends(context);
  const reviewing = ROLES[wanted.role].kind === 'review';
  const entries: ConfigEntry[] = [];
  let author = wanted.author?.family;
  if (reviewing && !author && !config.settings.author && ask.interactive && installed.length > 1) {
    author = await ask.choose(
      { title: 'Who writes your code?', detail: 'A review is most useful when it comes from another vendor.', topic },
      [
        ...installed.map(({ id, name, description }) => ({ value: id, label: name, detail: description })),
        { value: NO_AGENT, label: 'I do, or several agents do' },
      ],
    );
    entries.push(['cockpit', 'author', author]);
  }

  const avoided = (id: string) => Number(id === context.caller || (reviewing && id === author));
  const backend = await ask.choose(
    {
      title: reviewing ? 'Who should review it?' : `Who should do this (${titleOf(wanted.role)})?`,
      detail: `${reason.replace(/^no /, 'No ')}.${ask.interactive ? '' : whereToSet(config.path, keys, installed)}`,
      topic,
    },
    installed
      .toSorted((a, b) => avoided(a.id) - avoided(b.id))
      .map((each) =>
        backendChoice(
          context,
          each,
          reviewing && each.id === author ? 'the author: same vendor, new conversation' : '',
        ),
      ),
  );
  const sameVendor = reviewing && backend === author;
  if (sameVendor && installed.length > 1) entries.push(['cockpit', 'same_vendor', true]);
  // Turning away from the author or the caller is about this run, and leaves the usual choice in place.
  if (why === 'unset' || why === 'unusable')
    entries.push(...keys.map((key): ConfigEntry => ['defaults', key, backend]));

  if (reviewing && why === 'unset' && Object.keys(config.defaults).length === 0) entries.push(...readersOf(backend));
  if (entries.length > 0 && !context.dryRun) {
    const keep = await ask.choose({ title: `Use ${backendName(backend)} from now on?`, topic }, [
      {
        value: 'always',
        label: 'Always use this',
        detail: `sets ${entries.map(([, key]) => key).join(', ')} in ${config.path}`,
      },
      { value: 'once', label: 'Just this once' },
    ]);
    if (keep === 'always') await remember(config.path, entries);
  }
  return { kind: 'run', backend, sameVendor, reason: 'you picked it' };
}

/** The first reviewer that the user names also gets the other roles that only read. */
export function readersOf(reviewer: string): ConfigEntry[] {
  return ['unstuck', 'research'].map((key) => ['defaults', key, reviewer]);
}

function whereToSet(path: string, [key]: string[], [example]: Backend[]): string {
  return key ? ` To save a choice, set ${key} under [defaults] in ${path}, as in ${key} = "${example?.id}".` : '';
}

export function installedBackends(context: Pick<Context, 'env' | 'config'>): Backend[] {
  const installed = BACKENDS.filter((backend) => locate(backend, context).found);
  if (installed.length > 0) return installed;
  throw notInstalled('No agent CLI is installed.', BACKENDS.slice(0, 2), context);
}

export function backendChoice(
  { env, caller }: Pick<Context, 'env' | 'caller'>,
  backend: Backend,
  remark = '',
): Choice<string> {
  const until = limitedUntil(env, backend.id);
  const details = [
    `${backend.id}: ${backend.description}`,
    remark,
    backend.id === caller && 'the agent that is running this command',
    until && `at its usage limit until ${localTime(until)}`,
    backend.untested && 'untested',
  ];
  return { value: backend.id, label: backend.name, detail: details.filter(Boolean).join('; ') };
}
