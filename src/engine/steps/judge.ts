import { findingText } from '../../brief/finding-text';
import type { BriefRequest } from '../../brief/request';
import { bareBrief } from '../../brief/request';
import type { Denial } from '../../git/denied';
import { findingsOf } from '../../history/findings';
import type { CheckedCitation, Citation, Finding } from '../../model/finding';
import type { RunRecord } from '../../model/record';
import { count } from '../../model/text';
import { writeRuling } from '../../runs/notes';
import { denialFor } from '../../runs/place';
import type { Project } from '../../runs/project';
import type { OpeningFacts } from '../../runs/store';
import { parseRulings, type ReportedRuling } from '../../verdict/report/rulings';
import type { StepOf } from '../plan/step';
import { type AgentPlan, agentFacts } from '../plan/task';
import { citationChecker } from './citations';
import { runReader } from './reader';
import type { Result, StepScope } from './scope';

export async function judgeStep(scope: StepScope, { agent }: StepOf<'judge'>): Promise<Result> {
  const { review } = scope.known;
  if (!review) throw new Error('A judge needs a review');
  const { text, facts, cite } = await runReader(scope, {
    agent,
    brief: judgeBrief(scope, review, denialFor(scope, [agent])),
  });
  const { outcome, failure, verdict, checks } = facts;
  // A judge's own remarks are no findings, and the rulings of one that was blocked or broke its bounds do not count.
  scope.store.update(scope.run.id, { ...facts, findings: [] });
  const counts =
    outcome === 'reported' && verdict?.decision !== 'BLOCKED' && checks.every(({ result }) => result !== 'failed');
  if (!counts || (await recordRulings(scope, review, { by: agent.backend, rulings: parseRulings(text), cite })) > 0)
    return { checks, conclusion: { outcome, failure } };
  return {
    checks,
    conclusion: { outcome: 'no-verdict', failure: { message: "The judge's report has no ruling that we could read." } },
  };
}

export function judgeFacts(project: Project, review: RunRecord, agent: AgentPlan): OpeningFacts {
  const asked = `Judge ${count(findingsToJudge(project, review).length, 'finding')}`;
  return {
    role: 'judge',
    relation: 'judge',
    asked,
    subject: review.subject,
    frozenIn: review.frozenIn,
    ...agentFacts(agent),
  };
}

export function findingsToJudge(project: Project, review: RunRecord): Finding[] {
  return findingsOf(project.store, review).filter(({ state }) => state === 'open');
}

/** A finding quotes its file, so one about a file that the judge may not read stays unjudged. */
export function judgeBrief(project: Project, review: RunRecord, denial: Denial): BriefRequest {
  const findings = findingsToJudge(project, review)
    .filter(({ file }) => !file || !denial(file))
    .map((finding) => findingText(finding));
  return {
    ...bareBrief(
      project.root,
      'judge',
      'Come back with a ruling, agree, disagree or unsure, on each finding in part 4.',
    ),
    subject: review.subject,
    tried: findings,
  };
}

interface Judgement {
  by: string;
  rulings: ReportedRuling[];
  cite?(citation: Citation): Promise<CheckedCitation>;
}

/** Stores rulings from any judge under one check: a disagreement has to quote code that is there. */
export async function recordRulings(project: Project, review: RunRecord, judgement: Judgement): Promise<number> {
  const { by, cite = citationChecker(project, review) } = judgement;
  const rulings = judgement.rulings.filter(({ findingId }) => review.findings.some(({ id }) => id === findingId));
  for (const { findingId, ruling, reason, ...citation } of rulings) {
    const evidence = citation.file ? await cite(citation) : undefined;
    const supported = (evidence?.location === 'matches' || evidence?.location === 'moved') && !evidence.oldSide;
    const unsupported = ruling === 'disagree' && !supported;
    const stored = { findingId, reason, evidence, by, byAuthor: by === review.author };
    writeRuling(
      project.store,
      review.id,
      unsupported ? { ...stored, ruling: 'unsure', unsupported } : { ...stored, ruling },
    );
  }
  return rulings.length;
}
