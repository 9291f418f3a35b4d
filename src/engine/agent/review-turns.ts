// A reviewer's report, with the one extra turn that it gets when its approval does not yet count.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { backendById } from '../../backends';
import { usageOfBoth } from '../../backends/usage';
import type { Reminder } from '../../brief/compose';
import { composeReminder } from '../../brief/compose';
import type { BriefRequest } from '../../brief/request';
import { readText } from '../../files/read';
import { makePrivateFolder, writeAtomic } from '../../files/write';
import type { AskedItem } from '../../model/asked-item';
import type { RunRecord } from '../../model/record';
import { ROLES } from '../../model/roles';
import { fitting } from '../../model/schema';
import { count, oneLine } from '../../model/text';
import { parseJson } from '../../model/unknown';
import { appendQuietly } from '../../runs/output';
import { denialFor } from '../../runs/place';
import type { Layout } from '../../verdict/report/layout';
import { scanLines } from '../../verdict/report/lines';
import { tookItselfForParent } from '../../verdict/report/parse';
import type { ReviewReport } from '../../verdict/report/review';
import { afterRestating, isApproval, readReview } from '../../verdict/report/review';
import { resumeObstacle } from '../../verdict/resumable';
import type { Task } from '../plan/task';
import type { Captured } from './capture';
import { guardedLaunch } from './denied';
import type { Execution } from './execution';
import { giveParts } from './frozen-change';
import type { AgentRun } from './run-agent';
import { runTurn } from './run-agent';

export interface Reviewed {
  report: ReviewReport;
  layout: Layout;
  facts: Captured['facts'];
  /** What came of asking it to restate its report, if it was asked or should have been. */
  afterAsking?: string;
  /** What its first report held outside the layout, when a second took its place. */
  takenOut?: string[];
}

const MOST_LINES_QUOTED = 40;
const LEAST_SECONDS = 120;

/** The reports of a run's agent session that were followed by an extra turn, one a line. A resumed run starts from it. */
export const RAISED = 'raised.jsonl';

export async function settleReview(
  execution: Execution,
  run: RunRecord,
  task: Task,
  first: AgentRun,
): Promise<Reviewed> {
  const stored = readText(execution.store.path(run.id, RAISED), Number.POSITIVE_INFINITY)?.text ?? '';
  const reviewed = await withExtraTurn(execution, run, task, first);
  if (!reviewed.report.verdict?.decision) return reviewed;
  // What the session raised before it was cut off still stands.
  const { layout } = reviewed;
  const before = stored.split('\n').flatMap((line) => fitting(v.string(), parseJson(line)) ?? []);
  const report = before.reduce((now, text) => afterRestating(readReview(text, layout), now, layout), reviewed.report);
  return { ...reviewed, report };
}

async function withExtraTurn(execution: Execution, run: RunRecord, task: Task, first: AgentRun): Promise<Reviewed> {
  const layout = layoutOf(first.request, first.brief);
  const report = readReview(first.refused ? '' : first.text, layout, first.report);
  const asIs = { report, layout, facts: first.facts };
  const reminder = reminderFor(first, report);
  if (!reminder || execution.signal.aborted || first.activity.wrote.size > 0) return asIs;
  const { sessionId } = first.facts;
  const obstacle = resumeObstacle({ ...run, backend: task.agent.backend, sessionId });
  if (obstacle || !sessionId)
    return { ...asIs, afterAsking: `we could not ask the reviewer to rewrite its report (${obstacle})` };

  const keep = (text: string) => appendQuietly(execution.store.path(run.id, RAISED), `${JSON.stringify(text)}\n`);
  keep(first.text);
  const second = await askAgain(execution, run, task, first, reminder, sessionId);
  if (second.text && !second.refused) keep(second.text);
  const usage = usageOfBoth(task.agent.backend, first.facts.usage, second.facts.usage);
  const { outcome, failure } = second.facts;
  const again = readReview(second.refused ? '' : second.text, layout, second.report);
  // A turn that was cut short may raise a finding, and never approves.
  const isSecond = outcome === 'reported' && Boolean(again.verdict?.decision);
  // Only more reading can settle what it could not check.
  const raised = isSecond && reminder.unread.parts.length > 0 ? { ...report, unverified: '' } : report;
  const restated = afterRestating(raised, isSecond ? again : { ...again, verdict: null }, layout);
  keepReports(execution, run.id, [first.text, second.text], isSecond);
  // A queue waits for the backend, and then has the session go on.
  const isHeldUp = execution.workspace && (outcome === 'usage-limit' || failure?.passing);
  const facts = {
    ...(isSecond || isHeldUp || execution.signal.aborted ? second : first).facts,
    sessionId,
    usage,
    failedStarts: undefined,
  };
  if (isSecond) {
    const takenOut = leftOverText(report);
    return {
      layout,
      report: restated,
      facts,
      takenOut,
      afterAsking: 'it did so again when we asked it to rewrite its report',
    };
  }
  // The approval that stands was given before this turn, whatever was read in it.
  const why = oneLine(failure?.message ?? again.verdict?.conflict ?? '', 300).replace(/\.$/, '');
  const leftOver = restated.leftOver.length > 0 ? restated.leftOver : scanLines(report.verdict?.line ?? '');
  return {
    layout,
    report: { ...restated, leftOver },
    facts,
    afterAsking: `when asked again, the reviewer gave no report (${why})`,
  };
}

