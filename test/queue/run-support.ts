import { applyEdit } from '../../src/cockpit/edit/edit';
import { parsePlan, planEdit } from '../../src/cockpit/edit/planned-slices';
import { RunStore } from '../../src/runs/store';
import { keptFor } from '../../src/workspace/pool';
import { withCockpit } from '../cockpit/project';
import { json, ROUTES, reviews, write } from '../jobs/writing/support';
import { done } from '../support/reports.mjs';
import { repository } from '../support/sandbox';
import { standIn } from '../support/stand-in';

/** It fails on a file that says so, and on two that must not meet. No experiment takes it for a test gate. */
export const GATE = 'sh lint.sh';
const LINT = '! grep -rq BROKEN src && ! { grep -rq OIL src && grep -rq WATER src; }\n';

export const goalOf = (name) => `Build the ${name} part.`;
export const builds = (name, content = `${name}\n`, file = `src/${name}.js`) => [write(file, content), done()];
export const asks = [{ report: 'VERDICT: BLOCKED, which currency?\n\nUNVERIFIED\nall\n' }];
export const byName = (scripts, otherwise = []) => [
  { byBrief: Object.fromEntries(Object.entries(scripts).map(([name, each]) => [goalOf(name), each])) },
  ...otherwise,
];

export async function plan(project, needs, goal = '') {
  const text = Object.entries(needs).map(
    ([name, others]) =>
      `# ${name}\n\n- depends_on: ${others.join(', ') || 'none'}\n\n## Goal\n\n${goalOf(name)}\n\n## Must have\n\n- It works.\n\n## Do not\n\n- Hurry.\n\n## Verify\n\n- It reads well.\n`,
  );
  applyEdit(await planEdit(await project.model(), parsePlan([goal && `Goal: ${goal}\n`, ...text].join('\n')), 'plan'));
}

/**
 * A project whose queue holds `needs`, as { name: [the names that it needs] }, uncommitted. `writers` and `reviewers`
 * give a slice its scripts, one per launch. By default its writer makes one file, and its reviewer approves.
 */
export async function night(needs, { writers = {}, reviewers = {}, files = {}, env = {}, goal = '' } = {}) {
  const honest = Object.fromEntries(Object.keys(needs).map((name) => [name, [builds(name)]]));
  const user = standIn({ claude: byName({ ...honest, ...writers }), codex: byName(reviewers, reviews()) }, env);
  user.config(ROUTES);
  const project = withCockpit(repository({ 'src/shared.js': 'one\n', 'lint.sh': LINT, ...files }));
  await user.cockpit(project, 'init', '--yes');
  project.commit('Add the cockpit');
  await plan(project, needs, goal);
  const store = new RunStore(project.root, user.env);
  const flags = ['queue', 'run', '--yes', '--gate', GATE, '--allow-unconfined'];
  return {
    user,
    project,
    store,
    flags,
    async run(...args) {
      const result = await json(user, project, ...flags, ...args);
      if (result.error) throw new Error(JSON.stringify(result.error));
      return result;
    },
    cockpit: (...args) => json(user, project, ...args),
    launches: (backend, name) => user.launches(backend).filter(({ brief }) => brief.includes(goalOf(name))),
    subjects: (branch) => project.git('log', '--reverse', '--format=%s', `main..${branch}`).split('\n').filter(Boolean),
    /** The worktrees that git knows of, and the workspaces that are kept for a queue's slices. */
    checkouts: (id) => ({
      known: project.git('worktree', 'list').split('\n').length - 1,
      folders: keptFor(store, id).length,
    }),
  };
}

export const sliceOf = (run, name) => run.slices.find(({ title }) => title === name);
export const results = (run) => Object.fromEntries(run.slices.map(({ title, result }) => [title, result]));
