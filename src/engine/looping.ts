import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { composeBrief } from '../brief/compose';
import { paragraphs, quoted } from '../brief/markdown';
import type { BriefRequest } from '../brief/request';
import { writeAtomic } from '../files/write';
import { freeze } from '../git/freeze';
import { dismissalsFor } from '../history/findings';
import { readRun } from '../history/read-run';
import { isUserInterface } from '../model/file-kinds';
import type { Check } from '../model/finding';
import { kindOf, titleOf } from '../model/roles';
import type { Run } from '../model/run';
import { frozenFolder } from '../runs/frozen-folder';
import { auditReasons } from '../session/audit-due';
import { CHECK, notRun } from '../verdict/checks/names';
import { missingGuidance } from '../verdict/checks/sources';
import { abortFacts, childStage, type Execution } from './execution';
import { verifyStage } from './gates';
import { judgeAfter } from './judging';
import { type AgentPlan, agentFacts, type LoopPlan, type LoopStage, STAGE_ORDER } from './plan';
import { readingStage } from './reading';
import { writingStage } from './writing';

/** Runs the stages that are not done yet, in order, and stops at the first that is blocked, fails or waits. */
export async function loopStage(job: Execution, plan: LoopPlan): Promise<void> {
  const written = plan.stages.some(({ name }) => name === 'implement');
  for (const name of STAGE_ORDER) {
    const stage = plan.stages.find((each) => each.name === name);
    const done = await latestRuns(job);
    const earlier = done.get(name);
    if (name === 'visual' && !done.get('validate')?.subject?.files.some(({ path }) => isUserInterface(path))) continue;
    const handedBack = !stage?.agent && earlier?.outcome === 'reported' && !isWaived(earlier);
    if (
      name === 'implement' &&
      (written ? handedBack || earlier?.role === 'verify' : plan.write.gates.commands.length)
    ) {
      // Work that was done by hand, or before the loop, passes the same gates.
      if (earlier?.role !== 'verify' || !isDone(earlier)) {
        const facts = { role: 'verify', asked: 'Run the gates', stage: name } as const;
        await childStage(job, job.id, facts, (id) => verifyStage(job, id, plan.write.gates));
      }
    } else if (!stage) continue;
    else if (!earlier || !isDone(earlier)) await runStage(job, plan, stage, done);

    const latest = (await latestRuns(job)).get(name);
    if (job.signal.aborted || !latest || !isDone({ ...latest, stale: false })) {
      const outcome = latest?.outcome === 'waiting' ? 'waiting' : 'failed';
      const failure = { message: `It stopped at the ${name} stage.` };
      job.store.update(job.id, job.signal.aborted ? abortFacts(job) : { outcome, failure });
      return;
    }
  }
  const done = await latestRuns(job);
  const changedFiles = done.get('implement')?.changedFiles ?? [];
  job.store.update(job.id, { outcome: 'reported', changedFiles, checks: auditChecks(job, done.get('validate')) });
}

async function runStage(job: Execution, plan: LoopPlan, planned: LoopStage, done: Map<string | undefined, Run>) {
  const { name, agent } = planned;
  const stage = { ...planned, brief: withDeliverables(planned, done) };
  const { role } = stage.brief;
  const author = done.get('implement')?.backend ?? undefined;
  const facts = { role, asked: titleOf(role), stage: name, author, ...(agent && agentFacts(agent)) };
  await childStage(job, job.id, facts, (id) =>
    agent ? agentStage(job, id, plan, stage, agent, done.get(name)) : selfStage(job, id, stage),
  );
}

/** A review is not an audit, and the close will ask for one that is due. */
function auditChecks(job: Execution, validate?: Run): Check[] {
  const reasons = validate?.subject ? auditReasons(validate.subject, frozenFolder(job, validate.id)) : [];
  return reasons.length > 0 ? [notRun(CHECK.audit, `an audit is due (${reasons.join('; ')}), and has not run`)] : [];
}

async function latestRuns(job: Execution): Promise<Map<string | undefined, Run>> {
  return new Map((await readRun(job, job.id)).children.map((child) => [child.stage, child]));
}

/** A review of code that has changed since is done again; written work is never redone for being built upon. */
function isDone({ recommendation, stale, role }: Run): boolean {
  return recommendation !== 'fix' && recommendation !== 'unverified' && !(stale && kindOf(role) !== 'write');
}

function isWaived({ checks }: Run): boolean {
  return checks.some(({ name, result }) => name === CHECK.handedBack && result === 'not-run');
}

/** Each stage is given what the stages before it delivered. */
function withDeliverables({ name, brief }: LoopStage, done: Map<string | undefined, Run>): BriefRequest {
  const practices = done.get('practices')?.sections?.answer;
  const [implement, validate] = [done.get('implement'), done.get('validate')];
  const findings = validate?.findings.map(({ severity, title }) => `- ${severity}: ${title}`) ?? [];
  const deliverables = [
    name !== 'practices' &&
      practices &&
      paragraphs('The practices gathered for this work, which it is to follow:', quoted(practices)),
    kindOf(brief.role) === 'review' &&
      implement?.gates?.length &&
      paragraphs('We ran the gates:', quoted(implement.gates.map(({ detail }) => detail).join('\n'))),
    name === 'coherence' &&
      validate?.verdict &&
      paragraphs('The review said:', quoted([validate.verdict.line, ...findings].join('\n'))),
  ];
  return { ...brief, tried: [...brief.tried, ...deliverables.flatMap((text) => text || [])] };
}

async function agentStage(
  job: Execution,
  id: string,
  plan: LoopPlan,
  stage: LoopStage,
  agent: AgentPlan,
  earlier?: Run,
): Promise<void> {
  const { store } = job;
  const { name, brief, network } = stage;
  if (name === 'implement')
    return writingStage(job, id, {
      kind: 'write',
      task: { agent, brief, network },
      ...plan.write,
      continues: earlier?.id,
    });
  if (name === 'practices') {
    const missing = missingGuidance((await readingStage(job, id, { agent, brief })).report.answer);
    if (missing && store.read(id).outcome === 'reported')
      store.update(id, { outcome: 'no-verdict', failure: { message: missing } });
    return;
  }
  const subject = await freeze(job, plan.target, frozenFolder(job, id));
  const images = join(frozenFolder(job, job.id), 'images');
  if (existsSync(images)) cpSync(images, join(frozenFolder(job, id), 'images'), { recursive: true });
  store.update(id, { subject, frozenIn: id, follows: earlier?.id });
  await readingStage(job, id, { agent, brief: { ...brief, subject, dismissals: dismissalsFor(store, subject) } });
  if (stage.judge) await judgeAfter(job, id, stage.judge);
}

async function selfStage({ store, id: loop }: Execution, id: string, { name, brief }: LoopStage): Promise<void> {
  const path = store.path(id, 'brief.md');
  writeAtomic(path, composeBrief(brief, { exchange: store.path(id), writesReport: false }), 0o600);
  const message = `The ${name} stage is yours. Read its brief, then continue the loop with your result (cockpit loop --continue ${loop} --result TEXT).`;
  store.update(id, { outcome: 'waiting', failure: { message } });
}
