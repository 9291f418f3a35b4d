import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { RULES } from '../../src/cockpit/check/check';
import { inspectCockpit } from '../../src/cockpit/inspect';
import { windows } from '../support/platform';
import { checkout } from '../support/sandbox';
import { healthy, LAST_LOG, NEXT, prompt, SHIPPED, STATE } from './project';

const GOAL = '> **Goal.** Totals are rounded to whole cents.';
const remove = (project, path) => fs.rmSync(project.at(path), { recursive: true });
const queue = (project, afters) => {
  for (const [name, after] of Object.entries(afters))
    project.write({ [`docs/plan/sessions/${name}.md`]: prompt(`status: queued\nnext_after: ${after}`) });
};
const migrations = (files, state) => (project) => {
  project.write(Object.fromEntries(files.map((file) => [file, ''])));
  project.setState(state);
};
const park = (project, state) => project.setState({ next_phase: null, next_prompt: null, ...state });
const SPECIAL_FILES = [
  ['a FIFO', (p) => [remove(p, NEXT), execFileSync('mkfifo', [p.at(NEXT)])], 'fail IO-001'],
  ['a file that vanishes', (p) => fs.symlinkSync('gone', p.at('session-logs/x.md')), 'fail IO-001'],
];

test.each([
  ['a deleted state', (p) => remove(p, STATE), 'fail STATE-001'],
  ['a state that is a scalar', (p) => p.write({ [STATE]: '42' }), 'fail STATE-001'],
  ['a key set twice', (p) => p.replace(STATE, '{', '{"last_commit": "abc1234",'), 'fail STATE-001'],
  ['a state nested without end', (p) => p.write({ [STATE]: '['.repeat(100_000) }), 'fail STATE-001'],
  ['a missing key', (p) => p.setState({ current_phase: undefined }), 'fail STATE-002'],
  ['a path that is not text', (p) => p.setState({ next_prompt: { a: 1 } }), 'fail STATE-002'],
  ['a folder outside the project', (p) => p.setState({ logs_dir: '../logs' }), 'fail STATE-002'],
  ['a date that reads two ways', (p) => p.setState({ updated_at: '01/02/2026' }), 'warn STATE-006'],
  ['a next prompt that is a folder', (p) => p.setState({ next_prompt: 'src' }), 'fail PROMPT-001'],
  [
    'a next prompt that is SHIPPED',
    (p) => p.write({ [NEXT]: prompt(`status: SHIPPED\nsession_log: ${LAST_LOG}`) }),
    'fail PROMPT-003,warn DRIFT-001',
  ],
  ['a next prompt that is done', (p) => p.replace(NEXT, 'queued', 'done'), 'fail PROMPT-003'],
  ['a prompt in a subfolder', (p) => p.write({ 'docs/plan/sessions/old/A.md': '# A' }), 'warn PROMPT-004'],
  [
    'a dead log on a queued prompt',
    (p) => p.replace(NEXT, 'session_log: pending', 'session_log: gone.md'),
    'fail PROMPT-005',
  ],
  ['a folder as a log', (p) => p.replace(SHIPPED, LAST_LOG, 'session-logs'), 'fail PROMPT-005'],
  ['an unknown status', (p) => p.replace(SHIPPED, 'shipped', 'paused'), 'warn PROMPT-006'],
  ['a dangling next_after', (p) => queue(p, { A: 'nowhere' }), 'fail PROMPT-007'],
  [
    'prompts that wait for each other',
    (p) => queue(p, { A: 'b', B: 'A', C: 'b-c', 'B-C': 'phase-2' }),
    'fail PROMPT-008',
  ],
  ['two spellings of one predecessor', (p) => queue(p, { A: 'phase-2', B: NEXT }), 'warn PROMPT-009'],
  ['a prompt that the queue has passed', (p) => queue(p, { A: 'phase-0', B: 'A' }), 'warn PROMPT-010'],
  ['a parked project', (p) => park(p, { phases_queued: [] }), 'warn PROMPT-011'],
  ['an empty session id', (p) => p.setState({ last_session_id: '' }), 'fail SESSION-001'],
  ['a pending session id', (p) => p.setState({ last_session_id: 'pending' }), 'warn SESSION-001'],
  ['a missing log folder', (p) => remove(p, 'session-logs'), 'fail SESSION-002'],
  ['a phase that no log declares', (p) => p.replace(LAST_LOG, 'phase: phase-1', '# none'), 'fail SESSION-003'],
  ['migrations without a folder', migrations([], { migrations_applied: ['0001_a'] }), 'fail MIGRATION-001'],
  ['a folder named like a log', (p) => [remove(p, LAST_LOG), fs.mkdirSync(p.at(LAST_LOG))], 'fail IO-001'],
  ['a file where a folder belongs', (p) => [remove(p, 'session-logs'), p.write({ 'session-logs': '' })], 'fail IO-001'],
  ...(windows ? [] : SPECIAL_FILES),
  ['a file over the size limit', (p) => p.write({ [SHIPPED]: 'x'.repeat(5 << 20) }), 'fail IO-001'],
  [
    'conflict markers in a body',
    (p) => p.replace('cockpit/now.md', '- The PDF', '<<<<<<< HEAD\n=======\n>>>>>>> b\n- The PDF'),
    'fail IO-003',
  ],
  ['a status set twice', (p) => p.replace(NEXT, 'status: queued', 'status: queued\nstatus: shipped'), 'fail IO-004'],
  ['front matter left open', (p) => p.write({ [NEXT]: '---\nstatus: queued\n# Title\n' }), 'fail IO-004'],
  [
    'a Next row without its prompt',
    (p) => p.replace('cockpit/roadmap.md', '(prompt not yet drafted)', '`docs/X.md`'),
    'warn DRIFT-002',
  ],
  ['a dead parent', (p) => p.replace(NEXT, 'status:', 'parent_prompt: gone.md\nstatus:'), 'warn DRIFT-004'],
  [
    'deleted prose',
    (p) => [remove(p, 'cockpit/now.md'), p.write({ 'cockpit/roadmap.md': '' })],
    'warn DRIFT-006,warn DRIFT-006',
  ],
  ...[
    'TODO',
    'TODO: say it',
    'TODO say it',
    '- TODO describe the goal.',
    '- TODO decide what is kept in store.json',
    '- [ ] TODO',
    '- [TBD]',
    '- Storage: TBD',
    '- `TODO: say it`',
    '- [ ] <A gate, in backticks>',
    '- _TODO_',
    '> **Goal.** TODO',
    '**TODO**',
    '`<the next slice>`',
  ].map((line) => [`an untouched template, as ${line}`, (p) => p.replace(NEXT, GOAL, line), 'warn DRIFT-007']),
])('%s is reported once', async (_, damage, expected) => {
  const project = healthy();
  damage(project);
  expect((await project.verdicts()).join()).toBe(expected);
});

