// The repository's commit hooks run what a writer may have changed, so they are confined as the gates are.

import { copyFileSync, cpSync, existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathInside, realPath } from '../../files/paths';
import { isProgram } from '../../files/programs';
import { readText } from '../../files/read';
import { makePrivateFolder, writeAtomic } from '../../files/write';
import { git } from '../../git/git';
import { gitFolderOf } from '../../git/git-folder';
import { commonFolderOf, reattach } from '../../git/worktrees';
import type { GateResult } from '../../model/record';
import { oneLine } from '../../model/text';
import { failingLines } from '../../runs/gate-output';
import { findSandbox } from '../../sandbox/find';
import type { Room } from '../../sandbox/room';
import { runCommand } from '../agent/shell-command';
import type { Bench } from './bench';

/** Not `post-commit`, which checks nothing and may push. */
const HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg'] as const;
const LINES_SHOWN = 16;

export interface Hooks {
  folder: string;
  names: (typeof HOOKS)[number][];
}

export async function hooksIn({ checkout }: Room): Promise<Hooks> {
  const folder = resolve(checkout, (await git(checkout, ['rev-parse', '--git-path', 'hooks'], { hooks: true })).trim());
  return { folder, names: HOOKS.filter((name) => isProgram(join(folder, name))) };
}

/** Runs the hooks, and once more if they have mended the files, or want a message that names its type. */
export async function approved(
  bench: Bench,
  id: string,
  hooks: Hooks,
  commit: { head: string; message: string },
  restage: () => Promise<unknown>,
): ReturnType<typeof runHooks> {
  if (hooks.names.length === 0) return { message: commit.message };
  const tree = () => git(bench.place.root, ['write-tree']);
  let { message } = commit;
  for (let mended = false; ; ) {
    const before = await tree();
    const result = await runHooks(bench, id, hooks, { ...commit, message });
    await restage();
    if (result.refused?.command === 'commit-msg' && !/^\w+(?:\(.*\))?: /.test(message))
      message = oneLine(`feat: ${message.charAt(0).toLowerCase()}${message.slice(1)}`, 72);
    else if (result.refused && !mended && before !== (await tree())) mended = true;
    else return result;
  }
}

/**
 * Runs the hooks on what is staged. Hooks stage and stash, so they are given a git folder that is thrown away. Of what
 * they do, only their changes to the files and to the message count. `refused` is the one that did not pass.
 */
async function runHooks(
  { room, place, shop }: Bench,
  id: string,
  hooks: Hooks,
  { head, message }: { head: string; message: string },
): Promise<{ message: string; refused?: GateResult }> {
  const folder = join(room.own, 'hooks-git');
  const messageFile = join(folder, 'COMMIT_EDITMSG');
  try {
    const scripts = await throwawayGitFolder(room, folder, head, hooks, findSandbox(place.env).kind === 'bubblewrap');
    writeAtomic(messageFile, `${message}\n`);
    for (const name of hooks.names) {
      place.log.step(id, `Hook: ${name}`);
      // The paths go as variables, through git's own shell, so that they are quoted alike on every system.
      const env = {
        ...place.env,
        COCKPIT_GIT: folder,
        COCKPIT_HOOK: `${scripts}/${name}`,
        COCKPIT_MESSAGE: messageFile,
      };
      const variable = process.platform === 'win32' ? '%COCKPIT_GIT%' : '$COCKPIT_GIT';
      const ran = await runCommand({ ...place, env }, id, {
        line: `git --git-dir="${variable}" --work-tree=. hook-${name}`,
        cwd: room.checkout,
        timeoutSeconds: shop.site.timeoutSeconds,
        logName: `${name}.log`,
        room: { ...room, writable: [folder] },
      });
      reattach(room.project, room.checkout);
      const detail = `the ${name} hook${ran.detail.slice(ran.command.length)}`;
      if (ran.result !== 'passed')
        return { message, refused: { ...ran, command: name, detail, output: failingLines(ran, LINES_SHOWN) } };
    }
    const isPlain = existsSync(messageFile) && pathInside(realPath(folder), realPath(messageFile)) !== undefined;
    return { message: (isPlain && readText(messageFile)?.text.trim()) || message };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Answers with the hooks' folder, as a command in the room finds it. */
async function throwawayGitFolder(room: Room, folder: string, head: string, hooks: Hooks, mounted: boolean) {
  const common = commonFolderOf(room.project);
  rmSync(folder, { recursive: true, force: true });
  makePrivateFolder(join(folder, 'refs'));
  writeAtomic(join(folder, 'HEAD'), `${head}\n`);
  copyFileSync(join(gitFolderOf(room.checkout), 'index'), join(folder, 'index'));
  for (const name of ['shallow', 'info/exclude'].filter((each) => existsSync(join(common, each))))
    cpSync(join(common, name), join(folder, name));
  const hidden = mounted && common === join(room.project, '.git');
  const objects = join(hidden ? join(room.own, 'project-git') : common, 'objects');
  writeAtomic(join(folder, 'objects', 'info', 'alternates'), `${objects}\n`);
  const aliases = ['', ' "$COCKPIT_MESSAGE" message', ' "$COCKPIT_MESSAGE"'].map(
    (args, at) => `hook-${HOOKS[at]} = ${JSON.stringify(`!GIT_INDEX_FILE="$GIT_DIR/index" "$COCKPIT_HOOK"${args}`)}`,
  );
  const settings = readText(join(common, 'config'))?.text ?? '';
  writeAtomic(join(folder, 'config'), [settings, '[core]', 'bare = false', '[alias]', ...aliases, ''].join('\n'));
  if (pathInside(common, realPath(hooks.folder)) === undefined)
    return `${pathInside(room.checkout, hooks.folder)?.replace(/^/, './') ?? hooks.folder}`;
  cpSync(hooks.folder, join(folder, 'hooks'), { recursive: true, dereference: true });
  return join(folder, 'hooks');
}
