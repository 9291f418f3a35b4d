import type { Cockpit, CockpitLocation } from '../cockpit/base/model';
import { isOpen } from '../cockpit/base/names';
import { leftUndone } from '../cockpit/close/log';
import type { Orientation } from '../cockpit/open';
import { readCockpit } from '../cockpit/read/cockpit';
import { readFrontMatter } from '../cockpit/read/front-matter';
import { followUpsIn } from '../cockpit/read/memory';
import { sessionWork } from '../cockpit/work';
import { tryGit } from '../git/git';
import { questionOf } from '../history/answers';
import { findingsOf } from '../history/findings';
import { standingFindings } from '../history/open-findings';
import { queuesOf } from '../history/queues';
import type { Env } from '../model/agent';
import { CockpitError } from '../model/errors';
import { atLine } from '../model/finding';
import { quote } from '../model/memory';
import type { RunRecord } from '../model/record';
import { someOf } from '../model/text';
import { openProject, type Project } from '../runs/project';
import { isSettled } from '../verdict/recommend';
import { needsUser } from '../verdict/show/queue-offers';
import { everyRecord, sessionAttempts } from './attempts';
import { backlogItem } from './deferrals';
import { sessionOf } from './session';

const MOST_BRANCHES_READ = 20;

/** Where the last session, the runs and the other branches have left things. It starts git. */
export async function orient(location: CockpitLocation, env: Env): Promise<Orientation> {
  const [cockpit, project] = await Promise.all([readCockpit(location), openProject(location.root, env)]);
  const session = sessionOf(project.root, cockpit);
  // The status says why the work cannot be measured.
  const work = await sessionWork(cockpit).catch((error: unknown) => {
    if (!(error instanceof CockpitError)) throw error;
  });
  const records = everyRecord(project);
  const attempts = sessionAttempts(records, session, work?.files);
  const task = ({ record, prompt }: (typeof attempts)[number]) => prompt ?? record.asked;
  const blocked = attempts.filter(
    (each) =>
      each.record.verdict?.decision === 'BLOCKED' && attempts.find((other) => task(other) === task(each)) === each,
  );
  const open = (await standingFindings(project)).filter(({ finding }) => !isSettled(finding));
  return {
    shippedOn: work ? await branchesThatShipped(cockpit) : [],
    leftUndone: leftUndone(cockpit.lastLog?.text ?? ''),
    questions: [
      ...blocked.map(({ record }) => `${quote(questionOf(record) ?? '', 160)} (${record.asked}, run ${record.id})`),
      ...queuesOf(project.store)
        .flatMap(({ slices }) => slices.filter(needsUser))
        .flatMap(({ question, title, runId }) => (question ? `${quote(question, 160)} (${title}, run ${runId})` : [])),
    ],
    openFindings: open.map(
      ({ trail, finding, line }) => `${backlogItem(atLine(finding, line))}, run ${trail.latest.review.id}`,
    ),
    deferredFindings: [...deferred(project, records), ...followUpsIn(cockpit, 'deferred').map(({ text }) => text)],
    followUps: followUpsIn(cockpit, 'person', 'undone').map(({ text }) => text),
    work: [
      ...(work?.uncommitted.length ? [`Not committed: ${someOf(work.uncommitted, 8)}`] : []),
      ...(work?.commits.map(({ id, subject }) => `${subject} (${id})`) ?? []),
    ],
  };
}

function deferred({ store }: Project, records: RunRecord[]): string[] {
  const findings = records.flatMap((record) => findingsOf(store, record));
  return [...new Set(findings.filter(({ state }) => state === 'deferred').map(backlogItem))];
}

export async function branchesThatShipped({ root, nextSlice }: Cockpit): Promise<string[]> {
  if (!nextSlice || !isOpen(nextSlice)) return [];
  const listed = await tryGit(root, [
    'for-each-ref',
    '--no-merged=HEAD',
    '--sort=-committerdate',
    `--count=${MOST_BRANCHES_READ}`,
    '--format=%(refname)',
    'refs/heads',
    'refs/remotes',
  ]);
  const refs = listed?.split('\n').filter((ref) => ref && !ref.endsWith('/HEAD')) ?? [];
  const texts = await Promise.all(refs.map((ref) => tryGit(root, ['cat-file', 'blob', `${ref}:./${nextSlice.file}`])));
  const statusIn = (text = '') => readFrontMatter(text)?.fields.get('status')?.values[0]?.text.toLowerCase();
  return refs.filter((_, at) => statusIn(texts[at]) === 'shipped').map((ref) => ref.replace(/^refs\/\w+\//, ''));
}