test.each([
  ['STATE-001', (p) => p.replace(STATE, '[]\n', '[],\n')],
  ['STATE-003', (p) => p.setState({ phases_shipped: ['phase-0', 'phase-1', 'phase-0'] })],
  ['STATE-004', (p) => p.setState({ phases_queued: ['phase-1', 'phase-2'] })],
  ['STATE-005', (p) => p.setState({ phases_queued: ['phase-2', 'phase-2'] })],
  ['PROMPT-001', (p) => p.setState({ next_prompt: 'docs/typo.md' })],
  ['PROMPT-002', (p) => p.write({ [NEXT]: '# A slice\n' })],
  ['PROMPT-003', (p) => p.setState({ next_prompt: SHIPPED })],
  ['PROMPT-005', (p) => p.replace(SHIPPED, LAST_LOG, 'pending')],
  ['PROMPT-012', park],
  ['SESSION-001', (p) => p.setState({ last_session_id: 'typo' })],
  ['MIGRATION-002', migrations(['drizzle/0000_a.sql'], { migrations_applied: [] })],
  ['MIGRATION-002', migrations(['drizzle/0000_a.sql'], { migrations_applied: ['0000_a', '0001_b'] })],
  ['MIGRATION-003', migrations(['db/001_a.sql'], { migrations_dir: 'db' })],
  ['GIT-001', (p) => p.setState({ last_commit: 'abcdef1' })],
  ['DRIFT-001', (p) => p.replace('cockpit/roadmap.md', '(prompt not yet drafted)', `[one](../${SHIPPED})`)],
  ['DRIFT-003', (p) => p.replace('cockpit/now.md', '2026-01-01', '31 December 2025')],
])('the quick fix of %s settles it', async (rule, damage) => {
  const project = healthy();
  damage(project);
  expect(await project.verdicts()).toEqual([expect.stringContaining(rule)]);
  await project.repair(rule);
  expect(await project.verdicts()).toEqual([]);
});

