import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { answeredSlices } from '../../src/cockpit/edit/plan-questions';
import { planOfTasks } from '../../src/cockpit/edit/task-plan';
import { requirementsOf } from '../../src/cockpit/read/requirements';
import { readTaskList, unnumbered } from '../../src/cockpit/read/task-list';
import { json, ROUTES } from '../jobs/writing/support';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { standIn } from '../support/stand-in';
import { healthy, plannedSlice, promptAt } from './project';

const LISTS = {
  ralphex: `---
# Budgets

## Success criteria
- [ ] People like it

## Validation Commands
- \`npm test\`

## Implementation Steps

### Task 1: Store
- [x] Add the table

### Task 2: Manual entry form
- [x] Sketch it
- [ ] Draw the bar
  in two colours
- [ ] Manually verify it on a phone

\`\`\`md
- [ ] An example
\`\`\`

### Task 3: Verify the totals
- [ ] Sum them

## Post-Completion
- [ ] Deploy it

---
`,
  'Spec Kit': `---
description: Tasks
---
# Tasks: Budgets

## Phase 1: Store
- [X] T001 Add the table

## Phase 2: Manual entry form
### Tests for User Story 1
- [x] T002 [P] [US1] Sketch it
### Implementation for User Story 1
- [ ] Draw the bar in two colours

## Final Phase
- [ ] Sum them
`,
  Kiro: `# Implementation Plan

- [x] 1. Store
  - _Requirements: 1.1_
- [-] 2. Manual entry form
  - [x] 2.1 Sketch it
  - [ ] Draw the bar
    in two colours
  - [ ]* 2.3 Add a property test
- [ ] 3. Checkpoint - Ensure all tests pass
- [ ] 4. Totals
  - [ ] Sum them
`,
  'Kiro, with no indent': `# Implementation Plan

- [x] 1. Store
- [x] 1.1 Add the table

- [ ]* 1.2 Add a property test

- [ ] 2. Manual entry form
- [x] 2.1 Sketch it
- [ ] 2.2 Draw the bar
  in two colours

- [ ]* 2.3 Add a property test
- [ ] 3. Checkpoint - Ensure all tests pass
- [ ] 3.1 Ask the user
- [ ] 4. Totals
- [ ] 4.1 Sum them
`,
  OpenSpec: `## 1. Store
- [x] 1.1 Add the table
## 2. Manual entry form
- [ ] Draw the bar in two colours
## 3. Totals
- [ ] Sum them
## 4. Manual steps
- [ ] 4.1 Deploy it
`,
};

const musts = (text) => requirementsOf(text).flatMap(({ kind, text }) => (kind === 'must' ? unnumbered(text) : []));

test.each(Object.entries(LISTS))('the open tasks of a list in the layout of %s are the work', (_, text) => {
  const slices = answeredSlices(planOfTasks(text, { file: 'tasks.md', beside: [], title: 'Budgets' }).plan);
  expect(slices.map(({ body }) => musts(body))).toEqual([['Draw the bar in two colours'], ['Sum them']]);
  expect(slices[0]).toMatchObject({ title: 'Manual entry form', slug: 'budgets-manual-entry-form' });
  expect(musts(text)).toEqual(['Draw the bar in two colours', 'Sum them']);
});

test('a list that was pasted with its terminal colours keeps every task', () => {
  const { groups } = readTaskList('\u001b[32m- [ ] Read the size\u001b[0m\n- [ ] Read the date\n');
  expect(groups[0].tasks.map(({ text }) => text)).toEqual(['Read the size', 'Read the date']);
});

test('a phase is cut into its numbered parts only if they hold all of its tasks', () => {
  const text = `## Phase 1: Store
### Layer 1 tests
- [ ] Test the table
### Implementation
- [ ] Add the table
## Phase 2: Screens
### Task 1: Bar
- [ ] Draw it
### Task 2: Totals
- [ ] Sum them
### Manual steps
- [ ] Look at them
`;
  const slices = answeredSlices(planOfTasks(text, { file: 'tasks.md', beside: [], title: 'Budgets' }).plan);
  expect(slices.map(({ body }) => musts(body))).toEqual([
    ['Test the table', 'Add the table'],
    ['Draw it'],
    ['Sum them'],
  ]);
});

