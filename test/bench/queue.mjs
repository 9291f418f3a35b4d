import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { makeCockpit } from '../support/make-cockpit.mjs';
import { until } from '../support/until.mjs';
import { cliPath, paired, timeProcess } from './measure.mjs';

const GATE = ['--gate', 'true', '--yes'];
const CONFIG = '[defaults]\nimplement = "codex"\ncode-review = "codex"\n[cockpit]\nsame_vendor = true\n';

/**
 * A stand-in for codex in plain shell, so that next to none of the time is the agent's. As a writer it takes
 * $WRITER_SECONDS and adds a file. As a reviewer it reads the diff and approves.
 */
const AGENT = String.raw`#!/bin/sh
[ "$1" = --version ] && exec echo 9.9.9
brief=$(cat)
echo >> "$LAUNCHES"
exchange=$(echo "$brief" | grep -o '/[^ ]*harness-subagent/[^ /]*/report\.md' | head -1 | sed 's,/report.md,,')
answers() { echo "$brief" | sed -n "s/^- \([CR][0-9]*\):.*/- \1: $1/p"; }
echo "{\"type\":\"thread.started\",\"thread_id\":\"session-$$\"}"
if [ -f "$exchange/changes.diff" ]; then
  diff=$(sed 's/$/\\n/' "$exchange/changes.diff" | tr -d '\n')
  printf '{"type":"item.completed","item":{"id":"1","status":"completed","type":"command_execution","command":"cat %s","exit_code":0,"aggregated_output":"%s"}}\n' "$exchange/changes.diff" "$diff"
  { printf 'VERDICT: GO\n\nFINDINGS\nnone\n\nCHECKLIST\n'; answers 'PASS — looked'; } > "$exchange/report.md"
else
  sleep "$WRITER_SECONDS"
  echo built > "src/part-$$.js"
  { printf 'VERDICT: DONE\n\nREQUIREMENTS\n'; answers 'done — in the change'; } > "$exchange/report.md"
fi
printf '\nUNVERIFIED\nnone\n' >> "$exchange/report.md"
echo '{"type":"turn.completed","usage":{"input_tokens":100,"output_tokens":20}}'
`;

const PEAK = `if (process.argv[1].endsWith('runner.js'))
  process.on('exit', () => require('fs').writeFileSync(process.env.PEAK_FILE, String(process.resourceUsage().maxRSS)));`;

function standIn({ scratch, env }) {
  const bin = fs.mkdtempSync(path.join(scratch, 'stand-in-'));
  const at = (name) => path.join(bin, name);
  fs.writeFileSync(at('codex'), AGENT, { mode: 0o755 });
  fs.writeFileSync(at('config.toml'), CONFIG);
  fs.writeFileSync(at('peak.cjs'), PEAK);
  const user = {
    ...env,
    PATH: bin + path.delimiter + env.PATH,
    TMPDIR: scratch,
    HARNESS_SUBAGENT_CONFIG: at('config.toml'),
    WRITER_SECONDS: '0',
    LAUNCHES: at('launches'),
  };
  const cockpit = (cwd, args, more) =>
    timeProcess(process.execPath, [cliPath, ...args], { cwd, env: { ...user, ...more } });
  return { at, cockpit, user };
}

/** A project whose queue has built so many slices. */
export function shippedQueue(bench, slices, { cockpit } = standIn(bench)) {
  const cwd = projectOf(bench.scratch, slices);
  cockpit(cwd, ['queue', 'run', ...GATE, '--allow-unconfined']);
  return cwd;
}