test.each([
  ['a session id with its extension', (p) => p.setState({ last_session_id: '26-01-01-002-phase-1.md' })],
  [
    'an absolute or Windows path',
    (p) => [p.setState({ next_prompt: p.at(NEXT) }), p.replace(SHIPPED, 'logs/', 'logs\\')],
  ],
  ['a time in updated_at', (p) => p.setState({ updated_at: '2026-01-01T23:00:00Z' })],
  ...[
    '- `TODO.md` lists it.',
    '- **Files** : `TODO`',
    'TODO.md lists it.',
    'TODO/next.md',
    'TODO_LIST is empty.',
    '## TODO list view',
    '- TODO items are counted once.',
    '- TODO, DOING and DONE',
    '- **TODO** is the default',
  ].map((line) => [`a name like a marker, in ${line}`, (p) => p.replace(NEXT, GOAL, line)]),
  ['a placeholder for a parent', (p) => p.replace(NEXT, 'status:', 'parent_prompt: <parent> # optional\nstatus:')],
  [
    'folders of its own',
    (p) => [
      fs.renameSync(p.at('docs/plan/sessions'), p.at('plans')),
      p.setState({ sessions_dir: './plans/', next_prompt: 'plans/PHASE-2.md', last_commit: p.commit() }),
      p.replace('cockpit/roadmap.md', 'docs/plan/sessions', 'plans'),
    ],
  ],
  [
    'classic Drizzle',
    migrations(['drizzle/0000_a.sql', 'drizzle/meta/_journal.json', 'drizzle/schema.ts'], {
      migrations_applied: ['0000_a.sql'],
    }),
  ],
  [
    'Prisma',
    migrations(['m/20260101_a/migration.sql', 'm/migration_lock.toml'], {
      migrations_dir: 'm',
      migrations_applied: ['20260101_a'],
    }),
  ],
  [
    'Alembic',
    migrations(['m/env.py', 'm/versions/ae1027a6acf0_a.py', 'm/versions/__init__.py'], {
      migrations_dir: 'm',
      migrations_applied: ['ae1027a6acf0'],
    }),
  ],
  [
    'up and down files',
    migrations(['m/001_a.up.sql', 'm/001_a.down.sql', 'm/002_b.ts'], {
      migrations_dir: 'm',
      migrations_applied: ['001_a', '002_b'],
    }),
  ],
])('%s passes', async (_, change) => {
  const project = healthy();
  change(project);
  expect(await project.verdicts()).toEqual([]);
});

const repeatsAmong = async (names) => {
  const project = healthy();
  migrations(
    names.split(' ').map((name) => `m/${name}`),
    { migrations_dir: 'm' },
  )(project);
  return (await project.findings()).filter(({ rule }) => rule === 'MIGRATION-005').map(({ message }) => message);
};

test.each([
  ['Drizzle', '0001_a.sql 0002_b.sql 0002_c.sql 0003_d.sql', '0002: m/0002_b.sql, m/0002_c.sql'],
  ['another width', '02_b.sql 2_c.sql', '02: m/02_b.sql, m/2_c.sql'],
  ['folders', '0002_b/migration.sql 0002_c/migration.sql', '0002: m/0002_b, m/0002_c'],
  ['Django', '0001_initial.py 0002_b.py 0002_c.py', '0002: m/0002_b.py, m/0002_c.py'],
  ['Django, after a merge', '0002_a.py 0002_b.py 0003_merge_0002_a_0002_b.py 0004_c.py 0004_d.py', '0004: '],
  ['Flyway', 'V1__a.sql V1.1__b.sql V1_1__c.sql', ': m/V1.1__b.sql, m/V1_1__c.sql'],
  ['golang-migrate', '000002_b.up.sql 000002_b.down.sql 000002_c.up.sql', '000002: m/000002_b.down.sql, '],
  ['SQL files with one time', '20260101120000_b.sql 20260101120000_c.sql', '20260101120000: '],
])('a repeated migration number is reported: %s', async (_, names, said) => {
  expect(await repeatsAmong(names)).toEqual([expect.stringContaining(said)]);
});

