import { paragraphs, quoted } from '../../brief/markdown';
import type { BriefRequest } from '../../brief/request';
import { kindOf } from '../../model/roles';
import type { Known } from './scope';

/** Each stage of a loop is given what the stages before it delivered. */
export function withDeliverables(brief: BriefRequest, stages: Known['stages'] = {}): BriefRequest {
  const { implement, validate } = stages;
  const practices = stages.practices?.sections?.answer;
  const findings = validate?.findings.map(({ severity, title }) => `- ${severity}: ${title}`) ?? [];
  const deliverables = [
    practices && paragraphs('The practices gathered for this work, which it is to follow:', quoted(practices)),
    kindOf(brief.role) === 'review' &&
      implement?.gates?.length &&
      paragraphs('We ran the gates:', quoted(implement.gates.map(({ detail }) => detail).join('\n'))),
    brief.role === 'coherence' &&
      validate?.verdict &&
      paragraphs('The review said:', quoted([validate.verdict.line, ...findings].join('\n'))),
    ...(kindOf(brief.role) === 'write' ? Object.values(stages).map(({ sentBack }) => sentBack) : []),
  ];
  return { ...brief, tried: [...brief.tried, ...deliverables.flatMap((text) => text || [])] };
}
