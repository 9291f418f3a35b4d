import { allowPaths, pathsToAllow } from '../../jobs/allow';
import { CockpitError } from '../../model/errors';
import { pickSeveral } from '../shell/ask';
import { runCommand } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { plain } from '../shell/plain';
import { offering, type RunRef, runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';

const WHY = { outside: 'outside the stated paths', guarded: "the cockpit's state, agent settings, CI or a hook" };

export async function acceptPaths(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run } = await runFor(hub, ref, offering('allow', 'with paths to accept'));
  const context = await hub.context(project.root);
  const waiting = await pathsToAllow(context, run.id);
  if (waiting.length === 0) throw new CockpitError('refused', 'None of its changes waits to be accepted.');
  const paths = await pickSeveral(
    'Accept these changes as part of the work?',
    'The checks that they held back then run',
    waiting.map(({ path, kind }) => ({
      value: path,
      label: plain(path),
      description: kind === 'guarded' ? WHY.guarded : WHY.outside,
      picked: kind !== 'guarded' || waiting.length === 1,
    })),
  );
  await saveFirst(hub, project.root, { writes: false });
  const review = await allowPaths(context, run.id, paths);
  await runCommand(review ? 'watchRun' : 'showVerdict', { root: project.root, runId: review ?? run.id });
}
