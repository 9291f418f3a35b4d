// What an editor window does over and over, in one long-lived process.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { makeCockpit } from '../support/make-cockpit.mjs';
import { checkout } from '../support/set-up.mjs';
import { paired } from './measure.mjs';
import { reviewSample, sampleIn, withStandIn } from './sample-review.mjs';

const PAGE = 50;

/** The first page of Runs, over copies of one real review's record. */
export async function* runs({ scratch, env }) {
  const { listRuns, openProject } = await load(scratch, ['history/read-run', 'runs/project']);
  const listing = async (total) => {
    const cwd = sampleIn(scratch);
    const { run } = await reviewSample(cwd, withStandIn(scratch, env));
    const project = await openProject(cwd, env);
    const record = project.store.read(run.id);
    for (let number = 1; number < total; number++) {
      const id = `20260101-000000-${String(number).padStart(6, '0')}`;
      project.store.write({ ...record, id, job: id, frozenIn: id });
    }
    return () =>
      timed(async () => {
        const listed = await listRuns(project, PAGE);
        const good = listed.filter(({ recommendation }) => recommendation === 'fix');
        if (good.length !== PAGE) throw new Error(`Only ${good.length} runs were read.`);
      });
  };
  yield { name: '5,000 runs, against 50', target: 2, ...(await paired(await listing(5000), await listing(50), 51)) };
}

/** Each parser on a large input, and on one ten times as large. */
export async function* growth({ scratch }) {
  const modules = ['verdict/report/parse', 'cockpit/read/roadmap', 'cockpit/read/prompt-body'];
  const { parseReport, parseRoadmap, parsePromptBody } = await load(scratch, modules);
  const finding = '1. [low] A fault\n   Location: src/a.js:1\n   Quote: `let a = 1;`\n   Failure case: It breaks.\n';
  const inputs = [
    ['a report', parseReport, 'VERDICT: NO-GO\n\nFINDINGS\n', finding],
    ['a report of one line', parseReport, 'VERDICT: NO-GO\n\nFINDINGS\n1. ', 'see `src/a.js:1` and '],
    ['a roadmap', parseRoadmap, '## Next 3\n\n| # | Item | Status |\n|---|---|---|\n', '| 1 | A slice | queued |\n'],
    ['a prompt', parsePromptBody, '# A slice\n\n', '## Scope\n\n- Change `src/a.js`.\n\n'],
  ];
  for (const [name, parse, start, part] of inputs) {
    const parsing = (bytes) => {
      const text = start + part.repeat(bytes / part.length);
      return () => timed(() => parse(text, 'file.md'));
    };
    yield { name: `${name}, 300 kB against 30`, ...(await paired(parsing(300_000), parsing(30_000))) };
  }
}

/** A cockpit read again through the cache that a window keeps, after one prompt was saved. */
export async function* edit({ scratch }) {
  const { inspectCockpit, diskSource } = await load(scratch, ['cockpit/inspect', 'cockpit/read/source']);
  const root = path.join(scratch, 'edited');
  makeCockpit(root, 3500);
  let read = [];
  const inspect = (cache) => {
    const disk = diskSource(root);
    read = [];
    const counting = (file) => {
      const text = disk.read(file);
      if (text !== undefined) read.push(file);
      return text;
    };
    return timed(() => inspectCockpit({ root, folder: 'cockpit' }, { cache, source: { ...disk, read: counting } }));
  };
  const cache = new Map();
  const afterEdit = async () => {
    fs.appendFileSync(path.join(root, 'docs/plan/sessions/PHASE-7.md'), '\nOne more line.\n');
    // A file that was written this instant is never cached.
    await sleep(100);
    return inspect(cache);
  };
  const times = await paired(afterEdit, () => inspect(new Map()));
  yield { name: 'files read again, 3,500 prompts', amount: new Set(read).size, target: 1 };
  yield { name: 'that reading, against a first one', ...times };
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The exports of some modules of src/, bundled as the product's are. */
export async function load(scratch, modules) {
  const folder = fs.mkdtempSync(path.join(scratch, 'bundle-'));
  // The code finds what ships with it beside a package.json.
  for (const name of ['package.json', 'templates', 'dist'])
    fs.symlinkSync(path.join(checkout, name), path.join(folder, name));
  const outfile = path.join(folder, 'index.cjs');
  await build({
    stdin: { contents: modules.map((name) => `export * from './src/${name}';`).join('\n'), resolveDir: checkout },
    outfile,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    logLevel: 'error',
  });
  return createRequire(import.meta.url)(outfile);
}
