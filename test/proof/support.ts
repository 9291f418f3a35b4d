import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { implement, json, ROUTES, reviews, write } from '../jobs/writing/support';
import { done } from '../support/reports.mjs';
import { repository, scratch } from '../support/sandbox';
import { standIn } from '../support/stand-in';

export const SANDBOXES = ['with a sandbox', 'with no sandbox'];

let withoutBubblewrap = '';

/** A user whose writer is claude and whose reviewer is codex. */
export function userOf(scripts, sandbox = SANDBOXES[0]) {
  const user = standIn(scripts);
  user.config(ROUTES);
  if (sandbox === SANDBOXES[0]) return user;
  const [agents, system] = user.env.PATH.split(path.delimiter);
  if (!withoutBubblewrap) {
    withoutBubblewrap = scratch('bin');
    for (const name of fs.readdirSync(system).filter((each) => each !== 'bwrap'))
      fs.symlinkSync(fs.readlinkSync(path.join(system, name)), path.join(withoutBubblewrap, name));
  }
  user.env.PATH = [agents, withoutBubblewrap].join(path.delimiter);
  return user;
}

/** The steps that make these edits. `null` deletes a file. */
export const edits = (files) =>
  Object.entries(files).map(([file, content]) => (content === null ? { sh: `rm ${file}` } : write(file, content)));

/** A reviewer that fails every item that it is asked about. */
export const objects = [...reviews('NO-GO'), { sh: "sed -i 's/: PASS /: FAIL /' '$EXCHANGE/report.md'" }];

/** A writer makes `change` in a new project of the `stack`, and says that it is done. */
export async function slice(stack, change, { start = {}, says = '', reviewer = reviews(), sandbox, args = [] } = {}) {
  const project = repository({ ...stack.files, ...start });
  const user = userOf({ claude: [...edits(change), done(says)], codex: reviewer }, sandbox);
  if (stack.install) sh(user, project, stack.install);
  const run = await implement(user, project, '--gate', stack.gate, ...args);
  return { run, user, project };
}

export const prove = (user, project, ...args) => json(user, project, 'prove', ...args);

export const sh = (user, project, line) =>
  execSync(line, { cwd: project.root, env: user.env, encoding: 'utf8', stdio: 'pipe' });

/** The result of each experiment that a run has. */
export function experiments(run) {
  if (!run.checks) throw new Error(JSON.stringify(run));
  const own = run.checks.filter(({ name }) => ['tests-ran', 'tests-notice', 'old-tests'].includes(name));
  return Object.fromEntries(own.map(({ name, result }) => [name, result]));
}

/** The checklist items that the last reviewer was given. */
export const askedOf = (user) =>
  user
    .launches('codex')
    .at(-1)
    ?.brief.match(/^- C\d+: .*/gm)
    ?.join('\n') ?? '';

/** Every file under a folder, `.git` and ignored ones included, with its mode and content. */
export function contentsOf(root) {
  const entries = fs.readdirSync(root, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(root, entry.name);
    if (entry.isDirectory()) return [[file, 'folder'], ...Object.entries(contentsOf(file))];
    const bytes = entry.isFile() ? fs.readFileSync(file) : fs.readlinkSync(file);
    return [[file, `${fs.lstatSync(file).mode} ${createHash('sha1').update(bytes).digest('hex')}`]];
  });
  return Object.fromEntries(entries);
}
