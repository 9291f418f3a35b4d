import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const PAIRS = 15;

export const cliPath = path.resolve(import.meta.dirname, '../../dist/cli.js');

/** Inherited NODE_* variables can triple Node's start-up, which would flatter every ratio. */
export function cleanEnv(scratch) {
  const home = fs.mkdtempSync(path.join(scratch, 'home-'));
  return { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
}

/** Milliseconds for one whole process, which must succeed: a fast failure is no result. */
export function timeProcess(program, args, options) {
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(program, args, { maxBuffer: Infinity, ...options });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${error ?? `${stdout}${stderr}`}`);
  return performance.now() - start;
}

/** Each function runs once and returns its time. They take turns, so that a busy moment weighs on both. */
export async function paired(subject, baseline, pairs = PAIRS) {
  await subject();
  const runs = [];
  for (let pair = 0; pair < pairs; pair++) runs.push({ baseline: await baseline(), subject: await subject() });
  return {
    ms: median(runs.map((run) => run.subject)),
    baselineMs: median(runs.map((run) => run.baseline)),
    ratio: median(runs.map((run) => run.subject / run.baseline)),
  };
}

/** A `cockpit` command against `node -e 0`. */
export function againstNode(args, options, pairs) {
  return paired(
    () => timeProcess(process.execPath, [cliPath, ...args], options),
    () => timeProcess(process.execPath, ['-e', '0'], options),
    pairs,
  );
}

function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
