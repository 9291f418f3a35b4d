import { oneLine } from '../../model/text';
import type { MorningView } from './morning';
import type { SliceStatus } from './slice-standing';
import { isBuilt, type SliceView } from './slice-view';
import type { Tone } from './styled';
import { admissionRows, CHECK_MARK, gateRows, type Page, screenRows } from './text-page';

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
  page.row(
    ['dim', 'Slices'],
    ['bold', morning.summary],
    ' on ',
    ['link', morning.branch],
    ['dim', meta && `   ${meta}`],
  );
  for (const note of morning.notes) page.text(['dim', 'Note'], note);
  for (const gate of morning.redOnBase) {
    page.row(['dim', 'On base'], CHECK_MARK[gate.result], ' ', gate.detail);
    gateRows(page, [gate]);
  }
  for (const slice of morning.groups.flatMap(({ slices }) => slices)) sliceRows(page, slice);
}

/** "cockpit runs show" on the slice's run has the rest. */
function sliceRows(page: Page, slice: SliceView): void {
  page.gap();
  page.row(
    ['bold', `${slice.number}.`],
    [STATUS_TONE[slice.status], slice.word.toUpperCase()],
    ['bold', `  ${oneLine(slice.title, 300)}`],
    ['dim', slice.runId ? `   run ${slice.runId}` : ''],
  );
  for (const question of slice.questions) page.text(['warn', 'Question'], question);
  if ((!isBuilt(slice) || slice.isHeld) && slice.questions.length === 0) page.text(['dim', 'Why'], slice.reason);
  page.text(['dim', 'Built'], slice.gist);
  admissionRows(page, slice.admitted);
  page.text(['dim', 'Checks'], [slice.size, slice.standing].filter(Boolean).join('; '));
  for (const { result, detail } of slice.openChecks) page.text(CHECK_MARK[result], detail);
  gateRows(page, slice.failedGates);
  for (const { finding, place } of slice.findings)
    page.text(['warn', 'Finding'], `${finding.id}. ${finding.severity}: ${oneLine(finding.title, 300)}   ${place}`);
  for (const { text, result = 'not answered' } of slice.comments) page.text(['dim', 'Comment'], `${result}: ${text}`);
  screenRows(page, slice.screens);
  if (slice.checkout) page.row(['dim', 'Folder'], ['link', slice.checkout]);
  for (const note of slice.cautions) page.text(['dim', 'Note'], note);
}
