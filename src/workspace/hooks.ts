// The hooks that git would run for a commit in the user's checkout, as lines for git's own shell.

import { join, resolve } from 'node:path';
import { isProgram } from '../files/programs';
import { git, tryGit } from '../git/git';
import { lastSetting, settingsIn } from './git-settings';
import type { Clone } from './workspace';

export const MESSAGE_FILE = '.git/COMMIT_EDITMSG';

/** With their arguments. Not `post-commit`, which checks nothing and may push. */
const EVENTS = { 'pre-commit': '', 'prepare-commit-msg': `${MESSAGE_FILE} message`, 'commit-msg': MESSAGE_FILE };

export interface Hook {
  event: string;
  line: string;
}

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

export async function commitHooks({ checkout, project }: Clone): Promise<Hook[]> {
  const [named, settings] = await Promise.all([
    git(checkout, ['rev-parse', '--git-path', 'hooks'], { hooks: true }),
    settingsIn(project),
  ]);
  const folder = named.trim();
  const hasOwn = settings.some(([key]) => /^hook\..+\.command$/.test(key));
  const hooks: Hook[] = [];
  for (const [event, args] of Object.entries(EVENTS)) {
    // Git 2.54 also takes hooks from its settings. An older git lists none, and would run none.
    const listed = hasOwn ? await tryGit(project, ['hook', 'list', event], { hooks: true }) : undefined;
    for (const name of listed?.split('\n') ?? []) {
      const command = lastSetting(settings, `hook.${name}.command`);
      if (command) hooks.push({ event, line: `sh -c ${quoted(`${command} "$@"`)} hook ${args}` });
    }
    if (isProgram(resolve(checkout, folder, event)))
      hooks.push({
        event,
        line: `${quoted(
          join(folder, event)
            .replaceAll('\\', '/')
            .replace(/^[^/]*$/, './$&'),
        )} ${args}`,
      });
  }
  return hooks;
}
