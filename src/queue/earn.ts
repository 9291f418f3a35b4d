// From a turn's `ship` to a commit that may join the branch.

import { code } from '../brief/markdown';
import { entriesOfWork, stage } from '../engine/attempt/work';
import { progressOf } from '../engine/steps/progress';
import { approved } from '../engine/workspace/hooks';
import { CHECK, failed, passed } from '../evidence/checks';
import { carry } from '../git/carry';
import { git } from '../git/git';
import { commitIndex } from '../git/plain-commits';
import { turnsUpTo } from '../history/turns';
import { proposedSubject, writersWord } from '../history/writers-word';
import { related } from '../model/relation';
import type { Run } from '../model/run';
import { someOf } from '../model/text';
import { accountOf } from '../session/account';
import { everyRecord, sessionAttempts } from '../session/attempts';
import { messageFor } from '../session/commit-message';
import { sessionEvidence } from '../session/evidence';
import { sessionOf } from '../session/session';
import { commitHooks } from '../workspace/hooks';
import type { Bench } from './bench';
import { cockpitIn, inProject, workOf } from './close';
import { pathsInDoubt } from './doubts';
import { refusal } from './join';
import { queueRecord } from './ledger';
import type { Earned } from './notes';

/** The work as a commit with its evidence, or what stands in the way. The checkout's files stay as they are. */
export async function earn(bench: Bench, run: Run): Promise<Earned | { obstacle: string; toAllow?: string[] }> {
  const { workspace } = bench;
  const { checkout: root } = workspace;
  const { base } = bench;
  const { changes = [] } = run;
  const leaveOut = changes.filter(({ byGate, status }) => byGate && status === 'added').map(({ path }) => path);
  const entries = await entriesOfWork(workspace, changes);
  const files = entries.map(({ path }) => path);
  const nested = entries.flatMap(({ path, nested }) => (nested ? path : []));
  const needsReview = Boolean(bench.planned.attempt.followUp?.otherwise);
  // Work of images or lockfiles alone gives a reviewer nothing to read, so the user's word stands in for its.
  const unread = needsReview && related(run, 'review').length === 0 ? files : [];
  const obstacle =
    missingEvidence(run, needsReview && unread.length === 0) ||
    (nested.length > 0 && `The writer made or changed a git repository inside the project: ${someOf(nested)}`);
  if (obstacle) return { obstacle: `${obstacle}.` };
  const doubts = await pathsInDoubt(bench, files, unread);
  if (doubts) return doubts;

  const told = await evidenceOf(bench, files, leaveOut);
  if ('obstacle' in told) return told;
  if (unread.length > 0) told.evidence.push(`- **Review** : none. The user accepted ${someOf(unread.map(code))}`);
  const mended = mendedIn(bench, files);
  if (mended.length > 0) told.evidence.push(`- **Mended by hand** : the user changed ${someOf(mended.map(code))}`);
  await stage(workspace, base, files);
  const { tested } = progressOf(bench.place.store, run.id);
  const isTested = async () => (await git(root, ['write-tree'])).trim() === tested;
  const message = await throughHooks(bench, await messageOf(bench, run, files, mended), await isTested());
  const commit = await commitIndex(root, base, message);
  await carry({ cwd: root, env: {} }, workspace.project, commit, base);
  return { commit, base, promptText: promptOf(bench), ...told, isTested: await isTested() };
}

/** The files that the user has changed between any two of its turns. */
function mendedIn({ place: { store }, slice }: Bench, files: string[]): string[] {
  const changes = turnsUpTo(store, slice.runId).flatMap((id) => store.tryRead(id)?.changes ?? []);
  return files.filter((file) => changes.some(({ path, by }) => path === file && (by === 'user' || by === 'both')));
}

const promptOf = ({ notes, planned }: Bench) => (notes.told?.prompt ?? planned.attempt.task.brief.prompt)?.text;

async function messageOf(bench: Bench, run: Run, files: string[], mended: string[]): Promise<string> {
  const { place, slice } = bench;
  const { store } = place;
  const turns = turnsUpTo(store, run.id);
  return messageFor(await bench.sitting.style(), {
    title: slice.title,
    proposed: proposedSubject(store, run.id),
    summary: writersWord(store, run.id).summary,
    prompt: promptOf(bench),
    files,
    mended,
    writers: turns.flatMap((id) => store.tryRead(id)?.backend ?? []),
  });
}

/** Answers with the message as the hooks leave it. `pre-commit` has passed on work that `isTested`. */
async function throughHooks(bench: Bench, message: string, isTested: boolean): Promise<string> {
  const { place, workspace, base, slice } = bench;
  const hooks = (await commitHooks(workspace)).filter(({ event }) => !isTested || event !== 'pre-commit');
  if (hooks.length === 0) return message;
  return bench.underRun('Commit', async ({ id }) => {
    const tried = (text: string) => approved(place, id, workspace, hooks, { head: base, message: text });
    const first = await tried(message);
    // The user can make a title fit their hook, and the check before the night has tried one.
    const last =
      first.refused?.command === 'commit-msg' ? await tried(message.replace(/^.*/, () => slice.title)) : first;
    const check = last.refused
      ? failed(CHECK.gate, last.refused.detail)
      : passed(CHECK.gate, 'the commit hooks passed');
    place.store.update(id, { checks: [check], outcome: 'reported' });
    if (last.refused) throw refusal(last.refused);
    return last.message;
  });
}

/** `ship` already says as much. The branch is what the user lands unread, so it is asked once more, and directly. */
function missingEvidence(run: Run, needsReview: boolean): string | false {
  const { gates = [] } = run;
  if (gates.length === 0 || gates.some(({ result }) => result !== 'passed'))
    return "The slice's gates have not all passed";
  return needsReview && related(run, 'review').at(-1)?.recommendation !== 'ship' && 'No review has approved the slice';
}

async function evidenceOf(
  bench: Bench,
  files: string[],
  leaveOut: string[],
): Promise<Pick<Earned, 'evidence' | 'account'> | { obstacle: string }> {
  const { place, planned, base } = bench;
  const shelf = queueRecord(place).queue.cockpit;
  if (!shelf || !planned.inCockpit) return { evidence: [], account: {} };
  const found = await cockpitIn(place.root, shelf);
  const lastCommit = { file: found.state.file, line: 1, text: base };
  const cockpit = { ...found, state: { ...found.state, lastCommit } };
  const session = { ...sessionOf(place.root, cockpit), key: planned.attempt.gates.session };
  // All its turns are one session, though the user may have closed or landed another between them.
  const records = everyRecord(place).map((record) => (record.session ? { ...record, session: session.key } : record));
  const work = workOf(shelf, cockpit, base, files);
  const attempts = sessionAttempts(records, session, work.files);
  const {
    evidence,
    obstacles,
    found: rows,
  } = await sessionEvidence(place, session, {
    work,
    records,
    attempts,
    leaveOut: leaveOut.map((path) => inProject(shelf, path)),
    left: [],
  });
  if (obstacles.length > 0) return { obstacle: obstacles.map(({ problem }) => `${problem}.`).join(' ') };
  const built = `- **Queue** : built in a workspace of its own, from ${code(base.slice(0, 7))}`;
  const { summary, ...account } = accountOf(place.store, attempts, { found: rows, promptText: promptOf(bench) });
  const settled = records.flatMap(({ gone = [] }) =>
    gone.flatMap(({ title, fixedBy }) => (fixedBy === undefined ? [] : title)),
  );
  return { evidence: [...evidence, built], account: { ...account, settled, ...(summary && { summary }) } };
}
