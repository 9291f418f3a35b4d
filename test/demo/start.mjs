// Usage: npm start [-- --demo]
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { checkout, installAndBuild } from '../support/set-up.mjs';
import { makeSample } from './sample.mjs';
import { furnish } from './slices.mjs';

const SETTINGS = {
  'security.workspace.trust.enabled': false,
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.view.alwaysShowHeaderActions': true,
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'editor.minimap.enabled': false,
  'remote.autoForwardPorts': false,
};
const STEPS = `1. In src/cart.js, click "Review this diff" above the changed lines.
2. On the verdict, scroll to the first finding. Click "Prove", and approve the project's commands.
   Then click "Apply the test and fix", and "Review again".
3. Open the Cockpit view (the gauge in the activity bar), and click "Run the queue" (the play icon in its title).
4. On the morning page, answer the question with "Once for the order", which is all that the script can build.
   "Print a receipt" has a picture, and two lines that its test misses.
   Unfold its checks, and click "Have an agent test this" beside one.
5. Click "Send back" on that slice, and ask for a thank-you line. Look at the new picture, then click "Land".`;
const SCRIPTED = 'The model is scripted: the real Codex CLI runs, and its answers were written in advance.';

const args = process.argv.slice(2);
if (args.some((arg) => arg !== '--demo')) {
  console.error('Usage: npm start [-- --demo]');
  process.exit(2);
}

installAndBuild();
// Some agents' sandboxes leave /tmp writable, and would not hold a project in it read-only.
const base = process.platform === 'linux' && fs.existsSync('/var/tmp') ? '/var/tmp' : os.tmpdir();
const folder = fs.realpathSync(fs.mkdtempSync(path.join(base, 'cockpit-demo-')));
const project = path.join(folder, 'sample-shop');
const cleanUps = [() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 })];
const stopped = new Promise((resolve) => {
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, resolve);
});

try {
  await show();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
for (const cleanUp of cleanUps.reverse()) await cleanUp();
process.exit();

async function show() {
  const { packageExtension } = await import('../support/package.mjs');
  const { openEditor } = await import('./editors.mjs');
  const { scriptedUser } = await import('./scripted-user.mjs');
  packageExtension();
  fs.mkdirSync(project);

  let env = { ...process.env, XDG_STATE_HOME: path.join(folder, 'state') };
  const scripted = args.includes('--demo') || !cockpit(env, 'doctor').backends.some((backend) => backend.path);
  if (scripted) {
    const user = await scriptedUser(folder, project, 800);
    cleanUps.push(user.close);
    env = user.env;
  }
  const agents = scripted ? SCRIPTED : 'It uses your own agent CLIs, and their runs count against your plans.';
  const lifetime = 'The sample and its runs are deleted when you press Ctrl+C in the terminal that started this.';
  fs.writeFileSync(path.join(project, 'README.md'), `# Sample shop\n\n${[STEPS, agents, lifetime].join('\n\n')}\n`);
  makeSample(project, () => furnish(project, env));
  cleanUps.push(() => cancelRuns(env));

  const editor = await openEditor({
    folder,
    project,
    env,
    files: ['README.md', 'src/cart.js'].map((file) => path.join(project, file)),
    settings: { ...SETTINGS, ...(scripted && { 'window.title': 'Harness Cockpit demo: the model is scripted' }) },
  });
  cleanUps.push(editor.close);
  console.log(['', editor.where, STEPS, agents, 'Ctrl+C ends it and deletes the sample.'].join('\n'));
  await Promise.race([stopped, editor.ended]);
}

/** Runs are made to outlive the editor, and these have no project to come back to. */
function cancelRuns(env) {
  const withChildren = (run) => [run, ...run.children.flatMap(withChildren)];
  const running = [cockpit(env, 'runs')].flat().flatMap((run) => (run.error ? [] : withChildren(run)));
  for (const { id, outcome } of running) if (outcome === 'running') cockpit(env, 'runs', 'cancel', id);
}

function cockpit(env, ...words) {
  const command = [path.join(checkout, 'dist/cli.js'), ...words, '--json'];
  const { stdout } = spawnSync(process.execPath, command, { cwd: project, env, encoding: 'utf8' });
  return JSON.parse(stdout || '[]');
}
