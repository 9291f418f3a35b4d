import * as vscode from 'vscode';
import { chooseJudge, judgeWithModel, prepareJudge } from '../../jobs/judge';
import { JUDGE } from '../../jobs/setup/choose-judge';
import { CockpitError, messageOf } from '../../model/errors';
import { kindOf } from '../../model/roles';
import { someOf } from '../../model/text';
import { loadConfig } from '../../routing/config';
import type { Project } from '../../runs/project';
import { nextActions } from '../../verdict/show/next-actions';
import type { Hub } from '../shell/hub';
import { launch } from '../shell/launch';
import { agreedModel, editorModels, pickModel } from '../shell/models';
import { plain } from '../shell/plain';
import { ANY_RUN, offering, type RunRef, runFor } from '../shell/refs';
import { everyRun } from '../shell/run-index';

export async function judge(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run } = await runFor(hub, ref, offering('judge', 'with findings to judge'));
  const context = await hub.context(project.root);
  const models = (await editorModels()).map(({ name }) => name);
  const choice = await chooseJudge(context, run.id, someOf(models) || undefined);
  if (choice === JUDGE.editor) await judgeInEditor(project, run.id, await pickModel(hub.extension));
  else await launch(hub, context, await prepareJudge(context, run.id, choice));
}

/** The runner cannot reach the editor's model, so the window that started a review judges it when it ends. */
export async function judgeIfWanted(hub: Hub, ref: RunRef | undefined): Promise<void> {
  const { project, run } = await runFor(hub, ref, ANY_RUN);
  const reviews = everyRun([run]).filter(
    (each) => kindOf(each.role) === 'review' && nextActions(each).includes('judge'),
  );
  // One reviewer of a group is judged through the group's merged findings.
  const unjudged = reviews.filter((each) => !reviews.some(({ children }) => children.includes(each)));
  if (unjudged.length === 0 || (await loadConfig(project.env)).settings.judge !== JUDGE.editor) return;
  const agreed = await agreedModel(hub.extension);
  if (!agreed && !(await vscode.window.showInformationMessage('The review has findings to judge.', 'Pick a model…')))
    return;
  const model = agreed ?? (await pickModel(hub.extension));
  for (const { id } of unjudged) await judgeInEditor(project, id, model);
}

function judgeInEditor(project: Project, runId: string, model: vscode.LanguageModelChat): Thenable<void> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: plain(`${model.name} is judging the findings`),
    cancellable: true,
  };
  return vscode.window.withProgress(options, (_, token) =>
    judgeWithModel(project, runId, model.name, async (prompt) => {
      let answer = '';
      try {
        const justification = 'To judge the findings of a review.';
        const response = await model.sendRequest(
          [vscode.LanguageModelChatMessage.User(prompt)],
          { justification },
          token,
        );
        for await (const part of response.text) answer += part;
      } catch (error) {
        if (!token.isCancellationRequested)
          throw new CockpitError(
            'refused',
            `${model.name} did not judge the findings: ${messageOf(error)} Try again, or pick another judge.`,
          );
      }
      if (token.isCancellationRequested) throw new CockpitError('dismissed', 'Cancelled.');
      return answer;
    }),
  );
}
