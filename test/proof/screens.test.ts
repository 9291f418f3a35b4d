// Pictures of the pages that a writer names, and Try it, with a real server and a real browser.
import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { check, implement, json, manifest, reviews, write } from '../jobs/writing/support';
import { night, sliceOf } from '../queue/run-support';
import { cliPath } from '../support/cli';
import { done } from '../support/reports.mjs';
import { repository, scratch } from '../support/sandbox';
import { until } from '../support/until.mjs';
import { SANDBOXES, userOf } from './support';

const SERVER = `const fs = require('node:fs');
require('node:http').createServer(({ url }, response) => {
  const file = 'pages' + url + '.html';
  response.writeHead(url === '/crash' ? 500 : fs.existsSync(file) ? 200 : 404, { 'content-type': 'text/html' });
  response.end(fs.existsSync(file) ? fs.readFileSync(file) : 'Nothing');
}).listen(process.env.PORT);
`;
const OLD_FAULT = '<script>oldFault()</script>';
const FILES = {
  'package.json': manifest({ dev: 'node server.js' }),
  'server.js': SERVER,
  'pages/cart.html': `Cart${OLD_FAULT}`,
};
const shows = (file, html, ...pages) => [
  write(`pages/${file}.html`, html),
  done(`SCREENS\n${pages.map((page) => `- ${page}`).join('\n')}`),
];
const isPicture = (file) => fs.readFileSync(file).subarray(1, 4).toString() === 'PNG';

async function built(turns, { files = FILES, preview = 'npm run dev', sandbox, args = [], prepare } = {}) {
  const project = repository(files);
  const user = userOf({ claude: [], codex: reviews() }, sandbox);
  user.script('claude', ...turns);
  prepare?.(user);
  if (preview) await json(user, project, 'profile', '--preview', preview);
  return { run: await implement(user, project, '--gate', 'true', ...args), user, project };
}

test.each(SANDBOXES)(
  'a new error goes back to the writer, an old one does not, and each page is photographed, %s',
  async (sandbox) => {
    const broken = shows(
      'cart',
      `Your cart${OLD_FAULT}<script>newFault()</script>`,
      '`/cart`: the cart',
      '/new',
      '//example.com/',
    );
    const mended = [write('pages/new.html', 'New'), write('pages/cart.html', `Your cart${OLD_FAULT}`), done()];
    const { run, user, project } = await built([broken, mended], { sandbox, args: ['--rounds', '1'] });
    const [first, second] = user.launches('claude').map(({ brief }) => brief);
    expect(first).toContain('`SCREENS`');
    expect(second).toContain('on /cart: Uncaught ReferenceError: newFault is not defined');
    expect(second).not.toContain('oldFault');
    expect(run, run.reason).toMatchObject({
      recommendation: 'ship',
      screens: [{ page: '/cart', errors: [] }, { page: '/new' }],
    });
    const [cart, added] = run.screens;
    expect([cart.image, cart.before, added.image].every(isPicture)).toBe(true);
    expect([fs.readFileSync(cart.image).equals(fs.readFileSync(cart.before)), added.before]).toEqual([
      false,
      undefined,
    ]);
    expect(project.git('status', '--porcelain')).toBe('M pages/cart.html\n?? pages/new.html');
  },
);

test('a new server error stops it, and a page reaches nothing but its own app', async () => {
  const reached = [];
  const other = http
    .createServer(({ url }, response) => response.end(String(reached.push(url))))
    .listen(0, '127.0.0.1');
  onTestFinished(() => other.close());
  await once(other, 'listening');
  const page = `<img src="http://127.0.0.1:${other.address().port}/leak"><script>fetch('/crash')</script>`;
  const { run } = await built([shows('cart', page, '/cart')]);
  expect([run.recommendation, check(run, 'screens').detail]).toEqual([
    'fix',
    expect.stringContaining('/crash with 500'),
  ]);
  expect(reached).toEqual([]);
});

test('a page that fails for want of a script from the network says so, and one that looks the same has one picture', async () => {
  const cdn = http.createServer((_, response) => response.end('class App {}')).listen(0, '127.0.0.1');
  onTestFinished(() => cdn.close());
  await once(cdn, 'listening');
  const html = `<script src="http://127.0.0.1:${cdn.address().port}/app.js"></script><script>new App()</script>`;
  const files = { ...FILES, 'pages/shop.html': html };
  const { run, user, project } = await built([shows('cart', 'Your cart', '/shop')], { files });
  expect(run).toMatchObject({ recommendation: 'ship', screens: [{ errors: [], before: run.screens[0].image }] });
  expect((await user.cockpit(project, 'runs', 'show', run.id)).stdout).toContain('/shop needs a script');
});

function withoutBrowser({ env }) {
  const [agents, system] = env.PATH.split(path.delimiter);
  const bin = scratch('bin');
  for (const name of fs.readdirSync(system).filter((each) => !/chrom|edge/.test(each)))
    fs.symlinkSync(fs.readlinkSync(path.join(system, name)), path.join(bin, name));
  env.PATH = [agents, bin].join(path.delimiter);
}

test.each([
  ['No Chrome', { prepare: withoutBrowser }],
  ['did not start.*no database', { preview: 'echo no database; exit 1' }],
  ['profile.*preview command', { preview: '' }],
])('where no picture can be taken, a note says %s, and nothing is blocked', async (words, options) => {
  const { run, user, project } = await built([shows('cart', 'Your cart', '/cart')], options);
  expect(run).toMatchObject({ recommendation: 'ship', screens: [] });
  expect((await user.cockpit(project, 'runs', 'show', run.id)).stdout.replace(/\s+/g, ' ')).toMatch(new RegExp(words));
});

test("in a queue the reviewer gets the pictures, and Try it serves the night's app until it is stopped", async () => {
  const marker = `app-${process.pid}`;
  const files = { ...FILES, 'package.json': manifest({ dev: `node server.js ${marker}` }) };
  const { run, cockpit, user, project } = await night(
    { cart: [] },
    { files, writers: { cart: [shows('cart', 'Your cart', '/cart')] } },
  );
  expect(await cockpit('profile')).toMatchObject({
    preview: 'npm run dev',
    unapproved: expect.arrayContaining(['npm run dev']),
  });
  await cockpit('profile', '--trust-gates');
  expect(sliceOf(await run(), 'cart')).toMatchObject({ result: 'shipped', screens: [{ page: '/cart', errors: [] }] });
  const [{ brief, args }] = user.launches('codex');
  expect(brief).toContain('`screen-1-after.png`: `/cart` with the change');
  expect(args.filter((arg) => arg.endsWith('.png')).map(isPicture)).toEqual([true, true]);

  const isRunning = () => execSync('ps -eo args', { encoding: 'utf8' }).includes(marker);
  for (const signal of ['SIGINT', 'SIGKILL']) {
    const trying = spawn(process.execPath, [cliPath, 'queue', 'try'], { cwd: project.root, env: user.env });
    onTestFinished(() => trying.kill('SIGKILL'));
    const [url] = /http:\S+/.exec((await once(trying.stdout, 'data')).toString());
    expect([await (await fetch(`${url}/cart`)).text(), isRunning()]).toEqual(['Your cart', true]);
    trying.kill(signal);
    await until(() => !isRunning(), 'the app to end');
    await expect(fetch(url)).rejects.toThrow();
  }
  expect(project.read('pages/cart.html')).toBe(FILES['pages/cart.html']);
});
