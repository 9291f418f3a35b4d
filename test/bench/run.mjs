// Usage: npm run bench [section...]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { cockpit } from './cockpit.mjs';
import { mcp, plan } from './evening.mjs';
import { idle, vsix } from './extension.mjs';
import { flood } from './flood.mjs';
import { edit, growth, runs } from './in-process.mjs';
import { cleanEnv } from './measure.mjs';
import { memory } from './memory.mjs';
import { morning, pictures } from './morning.mjs';
import { mutants } from './mutants.mjs';
import { branch, queue } from './queue.mjs';
import { large, review } from './review.mjs';
import { scale } from './scale.mjs';
import { workspace } from './workspace.mjs';

/** A section takes { scratch, env } and yields rows of { name, target? } with { ms, baselineMs, ratio } or { amount, unit? }. */
const SECTIONS = {
  cockpit,
  review,
  large,
  idle,
  edit,
  flood,
  runs,
  scale,
  memory,
  workspace,
  mutants,
  queue,
  branch,
  morning,
  pictures,
  growth,
  plan,
  mcp,
  vsix,
};

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
const unknown = wanted.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) {
  console.error(`"${unknown}" is not a section. Choose from: ${Object.keys(SECTIONS).join(', ')}.`);
  process.exit(2);
}

await import('../../esbuild.mjs');
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'cockpit-bench-'));
const line = (name, ...cells) => console.log(name.padEnd(42) + cells.map((cell) => cell.padStart(13)).join(''));
console.log(
  `Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0]?.model}. Medians of paired runs.`,
);
try {
  for (const section of wanted) {
    console.log();
    line(section, 'ms', 'baseline ms', 'result', 'target');
    for await (const row of SECTIONS[section]({ scratch, env: cleanEnv(scratch) })) show(row);
  }
} finally {
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}

function show({ name, ms, baselineMs, ratio, amount, unit = '', target }) {
  const met = target === undefined || (ratio ?? amount) <= target;
  const result = ratio === undefined ? `${Number(amount.toFixed(1))} ${unit}`.trim() : `${ratio.toFixed(2)}x`;
  const verdict = target === undefined ? '' : `${target} ${met ? 'met' : 'MISSED'}`;
  line(`  ${name}`, ms?.toFixed(1) ?? '', baselineMs?.toFixed(1) ?? '', result, verdict);
  if (!met) process.exitCode = 1;
}
