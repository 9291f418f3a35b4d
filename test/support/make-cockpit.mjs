// Writes a git repository holding a healthy cockpit with N shipped phases and one queued.
// Usage: make-cockpit.mjs DIR [N=35] [cockpit|casp]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const prose = (topic) => `- Keep ${topic} behind the existing service, and mirror its error contract.\n`.repeat(12);
const phase = (i) => `phase-${i}`;
const promptPath = (i) => `docs/plan/sessions/PHASE-${i}.md`;
const day = (i) => new Date(Date.UTC(2026, 0, 1 + Math.floor(i / 10))).toISOString().slice(0, 10);
const logId = (i) => `${day(i).slice(2)}-${String((i % 10) + 1).padStart(3, '0')}-${phase(i)}`;

const prompt = (i, shipped) => `---
status: ${shipped ? 'shipped' : 'queued'}
session_id: ${shipped ? logId(i) : 'pending'}
session_log: ${shipped ? `session-logs/${logId(i)}.md` : 'pending'}
drafted_at: ${day(i)}
next_after: ${i ? logId(i - 1) : 'null'}
---

# Phase ${i}: round the invoice total

> **Goal.** Totals are rounded to whole cents.

## Context

${prose('rounding')}
## Reference files (read these before writing)

1. \`src/total.js\`: the function to change.

## Scope

### Must have

1. \`src/total.js\`: round the sum.
2. \`test/total.test.js\`: cover half a cent.

### Defer

- Currencies without cents.

## Verify

- \`node --test\` passes.

## Do NOT

${prose('the price list')}`;

const log = (i) => `---
phase: ${phase(i)}
---

# ${logId(i)}

## Scope shipped this session

${prose('the ledger')}
## Deferred / risks

${prose('refunds')}`;

const now = (n) => `# Now

> **Updated** : ${day(n - 1)} (${phase(n - 1)} shipped).

## Current focus (1 sentence)

Make invoice totals exact before the launch.

## Concrete next action if I have…

### 15 minutes

Read the phase ${n} prompt.

### 1 hour

Write the half-cent test.

### Half a day

Ship phase ${n}.

## Don't get distracted by

- The PDF layout.

## Constraints active today

- The price list is frozen.
`;

const roadmap = (n) => `# Roadmap

> **Updated** : ${day(n - 1)}.

## Now — Next 3 to ship (in this order)

| # | Item | Prompt | Status |
|---|---|---|---|
| 1 | Round the invoice total | \`${promptPath(n)}\` | queued |
| 2 | Credit notes | (prompt not yet drafted) | not drafted |

## Blocked

| Item | Blocker | Unblock action |
|---|---|---|
| Card payments | No merchant account | Ask the bank |

## Shipped this week

| Date | Commit | Title | Notes |
|---|---|---|---|
| _(none yet)_ | — | — | — |
`;

export function makeCockpit(dir, n = 35, folder = 'cockpit') {
  if (fs.existsSync(dir) && fs.readdirSync(dir).length) throw new Error(`${dir} is not empty`);
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(dir, file)), { recursive: true });
    fs.writeFileSync(path.join(dir, file), text);
  };
  const git = (...args) => execFileSync('git', args, { cwd: dir, encoding: 'utf8', maxBuffer: Infinity }).trim();
  const commit = (message) => {
    git('add', '-A');
    git('commit', '-qm', message);
  };

  write('src/total.js', 'exports.total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n');
  write('CLAUDE.md', '<critical-rule id="no-floats-in-storage">\nMoney is stored as whole cents.\n</critical-rule>\n');
  git('init', '-qb', 'main');
  for (const [key, value] of [
    ['user.name', 'dev'],
    ['user.email', 'dev@example.com'],
    ['gc.auto', '0'],
  ])
    git('config', key, value);
  commit('Add the invoice total');

  for (let i = 0; i < n; i++) {
    write(promptPath(i), prompt(i, true));
    write(`session-logs/${logId(i)}.md`, log(i));
  }
  write(promptPath(n), prompt(n, false));
  write(`${folder}/now.md`, now(n));
  write(`${folder}/roadmap.md`, roadmap(n));
  const state = {
    updated_at: day(n - 1),
    last_session_id: logId(n - 1),
    last_commit: git('rev-parse', '--short', 'HEAD'),
    current_phase: phase(n - 1),
    next_phase: phase(n),
    next_prompt: promptPath(n),
    launch_target_date: '2030-06-15',
    phases_shipped: Array.from({ length: n }, (_, i) => phase(i)),
    phases_queued: [phase(n)],
    phases_backlog: [],
  };
  write(`${folder}/state.json`, `${JSON.stringify(state, null, 2)}\n`);
  commit('Update the cockpit');
  return state;
}

if (process.argv[1] && import.meta.url === pathToFileURL(process.argv[1]).href) {
  const [dir, n, folder] = process.argv.slice(2);
  if (!dir) throw new Error('Usage: make-cockpit.mjs DIR [N=35] [cockpit|casp]');
  makeCockpit(dir, n ? Number(n) : undefined, folder);
}
