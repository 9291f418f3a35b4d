import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { makeSample, SAMPLE_REPORT } from '../demo/sample.mjs';
import { cliPath } from './measure.mjs';

export const sampleIn = (scratch) => makeSample(fs.mkdtempSync(path.join(scratch, 'sample-')));

/** `env` with a stand-in for codex, which takes `steps` (see support/stand-in.ts) and then reports on the sample. */
export function withStandIn(scratch, env, steps = []) {
  const bin = fs.mkdtempSync(path.join(scratch, 'stand-in-'));
  const program = path.resolve(import.meta.dirname, '../support/stand-in-cli.mjs');
  const script = `#!/bin/sh\nexec '${process.execPath}' '${program}' codex '${bin}' "$@"\n`;
  fs.writeFileSync(path.join(bin, 'codex'), script, { mode: 0o755 });
  fs.writeFileSync(path.join(bin, 'codex.json'), JSON.stringify([[...steps, { text: SAMPLE_REPORT }]]));
  return { ...env, PATH: bin + path.delimiter + env.PATH, TMPDIR: scratch };
}

/** One whole `cockpit review` of the sample, which must end in its verdict. It leaves the event loop free. */
export async function reviewSample(cwd, env) {
  const args = [cliPath, 'review', '--backend', 'codex', '--json'];
  const { stdout, stderr, durationMs } = await execa(process.execPath, args, {
    cwd,
    env,
    extendEnv: false,
    reject: false,
  });
  const run = JSON.parse(stdout || '{}');
  if (run.recommendation !== 'fix') throw new Error(`The review gave no verdict: ${stdout}${stderr}`);
  return { run, ms: durationMs };
}
