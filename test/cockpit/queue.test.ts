import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { queueOf } from '../../src/cockpit/base/queue';
import { applyEdit } from '../../src/cockpit/edit/edit';
import { initEdit } from '../../src/cockpit/edit/init';
import { newPromptEdit } from '../../src/cockpit/edit/new';
import { answeredSlices } from '../../src/cockpit/edit/plan-questions';
import { parsePlan, planEdit } from '../../src/cockpit/edit/planned-slices';
import { moveInQueueEdit } from '../../src/cockpit/edit/queue';
import { openSession } from '../../src/cockpit/open';
import { readStatus } from '../../src/cockpit/status';
import { blocked, json } from '../jobs/writing/support';
import { cockpit } from '../support/cli';
import { windows } from '../support/platform';
import { done } from '../support/reports.mjs';
import { repository } from '../support/sandbox';
import { standIn } from '../support/stand-in';
import { healthy, NEXT, plannedSlice, prompt, promptAt, SAVED_AS, withCockpit } from './project';

const order = async (project) => queueOf(await project.model()).map(({ phase }) => phase);
const queued = (name, fields = '') => ({ [promptAt(name)]: prompt(`status: queued\n${fields}`.trim(), `# ${name}\n`) });
const move = async (project, name, before) => applyEdit(await moveInQueueEdit(await project.model(), [name], before));
const listed = async (project) => {
  const { next, queue } = (await project.model()).roadmap;
  return [next, queue].map((rows) => rows.map((row) => row.prompt?.target ?? row.text));
};
const CHAIN = {
  ...queued('zebra'),
  ...queued('mango', 'next_after: zebra'),
  ...queued('apple', 'next_after: docs/plan/sessions/mango.md'),
  ...queued('kiwi', 'next_after: APPLE'),
};

async function fresh() {
  const project = withCockpit(repository({ 'a.js': '' }));
  applyEdit(await initEdit(project.root));
  project.commit();
  return project;
}

