import type { ExtensionContext } from 'vscode';
import { registerChatTools } from './chat/register';
import { registerCockpit } from './cockpit/register';
import { registerFindings } from './findings/register';
import { registerLines } from './lines/register';
import { registerPages } from './pages/register';
import { registerQueue } from './queue/register';
import { registerReview } from './review/register';
import { registerRuns } from './runs/register';
import type { Handlers, Surface } from './shell/commands';
import { Hub } from './shell/hub';
import { registerShell } from './shell/register';
import { registerSlice } from './slice/register';
import { registerVerdict } from './verdict/register';

const SURFACES: { [S in Surface]: (hub: Hub) => Handlers<S> } = {
  shell: registerShell,
  review: registerReview,
  runs: registerRuns,
  verdict: registerVerdict,
  findings: registerFindings,
  lines: registerLines,
  slice: registerSlice,
  queue: registerQueue,
  cockpit: registerCockpit,
  pages: registerPages,
};

export function registerEverything(context: ExtensionContext): void {
  const hub = new Hub(context);
  for (const surface of Object.keys(SURFACES) as Surface[]) hub.serve(surface, SURFACES[surface](hub));
  registerChatTools(hub);
}
