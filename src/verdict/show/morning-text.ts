import { oneLine } from '../../model/text';
import type { MorningView, SliceStatus, SliceView } from './morning';
import type { Tone } from './styled';
import { admissionRows, CHECK_MARK, changeRows, findingRows, gateRows, type Page, requirementRows } from './text-page';

const MOST_CHANGES_PER_SLICE = 10;

const STATUS_TONE: Record<SliceStatus, Tone> = {
  landed: 'good',
  shipped: 'good',
  'under-way': 'bold',
  parked: 'warn',
  paused: 'warn',
  dropped: 'dim',
  'not-started': 'dim',
};

export function morningRows(page: Page, morning: MorningView, meta: string): void {
  page.row(['dim', 'Branch'], ['link', morning.branch]);
  page.row(['dim', 'Slices'], ['bold', morning.summary], ['dim', meta && `   ${meta}`]);
  for (const note of morning.notes) page.text(['dim', 'Note'], note);
  for (const gate of morning.redOnBase) {
    page.row(['dim', 'On base'], CHECK_MARK[gate.result], ' ', gate.detail);
    gateRows(page, [gate]);
  }
  for (const { title, question, runId } of morning.questions) {
    page.gap();
    page.row(['warn', 'Question'], ['bold', oneLine(title, 300)], ['dim', runId ? `   run ${runId}` : '']);
    page.text('', question);
  }
  for (const [at, slice] of morning.slices.entries()) sliceRows(page, slice, at + 1);
}

function sliceRows(page: Page, slice: SliceView, number: number): void {
  page.gap();
  page.row(
    ['bold', `${number}.`],
    [STATUS_TONE[slice.status], slice.word.toUpperCase()],
    ['bold', `  ${oneLine(slice.title, 300)}`],
    ['dim', slice.meta && `   ${slice.meta}`],
  );
  if (slice.prompt !== slice.title)
    page.row('', ['link', slice.prompt], ['dim', slice.runId ? `   run ${slice.runId}` : '']);
  // What a shipped slice's reason says is all in the rows below.
  if (slice.status !== 'shipped' && slice.status !== 'landed') page.text(['dim', 'Why'], slice.reason);
  page.text(['dim', 'Built'], slice.summary);
  admissionRows(page, slice.admitted);
  for (const [at, line] of slice.agents.entries()) page.text(['dim', at === 0 ? 'Agents' : ''], oneLine(line, 400));
  const passed = slice.evidence.filter(({ result }) => result === 'passed');
  for (const [at, { detail }] of passed.entries()) page.text(['good', at === 0 ? 'Passed' : ''], detail);
  for (const { result, detail } of slice.evidence) if (result !== 'passed') page.text(CHECK_MARK[result], detail);
  gateRows(page, slice.failedGates);
  changeRows(page, slice.changes, MOST_CHANGES_PER_SLICE);
  if (slice.workCommit) page.row(['dim', 'Commit'], slice.workCommit.slice(0, 12));
  if (slice.checkout) page.row(['dim', 'Checkout'], ['link', slice.checkout]);
  requirementRows(page, slice.requirements);
  for (const finding of slice.findings) findingRows(page, finding);
  for (const note of slice.notes) page.text(['dim', 'Note'], note);
}
