import { describe, onTestFinished, test } from 'vitest';
import { scriptedAgents, whyUnavailable } from '../support/agents.mjs';
import { cockpit } from '../support/cli';
import { GO } from '../support/reports.mjs';
import { cleanEnv, folder, repository, scratch } from '../support/sandbox';
import { AGENT_PROGRAMS } from './install.mjs';

export const readDiff = ({ exchange }) => ({ read: `${exchange}/changes.diff` });

/** Writes the report where the brief asks for a file, and says it too. */
export const reporting = (report = GO) => [
  ({ exchange, brief }) =>
    brief.includes('report.md') ? { write: `${exchange}/report.md`, content: report } : { text: report },
  { text: report },
];

/** Declares tests for each real CLI. One that cannot run here is skipped with the reason, which in CI is a failure. */
export function eachAgent(declare, ids = Object.keys(AGENT_PROGRAMS)) {
  describe.each(ids)('%s', (id) => {
    const reason = whyUnavailable(id);
    if (!reason) return declare(id);
    test('can run on this machine', ({ skip }) => {
      if (process.env.CI === 'true') throw new Error(reason);
      skip(reason);
    });
  });
}

/** A project with an uncommitted change, one real CLI on a scripted model, and `cockpit` to run there. */
export async function workbench(id, steps, { files = {}, root } = {}) {
  const project = repository({ 'sum.js': 'exports.sum = (a, b) => a + b;\n', ...files }, root);
  project.write({ 'sum.js': 'exports.sum = (a, b) => a - b;\n' });
  const home = folder({}, scratch('home'));
  const agents = await scriptedAgents({ [id]: steps }, home.root);
  onTestFinished(() => agents.close());
  const env = cleanEnv(agents.env);
  const model = agents.models[id];
  const run = (args, cwd = project.root) => cockpit([...args, '--json'], { cwd, env });
  return {
    project,
    home,
    env,
    model,
    run,
    job: (args, cwd?) => run([...args, '--backend', id, '--model', model.name, '--yes'], cwd),
    /** All that the model has been sent. */
    sent: () => JSON.stringify(model.requests),
  };
}
