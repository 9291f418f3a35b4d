// A queue's shipped slices, on a branch of their own at the remote. They stay unlanded, so they can still be sent back.

import * as v from 'valibot';
import { readStored, writeJson } from '../../files/json';
import { writeAtomic } from '../../files/write';
import { digest } from '../../git/disk';
import { git } from '../../git/git';
import { commitsNewTo } from '../../git/landing/trees';
import { headOf } from '../../git/repository';
import { findCommit } from '../../git/revisions';
import { addCopies, pullRequestFile } from '../../history/landed';
import type { QueueRecord } from '../../history/queues';
import { CockpitError, messageOf } from '../../model/errors';
import type { NextStep } from '../../model/next-step';
import { optionalText, text, texts } from '../../model/schema';
import { count, oneLine, someOf } from '../../model/text';
import { standingOf } from '../../queue/standing';
import type { FollowGates } from '../landing/gates';
import type { LandRequest } from '../landing/land';
import { requireNewBranch, requireStillShipped, signedAndGated } from '../landing/land';
import type { Landing } from '../landing/landing';
import { outcomeText } from '../landing/landing';
import type { LandingPlan } from '../landing/plan';
import { planLanding } from '../landing/plan';
import { queueMeant } from '../landing/queue-meant';
import { inWorkshop } from '../landing/workshop';
import { openQueue } from '../queue/stored';
import type { Context } from '../setup/context';
import type { Wording } from './host';
import { submit } from './host';
import type { Remote } from './remote';
import { compareAddress, remoteFor } from './remote';
import { wordingOf } from './wording';

export interface PullRequestWish {
  /** By default the latest queue. */
  run?: string;
  branch?: string;
  remote?: string;
  onAgreed?(preview: string): void;
  followGates?: FollowGates;
}

export interface PullRequest extends Wording {
  version: 1;
  run: string;
  /** `ready` is a dry run's. `pushed`: the user has yet to open the request, at `compareUrl`. */
  result: 'ready' | 'opened' | 'updated' | 'pushed';
  branch: string;
  base: string;
  remote: string;
  url?: string;
  compareUrl?: string;
  notes: string[];
}

const KEPT = v.object({
  branch: text,
  remote: text,
  /** The commits at which we have put the branch, and what the last was made from. */
  commits: texts,
  madeFrom: text,
  sent: v.optional(v.object({ title: text, body: text })),
  url: optionalText,
});

export async function openPullRequest(context: Context, wish: PullRequestWish = {}): Promise<PullRequest> {
  const { root, store } = context;
  const record = await openQueue(context, (await queueMeant(context, wish.run)).id);
  const keptAt = pullRequestFile(store, record.id);
  const stored = readStored(keptAt, KEPT);
  const earlier = (wish.branch ?? stored?.branch) === stored?.branch ? stored : undefined;
  const base = (await headOf(root)).branch ?? record.queue.from ?? 'main';
  const remote = await remoteFor(context, base, wish.remote ?? earlier?.remote);
  if (!earlier && wish.branch !== undefined) await requireNewBranch(root, wish.branch);
  const branch = earlier?.branch ?? wish.branch ?? (await freeName(root, remote, record));
  const local = await findCommit(root, `refs/heads/${branch}`);
  if (local && (base === branch || !earlier?.commits.includes(local)))
    throw new CockpitError(
      'refused',
      `${base === branch ? `You are on ${branch}` : `${branch} has commits that no slice made`}, so we did not change that branch. Push it yourself.`,
      { next: { action: 'name-branch' } },
    );

  const request = { newBranch: branch, followGates: wish.followGates };
  const plan = await inWorkshop(context, (shop) => planLanding(context, shop, record, request));
  if (!plan.work) throw cannotBeMade(plan.landing, base);
  const unpushed = await landedOnlyHere(context, record, plan, `refs/remotes/${remote.name}/${base}`);
  const prompts = [...unpushed, ...plan.landing.slices].map(({ prompt }) => prompt);
  const wording = await wordingOf(context, record, prompts);
  const pullRequest: PullRequest = {
    version: 1,
    run: record.id,
    result: 'ready',
    branch,
    base,
    remote: remote.name,
    ...wording,
    notes: [],
  };
  const preview = await previewOf(root, pullRequest, remote, plan.landing);
  if (context.dryRun) return { ...pullRequest, notes: [preview] };
  const question = {
    title: `Push ${branch} to ${remote.name}?`,
    action: `Push to ${remote.name}`,
    topic: 'push' as const,
  };
  if (!(await context.ask.confirm({ ...question, brief: preview, detail: `${preview}\n\n${wording.body}` })))
    throw new CockpitError('dismissed', 'Nothing was pushed.');
  wish.onAgreed?.(preview);

  // A replay gives new commits each time, and a reviewer should see a new push only for new work.
  const madeFrom = digest(JSON.stringify([plan.landing.from, plan.work.slices.map(({ tip }) => tip)]));
  const commit = (earlier?.madeFrom === madeFrom && local) || (await freshCommit(context, record, plan, request));
  const kept = {
    ...earlier,
    branch,
    base,
    remote: remote.name,
    commits: [...new Set([...(earlier?.commits ?? []), commit])],
    madeFrom,
  };
  writeJson(keptAt, kept);
  if (commit !== local) await git(root, ['branch', '--force', '--no-track', '--', branch, commit]);
  const file = store.path(record.id, 'pull-request.md');
  writeAtomic(file, wording.body);
  await push(root, remote, branch, kept.commits);

  const {
    isWorded,
    url = earlier?.url,
    ...submitted
  } = await submit(context, remote, { ...wording, branch, base, file, sent: earlier?.sent });
  writeJson(keptAt, { ...kept, url, ...(isWorded && { sent: wording }) });
  return {
    ...pullRequest,
    ...submitted,
    url,
    compareUrl: submitted.result === 'pushed' ? compareAddress(remote, base, branch) : undefined,
  };
}

