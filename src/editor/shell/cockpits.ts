import { basename, dirname, join } from 'node:path';
import * as vscode from 'vscode';
import type { Cockpit, CockpitLocation, Prompt } from '../../cockpit/base/model';
import { isOpen, stateFolders } from '../../cockpit/base/names';
import { wordedCheck } from '../../cockpit/check/finding';
import { readCriticalRules } from '../../cockpit/critical-rules';
import { cockpitAt, cockpitIn, findCockpit } from '../../cockpit/find';
import { type Inspection, inspectCockpit } from '../../cockpit/inspect';
import type { ReadCache } from '../../cockpit/read/files';
import { isUnder, pathInside } from '../../files/paths';
import { homeFolder } from '../../files/state-folder';
import { nearestWorkingTree } from '../../git/git-folder';
import type { CriticalRule } from '../../model/critical-rule';
import { CockpitError, messageOf } from '../../model/errors';
import { currentWriter } from '../../runs/user-saves';
import { sessionOf } from '../../session/session';
import { type AuditState, auditState } from '../../session/state';
import { nameFolder } from './command-folder';
import { setKey } from './context-keys';
import type { Hub } from './hub';
import { OutsideFiles } from './outside';
import { pickInFolder } from './pick-in-folder';
import { plain } from './plain';
import { Refresher } from './refresher';
import type { RunRef } from './refs';
import { cockpitRootOf, uriOf, type WorkRef } from './work-ref';
import { pickAmong } from './workspace';

export interface LiveCockpit extends Inspection {
  /** Text when they could not be read. */
  rules: CriticalRule[] | string;
  /** Measured only while the view is open, since it takes a snapshot. */
  audit?: Omit<AuditState, 'run'> & { run?: RunRef };
}

/** A discussion needs a person, so no agent is offered it. */
export function isBuildable(prompt: Prompt): boolean {
  return isOpen(prompt) && !prompt.discussion;
}

/** The cockpits of this window, read again as their files and git change. Only changed files are parsed again. */
export class Cockpits {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly caches = new Map<string, ReadCache>();
  private readonly reader: Refresher;
  private readonly auditor: Refresher;
  private readonly finder: Refresher;
  private readonly outside: OutsideFiles;
  private nested: CockpitLocation[] = [];
  private visible = false;

  readonly onDidChange = this.changed.event;
  all: LiveCockpit[] = [];

  constructor(private readonly hub: Hub) {
    const complain = (error: unknown) => hub.log.error(`Reading the cockpit: ${messageOf(error)}`);
    this.reader = hub.own(new Refresher(() => this.read(), complain));
    this.auditor = hub.own(new Refresher(() => this.measureAudits(), complain, 1000));
    this.finder = hub.own(new Refresher(() => this.findNested(), complain));
    this.outside = hub.own(new OutsideFiles(() => this.reader.soon()));
    const rediscover = () => {
      this.finder.soon();
      this.reader.soon();
    };
    hub.own(vscode.workspace.onDidChangeWorkspaceFolders(rediscover));
    hub.own(vscode.workspace.onDidGrantWorkspaceTrust(() => this.reader.soon()));
    hub.own(hub.workspace.onDidChangeGit(() => this.all.length > 0 && this.reader.soon()));
    hub.own(hub.workspace.onDidAddProject(() => this.reader.soon()));
    hub.own(hub.runs.onDidChange(() => this.auditor.soon()));
    hub.own(
      hub.workspace.onDidChangeFile(({ fsPath }) => {
        if (this.mayMakeOrEndCockpit(fsPath)) rediscover();
        else if (this.all.some((live) => concerns(live, fsPath))) this.reader.soon();
        else if (this.all.length > 0) this.auditor.soon();
      }),
    );
    rediscover();
  }

  setVisible(visible: boolean): void {
    this.visible = visible;
    if (visible) void this.auditor.now();
  }

  /** Looks for cockpits afresh, and reads them. */
  async refresh(): Promise<void> {
    await this.finder.now();
    await this.reader.now();
  }

  /** The cockpit that a command is about: a row's, the active file's, the active folder's only one, or the user's pick. */
  async pick(about?: WorkRef): Promise<LiveCockpit> {
    await this.reader.now();
    const { workspace } = this.hub;
    const uri = uriOf(about) ?? vscode.window.activeTextEditor?.document.uri;
    const path = cockpitRootOf(about) ?? uri?.fsPath;
    const around = this.all.filter(({ cockpit }) => path !== undefined && pathInside(cockpit.root, path) !== undefined);
    const live = around.at(-1) ?? (await this.oneOf(this.all, uri && workspace.folderOf(uri)));
    nameFolder(workspace.nameOf(live.cockpit.root));
    return live;
  }

  /** For a command that commits. The active file is no more than a hint, so among several cockpits the user says. */
  async pickSurely(about?: WorkRef): Promise<LiveCockpit> {
    if (cockpitRootOf(about) ?? uriOf(about)) return this.pick(about);
    await this.reader.now();
    return this.all.length > 1 ? this.oneOf(this.all) : this.pick();
  }