test.each([
  ['Drizzle', '0000_a.sql 0001_2fa.sql meta/0000_snapshot.json meta/0001_snapshot.json'],
  ['Prisma', '0_init/migration.sql 20260101120000_a/migration.sql 20260101120000_b/migration.sql'],
  ['Rails', '20260101120000_create_users.rb 20260101120001_create_posts.rb'],
  ['Django', '0001_initial.py 0001_squashed_0002_a.py 0002_a.py 0003_b.py 0003_c.py 0004_merge_20260101_1200.py'],
  ['Alembic', '2026_01_01_ae1027a6acf0_a.py 2026_01_01_1975ea83b712_b.py 1975ea83b713_c.py'],
  ['Flyway', 'V1__a.sql U1__a.sql B1__all.sql V1_1__b.sql V1.2__c.sql V11__d.sql R__views.sql R__grants.sql'],
  ['golang-migrate', '000001_a.up.sql 000001_a.down.sql 000002_create_b.up.sql 000002_drop_b.down.sql'],
  ['days', '20260101_a.sql 20260101_b.sql 2026-01-02-c.sql 2026-01-02-d.sql'],
  ['variants', '001_a.mysql.sql 001_a.postgres.sql 001_a_rollback.sql 002_b.ts 002_b.test.ts'],
])('no migration number is repeated: %s', async (_, names) => {
  expect(await repeatsAmong(names)).toEqual([]);
});

test('a next prompt may name the migrations that exist or come next, and no other', async () => {
  const project = healthy();
  migrations(['drizzle/0000_a.sql', 'drizzle/0001_b.sql'], { migrations_applied: ['0000_a', '0001_b'] })(project);
  project.write({ [NEXT]: prompt('status: queued', 'After 0001_b.sql add 0002_c and 0003_d.\nThen `0001_e.sql`.\n') });
  const stale = (await project.findings()).filter(({ rule }) => rule === 'MIGRATION-004');
  expect(stale).toMatchObject([{ line: 6, message: expect.stringContaining('0001_e') }]);
});

test('broken JSON gets its line, the rest is still shown, and what needs the state is not run', async () => {
  const project = healthy();
  project.replace(STATE, '"phase-1",\n  "next_phase"', '"phase-1"\n  "next_phase"');
  const { cockpit, check } = await inspectCockpit(project.location);
  expect(check.findings).toMatchObject([
    { rule: 'STATE-001', line: 6, message: expect.stringContaining('comma expected') },
  ]);
  expect(check.notRun[0].rules).toContain('PROMPT-001');
  expect(cockpit.nextSlice.file).toBe(NEXT);
});

test('files that we do not check are named', async () => {
  const project = healthy();
  project.commit('Add facts', { 'cockpit/facts.json': '{}' });
  expect((await inspectCockpit(project.location)).check.notRun).toEqual([
    { rules: ['FACT'], reason: expect.stringContaining('facts.json') },
  ]);
});

test('the clock changes no verdict', async () => {
  const project = healthy();
  vi.setSystemTime('2090-01-01');
  const findings = await project.findings().finally(vi.useRealTimers);
  expect(findings).toEqual([]);
});

test('the manual lists every rule', () => {
  const manual = fs.readFileSync(`${checkout}/docs/files.md`, 'utf8').replace(/ +/g, ' ');
  const [fail, warn] = manual.split('| Warning | Means |');
  expect(RULES.filter(({ id, severity }) => !{ fail, warn }[severity].includes(`| ${id} |`))).toEqual([]);
});
