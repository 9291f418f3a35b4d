import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';

const modules = path.join(import.meta.dirname, 'node_modules');
const target = `${process.platform}-${process.arch}`;
const exe = process.platform === 'win32' ? '.exe' : '';

/** Where each pinned CLI is. Native binaries are used in place, since install scripts write to the real home. */
export const AGENT_PROGRAMS = {
  claude: path.join(modules, `@anthropic-ai/claude-code-${target}/claude${exe}`),
  codex: path.join(modules, '@openai/codex/bin/codex.js'),
  grok: path.join(modules, `@xai-official/grok-${target}/bin/grok${exe}`),
  gemini: path.join(modules, '@google/gemini-cli/bundle/gemini.js'),
  opencode: path.join(modules, `opencode-${target.replace('win32', 'windows')}/bin/opencode${exe}`),
  droid: path.join(modules, `@factory/cli-${target}/bin/droid${exe}`),
  copilot: path.join(modules, '@github/copilot/npm-loader.js'),
};

/** Installs the pinned CLIs under this folder. It does nothing when they are there. */
export function installAgents() {
  if (!isCurrent()) {
    // `npm ci` refuses a lockfile that lacks some other platform's optional build, and this one does.
    execSync('npm install --no-save --ignore-scripts --no-audit --no-fund', {
      cwd: import.meta.dirname,
      stdio: ['ignore', 2, 2],
    });
  }
  const { grok } = AGENT_PROGRAMS;
  if (!fs.existsSync(grok) && fs.existsSync(`${grok}.br`)) {
    const partial = `${grok}.${process.pid}`;
    fs.writeFileSync(partial, zlib.brotliDecompressSync(fs.readFileSync(`${grok}.br`)), { mode: 0o755 });
    fs.renameSync(partial, grok);
  }
}

function isCurrent() {
  const json = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
  const receipt = path.join(modules, '.package-lock.json');
  if (!fs.existsSync(receipt)) return false;
  const { packages } = json(receipt);
  const { dependencies } = json(path.join(import.meta.dirname, 'package.json'));
  return Object.entries(dependencies).every(([name, version]) => packages[`node_modules/${name}`]?.version === version);
}
