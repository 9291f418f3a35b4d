import * as vscode from 'vscode';

/** The first column, unless the code would cover the verdict page there. */
export function codeColumn(): vscode.ViewColumn {
  const shown = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn === vscode.ViewColumn.One)?.activeTab
    ?.input;
  return shown instanceof vscode.TabInputWebview && /harnessCockpit\.(?:verdict|morning)$/.test(shown.viewType)
    ? vscode.ViewColumn.Two
    : vscode.ViewColumn.One;
}
