import fs from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { makeSample } from '../demo/sample.mjs';
import { scriptedAgents } from '../support/agents.mjs';
import { cockpit } from '../support/cli';
import { cleanEnv, folder, scratch } from '../support/sandbox';
import { startEditor } from './driver.mjs';
import { PATIENCE_MS } from './workbench.mjs';

export const sampleProject = () => folder({}, makeSample(path.join(scratch(), 'sample-shop')));

/**
 * One editor for a test file, with the real `claude` and `codex` on scripted models. `setUp` makes the project, and
 * may give a `config` and any option of `startEditor`. The result is filled in before the first test.
 */
export function editorFixture(setUp) {
  const fixture = {};
  beforeAll(async () => {
    const { project, config, ...options } = await setUp();
    const home = cleanEnv().HOME;
    const agents = await scriptedAgents({ claude: [], codex: [] }, home);
    const env = cleanEnv(agents.env);
    const configPath = path.join(home, '.config/harness-subagent/config.toml');
    fs.mkdirSync(path.dirname(configPath), { recursive: true });
    if (config) fs.writeFileSync(configPath, config);
    const runs = async () => (await cockpit(['runs', '--json'], { cwd: project.root, env })).json;
    Object.assign(fixture, { project, agents, env, configPath, runs, ...agents.models });
    fixture.editor = await startEditor({ folder: project.root, env, ...options });
  });
  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail')
      await fixture.editor?.screenshot(`failed-${task.name.replace(/\W+/g, '-').slice(0, 60)}`);
  });
  afterAll(async () => {
    await fixture.editor?.close();
    // Runners are detached, so they would outlive the editor.
    for (const { id, outcome } of (await fixture.runs?.()) ?? []) {
      if (outcome === 'running') await cockpit(['runs', 'cancel', id], { cwd: fixture.project.root, env: fixture.env });
    }
    fixture.agents?.close();
  });
  return fixture;
}

/** `expect`, for a state that nothing on screen announces: it reads again until the assertion holds. */
export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS, interval: 100 });

/** Holds a scripted step open until the test lets it go. */
export function hold() {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return { release, wait: () => released };
}
