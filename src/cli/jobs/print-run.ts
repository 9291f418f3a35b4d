import { fillTemplate } from '../../files/shipped';
import { commandLineOf, type Offer } from '../../model/next-step';
import type { Recommendation, Run } from '../../model/run';
import { publicRun } from '../../verdict/show/json';
import { verdictMarkdown } from '../../verdict/show/markdown';
import type { MorningView } from '../../verdict/show/morning';
import { verdictSarif } from '../../verdict/show/sarif';
import type { Line } from '../../verdict/show/styled';
import { verdictLines } from '../../verdict/show/text';
import { type VerdictView, verdictView } from '../../verdict/show/view';
import { type Call, EXIT } from '../shell/command';

const EXIT_OF: Record<Recommendation, number> = {
  ship: EXIT.ok,
  read: EXIT.ok,
  fix: EXIT.attention,
  decide: EXIT.attention,
  unverified: EXIT.unverified,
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
  const offers = view.morning ? ofQueue(view.morning) : withParts(view).flatMap(({ offers }) => offers);
  const commands = new Set(offers.flatMap((offer) => commandLineOf(offer) ?? []));
  const row = (label: string, text: string): Line => [['dim', label.padEnd(9) + text]];
  const next = [[], ...[...commands].map((command, at) => row(at === 0 ? 'Next' : '', command))];
  if (view.morning) return next;
  const reports = [...withParts(view), ...view.reviewers].flatMap(({ reportPath }) => reportPath ?? []);
  return [
    ...next,
    ...view.parts.flatMap(({ briefPath }) => (briefPath ? [row('Brief', briefPath)] : [])),
    ...reports.map((path) => row('Report', path)),
  ];
}

/** What moves a queue on, then what its slices offer. Where several have shipped, one line stands for them all. */
function ofQueue({ offers, looking, slices }: MorningView): Offer[] {
  const several = slices.filter(({ status }) => status === 'shipped').length > 1;
  const ofShipped = (offer: Offer) => ({
    ...offer,
    name: 'PROMPT',
    ...(offer.action === 'send-back' && { run: 'RUN' }),
  });
  const ofSlices = slices.flatMap(({ status, offers: own }) =>
    status === 'shipped' || status === 'landed'
      ? own.filter(({ action }) => action !== 'changes').map((offer) => (several ? ofShipped(offer) : offer))
      : own,
  );
  const isAllowable = ({ action, run }: Offer) =>
    action === 'continue-parked' && slices.some(({ allowable, runId }) => allowable && runId === run);
  return [...offers, ...looking, ...ofSlices]
    .toSorted((a, b) => Number(a.action === 'discard') - Number(b.action === 'discard'))
    .flatMap((offer): Offer[] => (isAllowable(offer) ? [{ ...offer, action: 'allow' }, offer] : [offer]));
}

function withParts(view: VerdictView): VerdictView[] {
  return [view, ...view.parts.flatMap(withParts)];
}
