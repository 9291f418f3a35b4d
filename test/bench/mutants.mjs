// Breaking the changed lines of a vitest project, against Stryker on the same lines.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { cliPath, timeProcess } from './measure.mjs';

const PACKAGES = { vitest: '4.1.12', '@stryker-mutator/core': '9.6.1', '@stryker-mutator/vitest-runner': '9.6.1' };
const LINES_PER_MODULE = 10;
const GATE = 'npx vitest run';

const source = (at) => `export function fee${at}(items, member) {
  let total = 0;
  for (const { price, amount } of items) total += price * amount;
  if (total >= 100 && member) {
    total -= ${at + 5};
  }
  if (total > 1000) return Math.round(total);
  const shipping = items.length > 0 ? 4 : 0;
  return total + shipping;
}
`;

/** Every other module leaves out a branch and a boundary. */
function tests(at) {
  const one = (price, amount = 1) => `[{ price: ${price}, amount: ${amount} }]`;
  const cases = [
    [one(10, 2), true, 24],
    [one(200), false, 204],
    [one(200), true, 199 - at],
    ...(at % 2 === 1
      ? [
          ['[]', false, 0],
          [one(100), true, 99 - at],
          [one(1000), false, 1004],
          [one(1000.6), false, 1001],
        ]
      : []),
  ];
  const lines = cases.map(
    ([items, member, fee], n) => `test('${n}', () => expect(fee${at}(${items}, ${member})).toBe(${fee}));`,
  );
  return `import { expect, test } from 'vitest';\nimport { fee${at} } from '../src/fee${at}.js';\n${lines.join('\n')}\n`;
}

export async function* mutants({ scratch, env }) {
  const cwd = fs.mkdtempSync(path.join(scratch, 'vitest-'));
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(cwd, file), text);
  };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=dev', '-c', 'user.email=dev@example.com', ...args], { cwd, env });
  write('package.json', JSON.stringify({ type: 'module', devDependencies: PACKAGES }));
  write('.gitignore', 'node_modules\nreports\n.stryker-tmp\npackage-lock.json\n');
  write('test/first.test.js', "import { test } from 'vitest';\ntest('first', () => {});\n");
  // With the user's own settings, which may name a mirror of the registry.
  execFileSync('npm', ['install', '--no-audit', '--no-fund', '--no-package-lock'], { cwd, stdio: 'ignore' });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'Start');

  const config = path.join(env.HOME, '.config/harness-subagent/config.toml');
  fs.mkdirSync(path.dirname(config), { recursive: true });
  const prove = (seconds) => {
    fs.writeFileSync(config, `[cockpit]\nmutant_seconds = ${seconds}\n`);
    const start = performance.now();
    const args = [cliPath, 'prove', '--gate', GATE, '--json'];
    const run = JSON.parse(execFileSync(process.execPath, args, { cwd, env, maxBuffer: Infinity, stdio: 'pipe' }));
    return { ...run, ms: performance.now() - start };
  };
  const addModules = (amount) => {
    for (let at = 0; at < amount; at++) {
      write(`src/fee${at}.js`, source(at));
      write(`test/fee${at}.test.js`, tests(at));
    }
  };

  for (const lines of [10, 100]) {
    addModules(lines / LINES_PER_MODULE);
    // The first makes the workspace. The other experiments are no part of what is compared.
    prove(0);
    const [without, ours] = [prove(0), prove(600)];
    const options = ['run', '--testRunner', 'vitest', '--reporters', 'json', '--mutate', 'src/*.js'];
    const baselineMs = timeProcess('npx', ['stryker', ...options], { cwd, env });
    const ms = ours.ms - without.ms;
    yield { name: `${lines} changed lines, to Stryker`, target: 1, ms, baselineMs, ratio: ms / baselineMs };

    const { files } = JSON.parse(fs.readFileSync(path.join(cwd, 'reports/mutation/mutation.json'), 'utf8'));
    const theirs = new Set(
      Object.entries(files).flatMap(([file, each]) =>
        each.mutants
          .filter(({ status }) => status === 'Survived' || status === 'NoCoverage')
          .map(({ location }) => `${file}:${location.start.line}`),
      ),
    );
    const named = ours.mutants.filter(({ file, line, result }) => result === 'missed' && theirs.has(`${file}:${line}`));
    yield { name: `  of its ${theirs.size} lines with a survivor, named`, amount: named.length };
  }

  // As 20 files of 500 lines.
  git('clean', '-fdq');
  for (let file = 0; file < 20; file++) {
    const parts = Array.from({ length: 50 }, (_, at) => source(file + 20 * at));
    write(`src/fee${file}.js`, parts.join(''));
    write(`test/fee${file}.test.js`, tests(file));
  }
  yield* largeChange(cwd, env, prove(0).ms, config);
}

async function* largeChange(cwd, env, withoutMs, config) {
  fs.rmSync(config);
  const cockpit = (...args) =>
    JSON.parse(
      execFileSync(process.execPath, [cliPath, ...args, '--json'], { cwd, env, maxBuffer: Infinity, stdio: 'pipe' }),
    );
  const start = performance.now();
  const { id } = cockpit('prove', '--gate', GATE, '--detach');
  const trees = path.join(env.HOME, '.local/state/harness-cockpit/trees');
  const [record] = fs
    .readdirSync(trees)
    .map((name) => path.join(trees, name, 'runs', id, 'run.json'))
    .filter(fs.existsSync);
  const { pid } = JSON.parse(fs.readFileSync(record, 'utf8')).runner;
  let peak = 0;
  for (;;) {
    const status = await fs.promises.readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
    const kilobytes = /VmHWM:\s+(\d+)/.exec(status)?.[1];
    if (!kilobytes) break;
    peak = Number(kilobytes) / 1000;
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  const ms = performance.now() - start - withoutMs;
  yield { name: '10,000 lines, to the budget', target: 1.05, ms, baselineMs: 60_000, ratio: ms / 60_000 };
  yield { name: "  the runner's memory", target: 300, amount: peak, unit: 'MB' };
}
