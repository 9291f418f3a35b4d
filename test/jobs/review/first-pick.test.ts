import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { tasksOf } from '../../../src/engine/plan/walk';
import { prepareReview } from '../../../src/jobs/review';
import { chooseAgent } from '../../../src/jobs/setup/choose-agent';
import { openContext } from '../../../src/jobs/setup/context';
import { noteLimit } from '../../../src/runs/limits';
import { windows } from '../../support/platform';
import { folder } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { changedProject } from './support';

/** Prepares a review for someone who gives these answers, and no more. */
async function prepare(user, answers, project = changedProject()) {
  const asked = [];
  const choose = async ({ title }, choices) => {
    const answer = answers[asked.push({ title, choices }) - 1];
    expect(choices.map(({ value }) => value)).toContain(answer);
    return answer;
  };
  const context = await openContext({ cwd: project.root, env: user.env, ask: { interactive: true, choose } });
  const { plan, facts } = await prepareReview(context, { target: { kind: 'uncommitted' } });
  expect(asked).toHaveLength(answers.length);
  return { ...tasksOf(plan)[0], facts, asked };
}

describe.skipIf(windows)('the first-run pick', () => {
  test('asks who writes and who reviews, offers the other vendor first, and then never asks again', async () => {
    const user = standIn({ claude: [], codex: [] });
    user.config('# mine\n');
    const { asked } = await prepare(user, ['claude', 'codex', 'always']);
    expect(asked[1].choices).toMatchObject([{ value: 'codex' }, { detail: expect.stringContaining('the author') }]);
    expect(fs.readFileSync(user.configPath, 'utf8')).toMatch(/^# mine\n.*author = "claude".*code-review = "codex"/s);
    expect((await prepare(user, [])).agent).toMatchObject({ backend: 'codex', sameVendor: false });
  });

  test('before any other job it is one question, from which every role follows', async () => {
    const [user, project, asked] = [standIn({ claude: [], codex: [] }), changedProject(), []];
    const choose = async ({ title }, [first]) => asked.push(title) && first.value;
    const context = await openContext({ cwd: project.root, env: user.env, ask: { interactive: true, choose } });
    const backends = [];
    for (const role of ['plan-slices', 'implement', 'spec', 'writer', 'code-review', 'audit', 'research', 'unstuck'])
      backends.push((await chooseAgent(context, { role, task: '' })).backend);
    expect(backends).toEqual([...Array(4).fill('claude'), ...Array(4).fill('codex')]);
    expect(asked).toEqual([expect.stringMatching(/writes.*reviews/)]);
    expect((await prepare(user, [])).agent.backend).toBe('codex');
  });

  test('writes nothing for "just this once", and shows a limit', async () => {
    const user = standIn({ claude: [], codex: [] });
    noteLimit(user.env, 'claude', '2999-01-01T00:00:00Z');
    const { asked } = await prepare(user, ['me', 'codex', 'once']);
    expect(asked[1].choices[0].detail).toContain('usage limit until');
    expect(fs.existsSync(user.configPath)).toBe(false);
  });

  test('serves someone with a single vendor, and labels the verdict', async () => {
    const user = standIn({ claude: [] });
    const project = changedProject();
    project.git('commit', '--allow-empty', '-qm', 'Work\n\nCo-authored-by: Claude <noreply@anthropic.com>');
    await prepare(user, ['claude', 'always'], project);
    expect((await prepare(user, [], project)).agent).toMatchObject({ backend: 'claude', sameVendor: true });
  });

  test("can allow the author's vendor for good", async () => {
    const user = standIn({ claude: [], codex: [] });
    user.config('[defaults]\nreview = "codex"\n[cockpit]\nauthor = "codex"\n');
    await prepare(user, ['codex', 'always']);
    expect((await prepare(user, [])).agent).toMatchObject({ backend: 'codex', sameVendor: true });
  });

  test('offers the last commit on a clean tree', async () => {
    const user = standIn({ codex: [] });
    user.config('[defaults]\nreview = "codex"\n');
    const project = changedProject();
    project.commit();
    expect((await prepare(user, ['commit'], project)).facts.subject.target).toEqual({ kind: 'commit', rev: 'HEAD' });
  });

  test("asks before sending the user's own rules, until an answer is kept", async () => {
    const user = standIn({ codex: [] });
    user.config('[defaults]\nreview = "codex"\n');
    folder({ '.claude/CLAUDE.md': '<critical-rule id="mine">Private.</critical-rule>\n' }, user.env.HOME);
    const sent = async (...answers) => (await prepare(user, answers)).brief.rules.length;
    expect([await sent('once'), await sent('always'), await sent()]).toEqual([0, 1, 1]);
  });
});
