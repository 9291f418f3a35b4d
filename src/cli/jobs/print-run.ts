import { fillTemplate } from '../../files/shipped';
import type { Recommendation, Run } from '../../model/run';
import { publicRun } from '../../verdict/show/json';
import { verdictMarkdown } from '../../verdict/show/markdown';
import type { NextAction } from '../../verdict/show/next-actions';
import { verdictSarif } from '../../verdict/show/sarif';
import type { Line } from '../../verdict/show/styled';
import { verdictLines } from '../../verdict/show/text';
import { type VerdictView, verdictView } from '../../verdict/show/view';
import { type Call, EXIT } from '../shell/command';
import { queueNextRows } from './queue-next';

const EXIT_OF: Record<Recommendation, number> = {
  ship: EXIT.ok,
  read: EXIT.ok,
  fix: EXIT.attention,
  decide: EXIT.attention,
  unverified: EXIT.unverified,
};

const COMMAND_OF: Record<NextAction, (id: string) => string> = {
  cancel: (id) => `runs follow ${id}  (or cancel)`,
  resume: (id) => `runs resume ${id}`,
  retry: (id) => `runs resume ${id} --backend ID`,
  doctor: () => 'doctor',
  continue: (id) => `loop --continue ${id}`,
  'allow-commands': (id) => `runs continue ${id} --command COMMAND`,
  allow: (id) => `runs allow ${id} PATH...`,
  'continue-slice': (id) => `runs continue ${id} [--message TEXT]`,
  verify: () => 'verify',
  profile: () => 'profile',
  judge: (id) => `runs judge ${id}`,
  prove: (id) => `runs prove ${id} [FINDING...]`,
  'prove-again': (id) => `runs again ${id}`,
  apply: (id) => `runs apply ${id} [FINDING...]`,
  fix: (id) => `runs fix ${id} FINDING...`,
  'review-again': (id) => `runs again ${id}`,
  audit: () => 'audit',
  close: () => 'close',
  changes: (id) => `runs diff ${id}`,
  undo: (id) => `runs undo ${id}`,
};

/** Prints a verdict in the format asked for, and answers with its exit code. */
export function printRun(call: Call, run: Run, caller?: string): number {
  const view = verdictView(run);
  const unjudged = caller ? withParts(view).find(({ actions }) => actions.includes('judge')) : undefined;
  const youJudge = unjudged && fillTemplate('caller-judges.md', { id: unjudged.id }).trim();
  if (call.format === 'json') call.printJson({ ...publicRun(run), ...(youJudge && { judgeNote: youJudge }) });
  else if (call.format === 'sarif') call.printJson(verdictSarif(run));
  else if (call.format === 'markdown') call.printMarkdown(verdictMarkdown(view));
  else call.printLines([...verdictLines(view, process.stdout.columns || 120), ...nextSteps(view)]);
  if (youJudge) (call.format === 'text' ? call.print : call.note)(`\n${youJudge}`);
  // A run that is still going has earned nothing yet.
  return run.recommendation ? EXIT_OF[run.recommendation] : EXIT.unverified;
}

function nextSteps(view: VerdictView): Line[] {
  if (view.morning) return queueNextRows(view.morning);
  const commands = new Set(
    withParts(view).flatMap(({ offers }) => offers.map(({ action, id }) => `cockpit ${COMMAND_OF[action](id)}`)),
  );
  const row = (label: string, text: string): Line => [['dim', label.padEnd(9) + text]];
  const reports = [...withParts(view), ...view.reviewers].flatMap(({ reportPath }) => reportPath ?? []);
  return [
    [],
    ...[...commands].map((command, at) => row(at === 0 ? 'Next' : '', command)),
    ...view.parts.flatMap(({ briefPath }) => (briefPath ? [row('Brief', briefPath)] : [])),
    ...reports.map((path) => row('Report', path)),
  ];
}

function withParts(view: VerdictView): VerdictView[] {
  return [view, ...view.parts.flatMap(withParts)];
}