/** Changing what a queue has shipped, and landing it on a branch that has moved. */
export async function* branch(bench) {
  const { at, cockpit, user } = standIn(bench);
  const shipped = (slices) => shippedQueue(bench, slices, { cockpit });
  const twenty = shipped(20);
  const counts = () => {
    const { children } = JSON.parse(
      spawnSync(process.execPath, [cliPath, 'runs', 'show', 'last', '--json'], {
        cwd: twenty,
        env: user,
        maxBuffer: Infinity,
      }).stdout,
    );
    return [children.flatMap(({ gates = [] }) => gates).length, fs.readFileSync(at('launches'), 'utf8').length];
  };
  const [gates, agents] = counts();
  cockpit(twenty, ['queue', 'drop', 'PHASE-3', '--yes']);
  const after = counts();
  yield { name: 'leaving out 1 of 20: runs of the gates', target: 1, amount: after[0] - gates };
  yield { name: 'leaving out 1 of 20: agents', target: 0, amount: after[1] - agents };

  const landing = (slices) => {
    const cwd = shipped(slices);
    const git = (...args) => execFileSync('git', args, { cwd, encoding: 'utf8' }).trim();
    fs.writeFileSync(path.join(cwd, 'mine.txt'), 'mine\n');
    git('add', 'mine.txt');
    git('commit', '-qm', 'Move the branch');
    const moved = git('rev-parse', 'HEAD');
    return () => {
      git('reset', '-q', '--hard', moved);
      const ms = cockpit(cwd, ['queue', 'land', '--yes']);
      if (git('rev-list', '--count', `${moved}..`) !== String(2 * slices)) throw new Error('Not every slice landed.');
      return ms / slices;
    };
  };
  yield { name: 'landing a slice of 100, to one of 10', target: 1.5, ...(await paired(landing(100), landing(10), 3)) };
}

/** Whole commands, each on a new project of independent slices. Every slice must ship. */
export async function* queue(bench) {
  const { scratch } = bench;
  const { at, cockpit } = standIn(bench);
  const run = (slices, args = [], more = {}) =>
    cockpit(projectOf(scratch, slices), ['queue', 'run', ...GATE, '--allow-unconfined', ...args], more);

  const slow = { WRITER_SECONDS: '10' };
  const [baselineMs, ms] = [run(4, [], slow), run(4, ['--jobs', '4'], slow)];
  yield { name: '4 slices of 10 s, --jobs 4, to serial', target: 0.4, ms, baselineMs, ratio: ms / baselineMs };

  const byHand = () => {
    const cwd = projectOf(scratch, 5);
    return cockpit(cwd, ['implement', ...GATE]) + cockpit(cwd, ['close', '--yes']);
  };
  yield { name: 'a slice, to implement and close', target: 3, ...(await paired(() => run(5) / 5, byHand, 5)) };

  const measured = { NODE_OPTIONS: `--require ${JSON.stringify(at('peak.cjs'))}`, PEAK_FILE: at('peak') };
  const long = await paired(
    () => run(50, [], measured) / 50,
    () => run(5) / 5,
    5,
  );
  yield { name: 'a slice of 50, to a slice of 5', target: 1, ...long };
  const peakKb = await until(
    () => fs.existsSync(at('peak')) && Number(fs.readFileSync(at('peak'), 'utf8')),
    'the runner',
  );
  yield { name: "50 slices: runner's peak", amount: peakKb / 1024, unit: 'MB', target: 200 };
}

function projectOf(scratch, slices) {
  const root = fs.mkdtempSync(path.join(scratch, 'queue-'));
  const state = makeCockpit(root, 2);
  const phases = Array.from({ length: slices }, (_, at) => `phase-${at + 2}`);
  for (const phase of phases) {
    const body = `# Build ${phase}\n\n## Goal\n\nIt works.\n\n## Must have\n\n- One more part.\n`;
    const matter = 'status: queued\nsession_id: pending\nsession_log: pending\ndrafted_at: 2026-01-01\ndepends_on: []';
    fs.writeFileSync(path.join(root, `docs/plan/sessions/${phase.toUpperCase()}.md`), `---\n${matter}\n---\n\n${body}`);
  }
  fs.writeFileSync(
    path.join(root, 'cockpit/state.json'),
    `${JSON.stringify({ ...state, phases_queued: phases }, null, 2)}\n`,
  );
  execFileSync('git', ['add', '-A'], { cwd: root });
  execFileSync('git', ['commit', '-qm', 'Plan the slices'], { cwd: root });
  return root;
}
