import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { daysBetween, findDay, localDay } from '../../cockpit/base/dates';
import type { Item, Place, Row as RoadmapRow } from '../../cockpit/base/model';
import { isOpen } from '../../cockpit/base/names';
import { isRowOfSlice, nextThree, nextUp, phaseOf, queueOf, type Slice } from '../../cockpit/base/queue';
import { healthOf } from '../../cockpit/check/check';
import { countdown } from '../../cockpit/status';
import { realPath } from '../../files/paths';
import { oneLine } from '../../model/text';
import { isBuildable, type LiveCockpit } from '../shell/cockpits';
import { plain } from '../shell/plain';
import type { RunRef } from '../shell/refs';

/** A row of the Cockpit view, and the argument of the commands in its menus. */
export interface Row {
  label: string;
  description?: string;
  tooltip?: string;
  icon?: string;
  colour?: string;
  /** Opened by a click. Its file is relative to the cockpit's project, or absolute. */
  place?: Place;
  /** A run whose verdict a click opens. */
  run?: RunRef;
  /** For menus: `prompt` is one that can be implemented, and a row of a queue's run lists its actions. */
  kind?: 'cockpit' | 'prompt' | 'audit' | ` queue ${string} `;
  /** That prompt. */
  uri?: vscode.Uri;
  /** The file of the queued prompt that it stands for. Such a row can be dragged. */
  slice?: string;
  /** For a slice of a queue's run: the path of its prompt, which then has no other row. */
  holds?: string;
  children?(): Row[];
  expanded?: boolean;
}

const WARN = 'list.warningForeground';
const FAIL = 'list.errorForeground';
const GOOD = 'testing.iconPassed';
const LAYERS = { project: 'Project', parent: 'Parent folders', user: 'Yours' };

/** What answers "where am I, what is next, is any of it stale?" comes first, and open. */
export function cockpitRows(live: LiveCockpit, queueRuns: Row[]): Row[] {
  const { now, roadmap, state, shipped, pages } = live.cockpit;
  const road = (rows: RoadmapRow[]) => rows.filter(({ done }) => !done).map((row) => roadmapRow(live, row));
  const launch = findDay(state.launchDate?.text ?? '');
  const slices = queueOf(live.cockpit);
  const held = queueRuns.flatMap((row) => row.children?.() ?? []).map(({ holds }) => holds);
  const home = realPath(live.cockpit.root);
  const isHeld = ({ slice }: Row) => slice !== undefined && held.includes(resolve(home, slice));
  const first = nextSlice(live);
  const upcoming = nextUp(live.cockpit);
  // The focus that we write ourselves only repeats the first row.
  const focus = now.focus?.text === `Next is ${upcoming?.title}.` ? undefined : now.focus;
  const isNew = (row: Row) => !isHeld(row) && (row.slice === undefined || row.slice !== first.slice);
  const next = nextThree(live.cockpit, slices).flatMap(({ slice, row }) =>
    slice ? sliceRow(live, slice, row) : row ? roadmapRow(live, row) : [],
  );
  const rows: (Row | false | undefined | '')[] = [
    ...queueRuns,
    !isHeld(first) && first,
    health(live),
    audit(live),
    group('Up next', 'list-ordered', next.filter(isNew), true),
    state.currentPhase && {
      label: 'Phase',
      description: [state.currentPhase.text, !upcoming && state.nextPhase?.text].filter(Boolean).join(', next '),
      icon: 'milestone',
      place: state.currentPhase,
    },
    focus && { ...itemRow(focus), label: 'Focus', description: focus.text, icon: 'target' },
    launch && {
      label: 'Launch',
      description: `${launch}, ${countdown(daysBetween(localDay(), launch))}`,
      icon: 'rocket',
      place: state.launchDate,
    },
    group(
      'If I have…',
      'clock',
      now.actions.map((action) => ({ ...itemRow(action), label: action.budget, description: action.text })),
      true,
    ),
    group('In flight', 'sync', road(roadmap.inFlight), true),
    group('Blocked', 'circle-slash', road(roadmap.blocked), true),
    group('Queue', 'inbox', queue(live, slices).filter(isNew)),
    group('Backlog', 'archive', [...road(roadmap.backlog), ...state.backlog.map(phaseRow)]),
    shipped.length > 0 && {
      label: 'Shipped',
      description: `${shipped.length}`,
      icon: 'check-all',
      children: () => shipped.toReversed().map(shippedRow),
    },
    group("Don't get distracted by", 'bell-slash', now.distractions.map(itemRow)),
    group('Constraints', 'lock', now.constraints.map(itemRow)),
    rules(live),
    ...pages.map((page) => ({ ...itemRow(page), icon: 'book' })),
  ];
  return rows.flatMap((row) => row || []);
}

function nextSlice({ cockpit }: LiveCockpit): Row {
  const { state } = cockpit;
  const slice = nextUp(cockpit);
  if (!slice) {
    const [label, description] = !state.sound
      ? ['Next slice unknown', 'state.json needs fixing']
      : state.nextPrompt?.text
        ? ['Next prompt is missing', state.nextPrompt.text]
        : ['No next slice', 'Plan slices, or New prompt'];
    return {
      label,
      description,
      icon: 'circle-large-outline',
      place: state.nextPrompt ?? { file: state.file, line: 1 },
    };
  }
  const open = isOpen(slice);
  return {
    label: `Next: ${slice.title || slice.file}`,
    description: slice.discussion ? 'a discussion' : slice.status || 'no status',
    tooltip: [slice.title, slice === cockpit.nextSlice && cockpit.nextSlice.goal, slice.file]
      .filter(Boolean)
      .join('\n'),
    icon: open ? 'play-circle' : 'warning',
    colour: open ? 'textLink.foreground' : WARN,
    place: slice,
    ...(open && { slice: slice.file }),
    ...(isBuildable(slice) && asPrompt(cockpit.root, slice.file)),
  };
}

