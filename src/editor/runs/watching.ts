import * as vscode from 'vscode';
import { followRun } from '../../history/follow';
import { readRun } from '../../history/read-run';
import type { Run } from '../../model/run';
import { listOf } from '../../model/unknown';
import type { Project } from '../../runs/project';
import { nextActions } from '../../verdict/show/next-actions';
import { buttonFor } from '../shell/actions';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { isRunRef, type RunRef, verdictOwner } from '../shell/refs';
import type { RunTerminals } from './terminals';

const KEY = 'watchedRuns';

/** The runs that this window started. They are remembered, so a reload brings back their terminals and verdicts. */
export class Watching {
  private readonly refs = new Map<string, RunRef>();
  private readonly stop = new AbortController();

  constructor(
    private readonly hub: Hub,
    private readonly terminals: RunTerminals,
  ) {
    hub.own(new vscode.Disposable(() => this.stop.abort()));
  }

  resume(): void {
    for (const ref of listOf(this.hub.extension.workspaceState.get(KEY)).filter(isRunRef)) {
      const { workspace } = this.hub;
      // A repository nested in the open folder is not known until something asks for it.
      const project =
        workspace.projects.find(({ root }) => root === ref.root) ??
        workspace.fileOf(vscode.Uri.file(ref.root))?.project;
      if (project?.store.has(ref.runId)) void this.hub.guard(() => this.watch(project, ref.runId));
    }
  }

  async watch(project: Project, runId: string): Promise<void> {
    const known = this.refs.has(runId);
    this.refs.set(runId, { root: project.root, runId });
    await this.save();
    const run = await readRun(project, runId);
    // A reply is awaited in its thread.
    if (run.relation !== 'reply') this.terminals.show(project, run);
    if (!known) void this.hub.guard(() => this.conclude(project, runId));
  }

  private async conclude(project: Project, runId: string): Promise<void> {
    const ended = await followRun(project, runId, { signal: this.stop.signal });
    if (!ended) return;
    this.refs.delete(runId);
    await this.save();
    await this.hub.runs.refresh(project);
    const run = await readRun(project, runId);
    // A queue has news of its own, whoever started it.
    if (run.queue || run.relation === 'reply' || (run.outcome === 'cancelled' && !run.changes?.length)) return;
    // Whoever asked for the pages shows them.
    if (run.role === 'describe' && run.recommendation === 'read') return;
    const ref = { root: project.root, runId: verdictOwner(run) };
    if (run.role === 'draft-close' && run.recommendation === 'read') await runCommand('closeSession', ref);
    else if (run.role === 'plan-slices' && run.recommendation === 'read') await runCommand('planSlices', ref);
    else if (vscode.workspace.getConfiguration('harnessCockpit').get('openVerdict') !== false)
      await runCommand('showVerdict', ref, { quietly: true });
    if (run.relation !== 'judge') await runCommand('judgeIfWanted', ref);
    await askAboutFailure(run, ref);
  }

  private save(): Thenable<void> {
    return this.hub.extension.workspaceState.update(KEY, [...this.refs.values()]);
  }
}

/** The route is sticky: after a failure the user, and only the user, decides where the job goes. */
async function askAboutFailure(run: Run, ref: RunRef): Promise<void> {
  const offers = nextActions(run).filter(
    (action) => action === 'resume' || action === 'send-afresh' || action === 'doctor',
  );
  // A blocked slice is answered from its page, and a cancel was the user's own doing.
  if (offers.length === 0 || nextActions(run).includes('continue-slice') || run.outcome === 'cancelled') return;
  const label = await vscode.window.showWarningMessage(
    plain(run.reason),
    ...offers.map((action) => buttonFor(action).label),
  );
  const picked = offers.find((action) => buttonFor(action).label === label);
  if (picked) await runCommand(buttonFor(picked).command, ref);
}