  /** The folder for a command that also works without a cockpit. One that is nested in the file's folder counts. */
  async pickFolder(uri = vscode.window.activeTextEditor?.document.uri): Promise<string> {
    const { workspace } = this.hub;
    const file = uri && workspace.fileOf(uri);
    const own = file && workspace.folderFor(file.project.root, file.path);
    if (own && cockpitIn(own)) return own;
    await this.reader.now();
    const active = uri && workspace.folderOf(uri);
    const within = (folder: string) => this.all.filter((live) => this.foldersOf(live).includes(folder));
    if (own && active) return within(active).length > 0 ? (await this.oneOf(within(active), active)).cockpit.root : own;
    // A window's only folder is no choice beside the cockpits in it.
    const isChoice = (folder: string) =>
      workspace.folders.length > 1 ? within(folder).length === 0 : this.all.length === 0;
    return pickAmong([...this.all.map(({ cockpit }) => cockpit.root), ...workspace.folders.filter(isChoice)]);
  }

  private async oneOf(cockpits: LiveCockpit[], active?: string): Promise<LiveCockpit> {
    if (cockpits.length === 0) throw new CockpitError('no-cockpit', 'This project has no cockpit yet.');
    const rows = cockpits.map((value) => ({
      value,
      label: plain(value.cockpit.name),
      description: plain(value.cockpit.root),
      folders: this.foldersOf(value),
    }));
    const question = { title: 'Which cockpit?', placeHolder: 'The command acts on the one that you pick', active };
    return pickInFolder(this.hub.workspace, rows, question);
  }

  /** The folder that a cockpit is in, or the open folders that are below it. */
  private foldersOf({ cockpit: { root } }: LiveCockpit): string[] {
    const { workspace } = this.hub;
    const holder = workspace.folderOf(vscode.Uri.file(root));
    return holder ? [holder] : workspace.folders.filter((folder) => pathInside(root, folder) !== undefined);
  }

  private mayMakeOrEndCockpit(path: string): boolean {
    const isHome = (folder: string) => ['cockpit', 'casp'].includes(basename(folder));
    const known = this.all.some(({ cockpit: { root, folder } }) => join(root, folder) === dirname(path));
    // A whole folder that is moved or deleted comes as one event.
    const holdsOne = this.all.some(({ cockpit: { root } }) => pathInside(path, root) !== undefined);
    return isHome(path) || (isHome(dirname(path)) && !known) || holdsOne || cockpitIn(path) !== undefined;
  }

  /** The editor's search can be slow to answer, so nested cockpits join the others when it does. */
  private async findNested(): Promise<void> {
    const states = await vscode.workspace.findFiles('**/{cockpit,casp}/state.json', '**/node_modules/**', 100);
    this.nested = states.flatMap(({ fsPath }) => cockpitAt(fsPath) ?? []);
    const roots = (locations: CockpitLocation[]) => locations.map(({ root }) => root).join('\n');
    if (roots(this.locations()) !== roots(this.all.map(({ cockpit }) => cockpit))) this.reader.soon();
  }

  private locations(): CockpitLocation[] {
    const nested = this.nested.map(({ root }) => cockpitIn(root));
    const found = [...this.hub.workspace.folders.map(findCockpit), ...nested].flatMap((each) => each ?? []);
    return [...new Map(found.map((each) => [each.root, each])).values()].sort((a, b) => a.root.localeCompare(b.root));
  }

  private async read(): Promise<void> {
    this.all = await Promise.all(this.locations().map((location) => this.readOne(location)));
    this.outside.follow(this.all);
    setKey('cockpits', this.all.length > 0 ? 'some' : 'none');
    this.changed.fire();
    this.auditor.soon();
  }

  private async readOne(location: CockpitLocation): Promise<LiveCockpit> {
    const cache = this.caches.get(location.root) ?? new Map();
    this.caches.set(location.root, cache);
    const found = await inspectCockpit(location, { cache, trusted: vscode.workspace.isTrusted });
    const inspection = { ...found, check: wordedCheck(found.check, 'editor') };
    const audit = this.all.find(({ cockpit }) => cockpit.root === location.root)?.audit;
    try {
      return { ...inspection, audit, rules: readCriticalRules(location.root, homeFolder(this.hub.workspace.env)) };
    } catch (error) {
      return { ...inspection, audit, rules: messageOf(error) };
    }
  }

  private async measureAudits(): Promise<void> {
    if (!this.visible || !vscode.workspace.isTrusted) return;
    for (const { cockpit } of this.all) {
      // An earlier "Audited" must not outlive a failure to measure.
      const audit = await this.auditOf(cockpit).catch((error) => void this.hub.log.warn(messageOf(error)));
      const live = this.all.find((each) => each.cockpit.root === cockpit.root);
      if (!live || JSON.stringify(audit) === JSON.stringify(live.audit)) continue;
      live.audit = audit;
      this.changed.fire();
    }
  }

  private async auditOf(cockpit: Cockpit): Promise<LiveCockpit['audit']> {
    const project = this.hub.workspace.add(nearestWorkingTree(cockpit.root, cockpit.root));
    // While an agent writes, the work is half done, and each of its edits would cost a snapshot.
    if (!project.git || !cockpit.state.sound || currentWriter(project.store)) return undefined;
    const { run, ...state } = await auditState(project, sessionOf(project.root, cockpit));
    return { ...state, run: run && { root: project.root, runId: run.id } };
  }
}

function concerns({ cockpit }: LiveCockpit, path: string): boolean {
  const file = pathInside(cockpit.root, path);
  const folders = [...stateFolders(cockpit), cockpit.state.migrationsDir ?? 'drizzle'];
  if (['CLAUDE.md', 'AGENTS.md'].includes(basename(path))) return true;
  return (
    file !== undefined && (isUnder(folders, file) || folders.some((folder) => `${folder}/`.startsWith(`${file}/`)))
  );
}
