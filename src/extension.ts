import { join } from 'node:path';
import type { ExtensionContext } from 'vscode';
import type * as Editor from './editor/register';
import { loadCompiled } from './files/compiled';
import { shippedPath } from './files/shipped';

export function activate(context: ExtensionContext): void {
  const editor = loadCompiled<typeof Editor>(
    shippedPath('dist', 'editor.js'),
    join(context.globalStorageUri.fsPath, 'editor.compiled'),
  );
  editor.exports.registerEverything(context);
  editor.keep();
}
