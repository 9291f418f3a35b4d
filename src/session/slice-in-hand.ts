import type { Prompt } from '../cockpit/base/model';
import { isStarter, nextUp } from '../cockpit/base/queue';
import { readPromptText } from '../cockpit/read/prompt-body';
import type { Project } from '../runs/project';
import { everyRecord, sessionAttempts } from './attempts';
import type { Session } from './session';

/** The prompts that this session's writers built, the latest first. Work done by hand is taken for the head of the queue. */
export function slicesInHand(project: Pick<Project, 'store'>, session: Session): (Prompt & { text: string })[] {
  const { cockpit, inTree } = session;
  if (!cockpit) return [];
  const attempts = sessionAttempts(everyRecord(project), session).filter(({ undone, mends }) => !undone && !mends);
  const built = [...new Set(attempts.map(({ prompt }) => prompt))].flatMap(
    (path) => cockpit.prompts.find(({ file }) => inTree(file) === path) ?? [],
  );
  // A new cockpit's first prompt forbids any change to the code.
  const next = [nextUp(cockpit) ?? []].flat().filter((prompt) => !isStarter(prompt));
  const slices = built.length > 0 ? built : next;
  return slices.map((prompt) => ({ ...prompt, text: readPromptText(cockpit.root, prompt.file) }));
}
