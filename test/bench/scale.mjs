// Jobs at ten times their usual size, each against its nearest cheap twin.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { until } from '../support/until.mjs';
import { cliPath, paired } from './measure.mjs';
import { sampleIn, withStandIn } from './sample-review.mjs';

const PAIRS = 3;
const range = (count, each) => Array.from({ length: count }, (_, at) => each(at));

function cockpit(cwd, env, ...args) {
  const start = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, [cliPath, ...args, '--json'], {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const run = JSON.parse(stdout || '{}');
  if (run.outcome !== 'reported')
    throw new Error(`cockpit ${args[0]} gave no verdict: ${stdout.slice(0, 500)}${stderr}`);
  return { run, ms: performance.now() - start };
}

function writeAll(folder, files) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of files) fs.writeFileSync(path.join(folder, name), text);
}

export async function* scale(bench) {
  yield { name: '2,000 edited tests, to 2,000 others', target: 1.5, ...(await manyTests(bench)) };
  yield { name: 'dismissing 250 of 500, to dismissing 1', target: 3, ...(await manyDismissals(bench)) };
  yield { name: "20 MB: an audit's peak, to a review's", target: 1.25, ratio: await largeAudit(bench) };
}

function manyTests({ scratch, env }) {
  const writer = (folder) => {
    const cwd = sampleIn(scratch);
    writeAll(
      path.join(cwd, folder),
      range(2000, (at) => [`f${at}.txt`, `test('${at}', () => expect(1).toBe(1));\n`]),
    );
    const steps = [
      { sh: `sed -i '$ a // edited' ${folder}/f*.txt` },
      { report: 'VERDICT: DONE\n\nUNVERIFIED\nnone\n' },
    ];
    const user = withStandIn(scratch, env, steps);
    execFileSync('git', ['add', folder], { cwd, env });
    return () => cockpit(cwd, user, 'implement', 'Edit them', '--backend', 'codex', '--gate', 'true', '--yes').ms;
  };
  return paired(writer('tests'), writer('others'), PAIRS);
}

function manyDismissals({ scratch, env }) {
  const findings = range(
    500,
    (at) => `${at + 1}. [high] Fault ${at}\n   Location: many.js:${at + 1}\n   Quote: \`call(${at});\``,
  );
  const user = withStandIn(scratch, env, [{ report: `VERDICT: NO-GO\n\nFINDINGS\n${findings.join('\n')}\n` }]);
  const dismissing = (count) => () => {
    const cwd = sampleIn(scratch);
    writeAll(cwd, [['many.js', range(500, (at) => `call(${at});\n`).join('')]]);
    cockpit(cwd, user, 'review', '--backend', 'codex');
    return cockpit(cwd, user, 'runs', 'dismiss', 'last', ...range(count, (at) => `${at + 1}`), '--reason', 'Intended')
      .ms;
  };
  return paired(dismissing(250), dismissing(1), PAIRS);
}

/** The larger of the command's and its runner's peak memory. */
async function largeAudit({ scratch, env }) {
  const cwd = sampleIn(scratch);
  const text = (file) =>
    range(16_000, (at) => `export const someValue_${file}_${at} = computeTheThing(${at}, 'text');\n`).join('');
  writeAll(
    path.join(cwd, 'large'),
    range(20, (file) => [`m${file}.js`, text(file)]),
  );
  const probe = path.join(scratch, 'peaks.cjs');
  fs.writeFileSync(
    probe,
    `if (/dist.(cli|runner)/.test(process.argv[1]))
      process.on('exit', () => require('fs').appendFileSync(process.env.PEAK_FILE, process.resourceUsage().maxRSS + ' '));`,
  );
  const peakOf = async (job) => {
    const file = path.join(scratch, `peaks of ${job}`);
    cockpit(
      cwd,
      { ...withStandIn(scratch, env), NODE_OPTIONS: `--require ${JSON.stringify(probe)}`, PEAK_FILE: file },
      job,
      '--backend',
      'codex',
    );
    const peaks = () => fs.readFileSync(file, 'utf8').trim().split(' ').map(Number);
    await until(() => peaks().length === 2, 'the runner');
    return Math.max(...peaks());
  };
  return (await peakOf('audit')) / (await peakOf('review'));
}
