import { basename } from 'node:path';
import * as vscode from 'vscode';
import { BACKENDS } from '../../backends';
import { backendName } from '../../backends/names';
import { isOfSameSlice } from '../../model/queue';
import { kindOf, taskOf, titleOf } from '../../model/roles';
import type { Recommendation, Run, RunFinding } from '../../model/run';
import { oneLine } from '../../model/text';
import { localTime } from '../../model/time';
import { limitedUntil } from '../../runs/limits';
import type { Project } from '../../runs/project';
import { parentOf } from '../../runs/store';
import { isSettled } from '../../verdict/recommend';
import { findingSummary, findingView, triageProgress } from '../../verdict/show/finding-view';
import { nextActions } from '../../verdict/show/next-actions';
import { queueOffers } from '../../verdict/show/queue-offers';
import { listedChildren } from '../../verdict/show/view';
import { findingContext } from '../shell/actions';
import { commandLink } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { type RunRef, resultOf, runSummary } from '../shell/refs';

/** A row is also the argument of the commands in its menus. */
type Row = Partial<RunRef> & { item: vscode.TreeItem; children?(): Row[] };

const ICONS: Record<Recommendation, [string, string?]> = {
  ship: ['pass', 'testing.iconPassed'],
  fix: ['error', 'testing.iconFailed'],
  decide: ['warning', 'list.warningForeground'],
  read: ['book'],
  unverified: ['question', 'list.warningForeground'],
};

export class RunsTree implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  constructor(private readonly hub: Hub) {
    hub.own(hub.runs.onDidChange(() => this.changed.fire(undefined)));
  }

  getTreeItem({ item }: Row): vscode.TreeItem {
    // A screen reader would otherwise be given the tooltip alone.
    return { ...item, accessibilityInformation: { label: [item.label, item.description].filter(Boolean).join(', ') } };
  }

  getChildren(row?: Row): Row[] {
    if (row) return row.children?.() ?? [];
    const projects = this.hub.workspace.projects.filter((project) => this.hub.runs.of(project).length > 0);
    const [only, second] = projects;
    if (!only) return [];
    return [
      ...this.limitRows(),
      ...(second ? projects.map((project) => this.projectRow(project)) : this.runRows(only)),
    ];
  }

  private limitRows(): Row[] {
    return BACKENDS.flatMap(({ id, name }) => {
      const until = limitedUntil(this.hub.workspace.env, id);
      return until
        ? {
            item: {
              label: `${name} is at its usage limit until ${localTime(until)}`,
              iconPath: icon('watch', 'list.warningForeground'),
            },
          }
        : [];
    });
  }

  private projectRow(project: Project): Row {
    const item = {
      id: project.root,
      label: plain(basename(project.root)),
      iconPath: icon('repo'),
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    };
    return { item, children: () => this.runRows(project) };
  }

  private runRows(project: Project): Row[] {
    const { root } = project;
    const more = {
      label: 'Older runs…',
      iconPath: icon('ellipsis'),
      command: commandLink('Open', 'showOlderRuns', root),
    };
    const runs = this.hub.runs.of(project);
    // Applying one proof must not fold the review whose other findings are next.
    const latest = runs.find(({ role }) => role !== 'apply');
    const rows = runs.map((run) => runRow(root, run, run === latest));
    return this.hub.runs.hasMore(project) ? [...rows, { item: more }] : rows;
  }
}

