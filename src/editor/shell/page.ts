import * as vscode from 'vscode';
import { shippedPath } from '../../files/shipped';
import { type Html, html } from './html';

/** `folders` hold the pictures that we took. */
export function pageOptions(...folders: string[]): vscode.WebviewOptions & vscode.WebviewPanelOptions {
  const localResourceRoots = [shippedPath('media'), ...folders].map((folder) => vscode.Uri.file(folder));
  return { enableScripts: true, enableFindWidget: true, localResourceRoots };
}

/** A whole page. Its policy allows our one style sheet, our one script and our own pictures: no inline code, no network. */
export function pageHtml(webview: vscode.Webview, title: string, body: Html): string {
  const media = (name: string) => webview.asWebviewUri(vscode.Uri.file(shippedPath('media', name))).toString();
  return html`<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src ${webview.cspSource}; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${media('page.css')}">
<title>${title}</title>
</head>
<body>${body}<script src="${media('page.js')}"></script></body>
</html>`.markup;
}