function health({ check, cockpit }: LiveCockpit): Row {
  const { ok, findings, notRun } = check;
  const [icon, colour] = !ok
    ? ['error', FAIL]
    : findings.length > 0
      ? ['warning', WARN]
      : notRun.length > 0
        ? ['question', WARN]
        : ['pass', GOOD];
  const children: Row[] = [
    ...findings.map(({ rule, severity, message, fix, ...place }) => ({
      label: message,
      description: rule,
      tooltip: `${rule}: ${message}\n${fix}`,
      icon: severity === 'fail' ? 'error' : 'warning',
      colour: severity === 'fail' ? FAIL : WARN,
      place,
    })),
    ...notRun.map(({ rules, reason }) => ({
      label: `Not run: ${reason}`,
      description: rules.join(', '),
      icon: 'question',
    })),
  ];
  const leaf = { place: { file: cockpit.state.file, line: 1 } };
  return {
    label: 'Health',
    description: healthOf(check),
    icon,
    colour,
    ...(children.length > 0 ? { children: () => children, expanded: true } : leaf),
  };
}

function audit({ audit }: LiveCockpit): Row | undefined {
  if (!audit?.reasons.length) return undefined;
  const why = audit.reasons.join('; ');
  return audit.cleared
    ? { label: 'Audited', description: `was due: ${why}`, icon: 'shield', colour: GOOD, run: audit.run }
    : {
        label: 'Audit due',
        description: why,
        tooltip: `An audit is due (${why}), and ${audit.problem}.`,
        icon: 'shield',
        colour: WARN,
        kind: 'audit',
        run: audit.run,
      };
}

function rules({ rules }: LiveCockpit): Row | undefined {
  if (typeof rules === 'string') return { label: 'Critical rules', description: rules, icon: 'error', colour: FAIL };
  const layers = Object.entries(LAYERS).flatMap(([layer, label]) => {
    const own = rules
      .filter((rule) => rule.layer === layer)
      .map(({ id, text, ...place }) => ({ label: id, description: text, tooltip: text, place }));
    return group(label, 'layers', own, true) ?? [];
  });
  return rules.length > 0
    ? { label: 'Critical rules', description: `${rules.length}`, icon: 'law', children: () => layers }
    : undefined;
}

/** What waits behind the next three. A prompt stands for its roadmap row and its phase too. */
function queue(live: LiveCockpit, slices: Slice[]): Row[] {
  const { nextSlice, roadmap, state } = live.cockpit;
  const shown = nextThree(live.cockpit, slices).map(({ row }) => row);
  const withPrompt = new Set([...slices.map(({ phase }) => phase), nextSlice && state.nextPhase?.text]);
  const isOwn = (row: RoadmapRow) => !row.done && !slices.some((slice) => isRowOfSlice(row, slice));
  const overflow = roadmap.next.filter((row) => !row.prompt?.target && !shown.includes(row));
  return [
    ...slices.slice(3).map((slice) => sliceRow(live, slice)),
    ...[...overflow, ...roadmap.queue].filter(isOwn).map((row) => roadmapRow(live, row)),
    ...state.queued.filter(({ text }) => !withPrompt.has(text)).map(phaseRow),
  ];
}

function sliceRow({ cockpit }: LiveCockpit, { prompt, needs }: Slice, row?: RoadmapRow): Row {
  const needed = needs.length > 0 && `needs ${needs.map(({ file }) => phaseOf(cockpit, file)).join(', ')}`;
  const status = (row?.prompt && row.status) || prompt.status;
  return {
    label: row?.prompt && row.status ? row.text : prompt.title,
    description: [status, prompt.dependsOn && needed].filter(Boolean).join(', '),
    tooltip: [prompt.title, prompt.file, needed, 'Drag it to reorder the queue.'].filter(Boolean).join('\n'),
    place: prompt,
    slice: prompt.file,
    ...(isBuildable(prompt) && asPrompt(cockpit.root, prompt.file)),
  };
}

function roadmapRow({ cockpit }: LiveCockpit, row: RoadmapRow): Row {
  const prompt = cockpit.prompts.find(({ file }) => file === row.prompt?.target);
  return {
    ...itemRow(row),
    description: row.status ?? row.detail,
    tooltip: [row.text, row.detail].filter(Boolean).join('\n'),
    ...(prompt && isBuildable(prompt) && asPrompt(cockpit.root, prompt.file)),
  };
}

function shippedRow(phase: Item & { logs: string[] }): Row {
  const logs = phase.logs.map(
    (file): Row => ({ label: file.slice(file.lastIndexOf('/') + 1), icon: 'note', place: { file, line: 1 } }),
  );
  return { ...itemRow(phase), ...(logs.length > 0 ? { children: () => logs } : { description: 'no log' }) };
}

function phaseRow(phase: Item): Row {
  return { ...itemRow(phase), description: 'phase' };
}

function itemRow(item: Item): Row {
  return { label: item.text, tooltip: item.text, place: item };
}

function asPrompt(root: string, file: string): Pick<Row, 'kind' | 'uri'> {
  return { kind: 'prompt', uri: vscode.Uri.file(resolve(root, file)) };
}

function group(label: string, icon: string, children: Row[], expanded = false): Row | undefined {
  return children.length > 0
    ? { label, icon, description: expanded ? undefined : `${children.length}`, children: () => children, expanded }
    : undefined;
}

export function shortText(text: string): string {
  return plain(oneLine(text.replace(/\*\*|`/g, '')));
}
