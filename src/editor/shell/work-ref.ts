import * as vscode from 'vscode';
import type { Context } from '../../jobs/setup/context';
import type { Hub } from './hub';
import { isRunRef, type RunRef } from './refs';

/** What a command about a cockpit or a session is aimed at: a row of the Cockpit view, a file, or a run. */
export type WorkRef = { cockpitRoot: string; uri?: vscode.Uri } | vscode.Uri | RunRef;

export function cockpitRootOf(about: WorkRef | undefined): string | undefined {
  return about && 'cockpitRoot' in about ? about.cockpitRoot : undefined;
}

export function uriOf(about: WorkRef | undefined): vscode.Uri | undefined {
  if (about instanceof vscode.Uri) return about;
  return about && 'uri' in about ? about.uri : undefined;
}

/** The folder that a command about the session's work runs from. */
export async function sessionContext(hub: Hub, about: WorkRef | undefined): Promise<Context> {
  if (isRunRef(about)) {
    const { prompt } = hub.workspace.projectAt(about.root).store.tryRead(about.runId) ?? {};
    return hub.context(hub.workspace.folderFor(about.root, prompt));
  }
  return hub.context(cockpitRootOf(about) ?? (await hub.cockpits.pickFolder(uriOf(about))));
}
