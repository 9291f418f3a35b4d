import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { packageExtension } from '../support/package.mjs';
import { sampleIn } from './sample-review.mjs';

/** What the extension does once it is activated and left alone. */
export async function* idle({ scratch, env }) {
  const script = path.join(import.meta.dirname, 'activate.cjs');
  const { processes, timers } = JSON.parse(execFileSync(process.execPath, [script], { cwd: sampleIn(scratch), env }));
  yield { name: 'processes started', amount: processes, target: 0 };
  yield { name: 'timers left', amount: timers, target: 0 };
}

export async function* vsix() {
  const { size } = fs.statSync(packageExtension());
  yield { name: 'the .vsix', amount: size / 1000, unit: 'kB', target: 5000 };
}
