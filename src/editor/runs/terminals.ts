import * as vscode from 'vscode';
import { backendName } from '../../backends/names';
import { placeOf } from '../../model/finding';
import { titleOf } from '../../model/roles';
import type { Run } from '../../model/run';
import type { Project } from '../../runs/project';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import type { RunRef } from '../shell/refs';
import { verdictOwner } from '../shell/refs';
import { everyRun } from '../shell/run-index';
import { RunTerminal } from './terminal';

type FindingLink = vscode.TerminalLink & { ref: RunRef };

/** One terminal per run, in which each finding's place is a link. */
export class RunTerminals {
  private readonly open = new Map<vscode.Terminal, RunTerminal>();

  constructor(private readonly hub: Hub) {
    hub.own(vscode.window.onDidCloseTerminal((terminal) => this.open.delete(terminal)));
    const links: vscode.TerminalLinkProvider<FindingLink> = {
      provideTerminalLinks: ({ terminal, line }) => this.links(terminal, line),
      handleTerminalLink: ({ ref }) => void runCommand('openFinding', ref),
    };
    hub.own(vscode.window.registerTerminalLinkProvider(links));
  }

  show(project: Project, run: Run): void {
    for (const [terminal, viewer] of this.open) {
      if (viewer.run.id === run.id && viewer.ended === (run.outcome !== 'running')) {
        terminal.show(true);
        return;
      }
    }
    // A finished run is one click away in Runs, so its terminal makes room.
    const finished = [...this.open].filter(([, viewer]) => viewer.ended);
    const viewer = new RunTerminal(project, run);
    const name = [run.backend && backendName(run.backend), titleOf(run.role)].filter(Boolean).join(': ');
    const terminal = vscode.window.createTerminal({
      name,
      pty: viewer,
      iconPath: new vscode.ThemeIcon('dashboard'),
      isTransient: true,
    });
    this.open.set(terminal, viewer);
    terminal.show(true);
    for (const [old] of finished) old.dispose();
  }

  private links(terminal: vscode.Terminal, line: string): FindingLink[] {
    const viewer = this.open.get(terminal);
    if (!viewer) return [];
    const { project, run } = viewer;
    const shown = everyRun(this.hub.runs.of(project)).filter(({ id }) => id === verdictOwner(run));
    const links = everyRun(shown).flatMap(({ id, findings }) =>
      findings.flatMap((finding) => {
        const place = placeOf(finding);
        const startIndex = place ? `${line} `.indexOf(`${place} `) : -1;
        const ref = { root: project.root, runId: id, findingId: finding.id };
        return startIndex < 0 ? [] : { startIndex, length: place.length, tooltip: 'Open the finding', ref };
      }),
    );
    return links.toSorted((a, b) => b.length - a.length).slice(0, 1);
  }
}
