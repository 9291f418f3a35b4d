import { tryGit } from '../../git/git';
import { contradictions } from '../base/contradictions';
import { findDay, localDay } from '../base/dates';
import type { Cockpit, CockpitLocation } from '../base/model';
import { DATED_LOG, isOpen, stemOf } from '../base/names';
import { promptOfPhase } from '../base/queue';
import { workCommitIn } from '../base/work-commit';
import { checkCockpit, UNTRUSTED } from '../check/check';
import type { CheckFinding, StateChange } from '../check/finding';
import { readHistory } from '../git/history';
import type { Edit } from './edit';
import { addToField, setFields } from './fields';
import { newJson } from './json-layout';
import { keepingWords } from './kept-words';
import { refreshNow } from './next-in-now';
import { setUpdated } from './now-page';
import { PendingEdit } from './pending';
import { settleQueue } from './queue';
import { addRow, dropRows, rowsIn } from './roadmap-page';
import { requireSoundState } from './state-json';
import { mergedPage, mergedRecord, mergedState, requireMarkedConflicts, sidesOf } from './sync-conflicts';
import { followRenumbered, renumberLogs, splitLog } from './sync-logs';
import { followRenames } from './sync-renames';

export interface Sync {
  edit: Edit;
  /** What was wrong, a sentence each. */
  notes: string[];
  /** The failures that the edit leaves, since they need a person. */
  left: CheckFinding[];
}

const BLANK_STATE = {
  updated_at: '',
  last_session_id: 'pending',
  last_commit: 'pending',
  current_phase: 'start',
  next_phase: null,
  next_prompt: null,
  phases_shipped: [],
  phases_queued: [],
};

/** Rebuilds state.json and the pages' own rows from the prompts, the logs and git. It stages and commits nothing. */
export async function syncCockpit(location: CockpitLocation): Promise<Sync> {
  const pending = new PendingEdit(location);
  await requireMarkedConflicts(await pending.read());
  const notes = [...(await restoreState(pending)), ...(await settleConflicts(pending))];
  const merged = notes.length > 0;
  notes.push(...(await renumberLogs(pending)));
  await followRenumbered(pending);
  notes.push(...(await followRenames(pending, await pending.read())));
  notes.push(...(await settleShipped(pending)), ...(await settleLastClose(pending, merged)));
  await settleQueue(pending);
  const cockpit = await pending.read();
  if (merged) refreshNow(pending, cockpit);
  const left = checkCockpit(cockpit, UNTRUSTED).findings.filter(({ severity }) => severity === 'fail');
  return { edit: pending.edit('Repair the cockpit'), notes, left };
}

async function restoreState(pending: PendingEdit): Promise<string[]> {
  const cockpit = await pending.read();
  const { root, state, missing, problems } = cockpit;
  const notes: string[] = [];
  if (missing.includes(state.file)) {
    const committed = await tryGit(root, ['show', `HEAD:./${state.file}`]);
    pending.create(state.file, committed === undefined ? newJson(root, state.file, BLANK_STATE) : `${committed}\n`);
    notes.push(`${state.file} was missing.`);
  } else if (problems.some(({ file, kind }) => file === state.file && kind === 'conflict')) {
    pending.write(state.file, await mergedState(cockpit, sidesOf(pending.text(state.file), state.file)));
    notes.push(`Both sides of the conflict in ${state.file} are kept.`);
  }
  const read = await pending.read();
  requireSoundState(read);
  const absent = Object.entries(BLANK_STATE).filter(([key]) => key !== 'phases_queued' && !(key in read.state.lines));
  await pending.changeState(
    read,
    absent.map(([set, to]) => ({ set, to })),
  );
  return notes;
}

async function settleConflicts(pending: PendingEdit): Promise<string[]> {
  const { problems, logs, now, roadmap } = await pending.read();
  const notes: string[] = [];
  const twins = [];
  for (const { file } of problems.filter(({ kind }) => kind === 'conflict')) {
    const sides = sidesOf(pending.text(file), file);
    const log = logs.find((each) => each.file === file && DATED_LOG.test(each.id));
    if (log && workCommitIn(sides.ours) !== workCommitIn(sides.theirs)) {
      twins.push({ log, sides });
      continue;
    }
    const isPage = file === now.file || file === roadmap.file;
    pending.write(file, await (isPage ? mergedPage(sides) : mergedRecord(sides, file)));
    notes.push(`Both sides of the conflict in ${file} are kept.`);
  }
  for (const { log, sides } of twins) notes.push(await splitLog(pending, log, sides));
  return notes;
}

