import * as vscode from 'vscode';
import { findCockpit } from '../../cockpit/find';
import { readStatus, statusText } from '../../cockpit/status';
import { fillTemplate } from '../../files/shipped';
import { followRun } from '../../history/follow';
import { readRun } from '../../history/read-run';
import { cancelRun } from '../../jobs/cancel';
import { prepareReview } from '../../jobs/review';
import { adviceFor, CockpitError } from '../../model/errors';
import type { Target } from '../../model/subject';
import { listOf, stringOf } from '../../model/unknown';
import { verdictMarkdown } from '../../verdict/show/markdown';
import { literal } from '../../verdict/show/markdown-parts';
import { verdictView } from '../../verdict/show/view';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';

interface Input {
  target?: unknown;
  paths?: unknown;
  question?: unknown;
  tried?: unknown;
}

const TARGETS = ['uncommitted', 'staged', 'branch', 'files', 'question'] as const;

/** Gives the editor's chat the cockpit's status, and a second opinion once the user has confirmed it. */
export function registerChatTools(hub: Hub): void {
  // A fork of the editor may lack the API.
  if (typeof vscode.lm?.registerTool !== 'function') return;
  hub.own(vscode.lm.registerTool('harnessCockpit_status', { invoke: () => answer(() => status(hub)) }));
  hub.own(
    vscode.lm.registerTool<Input>('harnessCockpit_secondOpinion', {
      prepareInvocation: ({ input }) => ({
        invocationMessage: 'Waiting for a second opinion',
        confirmationMessages: {
          title: 'Get a second opinion?',
          message: new vscode.MarkdownString(
            literal(
              `Another vendor's agent will read this project, which costs tokens. It is asked about: ${describe(input)}`,
            ),
          ),
        },
      }),
      invoke: ({ input }, token) => answer(() => secondOpinion(hub, input, token)),
    }),
  );
}

async function status(hub: Hub): Promise<string> {
  const locations = hub.workspace.folders.flatMap((folder) => findCockpit(folder) ?? []);
  const found = await Promise.all(
    locations.map((location) => readStatus(location, { trusted: vscode.workspace.isTrusted })),
  );
  return (
    found.map((each) => statusText(each.status)).join('\n\n') ||
    'This workspace has no cockpit. The user can make one with "Harness Cockpit: Create a cockpit".'
  );
}

async function secondOpinion(hub: Hub, input: Input, token: vscode.CancellationToken): Promise<string> {
  const context = await hub.context(await hub.workspace.pickFolder());
  const job = await prepareReview(context, {
    target: targetOf(input),
    question: stringOf(input.question),
    tried: stringOf(input.tried),
  });
  const id = await launch(hub, context, job);
  const cancelling = token.onCancellationRequested(() => hub.guard(() => cancelRun(context, id)));
  await followRun(context, id).finally(() => cancelling.dispose());
  const view = verdictView(await readRun(context, id));
  const duty = view.actions.includes('judge') ? fillTemplate('caller-judges.md', { id }) : '';
  return `${verdictMarkdown(view)}\n\n${duty}`.trim();
}

function targetOf({ target, paths }: Input): Target {
  const kind = TARGETS.find((each) => each === (target ?? 'uncommitted'));
  const named = listOf(paths).map(String);
  if (!kind) throw new CockpitError('usage', `The target must be one of ${TARGETS.join(', ')}.`);
  if (kind === 'files') return { kind, paths: named };
  return kind === 'question' ? { kind } : { kind, paths: named.length > 0 ? named : undefined };
}

function describe(input: Input): string {
  return [stringOf(input.target) ?? 'uncommitted', ...listOf(input.paths).map(String), stringOf(input.question)]
    .filter(Boolean)
    .join(', ');
}

/** The model is told why, so that it can tell the user. */
async function answer(work: () => Promise<string>): Promise<vscode.LanguageModelToolResult> {
  const text = await work().catch((error: unknown) => {
    if (error instanceof CockpitError) return `No result (${error.code}): ${adviceFor(error, 'editor')}`;
    throw error;
  });
  return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
}