/** Only what the brief lists, as it was sent, has to be answered: the user may have edited it. */
function layoutOf({ role, question, items = [], requirements = [], earlier }: BriefRequest, sent: string): Layout {
  const isListed = ({ id }: AskedItem) => sent.includes(`- ${id}:`);
  return {
    answer: Boolean(question),
    items: [...items, ...requirements].filter(isListed),
    earlier: earlier?.items.filter(isListed) ?? [],
    lists: ROLES[role].format === 'audit',
  };
}

function reminderFor({ facts, text, refused, coverage }: AgentRun, report: ReviewReport): Reminder | undefined {
  const nothing = { files: [], parts: [] };
  if (facts.outcome === 'no-verdict' || (facts.outcome === 'reported' && !report.verdict?.decision))
    return text.trim() && !refused && !tookItselfForParent(text) ? { unread: nothing, leftOver: [] } : undefined;
  if (facts.outcome !== 'reported' || !isApproval(report)) return undefined;
  const parts = coverage?.unreadParts() ?? [];
  const unread = parts.length > 0 ? { files: coverage?.unread() ?? [], parts } : nothing;
  const leftOver = report.leftOver.length > 0 ? leftOverText(report) : undefined;
  return leftOver || parts.length > 0 ? { unread, leftOver } : undefined;
}

export function leftOverText({ leftOver }: ReviewReport): string[] {
  const lines = leftOver.slice(0, MOST_LINES_QUOTED).map(({ raw }) => oneLine(raw, 500));
  return leftOver.length > lines.length
    ? [...lines, `(and ${count(leftOver.length - lines.length, 'more line')})`]
    : lines;
}

async function askAgain(
  execution: Execution,
  run: RunRecord,
  task: Task,
  first: AgentRun,
  reminder: Reminder,
  sessionId: string,
): Promise<Captured> {
  const { exchange, coverage } = first;
  const unread = reminder.unread.files.length;
  const wishes = [
    unread > 0 && `read the ${count(unread, 'file')} that it has not read`,
    reminder.leftOver && 'rewrite its report in the required layout',
  ];
  execution.log.step(
    run.id,
    `Asking ${backendById(task.agent.backend).name} once more, to ${wishes.filter(Boolean).join(', and ')}`,
  );
  // The deadline is the run's, but a turn needs some time to be worth its launch.
  const { timeoutSeconds } = task.agent;
  const left = Math.ceil(timeoutSeconds - (Date.now() - Date.parse(run.startedAt)) / 1000);
  const agent = { ...task.agent, timeoutSeconds: Math.max(left, Math.min(timeoutSeconds, LEAST_SECONDS)) };
  const resumed = { ...task, agent, resume: { sessionId, cutShort: false } };
  const launch = await guardedLaunch(execution, run.id, resumed, exchange, denialFor(execution, [agent]));
  const brief = composeReminder(first.request, { exchange, writesReport: launch.writesReport }, reminder);
  rmSync(join(makePrivateFolder(exchange), 'report.md'), { force: true, recursive: true });
  if (coverage && unread > 0) giveParts(coverage.change, exchange);
  writeAtomic(execution.store.path(run.id, 'brief-2.md'), brief, 0o600);
  return runTurn(execution, run.id, resumed, first, { launch, brief });
}

/** Both are kept, and report.md is the one that stands. */
function keepReports({ store }: Execution, id: string, [first, second]: [string, string], isSecond: boolean): void {
  const files = { 'report-1.md': first, 'report-2.md': second, 'report.md': isSecond ? second : first };
  for (const [name, text] of Object.entries(files)) if (text) writeAtomic(store.path(id, name), text, 0o600);
}
