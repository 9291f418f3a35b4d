import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { cliPath, paired, timeProcess } from './measure.mjs';
import { reviewSample, sampleIn, withStandIn } from './sample-review.mjs';

const [REVIEWS, FINDINGS_EACH, DECISIONS] = [50, 20, 500];
const numbers = (length) => Array.from({ length }, (_, at) => at);

/** Preparing a review, in a project that remembers much against one that remembers nothing. */
export async function* memory({ scratch, env }) {
  const user = withStandIn(scratch, env);
  const [bare, full] = [sampleIn(scratch), sampleIn(scratch)];
  const cockpit = (cwd, ...args) =>
    execFileSync(process.execPath, [cliPath, ...args], { cwd, env: user, stdio: 'pipe' });
  for (const cwd of [bare, full]) cockpit(cwd, 'init', '--agent-file', 'none');
  const decisions = numbers(DECISIONS).map((at) => `- “Rule ${at} holds, for a good reason” (\`lib/${at}.js\`)\n`);
  fs.appendFileSync(path.join(full, 'cockpit/architecture.md'), `\n${decisions.join('')}`);
  await raiseFindings(full, user);
  const listed = spawnSync(process.execPath, [cliPath, 'findings', '--json'], {
    cwd: full,
    env: user,
    maxBuffer: Infinity,
  }).stdout;
  yield { name: 'open findings', amount: JSON.parse(listed).findings.length };
  const prepare = (cwd) => () =>
    timeProcess(process.execPath, [cliPath, 'review', 'src/cart.js', '--backend', 'codex', '--dry-run'], {
      cwd,
      env: user,
    });
  yield { name: 'prepare a review, to one with none', target: 1.5, ...(await paired(prepare(full), prepare(bare))) };
}

/** One real review is copied, each time with findings in a file of its own. */
async function raiseFindings(cwd, env) {
  const { run } = await reviewSample(cwd, env);
  const folder = path.dirname(run.briefPath);
  const record = JSON.parse(fs.readFileSync(path.join(folder, 'run.json'), 'utf8'));
  fs.mkdirSync(path.join(cwd, 'lib'));
  for (const review of numbers(REVIEWS)) {
    const [id, file] = [`${run.id}${review}`, `lib/${review}.js`];
    const lines = numbers(FINDINGS_EACH).map((at) => `export const value${at} = ${review};`);
    fs.writeFileSync(path.join(cwd, file), `${lines.join('\n')}\n`);
    const findings = lines.map((quote, at) => ({
      ...record.findings[0],
      id: `${at + 1}`,
      title: `Value ${at} of part ${review} is wrong`,
      file,
      line: at + 1,
      quote,
      excerpt: { startLine: Math.max(1, at - 1), lines: lines.slice(Math.max(0, at - 2), at + 3) },
    }));
    const subject = { ...record.subject, files: [{ ...record.subject.files[0], path: file }] };
    fs.mkdirSync(`${folder}${review}`);
    fs.writeFileSync(
      `${folder}${review}/run.json`,
      JSON.stringify({ ...record, id, job: id, frozenIn: id, subject, findings }),
    );
  }
  fs.rmSync(folder, { recursive: true });
}
