import { describe, expect, test } from 'vitest';
import { healthy, NEXT, withCockpit } from '../../cockpit/project';
import { windows } from '../../support/platform';
import { done, finding } from '../../support/reports.mjs';
import { repository } from '../../support/sandbox';
import { standIn } from '../../support/stand-in';
import { AUTH, json, ROUTES, reviews, write } from './support';

const PAGE = 'cockpit/architecture.md';
const ZERO = 'A total of 0 is valid, so never divide by it';
const ASKS = { report: 'VERDICT: BLOCKED I need two answers\nWhich currency?\nWhich month?\n\nUNVERIFIED\nall\n' };
const builds = (sections, code = 'let total = 2;\n') => [write('src/total.js', code), done(sections)];

function session(project = healthy(), codex = reviews()) {
  const user = standIn({ claude: [], codex });
  user.config(`${ROUTES}[cockpit]\njudge = "off"\nexperiments = false\n`);
  const cockpit = (...args) => json(user, project, ...args);
  return {
    project,
    user,
    cockpit,
    writer(script, ...args) {
      user.script('claude', script);
      return cockpit(...args, '--yes');
    },
    close: async (...args) => project.read((await cockpit('close', '--yes', '--override', 'A test', ...args)).logFile),
    brief: async (...args) => (await cockpit(...args, '--dry-run')).launches[0].brief,
  };
}

