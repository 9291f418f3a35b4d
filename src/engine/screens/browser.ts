// The user's own Chrome, Chromium or Edge, with a profile that is thrown away.

import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser } from 'puppeteer-core';
import { isProgram, programOnPath } from '../../files/programs';
import { homeFolder } from '../../files/state-folder';
import type { Env } from '../../model/agent';
import { messageOf } from '../../model/errors';
import { oneLine } from '../../model/text';
import { withoutKeys } from '../../workspace/environment';
import type { Execution } from '../agent/execution';

export interface Shot {
  picture: Uint8Array;
  status?: number;
  errors: string[];
  /** A script from elsewhere could not be loaded, so its errors may be the sandbox's doing. */
  lacksScripts: boolean;
}

export type Camera = (url: string) => Promise<Shot>;

const ON_PATH = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'microsoft-edge', 'msedge'];
const ON_A_MAC = ['Google Chrome', 'Chromium', 'Microsoft Edge'];
const ON_WINDOWS = ['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe'];
const VIEWPORT = { width: 1280, height: 800 };
const LOAD_MS = 60_000;
const SETTLING = { idleTime: 200, timeout: 5000 };

export function findBrowser(env: Env): string | undefined {
  const applications = process.platform === 'darwin' ? ['/Applications', join(homeFolder(env), 'Applications')] : [];
  const programs = [env.ProgramFiles, env['ProgramFiles(x86)'], env.LOCALAPPDATA].flatMap((each) => each ?? []);
  return [
    ...ON_PATH.flatMap((name) => programOnPath(name, env) ?? []),
    ...applications.flatMap((folder) => ON_A_MAC.map((name) => join(folder, `${name}.app/Contents/MacOS`, name))),
    ...programs.flatMap((folder) => ON_WINDOWS.map((name) => join(folder, name))),
  ].find(isProgram);
}

/** A page runs the writer's code, so without `network` it reaches its own app and nothing else. */
export async function withCamera<Result>(
  { env, signal }: Pick<Execution, 'env' | 'signal'>,
  { program, network }: { program: string; network?: boolean },
  use: (camera: Camera) => Promise<Result>,
): Promise<Result> {
  const { launch } = await import('puppeteer-core');
  const deadEnd = createServer((socket) => socket.destroy());
  await once(deadEnd.listen(0, '127.0.0.1'), 'listening');
  const proxyServer = network ? undefined : `127.0.0.1:${(deadEnd.address() as AddressInfo).port}`;
  const profile = mkdtempSync(join(tmpdir(), 'cockpit-browser-'));
  const browser = launch({
    executablePath: program,
    userDataDir: profile,
    // It then ends with us, however we end.
    pipe: true,
    signal,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    defaultViewport: VIEWPORT,
    env: { ...withoutKeys(env, []), XDG_CONFIG_HOME: profile, XDG_CACHE_HOME: profile },
    args: [
      '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
      ...(proxyServer ? [`--proxy-server=${proxyServer}`] : []),
      // Chrome refuses to use its own sandbox as root.
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ],
  });
  browser.catch(() => {});
  try {
    return await use(async (url) => shoot(await browser, url, proxyServer));
  } finally {
    await browser.then((each) => each.close()).catch(() => {});
    deadEnd.close();
    rmSync(profile, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function shoot(browser: Browser, url: string, proxyServer?: string): Promise<Shot> {
  const { origin, host } = new URL(url);
  const proxyBypassList = proxyServer ? ['<-loopback>', host] : undefined;
  const context = await browser.createBrowserContext({
    proxyServer,
    proxyBypassList,
    downloadBehavior: { policy: 'deny' },
  });
  try {
    const page = await context.newPage();
    const errors = new Set<string>();
    let lacksScripts = false;
    const note = (text: string) => errors.add(oneLine(text.replaceAll(origin, ''), 300));
    page.on('pageerror', (error) => note(`Uncaught ${String(error).split('\n')[0]}`));
    page.on('dialog', (dialog) => void dialog.dismiss().catch(() => {}));
    page.on('response', (response) => {
      const { origin: from, pathname } = new URL(response.url());
      if (from === origin && response.status() >= 500)
        note(`The server answered ${pathname} with ${response.status()}`);
    });
    page.on('requestfailed', (request) => {
      lacksScripts ||= request.resourceType() === 'script' && !request.url().startsWith(origin);
    });
    const response = await page.goto(url, { timeout: LOAD_MS }).catch((error: unknown) => {
      // A server that dies on a request sends no status. One that sends an empty error page has been noted above.
      if (!messageOf(error).startsWith('net::')) throw error;
      if (errors.size === 0) note(`The server did not answer ${new URL(url).pathname}`);
      return null;
    });
    await page.waitForNetworkIdle(SETTLING).catch(() => {});
    return { picture: await page.screenshot(), status: response?.status(), errors: [...errors], lacksScripts };
  } finally {
    await context.close();
  }
}
