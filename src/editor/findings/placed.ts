import * as vscode from 'vscode';
import { readText } from '../../files/read';
import type { Run, RunFinding } from '../../model/run';
import type { Project } from '../../runs/project';
import { relocate } from '../../verdict/citations/relocate';
import type { Hub } from '../shell/hub';
import { Refresher } from '../shell/refresher';
import type { RunRef } from '../shell/refs';

/** A finding at the place where its code is now. */
export interface Placed {
  key: string;
  project: Project;
  run: Run;
  finding: RunFinding;
  uri: vscode.Uri;
  range: vscode.Range;
}

export function refTo({ project, run, finding }: Placed): RunRef {
  return { root: project.root, runId: run.id, findingId: finding.id };
}

/** The findings that speak for the code now, following it through edits. It reads text, and starts no process. */
export class PlacedFindings {
  private readonly changed = new vscode.EventEmitter<Placed[]>();
  /** The last line of each finding, for when its own code has been rewritten. */
  private readonly lines = new Map<string, number>();

  readonly onDidChange = this.changed.event;
  all: Placed[] = [];

  constructor(private readonly hub: Hub) {
    const refresher = hub.own(
      new Refresher(
        async () => this.place(),
        (error) => hub.log.error(String(error)),
      ),
    );
    hub.own(hub.runs.onDidChange(() => void refresher.now()));
    hub.own(
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        const affected = this.all.filter(({ uri }) => uri.toString() === document.uri.toString());
        for (const { key } of affected) this.lines.set(key, contentChanges.reduce(shifted, this.lines.get(key) ?? 1));
        if (affected.length > 0) refresher.soon();
      }),
    );
  }

  /** Undefined for a finding with no file of the user's to show it in. `savedAt` is its line in the saved file. */
  locate(
    project: Project,
    run: Run,
    finding: RunFinding,
    texts = new Map<string, string[] | undefined>(),
    savedAt?: number,
  ): Placed | undefined {
    if (run.checkout || finding.file === undefined || finding.location === 'missing-file') return undefined;
    const uri = this.hub.workspace.uriOf(project.root, finding.file);
    if (!texts.has(uri.fsPath)) texts.set(uri.fsPath, linesOf(uri));
    const text = texts.get(uri.fsPath);
    if (!text) return undefined;
    const key = `${project.root} ${run.id} ${finding.id}`;
    const { line: cited = 1, endLine = cited } = finding;
    const known = (openAt(uri)?.isDirty ? undefined : savedAt) ?? this.lines.get(key) ?? cited;
    const line = Math.min(relocate(finding, text, known) ?? known, text.length);
    const last = Math.min(line + Math.max(0, endLine - cited), text.length);
    this.lines.set(key, line);
    const range = new vscode.Range(
      line - 1,
      Math.max(0, text[line - 1]?.search(/\S/) ?? 0),
      last - 1,
      text[last - 1]?.length ?? 0,
    );
    return { key, project, run, finding, uri, range };
  }

  private place(): void {
    const texts = new Map<string, string[] | undefined>();
    this.all = this.hub.workspace.projects.flatMap((project) =>
      this.hub.runs
        .findingsOf(project)
        .flatMap(({ run, finding, line }) => this.locate(project, run, finding, texts, line) ?? []),
    );
    this.changed.fire(this.all);
  }
}

function shifted(line: number, { range, text }: vscode.TextDocumentContentChangeEvent): number {
  const above = range.end.line < line - 1 || (range.end.line === line - 1 && range.end.character === 0);
  return above ? Math.max(1, line + text.split('\n').length - 1 - (range.end.line - range.start.line)) : line;
}

const openAt = (uri: vscode.Uri) =>
  vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());

function linesOf(uri: vscode.Uri): string[] | undefined {
  try {
    return (openAt(uri)?.getText() ?? readText(uri.fsPath)?.text)?.split(/\r?\n/);
  } catch {
    return undefined;
  }
}