describe.skipIf(windows)('the cockpit remembers', () => {
  test('a question, its answer, what was built and what stands reach the log and the next briefs', async () => {
    const { project, writer, close, brief } = session();
    const first = [write('src/total.js', 'let total;\n'), ASKS];
    const { id } = await writer(first, 'implement', '--gate', 'true');
    expect(await close()).toMatch(
      /## Questions and answers\n\n- The writer asked: “I need two answers Which currency\? Which month\?” No answer yet/,
    );
    expect(project.read('cockpit/now.md')).not.toMatch(/VERDICT|BLOCKED/);

    const second = await writer(
      builds('DECISIONS\n- Round up\n\nFOR LATER SLICES\n- Totals round up'),
      'runs',
      'continue',
      id,
      '--message',
      'Euros, March',
    );
    const said = `DONE\n- \`src/total.js\`: totals are rounded once\n\nDECISIONS\n- Round down\n\nFOR LATER SLICES\n- ${ZERO}`;
    await writer(builds(said, 'let total = 3;\n'), 'runs', 'continue', second.id, '--message', 'No, down');
    expect(await brief('implement', 'Draw the bar')).toContain(ZERO);
    const log = await close();
    for (const part of ['- “Totals are rounded once.”', '- “Round down”', 'The user answered: Euros, March', ZERO])
      expect(log).toContain(part);
    expect(log + project.read(PAGE)).not.toMatch(/round up/i);
    expect(project.read('cockpit/now.md')).not.toMatch(/(Start|Ship|Finish|Continue) phase-|# 1 hour/);

    project.write({ 'src/total.js': 'let total = 4;\n' });
    for (const job of [['implement', 'Draw the bar'], ['review'], ['plan', 'Add budgets']])
      expect(await brief(...job)).toMatch(new RegExp(`> - “${ZERO}.*> - To “.*Which currency.*Euros, March`, 's'));
    project.replace(PAGE, ZERO, 'Totals may be negative');
    const edited = await brief('review');
    expect([edited.includes(ZERO), edited.includes('may be negative')]).toEqual([false, true]);
  });

  test('a decision that the user deleted stays deleted, and other work is named after its task', async () => {
    const { project, writer, close, cockpit, brief } = session();
    const lasting = `FOR LATER SLICES\n- ${ZERO}`;
    const { id } = await writer(builds(lasting), 'implement', 'Speed up the total', '--gate', 'true');
    expect(await close()).toMatch(/^# \S+speed-up-the-total\n/);
    project.replace(PAGE, /^- .*valid.*\n/m, '');
    await writer(builds(lasting, 'let total = 3;\n'), 'runs', 'continue', id, '--message', 'Faster');
    expect(await brief('implement', 'Draw the bar')).not.toContain(ZERO);
    await close();
    expect(project.read(PAGE)).not.toContain(ZERO);
    project.write({ 'src/tax.js': '' });
    expect((await cockpit('close', '--yes', '--other-work')).sessionId).toMatch(/update-tax/);
    expect(project.git('log', '-2', '--format=%s')).toContain('Update tax.js');
  });

  test("an audit is given the gates and the writer's word, each requirement once, and no blank template", async () => {
    const project = withCockpit(repository({ 'src/total.js': '' }));
    const minor = finding('The name is vague', 'src/total.js:1', AUTH.trim(), 'low');
    const { user, cockpit, writer, close, brief } = session(project, reviews('GO', [minor]));
    await cockpit('init', '--yes');
    project.write({ [NEXT]: '---\nstatus: queued\n---\n\n# Sign in\n\n## Must have\n\n- A password field.\n' });
    project.commit();
    const code = `${AUTH}const menu = useQuery(<select />);\n`;
    await writer(builds('DECISIONS\n- No salt\n\nASSUMPTIONS\n- One user', code), 'implement', NEXT, '--gate', 'true');
    const [written, audit] = ['claude', 'codex'].map((name) => user.launches(name)[0].brief);
    for (const part of ['We ran the gates', '> - true passed', 'Decided: No salt', 'Assumed: One user'])
      expect(audit).toContain(part);
    for (const text of [written, audit]) {
      expect(text.match(/A password field/g)).toHaveLength(1);
      expect(text).not.toMatch(/architecture\.md|Output format|<Each|SQL/);
    }
    expect(await brief('plan', 'Add budgets')).not.toMatch(
      /architecture\.md|Lead with the conclusion|nothing before or after/,
    );
    await cockpit('audit');
    expect((await close()).match(/The name is vague/g)).toHaveLength(1);
    expect(project.read('cockpit/roadmap.md')).toContain('- Open finding: “The name is vague” (low, `src/total.js:1`)');
    expect(project.read('cockpit/roadmap.md')).not.toMatch(/\|---.*\n(?!\| \d)/);
  });

  test('a finding in the backlog is told once, and not at all when it is dismissed', async () => {
    const minor = finding('The name is vague', 'src/total.js:1', 'let total = 2;', 'low');
    const { project, cockpit, close, brief } = session(healthy(), reviews('GO', [minor]));
    project.write({ 'src/total.js': 'let total = 2;\n' });
    const { id } = await cockpit('review');
    await close('--other-work');
    const theirs = 'Open finding: “A teammate saw this” (low, `src/total.js:1`)';
    project.replace('cockpit/roadmap.md', '- Open finding', `- ${theirs}\n- Open finding`);
    project.write({ 'src/total.js': 'let total = 2;\nlet tax;\n' });
    const told = async (pattern) => [
      (await brief('implement', 'Tidy src/total.js')).match(pattern)?.length,
      (await brief('review')).match(pattern)?.length,
    ];
    expect(await told(/The name is vague/g)).toEqual([1, 1]);
    await cockpit('runs', 'dismiss', id, '1', '--reason', 'It is the usual name');
    expect(await told(/Open finding: .*/g)).toEqual([1, 1]);
    await close('--other-work');
    expect(project.read('cockpit/roadmap.md').match(/Open finding.*/g)).toEqual([theirs]);
  });

  test('the check names a shipped slice that was reverted', async () => {
    const { project, close } = session();
    project.write({ 'src/total.js': 'let total = 2;\n' });
    await close('--shipped');
    project.git('revert', '--no-edit', 'HEAD~1');
    await close('--other-work');
    expect(await project.verdicts()).toContain('warn GIT-004');
    project.git('revert', '--no-edit', 'HEAD~1');
    expect(await project.verdicts()).not.toContain('warn GIT-004');
  });

  test('an audit leaves out the closed work that a merge brought, unless its writer changes that too', async () => {
    const { project, user, cockpit, writer, close, brief } = session();
    project.git('checkout', '-qb', 'other');
    project.write({ 'src/theirs.js': AUTH });
    await close('--other-work');
    project.git('checkout', '-q', '-');
    project.commit('Mine', { 'src/mine.js': AUTH });
    await close('--other-work');
    await project.git('merge', '-q', '-X', 'ours', '--no-edit', 'other');
    await cockpit('sync', '--yes');
    project.write({ 'src/now.js': AUTH });
    expect((await brief('audit')).match(/^- `src\/.*/gm)).toEqual(['- `src/now.js` (added, lines 1)']);
    await writer([write('src/theirs.js', `${AUTH}more();\n`), done()], 'implement', 'More', '--gate', 'true');
    expect(user.launches('codex').at(-1).brief).toContain('- `src/theirs.js`');
  });

  test('an agent drafts the first pages, as a preview with its paths checked', async () => {
    const project = withCockpit(repository({ 'src/total.js': '' }));
    const { user, cockpit, brief } = session(project);
    const pages =
      '# Architecture\n\n## Parts\n\n- `src/total.js` and `src/tax.js` <b>add</b> `total()`.\n\n# Map\n\n| To change | Look in |\n|---|---|\n| Sums | `src/` |\n\nSee `src/`.';
    user.script('claude', [{ report: `VERDICT: DONE\n\nANSWER\n${pages}\n\nUNVERIFIED\nnone\n` }]);
    expect((await cockpit('init', '--describe', '--agent-file', 'none')).error.code).toBe('ask');
    expect(project.read(PAGE)).toContain('<Each part');
    expect(await cockpit('init', '--from', 'last', '--yes')).toMatchObject({ missing: ['src/tax.js'] });
    expect(project.read(PAGE)).toMatch(
      /`src\/total.js` and `src\/tax.js` \(not found\) \\<b>.*`total\(\)`\.\n\n## Decisions/,
    );
    expect(project.read('cockpit/carte.md')).toMatch(/docs\/plan.*\n.*\n\| Sums .*\n\nSee `src\/`\.\n/);
    expect(user.launches('claude')).toHaveLength(1);
    expect(await brief('implement', 'Add tax')).toContain(
      'described in `cockpit/architecture.md` and `cockpit/carte.md`',
    );
  });
});