/** `earlier` are the other runs of the same slice, which fold under its latest turn. */
function runRow(root: string, run: Run, expanded: boolean, name = nameOf(run), earlier: Run[] = []): Row {
  const ref = { root, runId: run.id };
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  // The findings of one of several reviewers are marked on their joint list.
  const own = run.relation === 'opinion' ? { findings: [] } : run;
  // Only the reviewers together give a recommendation, so each one's row has its own verdict and no colour.
  const opinion =
    run.relation === 'opinion' && run.recommendation !== 'unverified' && run.endedAt && run.verdict?.decision;
  const listed = listedChildren(run);
  const latest = listed.filter(({ id }) => run.slices?.some(({ runId }) => runId === id));
  const foldedUnder = (child: Run) =>
    latest.includes(child) ? undefined : latest.find((turn) => isOfSameSlice(turn, child));
  const children = listed.filter((child) => !foldedUnder(child));
  const leaf = own.findings.length + children.length + earlier.length === 0;
  const item: vscode.TreeItem = {
    // A new id lets the row open when its first findings arrive, and fold when a newer run takes its place.
    id: `${root} ${run.id} ${leaf} ${expanded}`,
    // The result comes first, so that it shows in a narrow sidebar.
    label: plain(`${opinion || resultOf(run)} · ${name}`),
    description: plain(
      [localTime(run.startedAt), triageProgress(own), run.backend && backendName(run.backend)]
        .filter(Boolean)
        .join(' · '),
    ),
    tooltip: [run.asked, runSummary(run), run.verdict?.line, !opinion && run.reason].filter(Boolean).join('\n'),
    iconPath: run.stale
      ? icon('history')
      : opinion
        ? icon('comment')
        : resultOf(run) === 'landed'
          ? icon('check-all', 'testing.iconPassed')
          : run.recommendation
            ? icon(...ICONS[run.recommendation])
            : icon('loading~spin'),
    collapsibleState: leaf ? None : expanded ? Expanded : Collapsed,
    contextValue: ` run ${[
      ...nextActions(run),
      ...queueOffers(run)
        .filter(({ prompt }) => !prompt)
        .map(({ action }) => action),
    ].join(' ')} ${run.reportPath ? 'report ' : ''}${run.briefPath ? 'brief ' : ''}`,
    command: commandLink('Open', run.outcome === 'running' && !run.queue ? 'showTerminal' : 'showVerdict', ref),
  };
  const rows = () => [
    ...own.findings.map((finding) => findingRow(ref, run, finding)),
    ...children.map((child) =>
      runRow(
        root,
        child,
        expanded && child.relation !== 'opinion' && child.relation !== 'proof' && !run.queue,
        sliceTitle(run, child),
        listed.filter((each) => foldedUnder(each) === child),
      ),
    ),
    ...earlier
      .toReversed()
      .map((each) => runRow(root, each, false, each.relation === 'slice' ? 'Earlier turn' : undefined)),
  ];
  return { ...ref, item, children: rows };
}

function sliceTitle({ slices }: Run, { prompt }: Run): string | undefined {
  const title = slices?.find((slice) => slice.prompt === prompt)?.title;
  return title && oneLine(title);
}

/** What tells a row from its neighbours: the slice for a writer, and for a review its question or its files. */
function nameOf({ stage, role, asked, id, subject, question }: Run): string {
  if (stage || parentOf(id)) return stage ?? titleOf(role);
  if (kindOf(role) === 'write') return oneLine(taskOf({ role, asked }));
  const [first, ...others] = kindOf(role) === 'review' && !question ? (subject?.files ?? []) : [];
  const more = others.length > 0 ? ` +${others.length}` : '';
  return oneLine(first ? `${titleOf(role)} ${basename(first.path)}${more}` : asked);
}

function findingRow(runRef: RunRef, run: Run, finding: RunFinding): Row {
  const ref = { ...runRef, findingId: finding.id };
  const { place, tags } = findingView(finding, run);
  const severity = {
    high: icon('error', 'problemsErrorIcon.foreground'),
    medium: icon('warning', 'problemsWarningIcon.foreground'),
    low: icon('info'),
  };
  const item: vscode.TreeItem = {
    id: `${ref.root} ${run.id} finding ${finding.id}`,
    // A long title would push everything else out of a narrow sidebar.
    label: plain(`${finding.id} · ${findingSummary(finding)}`),
    description: plain([finding.proof?.replace('-', ' '), oneLine(finding.title)].filter(Boolean).join(' · ')),
    tooltip: [`${finding.severity}: ${finding.title}`, place, tags.join(', ')].filter(Boolean).join('\n'),
    iconPath: isSettled(finding) ? icon('circle-slash') : severity[finding.severity],
    contextValue: findingContext(finding, run),
    command: commandLink('Open', 'openFinding', ref),
  };
  return { ...ref, item };
}

function icon(id: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, colour ? new vscode.ThemeColor(colour) : undefined);
}