/** The slices that have landed and that the remote lacks. The request carries them too. */
async function landedOnlyHere(context: Context, record: QueueRecord, { standing }: LandingPlan, remoteBase: string) {
  const landed = standing.arrived.filter(({ isLeftOut }) => !isLeftOut);
  if (landed.length === 0 || !(await findCommit(context.root, remoteBase))) return [];
  const { arrived } = await standingOf(context, record, remoteBase);
  return landed.filter(({ prompt }) => !arrived.some((each) => each.prompt === prompt));
}

async function freshCommit(
  context: Context,
  record: QueueRecord,
  plan: LandingPlan,
  request: LandRequest,
): Promise<string> {
  const { work, gated } = await signedAndGated(context, record, plan, request);
  if (gated.result === 'gates-failed') throw cannotBeMade(gated, '');
  requireStillShipped(await queueMeant(context, record.id), work.slices);
  // So that the slices are known as landed when the request is merged and pulled.
  addCopies(context.store, record, work.replayed.slices);
  return work.replayed.tip;
}

function cannotBeMade(landing: Landing, base: string): CockpitError {
  if (landing.result === 'already-landed')
    return new CockpitError(
      'refused',
      `${base} has those slices already, so there is nothing for a pull request. Push ${base} yourself.`,
    );
  return new CockpitError('conflict', outcomeText(landing), { next: { action: 'land-queue', run: landing.run } });
}

/** Named after its first slice. */
async function freeName(root: string, { name: remote }: Remote, { slices }: QueueRecord): Promise<string> {
  const shipped = slices.filter(({ result }) => result === 'shipped');
  const words = shipped[0]?.title
    .toLowerCase()
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .match(/[\p{L}\p{N}]+/gu) ?? ['slices'];
  const stem = [...words.slice(0, 6), ...(shipped.length > 1 ? ['and', shipped.length - 1, 'more'] : [])].join('-');
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`;
    if (!(await git(root, ['for-each-ref', `refs/heads/${name}`, `refs/remotes/${remote}/${name}`]))) return name;
  }
}

async function previewOf(root: string, { title, branch, base }: PullRequest, remote: Remote, landing: Landing) {
  const isAgain = await findCommit(root, `refs/remotes/${remote.name}/${branch}`);
  const known = await findCommit(root, `refs/remotes/${remote.name}/${base}`);
  const own = known ? await commitsNewTo(root, [known], landing.from) : [];
  return [
    `${isAgain ? 'Updates the' : 'Opens a'} pull request from ${branch} into ${base}, at ${remote.name} (${remote.url}):`,
    `  ${title}`,
    own.length > 0 &&
      `It also pushes ${count(own.length, 'commit')} of yours that ${remote.name} lacks: ${someOf(
        own.map(({ subject }) => `"${oneLine(subject, 60)}"`),
        3,
      )}.`,
    !known && `${remote.name} does not seem to have ${base}, so the whole history of ${base} may be pushed too.`,
    landing.needsGates && 'The gates have not run on this exact code, so they run first.',
  ]
    .filter(Boolean)
    .join('\n');
}

/** It replaces only a commit of ours, so a teammate's push to the branch is never lost. */
async function push(root: string, { name }: Remote, branch: string, ours: string[]): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const options = { hooks: true, env: { ELECTRON_RUN_AS_NODE: undefined } };
  const failure = (why: string, next?: NextStep) =>
    new CockpitError(
      'git',
      `The push to ${name} failed. The work is on your local branch ${branch}, and the queue is as it was. ${why}`,
      { next },
    );
  const orFail = (error: unknown): never => {
    throw failure(`Fix this, then try again: ${messageOf(error)}`);
  };
  const [there = ''] = (await git(root, ['ls-remote', '--', name, ref], options).catch(orFail)).split('\t');
  if (there && !ours.includes(there))
    throw failure(`Somebody else has pushed to ${branch} there. Merge their commits and push it yourself.`, {
      action: 'name-branch',
    });
  await git(
    root,
    ['push', '--quiet', `--force-with-lease=${ref}:${there}`, '--', name, `${ref}:${ref}`],
    options,
  ).catch(orFail);
}

export function pullRequestText({ result, branch, remote, url, compareUrl, notes }: PullRequest): string {
  const said = {
    ready: '',
    opened: `Opened a pull request${url ? `: ${url}` : ` from ${branch}.`}`,
    updated: `Updated the pull request${url ? `: ${url}` : ` from ${branch}.`}`,
    pushed: `Pushed ${branch} to ${remote}. If it has no pull request yet, open one${compareUrl ? ` at ${compareUrl}` : ' on your host.'}`,
  };
  return [said[result], ...notes].filter(Boolean).join('\n');
}