/** A prompt's status decides, unless a close shipped the slice and the prompt never heard of it. */
async function settleShipped(pending: PendingEdit): Promise<string[]> {
  const cockpit = await pending.read();
  const { state, logs } = cockpit;
  const listed = new Set(state.shipped.map(({ text }) => text));
  const shipped = new Set(listed);
  const dropped: string[] = [];
  const notes: string[] = [];
  const logOf = (phase: string) => logs.findLast(({ phases }) => phases.includes(phase));
  for (const { file, phases } of logs) {
    const unlisted = phases.filter((phase) => !shipped.has(phase) && !promptOfPhase(cockpit, phase));
    if (unlisted.length > 0 && (listed.size === 0 || workCommitIn(pending.text(file))))
      for (const phase of unlisted) shipped.add(phase);
  }
  for (const { prompt, phase } of contradictions(cockpit)) {
    const log = logOf(phase);
    if (prompt.status === 'archived') {
      dropped.push(phase);
      notes.push(`${phase} leaves the queue: its prompt is archived.`);
    } else if (!isOpen(prompt)) {
      shipped.add(phase);
      const own = prompt.logs.findLast(({ target }) => target)?.target;
      if (!log && own) pending.change(own, (text) => addToField(text, 'phase', phase));
    } else if (log && !prompt.logs.some(({ target }) => target === log.file)) {
      const marked = (text: string) => setFields(text, { status: 'shipped', session_id: log.id });
      pending.change(prompt.file, (text) => addToField(marked(text), 'session_log', log.file));
      notes.push(`${prompt.file} shipped in ${log.id}.`);
    } else {
      shipped.delete(phase);
      notes.push(`${phase} is not shipped: its prompt is ${prompt.status}.`);
    }
  }
  const added = [...shipped].filter((phase) => !listed.has(phase));
  const waiting = [...state.queued, ...state.backlog].map(({ text }) => text);
  const repeated = state.shipped.length > listed.size ? [...listed] : [];
  await pending.changeState(cockpit, [
    ...repeated.map((item) => ({ removeFrom: 'phases_shipped', item, keepFirst: true })),
    ...[...listed].filter((phase) => !shipped.has(phase)).map((item) => ({ removeFrom: 'phases_shipped', item })),
    ...added.map((item) => ({ addTo: 'phases_shipped', item })),
    ...[...waiting.filter((phase) => shipped.has(phase)), ...dropped].flatMap((item) => [
      { removeFrom: 'phases_queued', item },
      { removeFrom: 'phases_backlog', item },
    ]),
  ]);
  showShipped(pending, await pending.read(), added);
  return [...notes, ...added.map((phase) => `${phase} has shipped.`)];
}

function showShipped(pending: PendingEdit, cockpit: Cockpit, added: string[]): void {
  const { roadmap, shipped, prompts } = cockpit;
  const shown = (before: string) => {
    const scored = rowsIn(before, 'scoreboard').flatMap(({ row }) => (row.status === 'shipped' ? row.text : []));
    let text = dropRows(
      before,
      'scoreboard',
      (row) => /^(?:queued|in.progress)$/.test(row.status ?? '') && scored.includes(row.text),
    );
    for (const { text: phase, logs } of shipped.filter((each) => added.includes(each.text))) {
      const log = logs.at(-1);
      const title = prompts.find((prompt) => prompt.logs.some(({ target }) => target === log))?.title ?? phase;
      const commit = log && workCommitIn(pending.text(log));
      if (!commit || rowsIn(text, 'shipped').some(({ cells }) => cells.join().includes(commit))) continue;
      const cells = { title, date: dayOf(log), commit: `\`${commit}\``, log: `\`${log}\`` };
      text = addRow(text, 'shipped', { cells, item: `${cells.date}: ${title} (${cells.commit})` });
    }
    return text;
  };
  pending.change(roadmap.file, keepingWords(cockpit, shown));
}

/** The last close is the newest log that a close wrote. `last_commit` never moves past work that has no close. */
async function settleLastClose(pending: PendingEdit, merged: boolean): Promise<string[]> {
  const cockpit = await pending.read();
  const { state, logs, lastLog, root } = cockpit;
  const dated = logs.filter(({ id }) => DATED_LOG.test(id));
  const later = dated.filter(({ id }) => !lastLog || !DATED_LOG.test(lastLog.id) || id > lastLog.id);
  const closed = later.findLast(({ file }) => workCommitIn(pending.text(file)));
  const last = closed ?? lastLog ?? (state.shipped.length > 0 ? dated.at(-1) : undefined);
  const recorded = last && workCommitIn(pending.text(last.file));
  const changes: StateChange[] = [];
  const notes: string[] = [];
  if (last && last.id !== lastLog?.id) {
    changes.push({ set: 'last_session_id', to: last.id });
    notes.push(`The last session is ${last.id}.`);
  }
  const moved = merged || changes.length > 0;
  const written = state.lastCommit?.text ?? '';
  const history = await readHistory(cockpit, state, {});
  const lost =
    !('absent' in history) && !history.shallow && history.standing !== 'ancestor' && (last || written !== 'pending');
  const lastTouch = (...search: string[]) =>
    tryGit(root, [
      'log',
      '-1',
      '--no-show-signature',
      '--no-patch',
      '--format=%h',
      ...search,
      '--',
      `:(literal)${state.file}`,
    ]);
  const commit =
    (moved || lost) && (recorded || (lost && ((await lastTouch(`-S"${written}"`)) || (await lastTouch()))));
  if (commit && commit !== written) {
    changes.push({ set: 'last_commit', to: commit });
    notes.push(`The next session's work is counted from ${commit}.`);
  }
  const phase = logs
    .findLast(({ phases }) => phases.some((each) => state.shipped.some(({ text }) => text === each)))
    ?.phases.at(-1);
  if (moved && phase) changes.push({ set: 'current_phase', to: phase });
  const known = findDay(state.updatedAt?.text ?? '') ?? '';
  const day = (last && dayOf(last.file)) || known || localDay();
  if (day > known && (moved || !state.updatedAt?.text)) {
    changes.push({ set: 'updated_at', to: day });
    for (const { file, updated } of [cockpit.now, cockpit.roadmap])
      if (merged && updated && updated.text < day)
        pending.change(
          file,
          keepingWords(cockpit, (text) => setUpdated(text, day)),
        );
  }
  await pending.changeState(cockpit, changes);
  return notes;
}

function dayOf(log: string): string {
  const day = DATED_LOG.exec(stemOf(log))?.[1];
  return day ? `20${day}` : '';
}
