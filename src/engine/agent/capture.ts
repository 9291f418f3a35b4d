import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { backendById } from '../../backends';
import { versionOf } from '../../backends/probe';
import { MEGABYTE, readBytes } from '../../files/read';
import { writeAtomic } from '../../files/write';
import type { Conclusion, RunFacts, RunRecord } from '../../model/record';
import { oneLine } from '../../model/text';
import { duration } from '../../model/time';
import { ifDiskAllows } from '../../runs/output';
import { MAX_REPORT_BYTES, readReportFile } from '../../runs/report-file';
import { parseReport, type Report } from '../../verdict/report/parse';
import type { Task } from '../plan/task';
import type { FinishedAgent } from './agent-process';
import { abortFacts, type Execution } from './execution';

export interface Captured {
  /** The report as written. */
  text: string;
  /** It is too large, or could not be opened, and so was not read. */
  refused: boolean;
  report: Report;
  facts: Pick<RunRecord, 'outcome'> & RunFacts;
}

interface Evidence extends FinishedAgent {
  exchange: string;
  sessionId?: string;
}

const RAW_TEXT_SHOWN = 2000;

/** Takes the report, from `report.md` or else the final message, keeps it, and says how the attempt ended. */
export async function capture(execution: Execution, id: string, task: Task, evidence: Evidence): Promise<Captured> {
  const { exchange, result } = evidence;
  const file = readReportFile(exchange);
  const text = file.text ?? result.finalText;
  const tooLarge = Buffer.byteLength(text) > MAX_REPORT_BYTES;
  const refusal =
    file.problem ??
    (tooLarge ? `The agent's report is over the limit of ${MAX_REPORT_BYTES / MEGABYTE} MB.` : undefined);
  const report = parseReport(refusal ? '' : text);
  if (text) writeAtomic(execution.store.path(id, 'report.md'), text, 0o600);

  const ended = await outcomeOf(execution, task, evidence, { report, inFile: file.text !== undefined, refusal });
  const reported = ended.outcome === 'reported';
  // These are a courtesy to other tools; the record has its own copies.
  ifDiskAllows(() =>
    leaveInExchange(exchange, {
      'capture-status.txt': `${captureStatus(ended.outcome, file.text !== undefined)}\n`,
      'last.md': result.finalText,
      'stderr.log': readBytes(execution.store.path(id, 'stderr.log'), 16 * MEGABYTE) ?? '',
    }),
  );
  const { answer, unverified, checklist, topFive, deferred } = report;
  const earlierFailures = execution.store.read(id).failedStarts ?? 0;
  return {
    text,
    refused: refusal !== undefined,
    report,
    facts: {
      outcome: ended.outcome,
      failure: ended.failure,
      failedStarts: ended.neverStarted ? earlierFailures + 1 : undefined,
      sessionId: ended.neverStarted ? undefined : (result.sessionId ?? evidence.sessionId),
      usage: result.usage,
      refusedCommands: task.brief.bounds && result.refused,
      // A GO from a run that was cut short must not be there for a script to find.
      verdict: reported ? report.verdict : null,
      account: report.account,
      sections: {
        answer: reported ? answer : text.slice(0, RAW_TEXT_SHOWN),
        unverified,
        checklist,
        topFive,
        deferred,
      },
    },
  };
}

type Ended = Conclusion & { neverStarted?: boolean };

/** Exit 0 proves nothing, and our own cancel or deadline outranks any report. */
async function outcomeOf(
  execution: Execution,
  task: Task,
  { ending, result, program }: Evidence,
  { report, inFile, refusal }: { report: Report; inFile: boolean; refusal?: string },
): Promise<Ended> {
  const { name, login } = backendById(task.agent.backend);
  const ended = (outcome: Ended['outcome'], message: string, resetsAt?: string): Ended => ({
    outcome,
    failure: { message, resetsAt, passing: (!ending.stopped && result.failure?.passing) || undefined },
  });
  if (ending.stopped === 'aborted') return abortFacts(execution);
  if (ending.stopped)
    return ended('timed-out', `${name} was stopped at the deadline of ${duration(task.agent.timeoutSeconds * 1000)}.`);
  if (ending.launchError)
    return { ...ended('failed', `${name} could not be started: ${ending.launchError}.`), neverStarted: true };

  const { failure } = result;
  const said = oneLine(failure?.message ?? '', 500).replace(/\.$/, '');
  if (failure?.kind === 'usage-limit')
    return ended('usage-limit', `${name} hit a usage limit: ${said}.`, failure.resetsAt);
  if (failure?.kind === 'auth')
    return ended('auth', `${name} is not logged in (${said}). To log in: ${login}. Then run it again.`);
  if (failure?.refusedModel) {
    const { backend, model = 'its model' } = task.agent;
    const message = `${name} cannot use ${model} with your plan or provider: ${said}.`;
    return { outcome: 'failed', failure: { message, next: { action: 'other-model', name: backend } } };
  }
  if (failure?.kind === 'launch') {
    const version = program.found ? await versionOf(program, execution.env) : undefined;
    return {
      ...ended(
        'failed',
        `${name} ${version ?? '(version unknown)'} refused to start: ${said}. Check that it is up to date.`,
      ),
      neverStarted: true,
    };
  }
  const cleanExit = ending.code === 0;
  if (ending.signal) return ended('failed', `${name} was killed by ${ending.signal}.`);
  if (!cleanExit || (failure && !(inFile && report.verdict)))
    return ended('failed', `${name} failed: ${said || `exit code ${ending.code}`}.`);
  if (task.resume && result.sessionId !== task.resume.sessionId) {
    return ended(
      'failed',
      `${name} did not resume its conversation ${task.resume.sessionId}, so it has lost the earlier context.`,
    );
  }

  if (refusal) return ended('no-verdict', refusal);
  if (!report.verdict) return ended('no-verdict', `${name} finished without a verdict that we could read.`);
  if (!inFile && result.stream === 'cut') return ended('no-verdict', `${name}'s answer was cut short.`);
  const approves = report.verdict.decision === 'GO' || report.verdict.decision === 'DONE';
  if (!inFile && result.stream === 'unknown' && approves && !report.closed) {
    return ended('no-verdict', `${name}'s answer lacks its closing UNVERIFIED section, so it may have been cut short.`);
  }
  return { outcome: 'reported' };
}

function captureStatus(outcome: Ended['outcome'], inFile: boolean): string {
  if (outcome === 'reported') return inFile ? 'ok-report' : 'ok';
  return outcome === 'usage-limit' ? outcome : 'no-verdict';
}

function leaveInExchange(exchange: string, files: Record<string, string | Buffer>): void {
  // A folder that was cleaned away would come back without its private mode.
  if (!lstatSync(exchange).isDirectory()) return;
  for (const [name, content] of Object.entries(files)) writeAtomic(join(exchange, name), content, 0o600);
}
