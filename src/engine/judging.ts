import { code, paragraphs, quoted } from '../brief/markdown';
import type { BriefRequest } from '../brief/request';
import { bareBrief } from '../brief/request';
import { findingsOf } from '../history/findings';
import type { CheckedCitation, Citation, Finding } from '../model/finding';
import type { RunRecord } from '../model/run';
import { count } from '../model/text';
import { writeRuling } from '../runs/notes';
import type { Project } from '../runs/project';
import type { OpeningFacts } from '../runs/store';
import { parentOf } from '../runs/store';
import { parseRulings, type ReportedRuling } from '../verdict/report/rulings';
import { placeOf } from '../verdict/show/finding-view';
import { childStage, type Execution } from './execution';
import { type AgentPlan, agentFacts } from './plan';
import { citationChecker, readingStage } from './reading';

/** Follows a review with its judge, when there is something to judge. */
export async function judgeAfter(job: Execution, reviewId: string, agent: AgentPlan): Promise<void> {
  const review = job.store.read(reviewId);
  if (job.signal.aborted || review.outcome !== 'reported' || findingsToJudge(job, review).length === 0) return;
  await childStage(job, reviewId, judgeFacts(job, review, agent), (id) => judgeStage(job, id, agent));
}

export function judgeFacts(project: Project, review: RunRecord, agent: AgentPlan): OpeningFacts {
  const asked = `Judge ${count(findingsToJudge(project, review).length, 'finding')}`;
  return { role: 'judge', asked, subject: review.subject, frozenIn: review.frozenIn, ...agentFacts(agent) };
}

export async function judgeStage(job: Execution, id: string, agent: AgentPlan): Promise<void> {
  const review = job.store.read(parentOf(id) ?? id);
  const { text, facts } = await readingStage(job, id, { agent, brief: judgeBrief(job, review) });
  // A judge's own remarks are no findings, and the rulings of one that was blocked or broke its bounds do not count.
  const judge = job.store.update(id, { findings: [] });
  if (
    facts.outcome !== 'reported' ||
    facts.verdict?.decision === 'BLOCKED' ||
    judge.checks.some(({ result }) => result === 'failed')
  )
    return;
  const recorded = await recordRulings(job, review, {
    by: agent.backend,
    rulings: parseRulings(text),
    cite: citationChecker(job, judge),
  });
  if (recorded === 0)
    job.store.update(id, {
      outcome: 'no-verdict',
      failure: { message: 'Its report has no ruling that we could read.' },
    });
}

export function findingsToJudge(project: Project, review: RunRecord): Finding[] {
  return findingsOf(project.store, review).filter(({ state }) => state === 'open');
}

export function judgeBrief(project: Project, review: RunRecord): BriefRequest {
  const findings = findingsToJudge(project, review).map((finding) => findingText(finding));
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

/** A finding, for the brief of whoever has to judge, fix or explain it. */
export function findingText({ id, title, severity, body, failureCase, quote, location, ...place }: Finding): string {
  return paragraphs(
    `Finding ${id}, ${severity}${place.file ? `, at ${code(placeOf(place))} (location check: ${location})` : ''}:`,
    quoted(
      paragraphs(title, quote && `Cited line: ${code(quote)}`, body, failureCase && `Failure case: ${failureCase}`),
    ),
  );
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
