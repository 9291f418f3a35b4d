// Usage: npm run bench [section...]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { cockpit } from './cockpit.mjs';
import { cleanEnv } from './measure.mjs';

/** A section takes { scratch, env } and yields rows of { name, ms, baselineMs, ratio, target? }. */
const SECTIONS = { cockpit };

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
const unknown = wanted.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) {
  console.error(`"${unknown}" is not a section. Choose from: ${Object.keys(SECTIONS).join(', ')}.`);
  process.exit(2);
}

await import('../../esbuild.mjs');
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'cockpit-bench-'));
const line = (name, ...cells) => console.log(name.padEnd(40) + cells.map((cell) => cell.padStart(12)).join(''));
console.log(
  `Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0]?.model}. Medians of paired runs.`,
);
try {
  for (const section of wanted) {
    console.log();
    line(section, 'ms', 'baseline ms', 'ratio', 'target');
    for await (const { name, ms, baselineMs, ratio, target } of SECTIONS[section]({
      scratch,
      env: cleanEnv(scratch),
    })) {
      const verdict = target === undefined ? '' : `${target} ${ratio <= target ? 'met' : 'MISSED'}`;
      line(`  ${name}`, ms.toFixed(1), baselineMs.toFixed(1), ratio.toFixed(2), verdict);
      if (ratio > target) process.exitCode = 1;
    }
  }
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