describe('the queue', () => {
  test("is hand-written prompts in their order, and a new cockpit's first prompt stands aside", async () => {
    const project = await fresh();
    expect(await order(project)).toEqual(['first-plan']);
    project.commit('Plan', CHAIN);
    expect(await order(project)).toEqual(['zebra', 'mango', 'apple', 'kiwi']);
    const { status } = await readStatus(project.location);
    expect([status.nextPhase, status.next.map(({ text }) => text)]).toEqual(['zebra', ['zebra', 'mango', 'apple']]);
    expect((await openSession(project.location, project.root)).prompt.text).toContain('# zebra');
  });

  test('is not called empty when state.json names no next prompt', async () => {
    const project = healthy();
    project.git('rm', '-q', NEXT);
    project.setState({ next_phase: null, next_prompt: null, phases_queued: [] });
    project.commit('Plan', CHAIN);
    expect((await project.findings())[0].message).toContain('The queue holds 4 prompts');
    await project.repair('PROMPT-011');
    expect(project.state().next_prompt).toBe(promptAt('zebra'));
  });

  test('keeps the order in which prompts were made, in the roadmap too', async () => {
    const project = healthy();
    for (const slug of ['zebra', 'mango', 'apple']) applyEdit(await newPromptEdit(await project.model(), slug));
    expect(await order(project)).toEqual(['phase-2', 'zebra', 'mango', 'apple']);
    expect(await listed(project)).toEqual([
      [NEXT, promptAt('PHASE-ZEBRA'), promptAt('PHASE-MANGO'), 'Credit notes'],
      [promptAt('PHASE-APPLE')],
    ]);
  });

  test('holds every prompt of a cycle, counts numbers as numbers, and leaves out a parent', async () => {
    const project = healthy();
    project.write({
      ...queued('10-late', 'parent_prompt: epic'),
      ...queued('9-early'),
      ...queued('epic'),
      ...queued('x', 'next_after: y'),
      ...queued('y', 'next_after: x'),
    });
    expect(await order(project)).toEqual(['phase-2', '9-early', '10-late', 'x', 'y']);
  });

  test('says what each slice needs, and no move puts one ahead of its depends_on', async () => {
    const project = healthy();
    project.write({
      ...queued('a', 'next_after: phase-2'),
      ...queued('b', 'next_after: a\ndepends_on: []'),
      ...queued('c', 'next_after: b\ndepends_on:\n  - a\n  - phase-1'),
      ...queued('d', 'next_after: c\ndepends_on: nowhere'),
    });
    const needs = queueOf(await project.model()).map((slice) => slice.needs.map(({ file }) => file));
    expect(needs).toEqual([[], [NEXT], [], [promptAt('a')], []]);
    expect(await project.verdicts()).toEqual(['warn PROMPT-013']);
    await expect(move(project, 'c', 'a')).rejects.toThrow('c depends on a');
    await expect(move(project, 'a', undefined)).rejects.toThrow('c depends on a');
  });

  test('a new order makes up no need and drops none, and one chain moves freely', async () => {
    const project = healthy();
    const needs = async () =>
      queueOf(await project.model()).map(
        ({ phase, needs }) => `${phase}:${needs.map(({ file }) => file.replace(/.*\/|\.md$/g, ''))}`,
      );
    project.write({
      ...queued('a'),
      ...queued('b', 'next_after: a'),
      ...queued('c', 'next_after: a'),
      ...queued('d', 'depends_on: <what it needs>'),
    });
    await move(project, 'd', 'b');
    expect(await needs()).toEqual(['phase-2:', 'a:', 'd:', 'b:a', 'c:a']);
    expect(project.read(promptAt('d'))).toContain('depends_on: []\nnext_after: a\n');
    await move(project, 'c', 'a');
    expect(await needs()).toEqual(['phase-2:', 'c:', 'a:', 'd:', 'b:a']);
    expect(await project.verdicts()).toEqual([]);

    const chained = healthy();
    chained.write({ ...queued('a', 'next_after: phase-2'), ...queued('b', 'next_after: a') });
    await move(chained, 'b', 'phase-2');
    await move(chained, 'a', 'b');
    expect(await order(chained)).toEqual(['a', 'b', 'phase-2']);
    expect([promptAt('a'), promptAt('b'), NEXT].map(chained.read).join()).not.toContain('depends_on');
  });

  test('a sentence in next_after joins the note that is already there', async () => {
    const project = healthy();
    project.write({ ...CHAIN, ...queued('zebra', 'next_after: once the bank agrees\nnext_after_note: sign first') });
    await move(project, 'kiwi', 'zebra');
    expect(project.read(promptAt('zebra'))).toContain('next_after_note: [sign first, once the bank agrees]');
  });

  test("a move rewrites the chain, the state and the roadmap, and keeps a person's words", async () => {
    const project = healthy();
    project.write({ ...CHAIN, ...queued('zebra', 'next_after: once the bank agrees') });
    project.replace('cockpit/roadmap.md', '| queued |', '| ask **Finance** |');
    const now = project.read('cockpit/now.md');
    await move(project, 'phase-2', 'kiwi');
    expect(await order(project)).toEqual(['zebra', 'mango', 'apple', 'phase-2', 'kiwi']);
    expect(project.state()).toMatchObject({ next_phase: 'zebra', phases_queued: await order(project) });
    expect(project.read('cockpit/roadmap.md')).toContain(`- Round the invoice total — ask **Finance** (\`${NEXT}\`)`);
    await move(project, 'kiwi', 'zebra');
    expect(project.read(promptAt('zebra'))).toContain('next_after_note: once the bank agrees');
    expect(await listed(project)).toEqual([
      [...['kiwi', 'zebra', 'mango'].map(promptAt), 'Credit notes'],
      [promptAt('apple'), NEXT],
    ]);
    expect([await project.verdicts(), project.read('cockpit/now.md')]).toEqual([[], now]);
  });

  test('is listed, added to and reordered by command', async () => {
    const project = healthy();
    const run = (...args) => cockpit(['queue', ...args], { cwd: project.root });
    project.commit('Draft', { [promptAt('idea')]: '# An idea\n' });
    expect((await run('add', promptAt('idea'))).stdout).toContain('2. An idea (needs phase-2)');
    await run('move', 'idea', '--before', 'phase-2', '--dry-run');
    expect(await order(project)).toEqual(['phase-2', 'idea']);
    const moved = await run('move', 'idea', '--before', 'phase-2', '--json');
    expect(moved.json.queue.map((slice) => slice.prompt)).toEqual([promptAt('idea'), NEXT]);
    for (const [args, said] of [
      [['add', 'PHASE-1'], 'already shipped'],
      [['add', '../x'], 'no prompt'],
      [['move', 'idea'], '--before'],
    ])
      expect(await run(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
  });
});

const PLAN = [plannedSlice('Tax'), plannedSlice('Export', 'depends_on: tax'), plannedSlice('Docs', 'depends_on: none')];
const queuePlan = async (project, text) => applyEdit(await planEdit(await project.model(), parsePlan(text), 'plan'));

describe('a plan', () => {
  test.each([
    ['plain', (text) => text],
    ['CRLF', SAVED_AS.CRLF],
    ['a fence', (text) => `Here it is.\n\n\`\`\`markdown\n${text}\n\`\`\`\n`],
    ['a fence of tildes', (text) => `~~~md\n${text}\n~~~\n`],
  ])("takes the first prompt's place, green (%s)", async (_, saved) => {
    const project = await fresh();
    await queuePlan(project, saved(PLAN.join('\n')));
    expect(project.state()).toMatchObject({ next_phase: 'tax', phases_queued: ['tax', 'export', 'docs'] });
    const needs = queueOf(await project.model()).map((slice) => slice.needs.map(({ title }) => title));
    expect(needs).toEqual([[], ['Tax'], []]);
    expect(await listed(project)).toEqual([['TAX', 'EXPORT', 'DOCS'].map((name) => promptAt(`PHASE-${name}`)), []]);
    expect(project.read('cockpit/now.md')).toMatch(/Next is Tax\..*PHASE-TAX/s);
    expect(await project.verdicts()).toEqual([]);
  });

  test('keeps a code block in an answer, and the slices below it', () => {
    const asked = 'Question: Which rate?\nAnswer: This one.\n```\n# in percent\nrate = 7\n```\n\n';
    const slices = answeredSlices(asked + PLAN.join('\n'));
    expect(slices.map(({ slug }) => slug)).toEqual(['tax', 'export', 'docs']);
    expect(slices[0].body).toContain('This one. # in percent rate = 7');
  });

  test.each([
    ['no slice', 'I would start with tax.', 'There is no slice'],
    [
      'a cycle',
      plannedSlice('A', 'depends_on: b') + plannedSlice('B', 'depends_on: a'),
      '"A" depends on "b", which does not',
    ],
    ['an unknown dependency', plannedSlice('A', 'depends_on: ghost'), 'plan:1: "A" depends on "ghost"'],
    ['one slug twice', plannedSlice('A') + plannedSlice('B', 'slug: a'), 'repeats the slug'],
    ['a name in use', plannedSlice('A', 'slug: phase-1'), 'like a prompt'],
    ['no usable name', plannedSlice('A', 'slug: ../..'), 'has no name'],
    ['no way to verify', plannedSlice('A').replace('## Verify', '## Notes'), 'nothing under "## Verify"'],
  ])('with %s is refused by name', async (_, text, said) => {
    await expect(queuePlan(healthy(), text)).rejects.toThrow(said);
  });

  test('never makes a path of a slug, nor front matter of its text', async () => {
    const project = healthy();
    const text = `${plannedSlice('A: "b"', 'slug: ../../.git/hooks/$(x)')}\n---\nallow: "**"\n---\n\`\`\`sh\n# note\n\`\`\`\n`;
    await queuePlan(project, text);
    expect(await order(project)).toEqual(['phase-2', 'git-hooks-x']);
    expect(project.read(promptAt('PHASE-GIT-HOOKS-X')).split('---')[1]).not.toContain('allow');
  });
});

describe.skipIf(windows)('cockpit plan', () => {
  const plan = (user, project, ...args) => json(user, project, 'plan', ...args);
  const GOAL = ['Add tax', '--backend', 'claude'];

  test('keeps a plan that was not confirmed, or was refused, and queues it once it is edited', async () => {
    const project = healthy();
    const user = standIn({ claude: [done(`ANSWER\n${PLAN.join('\n').replace('on: tax', 'on: ghost')}`)] });
    const { message } = (await plan(user, project, ...GOAL, '--yes')).error;
    const [, path, run] = /kept in (.*?)\. .*cockpit plan --from (\S+)/.exec(message);
    expect(user.launches('claude')[0].brief).toMatch(/Add tax.*PHASE-2: Phase 2/s);
    fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replace('ghost', 'phase-2'));
    expect(await plan(user, project, '--from', run)).toMatchObject({ code: 2, error: { code: 'ask' } });
    expect(project.git('status', '--porcelain')).toBe('');
    const { queue } = await plan(user, project, '--from', 'last', '--yes');
    expect(queue.map(({ phase }) => phase)).toEqual(['phase-2', 'tax', 'export', 'docs']);
    expect((await plan(user, project, '--from', run, '--yes')).code).toBe(2);
    expect(user.launches('claude')).toHaveLength(1);
  });

  test.each([
    ['asks', [blocked], 'there is no database'],
    ['fails', [{ stderr: 'boom' }, { exit: 1 }], 'unverified'],
  ])('queues nothing when the planner %s', async (_, steps, said) => {
    const project = healthy();
    const result = await plan(standIn({ claude: steps }), project, ...GOAL, '--yes');
    expect(result.code).not.toBe(0);
    expect(JSON.stringify(result)).toContain(said);
    expect(project.git('status', '--porcelain')).toBe('');
  });
});
