import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { healthOf } from '../../cockpit/check/check';
import { realPath } from '../../files/paths';
import type { LiveCockpit } from '../shell/cockpits';
import { commandLink } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { queueRunRow } from './queue-rows';
import { cockpitRows, type Row, shortText } from './rows';

export type Node = Row & { id: string; cockpitRoot: string };

export class CockpitTree implements vscode.TreeDataProvider<Node> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private drawnQueues = '';

  constructor(private readonly hub: Hub) {
    hub.own(hub.cockpits.onDidChange(() => this.changed.fire()));
    hub.own(
      hub.runs.onDidChange(() => {
        const rows = hub.cockpits.all.flatMap((live) => this.queueRuns(live));
        const queues = JSON.stringify(rows.map((row) => [row, row.children?.()]));
        if (queues !== this.drawnQueues) this.changed.fire();
        this.drawnQueues = queues;
      }),
    );
  }

  getChildren(parent?: Node): Node[] {
    if (parent) return nodes(parent.children?.() ?? [], parent);
    const { all } = this.hub.cockpits;
    return all.flatMap((live) =>
      nodes(all.length > 1 ? [cockpitRow(live, this.queueRuns(live))] : cockpitRows(live, this.queueRuns(live)), {
        id: live.cockpit.root,
        cockpitRoot: live.cockpit.root,
      }),
    );
  }

  getTreeItem({
    id,
    cockpitRoot,
    label,
    description,
    tooltip,
    icon,
    colour,
    place,
    run,
    kind,
    children,
    expanded,
  }: Node): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const line = (place?.line ?? 1) - 1;
    const opening = place && [
      vscode.Uri.file(resolve(cockpitRoot, place.file)),
      { selection: new vscode.Range(line, 0, line, 0) },
    ];
    const said = [label, description].filter(Boolean).join(': ');
    return {
      id,
      label: shortText(label),
      description: description && shortText(description),
      tooltip: (tooltip ?? said).slice(0, 2000),
      // Otherwise a screen reader says the tooltip, and not what kind of row this is.
      accessibilityInformation: { label: shortText(said) },
      iconPath: icon ? new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined) : undefined,
      collapsibleState: children ? (expanded ? Expanded : Collapsed) : None,
      contextValue: kind,
      command: run
        ? commandLink('Open', 'showVerdict', run)
        : opening && { title: 'Open', command: 'vscode.open', arguments: opening },
    };
  }

  private queueRuns({ cockpit }: LiveCockpit): Row[] {
    const { workspace, runs } = this.hub;
    const home = realPath(cockpit.root);
    return workspace.projects.flatMap((project) =>
      runs
        .queuesOf(project)
        .filter(({ queue }) => resolve(project.root, queue?.cockpit?.project ?? '') === home)
        .flatMap((run) => queueRunRow(project.root, run) ?? []),
    );
  }
}

function cockpitRow(live: LiveCockpit, queueRuns: Row[]): Row {
  const { cockpit, check } = live;
  return {
    label: cockpit.name,
    description: healthOf(check),
    tooltip: cockpit.root,
    icon: 'dashboard',
    kind: 'cockpit',
    expanded: true,
    children: () => cockpitRows(live, queueRuns),
  };
}

/** An id that outlasts a refresh keeps a row open or closed, as the user left it. */
function nodes(rows: Row[], parent: Pick<Node, 'id' | 'cockpitRoot'>): Node[] {
  const seen = new Map<string, number>();
  return rows.map((row) => {
    const name = `${row.label.slice(0, 100)} ${row.children ? '+' : ''}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return { ...row, id: `${parent.id}/${name}${seen.get(name)}`, cockpitRoot: parent.cockpitRoot };
  });
}
