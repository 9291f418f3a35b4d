import * as vscode from 'vscode';
import { labelsOf, NAMED_ROLES, prepareRole, roleNamed } from '../../jobs/role';
import type { Context } from '../../jobs/setup/context';
import { ROLES, type Role } from '../../model/roles';
import type { Target } from '../../model/subject';
import { answered, pickOne } from '../shell/ask';
import { commandLink } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { pickOptions } from '../shell/options';
import { plain } from '../shell/plain';
import { saveFirst } from '../shell/unsaved';
import { pickTarget } from './pick-target';

const KINDS = { review: 'reads, and gives a verdict', answer: 'reads, and answers', write: 'writes in the project' };

export async function runRole(hub: Hub): Promise<void> {
  const context = await hub.context(await hub.workspace.pickFolder());
  const name = await pickOne('Run a role', 'What should the agent do?', [
    ...NAMED_ROLES.map((role) => ({
      label: ROLES[role].title,
      description: `${role}: ${KINDS[ROLES[role].kind]}`,
      value: role,
    })),
    ...labelsOf(context.config).map((label) => ({
      label: plain(label),
      description: 'your own label in config.toml',
      value: label,
    })),
  ]);
  const named = roleNamed(name, context.config);
  const { kind, title } = ROLES[named.role];
  const { slice, question, target, images } = await subjectOf(hub, context, named.role);
  const { editBrief, ...options } = await pickOptions(context, title, named, { question });
  await saveFirst(hub, context.root, { writes: kind === 'write' });
  await launch(hub, context, await prepareRole(context, name, { ...options, slice, target, images }), { editBrief });
}

async function subjectOf(
  hub: Hub,
  context: Context,
  role: Role,
): Promise<{ slice?: string; question?: string; target?: Target; images?: string[] }> {
  const typed = (title: string) => context.ask.text({ title });
  if (ROLES[role].kind === 'write') return { slice: await typed(`${ROLES[role].title}: what is the task?`) };
  if (ROLES[role].kind === 'answer')
    return { question: await typed(role === 'unstuck' ? 'What goes wrong?' : 'What should be found out?') };
  if (role === 'audit') return {};
  return role === 'code-review-visual'
    ? { images: await pickScreenshots(context) }
    : { target: await pickTarget(hub, context, ROLES[role].title) };
}

async function pickScreenshots({ cwd }: Context): Promise<string[]> {
  const wanted = await pickOne('Visual review', 'How does the agent get to see the screens?', [
    { label: '$(file-media) From screenshots…', value: true },
    {
      label: '$(browser) In a browser of its own',
      description: 'needs permissions = "auto" in config.toml',
      value: false,
    },
  ]);
  if (!wanted) return [];
  const filters = { Screenshots: ['png', 'jpg', 'jpeg', 'gif', 'webp'] };
  return answered(
    await vscode.window.showOpenDialog({ canSelectMany: true, filters, defaultUri: vscode.Uri.file(cwd) }),
  ).map(({ fsPath }) => fsPath);
}

/** Offers Unstuck on an error that the editor shows. */
export const unstuckActions: vscode.CodeActionProvider = {
  provideCodeActions(document, _range, { diagnostics }) {
    const error = diagnostics.find(
      ({ severity, source }) => severity === vscode.DiagnosticSeverity.Error && !source?.startsWith('Cockpit'),
    );
    if (!error || !vscode.workspace.isTrusted) return [];
    const action = new vscode.CodeAction('Ask another agent why (Unstuck)', vscode.CodeActionKind.QuickFix);
    action.command = commandLink(action.title, 'unstuck', document.uri, error);
    return [action];
  },
};

export async function unstuck(hub: Hub, uri?: vscode.Uri, diagnostic?: vscode.Diagnostic): Promise<void> {
  const file = uri && hub.workspace.fileOf(uri);
  if (!file || !diagnostic) return runRole(hub);
  const context = await hub.context(file.project.root);
  const { range, message, source = 'The editor' } = diagnostic;
  const lines = { start: range.start.line + 1, end: range.end.line + 1 };
  const question = `${source} reports this at ${file.path}:${lines.start}: ${message}`;
  const { editBrief, ...options } = await pickOptions(context, 'Unstuck', { role: 'unstuck' }, { question });
  await saveFirst(hub, context.root, { writes: false });
  const job = await prepareRole(context, 'unstuck', {
    ...options,
    target: { kind: 'files', paths: [file.path], lines },
  });
  await launch(hub, context, job, { editBrief });
}
