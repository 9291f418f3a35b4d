import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { next } from './projects/next.mjs';
import { web } from './projects/web.mjs';
import { binOf, cached, installTool, TOOL_NAMES } from './tools.mjs';

const REGISTRY = cached('registry.json');

/** Installs the tools and the large projects, once. Answers with what to install if it cannot. */
export function installStacks() {
  if (process.platform !== 'linux') return 'it needs Linux';
  for (const name of TOOL_NAMES) {
    const missing = installTool(name);
    if (missing) return `install ${missing}`;
  }
  noteRegistry();
  for (const stack of [web, next]) installSeed(stack);
  return undefined;
}

/** Tests see neither this machine's home nor its variables, so they cannot ask npm themselves. */
function noteRegistry() {
  const setting = (name) => execSync(`npm config get ${name}`, { encoding: 'utf8' }).trim();
  const cafile = [setting('cafile'), process.env.NODE_EXTRA_CA_CERTS].find((file) => file && fs.existsSync(file));
  fs.writeFileSync(REGISTRY, JSON.stringify({ url: setting('registry'), cafile }));
}

/** The files in a user's home that lead npm, pnpm, bun and Yarn to this machine's registry. */
export function registrySettings() {
  const { url, cafile } = JSON.parse(fs.readFileSync(REGISTRY, 'utf8'));
  const lines = (...all) => `${all.filter(Boolean).join('\n')}\n`;
  return {
    '.npmrc': lines(
      `registry=${url}`,
      cafile && `cafile=${cafile}`,
      'audit=false',
      'fund=false',
      'update-notifier=false',
      'omit-lockfile-registry-resolved=true',
    ),
    '.yarnrc.yml': lines(`npmRegistryServer: ${url}`, cafile && `httpsCaFilePath: ${cafile}`, 'enableTelemetry: false'),
  };
}

/** Where a large project lies ready to be copied: `project` is installed and built, and `home` holds npm's cache. */
export function seedOf({ name, files, prepare }) {
  const hash = createHash('sha1').update(JSON.stringify([files, prepare]));
  return cached(`seed-${name}-${hash.digest('hex').slice(0, 10)}`);
}

function installSeed(stack) {
  if (fs.existsSync(seedOf(stack))) return;
  console.log(`Installing the ${stack.name} project`);
  // It gets its name only once it is whole.
  const partial = fs.mkdtempSync(cached('partial-'));
  try {
    for (const [folder, files] of Object.entries({ project: stack.files, home: registrySettings() })) {
      for (const [file, content] of Object.entries(files)) {
        fs.mkdirSync(path.dirname(path.join(partial, folder, file)), { recursive: true });
        fs.writeFileSync(path.join(partial, folder, file), content);
      }
    }
    // Each copy has a repository of its own, in which husky sets itself up.
    execSync(`npm install --ignore-scripts && ${stack.prepare}`, {
      cwd: path.join(partial, 'project'),
      env: { ...stack.env, HOME: path.join(partial, 'home'), PATH: `${binOf('node')}:/usr/bin:/bin` },
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    if (!fs.existsSync(seedOf(stack))) fs.renameSync(partial, seedOf(stack));
  } finally {
    fs.rmSync(partial, { recursive: true, force: true });
  }
}
