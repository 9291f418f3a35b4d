import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { SAMPLE_REPORT } from '../demo/sample.mjs';
import { scriptedAgents } from '../support/agents.mjs';
import { paired, timeProcess } from './measure.mjs';
import { reviewSample, sampleIn, withStandIn } from './sample-review.mjs';

/** The real Codex CLI, against a model that answers at once, with and without us around it. */
export async function* review({ scratch, env }) {
  const agents = await scriptedAgents({ codex: [{ text: SAMPLE_REPORT }] }, env.HOME);
  const cwd = sampleIn(scratch);
  const withCodex = { ...env, ...agents.env, PATH: agents.env.PATH + path.delimiter + env.PATH, TMPDIR: scratch };
  const bare = ['exec', '--json', '-m', 'gpt-5.6-sol', '-'];
  try {
    const times = await paired(
      async () => (await reviewSample(cwd, withCodex)).ms,
      async () =>
        (await execa('codex', bare, { cwd, env: withCodex, extendEnv: false, input: 'Review it.' })).durationMs,
    );
    yield { name: 'review, against codex exec', target: 3, ...times };
  } finally {
    agents.close();
  }
}

/** What 50,000 more files add to a review. The stand-in takes the same time in any repository, so all of it is ours. */
export async function* large({ scratch, env }) {
  const [small, cwd] = [sampleIn(scratch), sampleIn(scratch)];
  for (let folder = 0; folder < 500; folder++) {
    fs.mkdirSync(path.join(cwd, `lib/${folder}`), { recursive: true });
    for (let file = 0; file < 100; file++) {
      fs.writeFileSync(path.join(cwd, `lib/${folder}/${file}.js`), `export const id = '${folder}/${file}';\n`);
    }
  }
  // Git reads a file again for as long as it is no older than the index.
  await sleep(1100);
  const settings = ['user.name=dev', 'user.email=dev@example.com', 'gc.auto=0'].flatMap((each) => ['-c', each]);
  for (const args of [
    ['add', 'lib'],
    ['commit', '-qm', 'Add the library'],
    ['repack', '-adq'],
  ]) {
    execFileSync('git', [...settings, ...args], { cwd, env });
  }
  const user = withStandIn(scratch, env);
  const times = await paired(
    async () => (await reviewSample(cwd, user)).ms - (await reviewSample(small, user)).ms,
    () => timeProcess('git', ['status'], { cwd, env }),
  );
  yield { name: 'added at 50,000 files, to git status', target: 6, ...times };
}
