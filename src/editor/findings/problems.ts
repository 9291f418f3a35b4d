import * as vscode from 'vscode';
import { backendName } from '../../backends/names';
import { printable } from '../../model/text';
import { isSettled } from '../../verdict/recommend';
import type { Placed } from './placed';

const { Error: ERROR, Warning, Information } = vscode.DiagnosticSeverity;
const SEVERITY = { high: ERROR, medium: Warning, low: Information };

/** The findings that still stand, in Problems. */
export function showProblems(collection: vscode.DiagnosticCollection, placed: Placed[]): void {
  const entries = placed
    .filter(({ finding }) => !isSettled(finding))
    .map(({ run, finding, uri, range }): [vscode.Uri, vscode.Diagnostic[]] => {
      const stale = run.staleFiles.includes(finding.file ?? '') ? ' (the file has changed since this review)' : '';
      const diagnostic = new vscode.Diagnostic(
        range,
        printable(`${finding.title}${stale}`),
        SEVERITY[finding.severity],
      );
      diagnostic.source = `Cockpit: ${finding.raisedBy.map(backendName).join(', ')}`;
      diagnostic.code = finding.rule;
      return [uri, [diagnostic]];
    });
  collection.clear();
  collection.set(entries);
}
