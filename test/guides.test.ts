// Runs every `cockpit` command in the code blocks of the start page and the guides, in the order in which they stand.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { CHECK } from '../src/evidence/checks';
import { findSandbox } from '../src/sandbox/find';
import { plannedSlice, withCockpit } from './cockpit/project';
import { json, manifest, ROUTES, reviews, write } from './jobs/writing/support';
import { builds, GATE, sliceOf } from './queue/run-support';
import { cliPath } from './support/cli';
import { done, finding } from './support/reports.mjs';
import { checkout, folder, repository, scratch } from './support/sandbox';
import { standIn } from './support/stand-in';

const docs = path.join(checkout, 'docs');
const pageOf = (name) => fs.readFileSync(path.join(docs, name), 'utf8');

function commandsIn(page) {
  const blocks = [...pageOf(page).matchAll(/^```(?:sh|yaml)\n(.*?)^```/gms)].map(([, block]) => block);
  const commands = [...blocks.join('').matchAll(/^ *(?:- )?(?:run: )?(cockpit .*)/gm)];
  // What follows a pipe is another program's.
  return commands.map(([, line]) => line.replace(/ +[#|] .*/, ''));
}

/** A person answers these commands' questions in the terminal. */
const ASKS =
  /^cockpit (?:implement|init|new|plan|close(?! --draft)|sync|install-hook|runs undo|queue [a-z]+(?<!try))\b/;

/**
 * `steps` is keyed by words of a command. `before` is what the reader does first, and may give the run that RUN stands
 * for. `code` is the exit code, where that is not 0. Ctrl+C is pressed once a command that `serves` has printed.
 */
async function follow(page, user, project, steps = {}) {
  const bin = folder({ cockpit: `#!/bin/sh\nexec node '${cliPath}' "$@"\n` });
  fs.chmodSync(bin.at('cockpit'), 0o755);
  const env = { ...user.env, PATH: `${bin.root}:${user.env.PATH}` };
  const commands = commandsIn(page);
  expect(commands).not.toEqual([]);
  expect(Object.keys(steps).filter((words) => !commands.some((command) => command.includes(words)))).toEqual([]);
  for (const command of commands) {
    const { before, code = 0, serves } = Object.entries(steps).find(([words]) => command.includes(words))?.[1] ?? {};
    const line = command.replace(/\bRUN\b/, await before?.());
    // Without socat, Claude has no sandbox.
    const answers = [ASKS.test(line) && '--yes', line.includes('queue run') && '--allow-unconfined'].filter(Boolean);
    const child = spawn('sh', ['-c', ['exec', line, ...answers].join(' ')], {
      cwd: project.root,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const output = [];
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => output.push(chunk));
    if (serves) child.stdout.once('data', () => child.kill('SIGINT'));
    const [exit] = await once(child, 'close');
    expect(exit, `${page}: ${line}\n${output.join('')}`).toBe(code);
  }
}

const bulk = (compare) => `exports.isBulk = (n) => n ${compare} 10;\n`;
const testOf = (name, claim) =>
  `const it = require('../src/${name}.js');\nrequire('node:test').test('${name}', () => require('node:assert').ok(${claim}));\n`;
const OBJECTS = reviews('NO-GO', [finding('Ten is no bulk order', 'src/bulk.js:1', bulk('>').trim())]);
const SERVER = "require('node:http').createServer((_, response) => response.end('Shop')).listen(process.env.PORT);\n";

async function shop(scripts, env = {}) {
  const user = standIn({ claude: [], codex: reviews(), ...scripts }, env);
  user.config(`${ROUTES}research = "codex"\n[cockpit]\njudge = "off"\nauthor = "claude"\n`);
  const project = withCockpit(
    repository(
      {
        'package.json': manifest({ test: 'node --test', dev: 'node server.js' }),
        'server.js': SERVER,
        'lint.sh': 'true\n',
        'src/bulk.js': bulk('> 1 +'),
        'test/bulk.test.js': testOf('bulk', '!it.isBulk(1)'),
      },
      // A draft is written beside the project.
      fs.mkdtempSync(path.join(scratch('guide'), 'shop-')),
    ),
  );
  const cockpit = (...args) => json(user, project, ...args);
  await cockpit('profile', '--gate', 'node --test');
  const addCockpit = async () => {
    await cockpit('init', '--yes');
    project.commit('Add the cockpit');
  };
  return { user, project, cockpit, addCockpit };
}

describe.runIf(findSandbox(process.env).kind !== 'none').concurrent('the guides', { timeout: 300_000 }, () => {
  test('getting started', async () => {
    const { user, project } = await shop();
    project.write({ 'src/bulk.js': bulk('>=') });
    await follow('getting-started.md', user, project);
  });

  test('reviewing', async () => {
    const proof = [
      write('test/ten.test.js', testOf('bulk', 'it.isBulk(10)')),
      write('src/bulk.js', bulk('>=')),
      done('PROOF\nTests: test/ten.test.js\nCommand: node --test'),
    ];
    const { user, project } = await shop({ codex: OBJECTS, claude: proof });
    project.write({ 'src/bulk.js': bulk('>') });
    await follow('reviews.md', user, project, {
      'review --question': { code: 1 },
      'runs prove': { code: 1 },
      'runs again': {
        async before() {
          for (const id of ['codex', 'claude']) user.script(id, reviews('GO', [], '$ALL_FIXED'));
          return (await user.cockpit(project, 'runs', '--json')).json.at(-1).id;
        },
      },
      'role research': { before: () => user.script('codex', [done('ANSWER\nOnce, on the total.')]) },
    });
  });

  test('building a slice', async () => {
    const fee = (formula) => [
      write('src/fee.js', `exports.fee = (cents) => ${formula};\n`),
      write('test/fee.test.js', testOf('fee', 'it.fee(100) === 5')),
      done(),
    ];
    const { user, project, addCockpit } = await shop();
    await addCockpit();
    user.script('claude', fee('cents / 20'), fee('Math.floor(cents / 20)'));
    const byHand = () =>
      project.write({ 'src/bulk.js': bulk('>='), 'test/ten.test.js': testOf('bulk', 'it.isBulk(10)') });
    await follow('slices.md', user, project, {
      'cockpit prove': { before: byHand },
      'runs undo': {
        async before() {
          user.script('claude', [write('notes.md', 'Fees\n'), done()]);
          await json(user, project, 'implement', 'Take notes', '--yes');
        },
      },
    });
  });

  test('the night and the morning', async () => {
    const { user, project, cockpit, addCockpit } = await shop();
    await addCockpit();
    await cockpit('profile', '--gate', GATE, '--preview', 'node server.js');
    const remote = folder();
    remote.git('init', '-q', '--bare', '-b', 'main');
    project.git('remote', 'add', 'origin', remote.root);
    // The machine's own must not be found.
    for (const name of ['gh', 'glab']) fs.rmSync(path.join(user.env.PATH.split(':')[1], name), { force: true });
    const slices = ['Budgets', 'Export'].map((title) => plannedSlice(title).replace('`node --test`', 'It reads well.'));
    const plan = [done(`ANSWER\n${slices.join('\n')}`)];
    user.script('claude', plan, plan, builds('budgets'), builds('export'), builds('budgets', 'euros\n'));
    user.script('codex', [done('ANSWER\nIt is sound.')], reviews());
    await follow('night.md', user, project, {
      'queue try': { serves: true },
      'runs continue': { before: async () => sliceOf(await cockpit('runs', 'show', 'last'), 'Budgets').runId },
    });
    expect([project.read('src/budgets.js'), project.has('src/export.js')]).toEqual(['euros\n', false]);
  });

  test('the cockpit', async () => {
    const { user, project, cockpit } = await shop();
    const work = (compare) => () => project.write({ 'src/bulk.js': bulk(compare) });
    const queue = async () => {
      const slices = ['Tax', 'Export'].map((title) => plannedSlice(title));
      await cockpit('plan', '--from', folder({ 'plan.md': slices.join('\n') }).at('plan.md'), '--yes');
    };
    await follow('cockpit.md', user, project, {
      'cockpit open': { before: work('>') },
      'queue move': { before: queue },
      'close --draft': { before: work('>=') },
    });
  });

  test('agents and CI', async () => {
    const temp = folder();
    const env = { BASE: 'main', GITHUB_STEP_SUMMARY: temp.at('summary.md') };
    const { user, project, addCockpit } = await shop({ codex: OBJECTS }, env);
    await addCockpit();
    project.git('checkout', '-qb', 'bulk');
    project.write({ 'src/bulk.js': bulk('>') });
    await follow('agents.md', user, project, {
      'runs follow': { code: 1 },
      'cockpit check': {
        before() {
          project.commit('Ten is bulk', {
            'src/bulk.js': bulk('>='),
            'test/ten.test.js': testOf('bulk', 'it.isBulk(10)'),
          });
          user.script('codex', reviews('GO', [], '$ALL_FIXED'));
        },
      },
    });
  });
});

test('every link of the manual leads to a file, and to a heading in it', () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const pages = ['../README.md', '../CHANGELOG.md', ...fs.readdirSync(docs).filter((name) => name.endsWith('.md'))];
  const dead = pages.flatMap((page) =>
    [...pageOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      const headings = () => [...pageOf(target).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));
      const leads = fs.existsSync(path.join(docs, target)) && (!anchor || headings().includes(anchor));
      return leads ? [] : `${page}: ${link}`;
    }),
  );
  expect(dead).toEqual([]);
});

test('the table of checks lists every check', () => {
  expect(Object.values(CHECK).filter((name) => !pageOf('verdicts.md').includes(`| \`${name}\` |`))).toEqual([]);
});
