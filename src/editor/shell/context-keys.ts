import * as vscode from 'vscode';

/** The editor lets no extension read a key back. */
const values = new Map<string, boolean | string>();

/** Sets a key by which the manifest shows or hides something. */
export function setKey(name: string, value: boolean | 'some' | 'none'): void {
  values.set(name, value);
  void vscode.commands.executeCommand('setContext', `harnessCockpit.${name}`, value);
}

export function isSet(name: string): boolean {
  return values.get(name) === true || values.get(name) === 'some';
}
