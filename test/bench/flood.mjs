import fs from 'node:fs';
import path from 'node:path';
import { until } from '../support/until.mjs';
import { reviewSample, sampleIn, withStandIn } from './sample-review.mjs';

const MB = 1024 * 1024;
const event = (text) => `${JSON.stringify({ type: 'item.completed', item: { type: 'agent_message', text } })}\n`;

/** About 1 MB of each kind of output. */
const OUTPUTS = {
  '1 kB events': { stdout: event('x'.repeat(1000)).repeat(1000) },
  'one line': { stdout: 'x'.repeat(MB) },
  stderr: { stderr: `${'x'.repeat(127)}\n`.repeat(8192) },
};

/** An agent that prints 1 GB and then its verdict. The runner notes its own peak memory as it exits. */
export async function* flood({ scratch, env }) {
  const probe = path.join(scratch, 'peak.cjs');
  fs.writeFileSync(
    probe,
    `if (process.argv[1].endsWith('runner.js'))
      process.on('exit', () => require('fs').writeFileSync(process.env.PEAK_FILE, String(process.resourceUsage().maxRSS)));`,
  );
  for (const [kind, output] of Object.entries(OUTPUTS)) {
    const user = withStandIn(scratch, env, [{ ...output, times: 1024 }, { stdout: '\n' }]);
    const peakFile = path.join(scratch, `peak of ${kind}`);
    const { run } = await reviewSample(sampleIn(scratch), {
      ...user,
      NODE_OPTIONS: `--require ${JSON.stringify(probe)}`,
      PEAK_FILE: peakFile,
    });
    const peakKb = await until(
      () => fs.existsSync(peakFile) && Number(fs.readFileSync(peakFile, 'utf8')),
      'the runner',
    );
    yield { name: `1 GB as ${kind}: runner's peak`, amount: peakKb / 1024, unit: 'MB', target: 150 };
    yield { name: `1 GB as ${kind}: record`, amount: sizeOf(path.dirname(run.reportPath)) / MB, unit: 'MB' };
  }
}

function sizeOf(folder) {
  const files = fs.readdirSync(folder, { recursive: true });
  return files.reduce((sum, file) => sum + fs.statSync(path.join(folder, file)).size, 0);
}
