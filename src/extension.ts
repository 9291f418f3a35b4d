import type { ExtensionContext } from 'vscode';
import { registerChatTools } from './editor/chat/register';
import { registerCockpit } from './editor/cockpit/register';
import { registerFindings } from './editor/findings/register';
import { registerPages } from './editor/pages/register';
import { registerReview } from './editor/review/register';
import { registerRuns } from './editor/runs/register';
import { Hub } from './editor/shell/hub';
import { registerShell } from './editor/shell/register';
import { registerSlice } from './editor/slice/register';
import { registerVerdict } from './editor/verdict/register';

export function activate(context: ExtensionContext): void {
  const hub = new Hub(context);
  registerShell(hub);
  registerReview(hub);
  registerRuns(hub);
  registerVerdict(hub);
  registerFindings(hub);
  registerSlice(hub);
  registerCockpit(hub);
  registerPages(hub);
  registerChatTools(hub);
}
