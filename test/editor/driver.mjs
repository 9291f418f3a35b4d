// Starts the packaged extension in a real VS Code (code-server), and opens it in headless Chromium.
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { startCodeServer } from '../support/code-server.mjs';
import { CURRENT, codeServerDir, findChromium } from './install.mjs';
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
  'editor.cursorBlinking': 'solid',
  'files.autoSave': 'off',
  'git.autofetch': false,
  'remote.autoForwardPorts': false,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'typescript.tsserver.useSyntaxServer': 'never',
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
  const root = fs.mkdtempSync(path.join(env.HOME, 'editor-'));
  const settingsFile = path.join(root, 'data/User/settings.json');
  fs.mkdirSync(path.dirname(settingsFile), { recursive: true });
  fs.writeFileSync(settingsFile, JSON.stringify({ ...SETTINGS, ...settings }));
  for (const extension of extensions)
    fs.cpSync(extension, path.join(root, 'extensions', path.basename(extension)), { recursive: true });

  // The editor takes its PATH from a login shell, and /etc/profile would put the machine's own programs there.
  fs.writeFileSync(path.join(env.HOME, '.bash_profile'), `export PATH='${env.PATH}'\n`);
  const server = await startCodeServer({
    dir: codeServerDir(version),
    root,
    env: { SHELL: '/bin/bash', EXTENSIONS_GALLERY: '{}', ...env },
    trustPrompt,
  });
  let browser;
  const close = async () => {
    await browser?.close().catch(() => {});
    await server.close();
  };

  try {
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
      `${server.origin}/?${new URLSearchParams({ [folder.endsWith('.code-workspace') ? 'workspace' : 'folder']: folder })}`,
    );
    await editor.ready();
    return { ...editor, close };
  } catch (error) {
    await close();
    throw error;
  }
}
