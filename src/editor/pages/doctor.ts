import * as vscode from 'vscode';
import { backendName } from '../../backends/names';
import type { Origin } from '../../jobs/setup/context';
import type { Document } from '../../model/document';
import { type Diagnosis, diagnose, withTrials } from '../../tools/doctor';
import { diagnosisDocument } from '../../tools/doctor-page';
import { bugReport } from '../../tools/doctor-report';
import { documentMarkdown } from '../../tools/document-markdown';
import { pickSeveral } from '../shell/ask';

/** A button at the top of a page. */
export interface PageAction {
  label: string;
  run(): Promise<void>;
}

const location = vscode.ProgressLocation.Notification;

export async function openDoctor(
  origin: Origin,
  show: (document: Document, actions: PageAction[]) => void,
): Promise<void> {
  const examined = await vscode.window.withProgress({ location, title: 'Asking each agent CLI about itself' }, () =>
    diagnose(origin),
  );
  const draw = (diagnosis: Diagnosis) => {
    const trial = { label: 'Try a backend…', run: async () => draw(await tried(origin, examined)) };
    const report = { label: 'Copy a report for a bug', run: () => copyReport(origin, diagnosis) };
    show(diagnosisDocument(diagnosis), diagnosis.backends.some(({ path }) => path) ? [trial, report] : [report]);
  };
  draw(examined);
}

async function tried(origin: Origin, diagnosis: Diagnosis): Promise<Diagnosis> {
  const chosen = await pickSeveral(
    'Which backends should do a trial run?',
    'Each reviews one line in a scratch repository. That calls its model, and sends none of your code.',
    diagnosis.backends
      .filter(({ path }) => path)
      .map(({ id, name, description }) => ({ label: name, description, value: id })),
  );
  return vscode.window.withProgress({ location, title: 'Trial run', cancellable: true }, (progress, token) => {
    const stop = new AbortController();
    token.onCancellationRequested(() => stop.abort());
    return withTrials(origin, diagnosis, chosen, {
      signal: stop.signal,
      onStart: (id) => progress.report({ message: backendName(id) }),
    });
  });
}

/** It is shown too, so that the user sees what they are about to paste. */
async function copyReport(origin: Origin, diagnosis: Diagnosis): Promise<void> {
  const content = documentMarkdown(await bugReport(origin, diagnosis));
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
  await vscode.env.clipboard.writeText(content);
  void vscode.window.showInformationMessage('The report is on the clipboard. It holds no paths, code or keys.');
}
