import * as vscode from 'vscode';
import { CockpitError } from '../../model/errors';
import { pickOne } from './ask';
import { plain } from './plain';

const CHOSEN = 'judgeModel';

/** Some forks of the editor have no such API, or one that throws. */
export async function editorModels(): Promise<vscode.LanguageModelChat[]> {
  try {
    return await vscode.lm.selectChatModels();
  } catch {
    return [];
  }
}

const keyOf = ({ vendor, id }: vscode.LanguageModelChat) => `${vendor}/${id}`;

/** The model that the user picked last, if they have let us use it without being asked again. */
export async function agreedModel(extension: vscode.ExtensionContext): Promise<vscode.LanguageModelChat | undefined> {
  const chosen = extension.globalState.get(CHOSEN);
  const model = chosen ? (await editorModels()).find((each) => keyOf(each) === chosen) : undefined;
  return model && extension.languageModelAccessInformation.canSendRequest(model) ? model : undefined;
}

/** The cited code goes to the model's vendor, so the user says which. */
export async function pickModel(extension: vscode.ExtensionContext): Promise<vscode.LanguageModelChat> {
  const chosen = extension.globalState.get(CHOSEN);
  const rows = (await editorModels())
    .toSorted((a, b) => Number(keyOf(b) === chosen) - Number(keyOf(a) === chosen))
    .map((value) => ({ value, label: plain(value.name), description: plain(value.vendor) }));
  if (rows.length === 0)
    throw new CockpitError(
      'config',
      'The editor has no language model to judge with. Sign in to one, or change judge in config.toml.',
    );
  const model = await pickOne('Which model should judge?', 'It is sent the findings and the code around them', rows);
  await extension.globalState.update(CHOSEN, keyOf(model));
  return model;
}
