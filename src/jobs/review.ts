import { withFittedMemory } from '../brief/memory';
import type { BriefRequest } from '../brief/request';
import { readableBy } from '../engine/agent/denied';
import { type AgentPlan, agentFacts } from '../engine/plan/task';
import type { Review } from '../engine/plan/trees';
import { reviewTree } from '../engine/plan/trees';
import { briefOn } from '../engine/steps/subject-brief';
import { digest } from '../git/disk';
import { freeze } from '../git/freeze';
import { branchAhead, recentCommits } from '../git/repository';
import type { Choice } from '../model/ask';
import { CockpitError, codeOf } from '../model/errors';
import { ROLES, type Role, titleOf } from '../model/roles';
import type { Subject, Target } from '../model/subject';
import { count, oneLine } from '../model/text';
import { frozenFolder } from '../runs/frozen-folder';
import { askedFrom, reviewing } from '../runs/place';
import { recallForReader, recallForWriter } from '../session/memory';
import { openSession } from '../session/session';
import { askedLine } from '../verdict/show/asked';
import { authorOf } from './setup/authorship';
import { type Asked, briefBase } from './setup/brief-base';
import { type AgentOptions, chooseAgent } from './setup/choose-agent';
import { plannedJudge } from './setup/choose-judge';
import type { Context } from './setup/context';
import { freezeImages, type PreparedJob, prepareJob } from './setup/prepare';
import { purposeOf } from './setup/purpose';
import { withinReach } from './setup/within-reach';

export interface ReviewRequest extends Asked, Omit<AgentOptions, 'backend'> {
  target: Target;
  /** What to review instead when the target turns out to be empty. */
  orElse?: Target;
  /** Any role that only reads. By default a code review, or an answer to a plain question. */
  role?: Role;
  /** More than one asks for several opinions. */
  backends?: string[];
  judge?: string;
  images?: string[];
  /** The review that this one repeats. */
  follows?: string;
  /** Gates to run before it, or beside it. */
  gatePlan?: Review['gates'];
  /** Adds what a particular job has to say, once the subject is frozen. */
  extend?(brief: BriefRequest, frozen: string): BriefRequest;
}

/** Second opinion, and every other job in which an agent reads and reports. */
export function prepareReview(context: Context, request: ReviewRequest): Promise<PreparedJob> {
  return prepareJob(context, async (id) => {
    const frozen = frozenFolder(context, id);
    const images = freezeImages(context, id, request.images);
    const question = await openQuestion(context, request);
    const { subject: whole, warning } = await withinReach(
      context,
      await freezeOrOffer(context, request, frozen),
      frozen,
      request.role,
    );
    const role = request.role ?? (whole.target.kind === 'question' ? 'question' : 'code-review');
    const askedOf = (subject: Subject) => askedLine(titleOf(role), subject, question) || titleOf(role);
    const author = authorOf(context, whole);

    const named = [...new Set(request.backends)];
    if (named.length > 1 && request.model) {
      throw new CockpitError(
        'usage',
        'One model cannot be set for several backends. Set each one under [models] in config.toml.',
      );
    }
    const asking = { ...context, askedFrom: reviewing(context.askedFrom ?? askedFrom(context), whole) };
    const agents: AgentPlan[] = [];
    for (const backend of named.length > 0 ? named : [undefined]) {
      const besides = [...named, ...agents.map((agent) => agent.backend)];
      const agent = await chooseAgent(asking, { ...request, role, backend, author, besides, task: askedOf(whole) });
      if (agents.some((other) => other.backend === agent.backend)) {
        throw new CockpitError('usage', `${agent.backend} is named twice. Several opinions need different backends.`);
      }
      agents.push(agent);
    }

    const judge = ROLES[role].kind === 'review' ? plannedJudge(asking, request.judge, author?.family) : undefined;
    const subject = readableBy(context, [...agents, judge], whole, frozen);
    const asked = askedOf(subject);
    const base = await briefBase(context, role, objectiveOf(role, subject, question), { ...request, question });
    const purpose = await purposeOf(context, role, subject);
    const where = [...base.where, ...purpose.where];
    const session = await openSession(context);
    const memory =
      role === 'plan-slices'
        ? await recallForWriter(context, session)
        : recallForReader(context, session, purpose.prompt?.path);
    const plain = await briefOn(
      context,
      { ...base, ...purpose, memory, where, images },
      subject,
      frozen,
      request.follows,
    );
    const brief = withFittedMemory(request.extend?.(plain, frozen) ?? plain);
    const plan = reviewTree({ tasks: agents.map((agent) => ({ agent, brief })), judge, gates: request.gatePlan });
    const sole = agents.length === 1 && agents[0] ? agentFacts(agents[0]) : {};
    return {
      plan,
      warning,
      facts: { role, asked, subject, frozenIn: id, follows: request.follows, author: author?.family, ...sole },
      sameAs: images.length > 0 ? undefined : `same-${digest(JSON.stringify(plan), 16)}`,
    };
  });
}

/** A run needs an open question. A diff or a file is one; without them the user has to state it. */
async function openQuestion(
  { ask }: Context,
  { target, question, images }: ReviewRequest,
): Promise<string | undefined> {
  if (target.kind !== 'question' || question?.trim() || images?.length) return question;
  const stated = await ask.text({ title: 'What is the question?', topic: 'question' });
  if (stated.trim()) return stated;
  throw new CockpitError('usage', 'There is nothing to ask. State a question, or pick a change or a file to review.');
}

/** On a clean tree, offers the branch or the last commit instead. */
async function freezeOrOffer(context: Context, { target, orElse }: ReviewRequest, folder: string): Promise<Subject> {
  try {
    return await freeze(context, target, folder);
  } catch (error) {
    if (orElse && ['nothing-to-review', 'no-git'].includes(codeOf(error) ?? '')) return freeze(context, orElse, folder);
    if (
      codeOf(error) !== 'nothing-to-review' ||
      !(error instanceof Error) ||
      target.kind !== 'uncommitted' ||
      target.paths?.length
    )
      throw error;
    const [ahead, [last]] = await Promise.all([branchAhead(context.root), recentCommits(context.root, 1)]);
    const choices: Choice<'branch' | 'commit'>[] = [];
    if (ahead)
      choices.push({
        value: 'branch',
        label: `This branch against ${ahead.base}`,
        detail: count(ahead.commits, 'commit'),
      });
    if (last) choices.push({ value: 'commit', label: 'The last commit', detail: oneLine(last.subject, 80) });
    if (choices.length === 0) throw error;
    if (!context.ask.interactive)
      throw new CockpitError('nothing-to-review', error.message, {
        next: { action: 'pick-other-target', name: ahead?.base },
      });
    const kind = await context.ask.choose(
      { title: 'No uncommitted changes. Review something else?', detail: error.message },
      choices,
    );
    return freeze(context, kind === 'branch' ? { kind } : { kind, rev: 'HEAD' }, folder);
  }
}

export function objectiveOf(role: Role, { target }: Subject, question?: string): string {
  if (ROLES[role].kind === 'answer') return 'Come back with an answer to this, and the evidence for it:';
  const what = target.kind === 'files' || target.kind === 'question' ? 'what is named below is' : 'this change is';
  return `Come back with a verdict on whether ${what} fit to ship, and the faults behind it${question ? ', with this question first:' : '.'}`;
}
