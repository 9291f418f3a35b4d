import { composeBrief } from '../brief/compose';
import { code, paragraphs, quoted } from '../brief/markdown';
import { reviewersDenial } from '../engine/steps/citations';
import { findingsToJudge, judgeBrief, judgeFacts, recordRulings } from '../engine/steps/judge';
import { openFrozen } from '../git/frozen';
import { settle } from '../history/recover';
import type { Choice } from '../model/ask';
import { CockpitError } from '../model/errors';
import type { Citation } from '../model/finding';
import type { RunRecord } from '../model/record';
import { remember } from '../routing/remember';
import { frozenFolder } from '../runs/frozen-folder';
import type { Project } from '../runs/project';
import { parseRulings, type ReportedRuling } from '../verdict/report/rulings';
import { reviewWithFinding } from './findings';
import { chooseAgent } from './setup/choose-agent';
import { JUDGE } from './setup/choose-judge';
import type { Context } from './setup/context';
import { deniedFindings } from './setup/denied-findings';
import { backendChoice, installedBackends } from './setup/pick-backend';
import type { PreparedJob } from './setup/prepare';
import { prepareJob } from './setup/prepare';

const topic = 'judge' as const;
const CONTEXT_LINES = 40;

/** Who judges when the user asks for it now: a backend's id, or `editor`. The first time, it asks and remembers. */
export async function chooseJudge(context: Context, reviewId: string, editorModel?: string): Promise<string> {
  const { author } = await judgeable(context, reviewId);
  const { ask, config } = context;
  const installed = installedBackends(context);
  const saved = config.settings.judge === JUDGE.author ? author : config.settings.judge;
  if (saved === JUDGE.editor ? editorModel : installed.some(({ id }) => id === saved)) return saved ?? '';

  const choices: Choice<string>[] = installed
    .toSorted((a, b) => Number(b.id === author) - Number(a.id === author))
    .map((backend) => backendChoice(context, backend, backend.id === author ? 'wrote the code' : ''));
  if (editorModel)
    choices.push({
      value: JUDGE.editor,
      label: "The editor's language model",
      detail: `${editorModel}; sees only the cited code`,
    });
  const detail = 'A judge tries to refute each finding. It is a second run, so it costs tokens.';
  const judge = await ask.choose({ title: 'Who should judge these findings?', detail, topic }, choices);
  if (config.settings.judge !== undefined) return judge;
  const keep = await ask.choose({ title: 'Judge findings like this from now on?', topic }, [
    { value: 'always', label: 'Always, after every review with findings', detail: `saved in ${config.path}` },
    { value: 'once', label: 'Only when I ask' },
  ]);
  await remember(config.path, [
    ['cockpit', 'judge', keep === 'once' ? JUDGE.off : judge === author ? JUDGE.author : judge],
  ]);
  return judge;
}

/** A backend's second, read-only pass over a finished review. */
export function prepareJudge(context: Context, reviewId: string, backend: string): Promise<PreparedJob> {
  return prepareJob(
    context,
    async () => {
      const review = await judgeable(context, reviewId);
      const agent = await chooseAgent(context, {
        role: 'judge',
        backend,
        task: `Judge the findings of run ${reviewId}`,
      });
      const findings = findingsToJudge(context, review);
      const denied = deniedFindings(context, agent, findings);
      if (denied.length === findings.length) throw denied[0];
      return { plan: { kind: 'judge', agent }, facts: judgeFacts(context, review, agent), sameAs: `judge-${reviewId}` };
    },
    reviewId,
  );
}

/** Has a model with no tools judge the findings. It is given the cited code, since it cannot open anything. */
export async function judgeWithModel(
  project: Project,
  reviewId: string,
  by: string,
  complete: (prompt: string) => Promise<string>,
): Promise<void> {
  const review = await judgeable(project, reviewId);
  const denial = reviewersDenial(project, review);
  const frozen =
    review.subject && openFrozen(project, review.subject, frozenFolder(project, review.frozenIn ?? reviewId), denial);
  const where = ['You have no tools. The code around each finding follows, with line numbers that are not part of it.'];
  for (const { id, file, line = 1, oldSide } of findingsToJudge(project, review)) {
    const lines = (file && (await frozen?.read(file, oldSide ? 'old' : 'new')))?.split(/\r?\n/);
    if (!file || !lines) continue;
    const start = Math.max(0, Math.min(line, lines.length) - CONTEXT_LINES);
    const numbered = lines
      .slice(start, line + CONTEXT_LINES)
      .map((text, at) => `${start + at + 1}: ${text.slice(0, 400)}`);
    where.push(paragraphs(`For finding ${id}, ${code(file)}:`, quoted(numbered.join('\n'))));
  }
  const prompt = composeBrief(
    { ...judgeBrief(project, review, denial), subject: undefined, where },
    { exchange: '', writesReport: false },
  );
  const recorded = await recordRulings(project, review, { by, rulings: parseRulings(await complete(prompt)) });
  if (recorded === 0)
    throw new CockpitError(
      'unreadable',
      `${by} gave no ruling that we could read. The findings are still not judged. Try another judge.`,
    );
}

/** Records one ruling of the agent or person who called us, under the same citation check as any judge's. */
export async function ruleOnFinding(
  project: Project,
  reviewId: string,
  by: string,
  ruling: ReportedRuling & Citation,
): Promise<void> {
  const { review } = await reviewWithFinding(project, reviewId, ruling.findingId);
  await recordRulings(project, review, { by, rulings: [ruling] });
}

async function judgeable(project: Project, id: string): Promise<RunRecord> {
  const review = await settle(project, id);
  if (review.endedAt && findingsToJudge(project, review).length > 0) return review;
  throw new CockpitError(
    'refused',
    `Run ${id} ${review.endedAt ? 'has no open finding to judge' : 'is still going. Wait for its verdict'}.`,
  );
}
