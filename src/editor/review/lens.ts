import * as vscode from 'vscode';
import { changedHunks, changedPaths } from '../../git/repository';
import type { LineRange, Target } from '../../model/subject';
import { fieldsOf, parseJson } from '../../model/unknown';
import type { Project } from '../../runs/project';
import { reviewStateOf } from '../../verdict/show/current';
import { commandLink } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { Refresher } from '../shell/refresher';

type Side = 'uncommitted' | 'staged';

/** Hunks this close together share one lens. */
const NEARBY_LINES = 12;
/** A build can write files without pause, and git should not be asked about each. */
const SETTLE_MS = 500;

/** "Review this diff" at a file's changed hunks. Git is asked once per change on disk, and never for a keystroke. */
export class ReviewLens implements vscode.CodeLensProvider {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly statuses = new Map<string, ReturnType<typeof changedPaths>>();
  private readonly hunks = new Map<string, Promise<LineRange[]>>();

  readonly onDidChangeCodeLenses = this.changed.event;

  constructor(private readonly hub: Hub) {
    const redraw = () => this.changed.fire();
    const forget = hub.own(
      new Refresher(
        async () => {
          this.statuses.clear();
          this.hunks.clear();
          redraw();
        },
        () => {},
        SETTLE_MS,
      ),
    );
    hub.own(hub.workspace.onDidChangeFile(() => forget.soon()));
    hub.own(hub.workspace.onDidChangeGit(() => forget.soon()));
    hub.own(hub.runs.onDidChange(redraw));
    hub.own(vscode.workspace.onDidGrantWorkspaceTrust(redraw));
    hub.own(
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('harnessCockpit') && redraw()),
    );
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const side = sideOf(document.uri);
    const wanted =
      vscode.workspace.isTrusted && vscode.workspace.getConfiguration('harnessCockpit').get('codeLens') !== false;
    const file = side && wanted ? this.hub.workspace.fileOf(document.uri) : undefined;
    if (!side || !file?.project.git) return [];
    const { project, path } = file;
    const { root } = project;
    const changed = (await cached(this.statuses, root, () => changedPaths(root))).filter(
      ({ staged }) => side === 'uncommitted' || staged,
    );
    if (!changed.some((each) => each.path === path)) return [];
    const hunks = await cached(this.hunks, `${side} ${root}/${path}`, () => changedHunks(root, path, side));
    const starts = hunks.filter(({ start }, at) => at === 0 || start - (hunks[at - 1]?.end ?? 0) > NEARBY_LINES);
    const review = (title: string, target: Target) => commandLink(title, 'reviewTarget', { root, target });
    const commands = [
      review('Review this diff', { kind: side, paths: [path] }),
      ...(changed.length > 1 ? [review(`All ${changed.length} files`, { kind: side })] : []),
      ...this.state(project, path, document.isDirty),
    ];
    return starts.flatMap(({ start }) => {
      const line = Math.min(Math.max(start, 1), document.lineCount) - 1;
      return commands.map((command) => new vscode.CodeLens(new vscode.Range(line, 0, line, 0), command));
    });
  }

  private state(project: Project, path: string, unsaved: boolean): vscode.Command[] {
    const state = reviewStateOf(this.hub.runs.of(project), this.hub.runs.findingsOf(project), path, unsaved);
    if (!state) return [];
    const command = state.run.outcome === 'running' ? 'showTerminal' : 'showVerdict';
    return [commandLink(plain(state.text), command, { root: project.root, runId: state.run.id })];
  }
}

/** The left side of a diff gets no lens. Git's address for the index, the right side of a staged diff, has an empty ref. */
export function sideOf(uri: vscode.Uri): Side | undefined {
  if (uri.scheme === 'file') return 'uncommitted';
  return uri.scheme === 'git' && fieldsOf(parseJson(uri.query)).ref === '' ? 'staged' : undefined;
}

/** A failure shows no lens; the commands are there to say what is wrong. */
function cached<T>(cache: Map<string, Promise<T[]>>, key: string, ask: () => Promise<T[]>): Promise<T[]> {
  const answer = cache.get(key) ?? ask().catch(() => []);
  cache.set(key, answer);
  return answer;
}
