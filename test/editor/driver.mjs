// Starts the packaged extension in a real VS Code (code-server), and opens it in headless Chromium.
import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { vsixPath } from '../support/package.mjs';
import { until } from '../support/until.mjs';
import { CURRENT, codeServerCommand, codeServerDir, findChromium } from './install.mjs';
import { PATIENCE_MS, workbench } from './workbench.mjs';

const SETTINGS = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'workbench.enableExperiments': false,
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.tips.enabled': false,
  'workbench.reduceMotion': 'on',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'git.autofetch': false,
  'remote.autoForwardPorts': false,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  // The DOM renderer makes the terminal's text readable.
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.localEchoEnabled': 'off',
};

/**
 * `env` is the editor's whole environment, and its HOME holds the editor's data. `folder` may be a .code-workspace
 * file. `extensions` are folders of further, unpacked extensions. With `trustPrompt` the caller answers the dialog.
 */
export async function startEditor({
  folder,
  env,
  settings = {},
  trustPrompt = false,
  version = CURRENT,
  extensions = [],
}) {
  const [node, entry] = codeServerCommand(codeServerDir(version));
  const root = fs.mkdtempSync(path.join(env.HOME, 'editor-'));
  const settingsFile = path.join(root, 'data/User/settings.json');
  fs.mkdirSync(path.dirname(settingsFile), { recursive: true });
  fs.writeFileSync(settingsFile, JSON.stringify({ ...SETTINGS, ...settings }));
  for (const extension of extensions)
    fs.cpSync(extension, path.join(root, 'extensions', path.basename(extension)), { recursive: true });

  // The editor takes its PATH from a login shell, and /etc/profile would put the machine's own programs there.
  fs.writeFileSync(path.join(env.HOME, '.bash_profile'), `export PATH='${env.PATH}'\n`);
  const options = { env: { SHELL: '/bin/bash', EXTENSIONS_GALLERY: '{}', ...env } };
  const common = [entry, '--user-data-dir', path.join(root, 'data'), '--extensions-dir', path.join(root, 'extensions')];
  await promisify(execFile)(node, [...common, '--install-extension', vsixPath], options);
  // The server has no password, so it listens on loopback alone.
  const flags = [
    '--bind-addr',
    '127.0.0.1:0',
    '--auth',
    'none',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-proxy',
  ];
  const server = spawn(node, [...common, ...flags, ...(trustPrompt ? [] : ['--disable-workspace-trust'])], {
    ...options,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let serverLog = '';
  for (const stream of [server.stdout, server.stderr]) {
    stream.on('data', (chunk) => {
      serverLog += chunk;
    });
  }
  const endServer = () => {
    try {
      process.kill(-server.pid, 'SIGKILL');
    } catch {
      // It has already gone.
    }
  };
  process.on('exit', endServer);
  let browser;
  const close = async () => {
    await browser?.close().catch(() => {});
    endServer();
    process.off('exit', endServer);
  };

  try {
    const origin = await until(() => {
      if (server.exitCode !== null) throw new Error(`code-server exited:\n${serverLog}`);
      return /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(serverLog)?.[1];
    }, 'code-server to listen');
    browser = await chromium.launch({
      executablePath: findChromium(),
      env: { HOME: env.HOME, PATH: '/usr/bin:/bin' },
      args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    });
    const context = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    const editor = workbench(page);
    await page.goto(
      `${origin}/?${new URLSearchParams({ [folder.endsWith('.code-workspace') ? 'workspace' : 'folder']: folder })}`,
    );
    await editor.ready();
    return { ...editor, close };
  } catch (error) {
    await close();
    throw error;
  }
}
