import { statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { shellQuote } from '../../files/launcher';
import { pathInside } from '../../files/paths';
import { readText } from '../../files/read';
import { fillTemplate } from '../../files/shipped';
import { git } from '../../git/git';
import { CockpitError } from '../../model/errors';
import { oneLine } from '../../model/text';
import type { CockpitLocation } from '../base/model';
import { repositoryOf } from '../git/queries';
import { changeFile, createFile, type Edit, isTaken } from './edit';
import { spliceLines } from './splice';

const KEPT = 'pre-push.before-cockpit';
const SHELL_SCRIPT = /^#![^\n]{0,80}\b(?:ba|da|z|k)?sh\b/;

/** A pre-push hook that checks each pushed commit. An existing hook keeps running, after the check. */
export async function hookEdit({ root: project, folder }: CockpitLocation): Promise<Edit> {
  const repository = await repositoryOf(project);
  if ('absent' in repository) throw new CockpitError('no-git', `The hook cannot be installed: ${repository.absent}.`);
  // With hooks left on, git answers with the folder that core.hooksPath names.
  const answer = await git(project, ['rev-parse', '--show-toplevel', '--git-path', 'hooks'], { hooks: true });
  const [top = '', hooksPath = ''] = answer.split('\n');
  const configured = resolve(project, hooksPath);
  // Husky generates "_" at each install, and runs the scripts beside it with sh.
  const husky = basename(configured) === '_' && ['h', 'husky.sh'].some((name) => isTaken(configured, name));
  const hooks = husky ? dirname(configured) : configured;
  const root = pathInside(top, hooks) === undefined ? hooks : top;
  const at = (name: string) => relative(root, join(hooks, name)).replaceAll('\\', '/');

  const name = oneLine(repository.prefix + folder);
  const values = {
    name,
    project: shellQuote(`./${repository.prefix}`),
    folder: shellQuote(repository.prefix + folder),
  };
  const block = fillTemplate('cockpit/pre-push.sh', values).trimEnd();
  if (relative(top, hooks).split(/[\\/]/).includes('node_modules')) {
    throw new CockpitError(
      'refused',
      `Git's hooks are in ${hooks}, which the next install erases. Add this to the pre-push script of the tool that manages them:\n\n${block}`,
    );
  }
  const existing = readText(join(hooks, 'pre-push'));
  const mode = statSync(join(hooks, 'pre-push'), { throwIfNoEntry: false })?.mode ?? 0;
  const active = husky || process.platform === 'win32' || (mode & 0o100) !== 0;
  const marked = existing?.text.includes(block.slice(0, block.indexOf('\n') + 1));
  const title = 'Install the pre-push hook';
  if (marked && active) return { title, root, files: [] };
  if (existing && marked)
    return {
      title,
      root,
      files: [
        { file: at('pre-push'), before: existing.text, after: existing.text, encoding: existing.encoding, mode: 0o755 },
      ],
    };
  if (existing && husky && !existing.text.startsWith('#!')) {
    return { title, root, files: changeFile(root, at('pre-push'), (text) => spliceLines(text, 0, 0, [block])) };
  }
  if (existing && active && SHELL_SCRIPT.test(existing.text)) {
    return { title, root, files: changeFile(root, at('pre-push'), (text) => spliceLines(text, 1, 0, [block])) };
  }
  // A hook in another language, or one that is switched off, moves aside and keeps its mode.
  const kept = existing ? [{ ...createFile(root, at(KEPT), existing.text), encoding: existing.encoding, mode }] : [];
  const chain = existing ? `\nkept="$(dirname "$0")/${KEPT}"\n[ ! -x "$kept" ] || exec "$kept" "$@"\n` : '';
  const hook = changeFile(root, at('pre-push'), () => `#!/bin/sh\n${block}\n${chain}`);
  return { title, root, files: [...kept, ...hook.map((change) => ({ ...change, mode: 0o755 }))] };
}