describe.skipIf(windows)('cockpit plan', () => {
  test('queues a task list with no agent, and offers the planner for any other file', async () => {
    const [project, user] = [healthy(), standIn({ claude: [] })];
    project.write({ 'tasks.md': LISTS.ralphex, 'notes.md': '# Ideas\n\nBudgets, perhaps.\n' });
    const { stdout, stderr } = await user.cockpit(project, 'plan', '--from', 'tasks.md', '--yes');
    expect([stdout, stderr]).toEqual([
      expect.stringContaining('Queued 2'),
      expect.stringMatching(/left for you.*Deploy/),
    ]);
    expect(project.read('tasks.md')).toBe(LISTS.ralphex);
    expect(await project.verdicts()).toEqual([]);
    const other = await json(user, project, 'plan', '--from', 'notes.md', '--yes');
    expect(other.error.message).toContain('cockpit plan "notes.md"');
    const unset = await json(user, project, 'plan', 'notes.md');
    for (const part of ['--backend', user.configPath, 'plan = "claude"']) expect(unset.error.message).toContain(part);
    expect(user.launches('claude')).toEqual([]);
  });

  const planned = (doubt, ...titles) => [
    {
      report: `VERDICT: DONE\n\nANSWER\n${titles.map((title) => plannedSlice(title)).join('\n')}\nUNVERIFIED\n${doubt}\n`,
    },
  ];

  test.each(['', '# TODO\n\n'])('names a list that has no name after its tasks: %j', async (heading) => {
    const [project, user] = [healthy(), standIn({})];
    project.write({ 'TODO.md': `${heading}- [x] Start\n- [ ] Read the size\n- [ ] Read the date\n` });
    await user.cockpit(project, 'plan', '--from', 'TODO.md', '--yes');
    expect((await json(user, project, 'queue')).queue.at(-1)).toMatchObject({
      title: 'Read the size, and 1 more task',
      phase: 'read-the-size-and-1-more-task',
    });
  });

  test('takes only the new tasks of a list that was built before', async () => {
    const [project, user] = [healthy(), standIn({})];
    const list = '## Sizes\n\n- [ ] Read the size\n';
    const imported = (text) => {
      project.write({ 'TODO.md': text });
      return json(user, project, 'plan', '--from', 'TODO.md', '--yes');
    };
    await imported(list);
    expect((await imported(list)).error.code).toBe('refused');
    await imported(`${list}\n## Colours\n\n- [ ] Read the colour\n`);
    expect((await json(user, project, 'queue')).queue.slice(-2)).toMatchObject([
      { phase: 'sizes' },
      { phase: 'colours' },
    ]);
    project.write({ 'src/size.js': '' });
    await json(user, project, 'close', '--yes', '--shipped', '--prompt', 'sizes');
    expect((await imported(list)).error.code).toBe('refused');
    await imported(`${list}- [ ] Reject a negative size\n`);
    const { phase, prompt } = (await json(user, project, 'queue')).queue.at(-1);
    expect([phase, requirementsOf(project.read(prompt)).filter(({ kind }) => kind === 'must')]).toMatchObject([
      'sizes-2',
      [{ text: 'Reject a negative size' }],
    ]);
  });

  test('has another vendor read the plan, revises it once, and keeps answers and assumptions', async () => {
    const project = healthy();
    const user = standIn({
      claude: [],
      codex: [done('ANSWER\nIt lacks a store.\n\nQUESTIONS\n- In cents? (slices: store)')],
    });
    user.script('claude', planned('I guessed the CSV layout', 'Import'), planned('none', 'Store', 'Import'));
    user.config(ROUTES);
    const { stderr } = await user.cockpit(project, 'plan', 'Import statements');
    expect(stderr).toMatch(/Question: I guessed the CSV.*Question: In cents.*Codex has read.*# Store.*# Import/s);
    expect(user.launches('codex')[0].brief).toMatch(/Import statements.*> # Import/s);
    expect(user.launches('claude')[1].brief).toContain('> It lacks a store.');
    const [, path] = /kept in (.*)\. Edit it/.exec(stderr);
    project.write({ 'mine.md': fs.readFileSync(path, 'utf8').replace(/(In cents.*\nAnswer:)/, '$1 Yes, always.') });
    await user.cockpit(project, 'plan', '--from', 'mine.md', '--yes');
    expect(project.read(promptAt('PHASE-STORE'))).toMatch(/In cents.*Yes, always.*## Assumptions.*CSV layout/s);
    expect(project.read(promptAt('PHASE-IMPORT'))).not.toContain('cents');
  });

  test('keeps the draft when the second opinion fails, and asks for none with --reviewer off', async () => {
    const [project, user] = [healthy(), standIn({ claude: [], codex: [{ exit: 1 }] })];
    user.script('claude', planned('none', 'Tax'), planned('- Is it VAT?', 'Rates'));
    user.config(ROUTES);
    expect((await user.cockpit(project, 'plan', 'Tax', '--yes')).stderr).toContain('Codex gave no second opinion');
    await user.cockpit(project, 'plan', 'Rates', '--yes', '--reviewer', 'off');
    expect(project.read(promptAt('PHASE-RATES'))).toMatch(/## Assumptions.*Is it VAT/s);
    expect([user.launches('claude').length, user.launches('codex').length]).toEqual([2, 1]);
  });
});
