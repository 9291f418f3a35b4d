// The morning page as its slices grow, and pictures against a bare screenshot.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { load } from './in-process.mjs';
import { paired, timeProcess } from './measure.mjs';
import { shippedQueue } from './queue.mjs';

export async function* morning(bench) {
  const { openProject, readRun, verdictView, verdictLines } = await load(bench.scratch, [
    'runs/project',
    'history/read-run',
    'verdict/show/view',
    'verdict/show/text',
  ]);
  const page = async (slices) => {
    const project = await openProject(shippedQueue(bench, slices), bench.env);
    return async () => {
      const start = performance.now();
      verdictLines(verdictView(await readRun(project, project.store.resolve('last'))), 120);
      return (performance.now() - start) / slices;
    };
  };
  yield { name: 'a slice on a page of 50, to one of 5', target: 1, ...(await paired(await page(50), await page(5))) };
}

const PAGES = ['/a', '/b', '/c'];
const SERVER =
  "require('node:http').createServer((_, r) => r.end('<h1>Shop</h1>')).listen(process.env.PORT ?? 0, function () { console.log(this.address().port); });";

export async function* pictures({ scratch, env }) {
  const modules = [
    'git/freeze',
    'runs/project',
    'runs/processes',
    'engine/workspace/scratch',
    'engine/screens/pictures',
    'engine/screens/browser',
  ];
  const { freeze, openProject, markOf, withScratch, takePictures, findBrowser } = await load(scratch, modules);
  const cwd = fs.mkdtempSync(path.join(scratch, 'app-'));
  timeProcess(
    'sh',
    ['-c', 'git init -q && git -c user.name=dev -c user.email=dev@example.com commit -q --allow-empty -m Start'],
    { cwd, env },
  );
  fs.writeFileSync(path.join(cwd, 'server.js'), SERVER);
  const project = await openProject(cwd, env);
  const folder = fs.mkdtempSync(path.join(scratch, 'frozen-'));
  const subject = await freeze(project, { kind: 'uncommitted' }, folder);
  const [id, browser] = [project.store.reserve(), findBrowser(env)];
  const execution = {
    ...project,
    id,
    log: { step() {}, active() {} },
    runner: markOf(process.pid),
    signal: new AbortController().signal,
  };

  const ours = () =>
    withScratch(execution, id, { subject, folder }, { site: { folder: '', timeoutSeconds: 60 } }, async (laid) => {
      const start = performance.now();
      const { screens } = await takePictures(execution, id, browser, {
        scratch: laid,
        before: laid.tree,
        command: 'node server.js',
        pages: PAGES,
      });
      if (screens.filter(({ before }) => before).length !== PAGES.length)
        throw new Error('Not every picture was taken.');
      return performance.now() - start;
    });
  const allowed = async () => {
    const start = performance.now();
    const app = spawn(process.execPath, ['server.js'], { cwd, env });
    const [port] = await once(app.stdout, 'data');
    const started = performance.now() - start;
    const flags = ['--headless', '--no-sandbox', `--screenshot=${path.join(scratch, 'bare.png')}`];
    const bare = timeProcess(browser, [...flags, `http://localhost:${Number(port)}/a`], { env });
    app.kill();
    return started + 3 * PAGES.length * bare;
  };
  yield { name: '3 pages, to a start and 9 screenshots', target: 1, ...(await paired(ours, allowed, 3)) };
}
