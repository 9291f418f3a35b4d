// Usage: npm test [-- [quick] [core] [proof] [agents] [stacks] [windows] [editor] [vitest's own arguments]]
import { spawnSync } from 'node:child_process';
import { checkout, installAndBuild, which } from './support/set-up.mjs';

/** Each sets its part up. `missing` skips the part, and `gaps` are tests within it that skip themselves. */
const PARTS = {
  core: async () => ({}),

  async proof() {
    const { missingToolchains } = await import('./proof/toolchains.mjs');
    return { missing: missingToolchains() };
  },

  async agents() {
    const { findChromium } = await import('./editor/install.mjs');
    const missing = missingForAgents() ?? (findChromium() ? undefined : 'install Chromium');
    if (missing) return { missing };
    const { AGENT_PROGRAMS, installAgents } = await import('./agents/install.mjs');
    const { whyUnavailable } = await import('./support/agents.mjs');
    installAgents();
    return { gaps: Object.keys(AGENT_PROGRAMS).flatMap((id) => whyUnavailable(id) ?? []) };
  },

  async stacks() {
    const { installAgents } = await import('./agents/install.mjs');
    const { installStacks } = await import('./stacks/install.mjs');
    const missing = missingForAgents() ?? installStacks();
    if (!missing) installAgents();
    return { missing };
  },

  async windows() {
    const { installWindowsNode } = await import('./windows/install.mjs');
    return { missing: installWindowsNode() };
  },

  async editor() {
    const { CURRENT, OLDEST, findChromium, installCodeServer } = await import('./editor/install.mjs');
    const { packageExtension } = await import('./support/package.mjs');
    const chromium = findChromium();
    if (!chromium) return { missing: 'install Chromium, or set CHROMIUM to its path' };
    for (const version of [CURRENT, OLDEST]) {
      const { missing } = installCodeServer(version);
      if (missing) return { missing: `install ${missing}` };
    }
    // One journey is on the web app of the stacks.
    const missing = (await import('./stacks/install.mjs')).installStacks();
    if (missing) return { missing };
    packageExtension();
    // Test workers get a PATH of their own.
    return { env: { CHROMIUM: chromium } };
  },
};

function missingForAgents() {
  const tools = process.platform === 'linux' ? { bwrap: 'bubblewrap', socat: 'socat' } : {};
  const absent = Object.keys(tools).filter((program) => !which(program));
  return absent.length > 0 ? `install ${absent.map((program) => tools[program]).join(' and ')}` : undefined;
}

/** The layers that need no whole job, and one night from its plan to Land. */
const QUICK = [
  ...['backends', 'brief', 'engine', 'evidence', 'git', 'mcp', 'model', 'routing', 'verdict'].map((name) => `${name}/`),
  ...['check', 'draft', 'edit', 'front-matter', 'memory', 'read'].map((name) => `cockpit/${name}.`),
  ...['cli/json.', 'editor-', 'layers.', 'manifest.', 'queue/evening.', 'wording.'],
].map((start) => `test/${start}`);

const args = process.argv.slice(2).flatMap((arg) => (arg === 'quick' ? ['core', ...QUICK] : arg));
const named = Object.keys(PARTS).filter((part) => args.includes(part));
const forVitest = args.filter((arg) => !named.includes(arg));
const strict = process.env.CI === 'true';
const summary = [];
const record = (line, ok) => {
  summary.push(line);
  if (!ok) process.exitCode = 1;
};

installAndBuild();
const ready = [];
const env = { ...process.env };
for (const part of named.length > 0 ? named : Object.keys(PARTS)) {
  const state = await PARTS[part]().catch((error) => ({ missing: `its set-up failed: ${error.message}` }));
  const outcome = strict ? 'FAILED, since CI=true allows no skipping' : 'SKIPPED';
  for (const gap of state.gaps ?? []) record(`${part}, in part: ${outcome}: ${gap}`, !strict);
  if (state.missing) record(`${part}: ${outcome}: ${state.missing}`, !strict);
  else ready.push(part);
  Object.assign(env, state.env);
}

if (ready.length > 0) {
  const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...ready.map((part) => `--project=${part}`), ...forVitest];
  const { status } = spawnSync(process.execPath, vitest, { cwd: checkout, env, stdio: 'inherit' });
  record(`${ready.join(', ')}: ${status === 0 ? 'passed' : 'FAILED'}`, status === 0);
}
console.log(summary.join('\n'));
