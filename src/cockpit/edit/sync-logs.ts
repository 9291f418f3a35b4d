import { posix } from 'node:path';
import { splitNul, tryGit } from '../../git/git';
import type { Cockpit, Log } from '../base/model';
import { DATED_LOG, stemOf } from '../base/names';
import { workCommitIn } from '../base/work-commit';
import { isTaken } from './edit';
import { addToField, setFields } from './fields';
import type { PendingEdit } from './pending';
import type { Sides } from './sync-conflicts';
import { renameMentions, replaceName } from './sync-renames';

/** Two closes that gave their logs one name. Ours keeps it, and theirs takes the day's next number. */
export async function splitLog(pending: PendingEdit, log: Log, { ours, theirs }: Sides): Promise<string> {
  pending.write(log.file, ours);
  const cockpit = await pending.read();
  const id = freeId(cockpit, log.id);
  const file = `${posix.dirname(log.file)}/${id}.md`;
  pending.create(file, replaceName(theirs, log.id, id));
  const worked = /Session prompt.*/.exec(theirs)?.[0] ?? '';
  for (const prompt of cockpit.prompts.filter((each) => worked.includes(each.file))) {
    const both = /Session prompt.*/.exec(ours)?.[0].includes(prompt.file);
    pending.change(prompt.file, (text) =>
      both ? addToField(setFields(text, { session_id: id }), 'session_log', file) : replaceName(text, log.id, id),
    );
  }
  return `Two sessions were both ${log.id}. One is now ${id}.`;
}

/** Of two sessions with one number, the one that this branch had first keeps it. */
export async function renumberLogs(pending: PendingEdit): Promise<string[]> {
  let cockpit = await pending.read();
  const numberOf = ({ id }: Log) => DATED_LOG.exec(id)?.slice(1, 3).join('-');
  const counts = new Map<string | undefined, number>();
  for (const log of cockpit.logs) counts.set(numberOf(log), (counts.get(numberOf(log)) ?? 0) + 1);
  const rivals = cockpit.logs.filter((log) => numberOf(log) && counts.get(numberOf(log)) !== 1);
  if (rivals.length === 0) return [];
  const options = [
    '--first-parent',
    '-m',
    '--reverse',
    '--format=',
    '--name-only',
    '--relative',
    '-z',
    '--no-show-signature',
  ];
  const paths = rivals.map(({ file }) => `:(literal)${file}`);
  const arrivals = splitNul((await tryGit(cockpit.root, ['log', ...options, 'HEAD', '--', ...paths])) ?? '');
  const age = ({ file }: Log) => (arrivals.includes(file) ? arrivals.indexOf(file) : arrivals.length);
  const holders = new Set<string | undefined>();
  const notes: string[] = [];
  // Once one session moves, those that came after it on its side move too, and so stay in order.
  const moved = rivals
    .toSorted((a, b) => age(a) - age(b))
    .filter((log) => holders.size === holders.add(numberOf(log)).size);
  for (const log of withFollowers(pending, cockpit, moved)) {
    const id = freeId(cockpit, log.id);
    pending.change(log.file, (text) => replaceName(text, log.id, id));
    pending.rename(log.file, `${posix.dirname(log.file)}/${id}.md`);
    renameMentions(pending, cockpit, log.id, id);
    notes.push(`Session ${log.id} is now ${id}, since another branch used the same numbers.`);
    cockpit = await pending.read();
  }
  return notes;
}

/** Points each link to a log that was renumbered, here or in another clone, at its new name. */
export async function followRenumbered(pending: PendingEdit): Promise<void> {
  const cockpit = await pending.read();
  const { logs, prompts, state } = cockpit;
  const ids = new Set(logs.map(({ id }) => id));
  const mentions = prompts.flatMap((prompt) => [...prompt.logs, prompt.sessionId, prompt.nextAfter]);
  const dead = [...mentions, state.lastSessionId].map((item) => stemOf(item?.text ?? '')).filter((id) => !ids.has(id));
  const unnumbered = (id: string) => id.replace(DATED_LOG, '$1 $3');
  for (const id of new Set(dead.filter((each) => DATED_LOG.test(each)))) {
    const log = logs.find((each) => each.id > id && unnumbered(each.id) === unnumbered(id));
    if (log) renameMentions(pending, cockpit, id, log.id);
  }
}

function withFollowers(pending: PendingEdit, { logs }: Cockpit, moved: Log[]): Log[] {
  const all = new Set(moved);
  for (const log of all) {
    const commit = workCommitIn(pending.text(log.file));
    const sameDay = logs.filter(({ id }) => commit && id > log.id && id.startsWith(log.id.slice(0, 9)));
    for (const later of sameDay)
      if (new RegExp(`Previous session end\\W+${commit}`).test(pending.text(later.file))) all.add(later);
  }
  return [...all].sort((a, b) => (a.id < b.id ? -1 : 1));
}

function freeId({ logs, root, state }: Cockpit, id: string): string {
  const [, day = '', , slug] = DATED_LOG.exec(id) ?? [];
  const numbers = logs.map((log) => DATED_LOG.exec(log.id)).map((parts) => (parts?.[1] === day ? Number(parts[2]) : 0));
  for (let number = Math.max(...numbers) + 1; ; number++) {
    const free = `${day}-${String(number).padStart(3, '0')}-${slug}`;
    if (!isTaken(root, `${state.logsDir}/${free}.md`)) return free;
  }
}
