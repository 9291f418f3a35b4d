import { type FSWatcher, watch } from 'node:fs';
import * as vscode from 'vscode';
import { pathInside } from '../../files/paths';
import { makePrivateFolder } from '../../files/write';
import { followRun } from '../../history/follow';
import { queuesOf } from '../../history/queues';
import { type ListedFinding, listFindings, listRuns, readingOf, readRun } from '../../history/read-run';
import { messageOf } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Project } from '../../runs/project';
import { Refresher } from './refresher';
import type { Workspace } from './workspace';

const PAGE = 50;

interface Tracked {
  runs: Run[];
  findings: ListedFinding[];
  limit: number;
  refresher: Refresher;
  watcher?: FSWatcher;
}

/** The latest runs of each working tree, kept current for every surface, whoever started them. Idle, it does nothing. */
export class RunIndex implements vscode.Disposable {
  private readonly tracked = new Map<string, Tracked>();
  private readonly followed = new Set<string>();
  private readonly stop = new AbortController();
  private readonly changed = new vscode.EventEmitter<Project>();
  private readonly owned: vscode.Disposable[];

  readonly onDidChange = this.changed.event;

  constructor(
    private readonly workspace: Workspace,
    private readonly log: vscode.LogOutputChannel,
  ) {
    const trackAll = () => {
      for (const project of workspace.projects) this.track(project);
    };
    this.owned = [
      this.changed,
      vscode.workspace.onDidGrantWorkspaceTrust(trackAll),
      workspace.onDidAddProject((project) => this.track(project)),
      workspace.onDidChangeGit((project) => this.recheck(project)),
      workspace.onDidChangeFile((uri) => {
        for (const project of workspace.projects.filter((each) => this.of(each).length > 0)) {
          const path = pathInside(project.root, workspace.realPathOf(uri));
          if (path !== undefined) this.recheck(project, path);
        }
      }),
    ];
    trackAll();
  }

  /** Newest first. */
  of({ root }: Pick<Project, 'root'>): Run[] {
    return this.tracked.get(root)?.runs ?? [];
  }

  /** The checkout's one list of findings, with those that are put aside. */
  findingsOf({ root }: Pick<Project, 'root'>): ListedFinding[] {
    return this.tracked.get(root)?.findings ?? [];
  }

  /** The queues that have a branch, or are on their way to one. Newest first. */
  queuesOf(project: Pick<Project, 'root'>): Run[] {
    return this.of(project).filter(({ queue, endedAt }) => queue && !queue.discarded && (queue.begun || !endedAt));
  }

  hasMore({ root }: Project): boolean {
    return this.of({ root }).length >= (this.tracked.get(root)?.limit ?? 1);
  }

  async refresh({ root }: Project, more = false): Promise<void> {
    const tracked = this.tracked.get(root);
    if (tracked && more) tracked.limit += PAGE;
    await tracked?.refresher.now();
  }

  dispose(): void {
    this.stop.abort();
    for (const each of this.owned) each.dispose();
    for (const { refresher, watcher } of this.tracked.values()) {
      refresher.dispose();
      watcher?.close();
    }
  }

  private track({ root, store }: Project): void {
    // Telling whether a verdict is stale can take git.
    if (!vscode.workspace.isTrusted || this.tracked.has(root)) return;
    const complain = (error: unknown) => this.log.error(`Runs of ${root}: ${messageOf(error)}`);
    const tracked: Tracked = {
      runs: [],
      findings: [],
      limit: PAGE,
      refresher: new Refresher(() => this.load(root, tracked), complain),
    };
    this.tracked.set(root, tracked);
    try {
      tracked.watcher = watch(
        makePrivateFolder(store.folder),
        (_, name) => name === 'changed' && tracked.refresher.soon(),
      );
      tracked.watcher.on('error', complain);
    } catch (error) {
      complain(error);
    }
    tracked.refresher.soon();
  }

  private async load(root: string, tracked: Tracked): Promise<void> {
    const project = this.workspace.projectAt(root);
    const reading = readingOf(project);
    const latest = await listRuns(project, tracked.limit, reading);
    const findings = await listFindings(project, reading, everyRun(latest));
    // A queue is one run for as long as its branch lives, so newer runs must not push it out of sight.
    const older =
      latest.length < tracked.limit
        ? []
        : queuesOf(project.store).filter(({ id }) => !latest.some((run) => run.id === id));
    tracked.runs = [...latest, ...(await Promise.all(older.map(({ id }) => readRun(project, id))))];
    tracked.findings = findings;
    this.changed.fire(project);
    // A runner that dies writes nothing, so each running job is followed until it ends one way or the other.
    for (const { id } of everyRun(tracked.runs).filter(({ outcome, id, job }) => outcome === 'running' && id === job)) {
      if (this.followed.has(id)) continue;
      this.followed.add(id);
      void followRun(project, id, { signal: this.stop.signal })
        .then(
          (ended) => ended && tracked.refresher.soon(),
          () => {},
        )
        .finally(() => this.followed.delete(id));
    }
  }

  /** An edit matters only to a run whose verdict it could make stale or fresh again, or whose findings are in that file. */
  private recheck({ root }: Project, path?: string): void {
    const touches = (file: string) => path === undefined || `${file}/`.startsWith(`${path}/`);
    const matters = ({ subject, changedFiles, role, stale, findings }: Run) =>
      (role === 'verify' && !stale) ||
      changedFiles.some(touches) ||
      subject?.files.some((file) => touches(file.path)) ||
      findings.some(({ file }) => file !== undefined && touches(file));
    const runs = new Set([...everyRun(this.of({ root })), ...this.findingsOf({ root }).map(({ run }) => run)]);
    if ([...runs].some(matters)) this.tracked.get(root)?.refresher.soon();
  }
}

/** Runs and all that are under them. */
export function everyRun(runs: Run[]): Run[] {
  return runs.flatMap((run) => [run, ...everyRun(run.children)]);
}
