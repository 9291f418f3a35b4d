// Try it: the app as a queue left it. It lives in the process that asked for it, and so ends with that.

import { scriptText } from '../../engine/plan/gate-scripts';
import { requireSeenPreview, withApp } from '../../engine/screens/app';
import { givenTo, installer, lay, leaveWorkspace, takeClone, workspaceOf } from '../../engine/workspace/use';
import { CockpitError } from '../../model/errors';
import type { Preview } from '../../model/screen';
import { LiveLog } from '../../runs/live-log';
import { markOf } from '../../runs/processes';
import { findSandbox } from '../../sandbox/find';
import { openSession } from '../../session/session';
import { linkNeighbours } from '../../workspace/files';
import { queueMeant } from '../landing/queue-meant';
import { openQueue, storedPlan } from '../queue/stored';
import type { Context } from '../setup/context';
import { discardJob } from '../setup/prepare';
import { commandLines, currentProfile } from '../slice/profile';

export interface Trying {
  /** By default the latest queue. */
  run?: string;
  trustGates?: boolean;
  /** Stops the app. */
  signal: AbortSignal;
  say(text: string): void;
  onOutput(text: string): void;
  onReady(url: string): void;
}

/** Settles what is to run, and answers with a function that runs it until it is stopped or ends. */
export async function prepareTry(context: Context, { run, trustGates }: Pick<Trying, 'run' | 'trustGates'>) {
  const record = await openQueue(context, (await queueMeant(context, run)).id);
  const { site, slices } = storedPlan(context, record.id);
  const { tip } = record.queue;
  if (!tip || !record.slices.some(({ workCommit }) => workCommit))
    throw new CockpitError('refused', `No slice of run ${record.id} has shipped, so there is nothing to try.`, {
      next: { action: 'show-run', run: record.id },
    });
  const preview = await previewFor(context, slices[0]?.attempt.gates.preview, trustGates);

  return async ({ signal, say, onOutput, onReady }: Omit<Trying, 'run' | 'trustGates'>): Promise<void> => {
    const id = context.store.reserve();
    const log = Object.assign(new LiveLog(context.store, id), { step: (_: string, text: string) => say(text) });
    const execution = { ...context, id, runner: markOf(process.pid), log, signal };
    const clone = await takeClone(context, execution.runner);
    const workspace = workspaceOf(execution, clone, site, slices[0]?.attempt.task.agent);
    try {
      linkNeighbours(clone);
      const broken = await lay(
        workspace,
        { tree: `${tip}^{tree}`, head: tip },
        givenTo(context.root),
        installer(execution, id, workspace),
      );
      if (broken)
        throw new CockpitError('refused', [`The app did not start: ${broken.detail}`, broken.output].join('\n'));
      requireSeenPreview(workspace, preview);
      const isOffline = !site.network && findSandbox(context.env).kind !== 'none';
      say(`Starting ${preview.command} on ${record.branch}, in a workspace${isOffline ? ' with no network' : ''}.`);
      if (isOffline)
        say('An address that the app prints works only inside the workspace. Open the address that we print below.');
      await withApp(execution, id, { workspace, command: preview.command, onOutput }, async ({ url, ended }) => {
        onReady(url);
        await ended;
      });
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      await leaveWorkspace(execution, workspace);
      discardJob(context, id);
    }
  };
}

/** The profile's if the user has approved it, or else the one that they confirmed with the queue. */
async function previewFor(context: Context, confirmed?: Preview, trustGates?: boolean): Promise<Preview> {
  const session = await openSession(context);
  const { profile, unapproved } = currentProfile(context, session);
  const command = profile.preview;
  const isSeen = command !== undefined && (trustGates || !unapproved.includes(command));
  if (confirmed && !isSeen) return confirmed;
  if (command === undefined)
    throw new CockpitError('usage', 'We do not know how this app starts.', { next: { action: 'name-preview' } });
  const question = {
    title: 'Start the app with this command?',
    detail: commandLines(session, command),
    action: 'Start',
  };
  if (!isSeen && !(await context.ask.confirm({ ...question, explicit: true, topic: 'preview' })))
    throw new CockpitError('dismissed', 'Cancelled.');
  return { command, scripts: scriptText(session.folder, command) };
}
