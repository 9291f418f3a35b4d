import { basename, dirname, resolve } from 'node:path';
import * as vscode from 'vscode';
import { stateFolders } from '../../cockpit/base/names';
import type { LiveCockpit } from './cockpits';

/** The workspace's own watcher misses a cockpit above the open folder, and rules in the home or a parent folder. */
export class OutsideFiles implements vscode.Disposable {
  private readonly watchers = new Map<string, vscode.Disposable>();

  constructor(private readonly onChange: () => void) {}

  follow(cockpits: LiveCockpit[]): void {
    for (const { cockpit, rules } of cockpits) {
      for (const folder of stateFolders(cockpit)) this.watch(resolve(cockpit.root, folder), '**');
      for (const { file } of typeof rules === 'string' ? [] : rules)
        this.watch(dirname(resolve(cockpit.root, file)), basename(file));
    }
  }

  dispose(): void {
    for (const watcher of this.watchers.values()) watcher.dispose();
  }

  private watch(folder: string, glob: string): void {
    const [uri, key] = [vscode.Uri.file(folder), `${folder}/${glob}`];
    if (this.watchers.has(key) || vscode.workspace.getWorkspaceFolder(uri)) return;
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(uri, glob));
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) event(this.onChange);
    this.watchers.set(key, watcher);
  }
}
