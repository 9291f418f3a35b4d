import { findingText } from '../brief/finding-text';
import { bareBrief } from '../brief/request';
import { agentFacts } from '../engine/plan/task';
import { digest } from '../git/disk';
import { CockpitError } from '../model/errors';
import type { RunRecord } from '../model/record';
import { oneLine } from '../model/text';
import type { Project } from '../runs/project';
import { reviewWithFinding } from './findings';
import { sessionToResume } from './retry';
import { chooseAgent } from './setup/choose-agent';
import type { Context } from './setup/context';
import { type PreparedJob, prepareJob } from './setup/prepare';

/** Asks the reviewer who raised a finding about it, in that reviewer's own session. */
export function prepareReply(context: Context, runId: string, findingId: string, text: string): Promise<PreparedJob> {
  return prepareJob(
    context,
    async () => {
      const { review, finding } = await reviewWithFinding(context, runId, findingId);
      if (!text.trim()) throw new CockpitError('usage', 'The reply is empty. Say what you want to ask the reviewer.');
      const reviewer = reviewerOf(context, review, finding.raisedBy);
      const sessionId = sessionToResume(context, reviewer);
      const asked = `About finding ${findingId}: ${oneLine(text, 140)}`;
      const { backend, model, effort } = reviewer;
      const agent = await chooseAgent(context, {
        role: 'reply',
        backend: backend ?? undefined,
        model,
        effort,
        task: asked,
      });
      const { subject, frozenIn } = review;
      const brief = {
        ...bareBrief(context.root, 'reply', 'Come back with your answer to this reply:'),
        question: text,
        subject,
        tried: [findingText(finding)],
      };
      return {
        plan: {
          kind: 'read',
          tasks: [{ agent, brief, resume: sessionId ? { sessionId, cutShort: false } : undefined }],
        },
        facts: {
          role: 'reply',
          relation: 'reply',
          asked,
          subject,
          frozenIn,
          replyTo: { findingId, text },
          ...agentFacts(agent),
          routeReason: 'it raised the finding',
        },
        sameAs: `reply-${reviewer.id}-${digest(`${findingId} ${text}`, 16)}`,
      };
    },
    runId,
  );
}

function reviewerOf({ store }: Project, review: RunRecord, raisedBy: string[]): RunRecord {
  return store.related(review, 'opinion').find(({ backend }) => backend === raisedBy[0]) ?? review;
}
