import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { packageExtension } from '../support/package.mjs';
import { paired } from './measure.mjs';
import { sampleIn } from './sample-review.mjs';

/** Loading dist/extension.js and calling `activate`, each time in a new process. */
export async function* activation({ scratch, env }) {
  const cwd = sampleIn(scratch);
  const activate = (mode, storage = path.join(scratch, 'storage')) =>
    JSON.parse(
      execFileSync(process.execPath, [path.join(import.meta.dirname, 'activate.cjs'), mode, storage], {
        cwd,
        env,
        encoding: 'utf8',
      }),
    );
  const times = await paired(
    () => activate('lazy').ms,
    () => activate('eager').ms,
  );
  yield { name: 'activation, against eager libraries', target: 0.5, ...times };
  const unused = () => fs.mkdtempSync(path.join(scratch, 'storage-'));
  const first = await paired(
    () => activate('lazy', unused()).ms,
    () => activate('eager', unused()).ms,
  );
  yield { name: 'the same, once after an update', ...first };
  const { processes, timers } = activate('idle');
  yield { name: 'processes started', amount: processes, target: 0 };
  yield { name: 'timers left', amount: timers, target: 0 };
}

export async function* vsix() {
  const { size } = fs.statSync(packageExtension());
  yield { name: 'the .vsix', amount: size / 1000, unit: 'kB', target: 1000 };
}
