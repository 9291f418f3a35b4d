import * as vscode from 'vscode';
import { readText } from '../../files/read';
import { cancelRun } from '../../jobs/cancel';
import { prepareRetry } from '../../jobs/retry';
import { prepareReviewAgain } from '../../jobs/review-again';
import { backendChoice, installedBackends } from '../../jobs/setup/pick-backend';
import { CockpitError } from '../../model/errors';
import { related } from '../../model/relation';
import { kindOf, titleOf } from '../../model/roles';
import { count } from '../../model/text';
import { attemptOf } from '../../verdict/show/next-actions';
import { type Handlers, VIEWS } from '../shell/commands';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { ANY_RUN, offering, type RunRef, runFor } from '../shell/refs';
import { saveFirst } from '../shell/unsaved';
import { announceRuns } from './palette';
import { RunTerminals } from './terminals';
import { RunsTree } from './tree';
import { Watching } from './watching';

export function registerRuns(hub: Hub): Handlers<'runs'> {
  const terminals = new RunTerminals(hub);
  const watching = new Watching(hub, terminals);
  const view = hub.own(vscode.window.createTreeView(VIEWS.runs, { treeDataProvider: new RunsTree(hub) }));
  hub.own(
    hub.runs.onDidChange(() => {
      const runs = hub.workspace.projects.flatMap((project) => hub.runs.of(project));
      announceRuns(runs);
      const value = runs.filter(({ outcome }) => outcome === 'running').length;
      view.badge = value > 0 ? { value, tooltip: `${count(value, 'run')} under way` } : undefined;
    }),
  );

  if (vscode.workspace.isTrusted) watching.resume();

  return {
    watchRun: async (ref) => {
      const { project, run } = await runFor(hub, ref, ANY_RUN);
      await watching.watch(project, run.id);
    },
    showTerminal: async (ref) => {
      const { project, run } = await runFor(hub, ref, ANY_RUN);
      terminals.show(project, run);
    },
    showOlderRuns: (root) => hub.runs.refresh(hub.workspace.projectAt(root), true),
    cancelRun: async (ref) => {
      const { project, run } = await runFor(hub, ref, {
        what: 'under way',
        fits: ({ outcome, id, job }) => outcome === 'running' && id === job,
      });
      await cancelRun(project, run.id);
    },
    openReport: (ref) => openKept(hub, ref, 'reportPath', 'report'),
    openBrief: (ref) => openKept(hub, ref, 'briefPath', 'brief'),
    resumeRun: (ref) => retry(hub, ref, 'resume'),
    retryRun: (ref) => retry(hub, ref, 'retry'),
    reviewAgain: async (ref) => {
      const { project, run } = await runFor(hub, ref, {
        what: 'to review again',
        fits: ({ role, outcome }) => kindOf(role) === 'review' && outcome === 'reported',
      });
      const context = await hub.context(project.root);
      await saveFirst(hub, project.root, { writes: false });
      await launch(hub, context, await prepareReviewAgain(context, run.id));
    },
  };
}

async function retry(hub: Hub, ref: RunRef | undefined, action: 'resume' | 'retry'): Promise<void> {
  const { project, run } = await runFor(
    hub,
    ref,
    offering(action === 'retry' ? 'send-afresh' : action, `to ${action}`),
  );
  const context = await hub.context(project.root);
  const question = {
    title: 'Send the same brief to…',
    detail: 'The agent starts a new conversation, on the same copy of the code.',
  };
  const attempt = attemptOf(run);
  const others = related(run, 'opinion').filter((each) => each !== attempt);
  const choices = () =>
    installedBackends(context)
      .filter(({ id }) => !others.some(({ backend }) => backend === id))
      .map((each) => backendChoice(context, each, each.id === attempt.backend ? 'the same one' : ''));
  const backend = action === 'retry' ? await context.ask.choose(question, choices()) : undefined;
  if (kindOf(run.role) === 'write') await saveFirst(hub, project.root, { writes: true });
  await launch(hub, context, await prepareRetry(context, run.id, { backend }));
}

async function openKept(
  hub: Hub,
  ref: RunRef | undefined,
  key: 'reportPath' | 'briefPath',
  noun: string,
): Promise<void> {
  const { run } = await runFor(hub, ref, { what: `with a ${noun}`, fits: (each) => each[key] !== undefined });
  const text = run[key] && readText(run[key], Number.POSITIVE_INFINITY)?.text;
  if (!text) throw new CockpitError('not-found', `This run left no ${noun}. "Show run in terminal" shows what it did.`);
  await hub.texts.show(`${titleOf(run.role)} ${noun}.md`, text, { viewColumn: vscode.ViewColumn.One });
}
