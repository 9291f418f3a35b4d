import type { ExtensionContext } from 'vscode';
import { registerChatTools } from './chat/register';
import { registerCockpit } from './cockpit/register';
import { registerFindings } from './findings/register';
import { registerPages } from './pages/register';
import { registerReview } from './review/register';
import { registerRuns } from './runs/register';
import { Hub } from './shell/hub';
import { registerShell } from './shell/register';
import { registerSlice } from './slice/register';
import { registerVerdict } from './verdict/register';

export function registerEverything(context: ExtensionContext): void {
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
