import { resolve } from 'node:path';
import * as vscode from 'vscode';
import type { Cockpit } from '../../cockpit/base/model';
import { healthOf } from '../../cockpit/check/check';
import type { CheckFinding } from '../../cockpit/check/finding';
import { applyEdit } from '../../cockpit/edit/edit';
import { repairEdit } from '../../cockpit/edit/repair';
import { followUpsIn } from '../../cockpit/read/memory';
import { CockpitError } from '../../model/errors';
import { oneLine, printable } from '../../model/text';
import type { LiveCockpit } from '../shell/cockpits';
import { commandLink, focusCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { saveBeforeEdit } from './edits';

const SOURCE = 'Cockpit check';
const SETTLED_BY_A_REPAIR = ['PROMPT-001', 'PROMPT-003', 'PROMPT-009', 'PROMPT-010', 'DRIFT-002'];
const SETTLED_BY_A_CLOSE = ['GIT-002', 'WORKTREE-001'];

/** The check's result in Problems, as quick fixes, and in the status bar. */
export function registerHealth(hub: Hub): void {
  const { cockpits } = hub;
  const problems = hub.own(vscode.languages.createDiagnosticCollection('harnessCockpit.check'));
  const item = hub.own(vscode.window.createStatusBarItem('harnessCockpit.health', vscode.StatusBarAlignment.Left));
  item.name = 'Cockpit';
  item.command = focusCommand('cockpit');
  const located = () =>
    cockpits.all.flatMap((live) =>
      live.check.findings.map((finding) => ({
        live,
        finding,
        uri: vscode.Uri.file(resolve(live.cockpit.root, finding.file)),
      })),
    );

  const draw = () => {
    problems.clear();
    problems.set([
      ...located().map(({ uri, finding }): [vscode.Uri, vscode.Diagnostic[]] => [uri, [diagnosticOf(finding)]]),
      ...cockpits.all.map(({ cockpit }) => followUpsOf(cockpit)),
    ]);
    drawStatus(item, cockpits.all);
  };
  hub.own(cockpits.onDidChange(draw));
  hub.own(vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('harnessCockpit') && draw()));

  const quickFixes: vscode.CodeActionProvider = {
    provideCodeActions: (document, range) =>
      located().flatMap(({ live, finding, uri }) => {
        const here =
          uri.fsPath === document.uri.fsPath &&
          finding.line - 1 >= range.start.line &&
          finding.line - 1 <= range.end.line;
        const command = here && remedyOf(live.cockpit.root, finding);
        if (!command) return [];
        const action = new vscode.CodeAction(command.title, vscode.CodeActionKind.QuickFix);
        action.diagnostics = [diagnosticOf(finding)];
        action.isPreferred = finding.repair !== undefined;
        action.command = command;
        return action;
      }),
  };
  hub.own(
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, quickFixes, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
}

/** These have no line of code, so they are shown on their rows until the user ticks or deletes those. */
function followUpsOf(cockpit: Cockpit): [vscode.Uri, vscode.Diagnostic[]] {
  const diagnostics = followUpsIn(cockpit, 'person', 'deferred').map(({ line, text }) => {
    const range = new vscode.Range(line - 1, 0, line - 1, 10_000);
    const diagnostic = new vscode.Diagnostic(range, printable(text), vscode.DiagnosticSeverity.Information);
    return Object.assign(diagnostic, { source: 'Cockpit backlog' });
  });
  return [vscode.Uri.file(resolve(cockpit.root, cockpit.roadmap.file)), diagnostics];
}

function remedyOf(cockpitRoot: string, finding: CheckFinding): vscode.Command | undefined {
  if (finding.repair ? finding.repair.kind === 'sync' : SETTLED_BY_A_REPAIR.includes(finding.rule))
    return commandLink('Repair the cockpit…', 'sync', { cockpitRoot });
  if (finding.repair) return commandLink(plain(finding.repair.title), 'repair', cockpitRoot, keyOf(finding));
  return SETTLED_BY_A_CLOSE.includes(finding.rule)
    ? commandLink('Close session…', 'closeSession', { cockpitRoot })
    : undefined;
}

export async function repair(hub: Hub, cockpitRoot: string, key: string): Promise<void> {
  await saveBeforeEdit(hub, (await hub.cockpits.pick({ cockpitRoot })).cockpit);
  // Saving may have changed what is wrong, so the fix is taken from a fresh check.
  const { cockpit, check } = await hub.cockpits.pick({ cockpitRoot });
  const fix = check.findings.find((finding) => keyOf(finding) === key)?.repair;
  if (!fix)
    throw new CockpitError('refused', 'The cockpit check no longer reports that problem, so nothing was changed.');
  applyEdit(await repairEdit(cockpit, fix));
  await hub.cockpits.pick({ cockpitRoot });
}

function keyOf({ rule, file, message }: CheckFinding): string {
  return [rule, file, message].join('\n');
}

function diagnosticOf({ rule, severity, line, message, fix }: CheckFinding): vscode.Diagnostic {
  const level = severity === 'fail' ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
  const diagnostic = new vscode.Diagnostic(
    new vscode.Range(line - 1, 0, line - 1, 10_000),
    printable(`${message} ${fix}`),
    level,
  );
  diagnostic.source = SOURCE;
  diagnostic.code = rule;
  return diagnostic;
}

/** With several cockpits, the one in the worst health speaks. */
function drawStatus(item: vscode.StatusBarItem, all: LiveCockpit[]): void {
  const rank = ({ check }: LiveCockpit) =>
    !check.ok ? 3 : check.findings.length > 0 ? 2 : check.notRun.length > 0 ? 1 : 0;
  const [worst] = all.toSorted((a, b) => rank(b) - rank(a));
  if (!worst || vscode.workspace.getConfiguration('harnessCockpit').get('statusBar') === false) {
    item.hide();
    return;
  }
  const { nextPhase, nextPrompt, currentPhase, sound } = worst.cockpit.state;
  const isIdle = sound && !nextPhase?.text && !nextPrompt?.text;
  const phase = isIdle ? 'no next slice' : plain(oneLine((nextPhase ?? currentPhase)?.text ?? 'no phase', 30));
  item.text = `$(${['dashboard', 'question', 'warning', 'error'][rank(worst)]}) Cockpit: ${phase}`;
  item.tooltip = all
    .map(
      ({ cockpit: { name, state }, check }) =>
        `${name}: phase ${state.currentPhase?.text ?? 'none'}, next ${state.nextPhase?.text ?? 'none'}. Check: ${healthOf(check)}.`,
    )
    .join('\n');
  item.accessibilityInformation = { label: `Cockpit. ${item.tooltip}` };
  item.backgroundColor = worst.check.ok ? undefined : new vscode.ThemeColor('statusBarItem.errorBackground');
  item.show();
}
