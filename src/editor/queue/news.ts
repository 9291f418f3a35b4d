import * as vscode from 'vscode';
import type { Offer } from '../../model/next-step';
import type { QueuedSlice } from '../../model/queue';
import type { RunRecord } from '../../model/record';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import { listOf } from '../../model/unknown';
import type { Project } from '../../runs/project';
import { needsUser, queueOffers, sliceOffers } from '../../verdict/show/queue-offers';
import { verdictView } from '../../verdict/show/view';
import { buttonFor } from '../shell/actions';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';

const KEY = 'queueNewsSeen';
const MOST_REMEMBERED = 200;
const OPEN = 'Open the morning page';

interface News {
  /** The same for as long as it is the same news. */
  key: string;
  text: string;
  isGood: boolean;
  offer?: Offer;
}

/** Says when a queue has ended or needs the user, whoever started it. After a reload it repeats what was not yet seen. */
export class QueueNews {
  private readonly told: Set<unknown>;

  constructor(private readonly hub: Hub) {
    this.told = new Set(this.seen());
  }

  tell(project: Project): void {
    const runs = this.hub.runs.of(project);
    for (const run of runs.filter((each, at) => each.queue && (at === 0 || each.queue.begun))) {
      for (const news of newsOf(run).filter(({ key }) => !this.told.has(key))) {
        this.told.add(news.key);
        void this.hub.guard(() => this.show(project, run, news));
      }
      // The news of its end stands for its parked slices. They are still parked when an answer starts it again.
      if (run.outcome !== 'running') for (const { key } of ofSlices(run)) this.told.add(key);
    }
  }

  /** For a window that is about one slice: how the queue stands at this moment is no news there. */
  passOver(run: Standing): void {
    for (const key of [endOf(run), ...(run.slices ?? []).map((slice) => keyOf(run, slice))]) this.told.add(key);
  }

  private async show({ root }: Project, run: Run, { key, text, isGood, offer }: News): Promise<void> {
    const action = offer && buttonFor(offer.action);
    const buttons = [...(action ? [action.label] : []), OPEN];
    const picked = await (isGood
      ? vscode.window.showInformationMessage(plain(text), ...buttons)
      : vscode.window.showWarningMessage(plain(text), ...buttons));
    await this.hub.extension.workspaceState.update(KEY, [...this.seen(), key].slice(-MOST_REMEMBERED));
    if (picked === OPEN) await runCommand('showQueue', { root, runId: run.id });
    else if (picked && action) await runCommand(action.command, { root, runId: offer.run, prompt: offer.prompt });
  }

  private seen(): unknown[] {
    return listOf(this.hub.extension.workspaceState.get(KEY));
  }
}

type Standing = Pick<RunRecord, 'id' | 'endedAt' | 'slices'>;

const endOf = ({ id, endedAt }: Standing) => `${id} ${endedAt}`;
const keyOf = ({ id }: Standing, { runId, prompt }: QueuedSlice) => `${runId ?? id} ${prompt}`;

function ofSlices(run: Run): News[] {
  return (run.slices ?? []).filter(needsUser).map((slice) => ({
    key: keyOf(run, slice),
    text: `${slice.title} ${slice.question ? 'asks' : 'is parked'}: ${oneLine(slice.question ?? slice.reason, 200)}`,
    isGood: false,
    offer: sliceOffers(run, slice).find(({ action }) => action === 'answer'),
  }));
}

function newsOf(run: Run): News[] {
  if (run.outcome === 'running') return ofSlices(run);
  const [offer] = queueOffers(run);
  // Whoever has stopped, landed or discarded it knows how it stands.
  const isKnown = run.outcome === 'cancelled' || run.landed?.some(({ at }) => at > (run.endedAt ?? ''));
  if (!offer || isKnown) return [];
  const stopped = run.queue?.stopped?.message;
  return [
    {
      key: endOf(run),
      text: `The queue has ${stopped ? 'stopped' : 'ended'}: ${verdictView(run).morning?.summary}. ${oneLine(stopped ?? '', 200)}`.trim(),
      isGood: run.recommendation === 'ship',
      offer: offer.action === 'answer' || offer.action === 'land-queue' ? offer : undefined,
    },
  ];
}
