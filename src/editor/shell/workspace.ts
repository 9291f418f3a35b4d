import { existsSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { BACKENDS } from '../../backends';
import { findCockpit } from '../../cockpit/find';
import { inRealFolder, pathInside, realPath } from '../../files/paths';
import { gitFolderOf, nearestWorkingTree } from '../../git/git-folder';
import type { WorkingTree } from '../../git/repository';
import type { Env } from '../../model/agent';
import { CockpitError } from '../../model/errors';
import { type Project, projectAt } from '../../runs/project';
import { editorAsk } from './ask';
import { nameFolder } from './command-folder';

/** A file as a working tree knows it. */
export interface ProjectFile {
  project: Project;
  path: string;
}

/** The working trees of this window, and news of their files and of git. It starts no process. */
export class Workspace implements vscode.Disposable {
  /** A window that an agent happened to open inherits its markers, but the one who asks here is the user. */
  readonly env: Env = {
    ...process.env,
    ...Object.fromEntries(BACKENDS.flatMap(({ exported }) => exported.map((name) => [name, undefined]))),
  };

  private readonly known = new Map<string, Project>();
  private readonly projectAdded = new vscode.EventEmitter<Project>();
  private readonly fileChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly gitChanged = new vscode.EventEmitter<Project>();
  private readonly owned: vscode.Disposable[] = [this.projectAdded, this.fileChanged, this.gitChanged];

  readonly onDidAddProject = this.projectAdded.event;
  /** A file or folder of the workspace was created, changed on disk or deleted. */
  readonly onDidChangeFile = this.fileChanged.event;
  /** HEAD, the index or the current branch moved. */
  readonly onDidChangeGit = this.gitChanged.event;

  constructor() {
    this.watch('**/*', (uri) => {
      if (uri.path.endsWith('/.git')) this.addFolders();
      else if (!/\/(?:\.git|node_modules)\//.test(uri.path)) this.fileChanged.fire(uri);
    });
    this.owned.push(vscode.workspace.onDidChangeWorkspaceFolders(() => this.addFolders()));
    this.addFolders();
  }

  get projects(): Project[] {
    return [...this.known.values()];
  }

  get folders(): string[] {
    return (vscode.workspace.workspaceFolders ?? [])
      .filter(({ uri }) => uri.scheme === 'file')
      .map(({ uri }) => uri.fsPath);
  }

  add(tree: WorkingTree): Project {
    const existing = this.known.get(tree.root);
    if (existing?.git === tree.git) return existing;
    const project = projectAt(tree, this.env, 'editor');
    this.known.set(project.root, project);
    if (project.git) {
      const folder = vscode.Uri.file(gitFolderOf(project.root));
      this.watch(new vscode.RelativePattern(folder, '{HEAD,index}'), () => this.gitChanged.fire(project));
      this.watch(new vscode.RelativePattern(vscode.Uri.joinPath(folder, 'logs'), 'HEAD'), () =>
        this.gitChanged.fire(project),
      );
    }
    this.projectAdded.fire(project);
    return project;
  }

  projectAt(root: string): Project {
    const project = this.known.get(root);
    if (project) return project;
    throw new CockpitError('not-found', `${root} is not open in this window. Open that folder to see its runs.`);
  }

  /** Undefined for a file outside the workspace: only its folders are trusted. */
  fileOf(uri: vscode.Uri): ProjectFile | undefined {
    const onDisk = vscode.Uri.file(uri.fsPath);
    const folder = ['file', 'git'].includes(uri.scheme) ? vscode.workspace.getWorkspaceFolder(onDisk) : undefined;
    if (!folder) return undefined;
    const project = this.add(nearestWorkingTree(onDisk.fsPath, folder.uri.fsPath));
    const path = pathInside(project.root, this.realPathOf(onDisk));
    return path === undefined ? undefined : { project, path };
  }

  realPathOf({ fsPath }: vscode.Uri): string {
    return this.folders.includes(fsPath) ? realPath(fsPath) : inRealFolder(fsPath);
  }

  /** The address under which the editor knows a project's file, which differs when the folder was opened through a link. */
  uriOf(root: string, path: string): vscode.Uri {
    const real = join(root, path);
    for (const folder of this.folders) {
      const inside = existsSync(folder) ? pathInside(realpathSync.native(folder), real) : undefined;
      if (inside !== undefined) return vscode.Uri.file(join(folder, inside));
    }
    return vscode.Uri.file(real);
  }

  /** The folder to work from for a project's file: that of the cockpit it is under, or else the one that is open. */
  folderFor(root: string, path = '.'): string {
    return findCockpit(join(root, path))?.root ?? this.foldersOf(root, [path])[0] ?? root;
  }

  /** The folders of this window that hold some of a project's paths, or else all that are part of that project. */
  foldersOf(root: string, paths: string[]): string[] {
    const open = this.folders.filter(
      (folder) => existsSync(folder) && this.fileOf(vscode.Uri.file(folder))?.project.root === root,
    );
    const holding = open.filter((folder) =>
      paths.some((path) => pathInside(realPath(folder), join(root, path)) !== undefined),
    );
    return [holding, open].find((each) => each.length > 0) ?? [root];
  }

  /** The folder that a file is in. A repository nested in an open folder counts as a folder of its own. */
  folderOf(uri: vscode.Uri): string | undefined {
    const file = this.fileOf(uri);
    const open = file && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(uri.fsPath))?.uri.fsPath;
    return open && (pathInside(realPath(open), file.project.root) ? file.project.root : open);
  }

  activeFolder(): string | undefined {
    const uri = vscode.window.activeTextEditor?.document.uri;
    return uri && this.folderOf(uri);
  }

  get hasSeveral(): boolean {
    return this.folders.length > 1 || this.known.size > 1;
  }

  /** What tells a folder from the window's others. Undefined when there are none. */
  nameOf(folder: string): string | undefined {
    if (!this.hasSeveral) return undefined;
    const namesakes = this.folders.filter((each) => basename(each) === basename(folder));
    return namesakes.length > 1 ? folder : basename(folder);
  }

  /** The folder that a command is about: the active file's, the only one, or the one that the user picks. */
  async pickFolder(): Promise<string> {
    const folder = this.activeFolder() ?? (await pickAmong(this.folders));
    nameFolder(this.nameOf(folder));
    return folder;
  }

  dispose(): void {
    for (const each of this.owned) each.dispose();
  }

  private addFolders(): void {
    for (const folder of this.folders.filter((each) => existsSync(each))) this.add(nearestWorkingTree(folder, folder));
  }

  private watch(pattern: vscode.GlobPattern, listener: (uri: vscode.Uri) => void): void {
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    this.owned.push(
      watcher,
      watcher.onDidChange(listener),
      watcher.onDidCreate(listener),
      watcher.onDidDelete(listener),
    );
  }
}

/** The only one of some folders, or the one that the user picks. */
export async function pickAmong(folders: string[]): Promise<string> {
  const [first, second] = folders;
  if (!first)
    throw new CockpitError('usage', 'No folder is open. Open your project with File > Open Folder, then try again.');
  if (!second) return first;
  const choices = folders.map((folder) => ({ value: folder, label: basename(folder), detail: folder }));
  return editorAsk.choose({ title: 'In which folder?' }, choices);
}
