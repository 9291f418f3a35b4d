import fs from 'node:fs';
import { expect, test } from 'vitest';
import { healthy, NEXT, prompt } from '../cockpit/project';
import { reports } from '../support/answers.mjs';
import { cleanTree } from './cockpit-view';
import { editorFixture, eventually } from './fixture';

const THIRD = 'docs/plan/sessions/PHASE-3.md';
const THIRD_TEXT = prompt(
  'status: queued\nsession_id: pending\nsession_log: pending\ndrafted_at: 2026-01-01',
  '# Round refunds\n\n## Scope\n\n- `src/refund.js`: round the sum.\n\n## Verify\n\n- `node --test` passes.\n',
);

const audits = (content) => [({ exchange }) => ({ read: `${exchange}/changes.diff` }), ...reports(content)];

const fixture = editorFixture(() => {
  const project = healthy();
  project.commit('Queue refunds', { [THIRD]: THIRD_TEXT });
  return { project };
});
const firstButton = () => fixture.editor.webview().locator('button.primary').first();

test.each([
  ['claude', 'codex', NEXT, 'Phase 2', 'sum'],
  ['codex', 'claude', THIRD, 'Round refunds', 'refund'],
])(
  '%s is blocked, is answered, fails a gate, gets a NO-GO, mends both and closes',
  { timeout: 420_000 },
  async (writer, reviewer, file, title, name) => {
    const { editor, project, runs, configPath } = fixture;
    fs.writeFileSync(configPath, `[defaults]\nimplement = "${writer}"\ncode-review = "${reviewer}"\n`);
    const source = (body) => `exports.total = (payments) => ${body};`;
    const SUM = 'payments.reduce((sum, each) => sum + each, 0)';
    const writes = (path, content) => ({ write: project.at(path), content: `${content}\n` });
    const heard = [];
    const turn = (...steps) =>
      fixture[writer].script([
        ({ brief }) => {
          heard.push(brief);
          return { read: project.at(file) };
        },
        ...steps,
      ]);
    const rewrites = (body) => [{ read: project.at(`src/${name}.js`) }, writes(`src/${name}.js`, source(body))];
    const finishes = reports(
      `VERDICT: DONE\n\nDONE\n- \`src/${name}.js\`: sums\n- \`test/${name}.test.js\`: half a cent\n\n$ALL_DONE`,
    );
    const pressContinue = async () => {
      expect(await firstButton().textContent()).toBe('Continue');
      await firstButton().click();
    };

    turn(...reports('VERDICT: BLOCKED, the prompt does not say\n\n1. Does half a cent round up or down?'));
    await editor.palette('Cockpit: Implement slice');
    await editor.pick(title);
    if (writer === 'claude') await editor.answer('Approve');
    await editor.answer('Start');
    await editor.pageText(/Does half a cent round up or down\?/);
    await editor.screenshot(`turns-${writer}-blocked`);

    const expectation = `require('node:assert').equal(require('../src/${name}.js').total([0.5, 1]), 2);`;
    turn(writes(`src/${name}.js`, source(SUM)), writes(`test/${name}.test.js`, expectation), ...finishes);
    await pressContinue();
    await editor.type('Your answer', 'It rounds up.');
    await editor.pageText(/node --test failed.*1\.5 == 2/s);
    await editor.screenshot(`turns-${writer}-gate`);

    const ceiling = `Math.ceil(${SUM})`;
    const finding = `1. [high] A tenth of a cent rounds up\n   Location: src/${name}.js:1\n   Quote: \`${source(ceiling)}\`\n   Failure case: 1.1 gives 2.`;
    turn(...rewrites(ceiling), ...finishes);
    fixture[reviewer].script(audits(`VERDICT: NO-GO\n\nFINDINGS\n${finding}\n\n$ALL_PASS`));
    await pressContinue();
    await editor.pageText(/Fix findings.*VERDICT: NO-GO/s);
    await editor.screenshot(`turns-${writer}-no-go`);

    turn(...rewrites(`Math.round(${SUM})`), ...finishes);
    fixture[reviewer].script(audits('VERDICT: GO\n\nFINDINGS\nnone\n\n$ALL_PASS\n\n$ALL_FIXED'));
    await pressContinue();
    await editor.pageText(/Close session.*VERDICT: GO/s);
    await editor.screenshot(`turns-${writer}-ship`);
    expect(heard.slice(1)).toEqual(
      ['It rounds up.', '1.5 == 2', 'A tenth of a cent'].map((news) => expect.stringContaining(news)),
    );
    expect(new Set((await runs()).slice(0, 4).map(({ sessionId }) => sessionId)).size).toBe(1);

    await firstButton().click();
    await editor.pick('of work');
    await eventually(() => project.read(file)).toContain('status: shipped');
    await cleanTree(project);
    const log = project.read(`session-logs/${project.state().last_session_id}.md`);
    expect(log).toMatch(new RegExp(`src/${name}\\.js.*node --test passed.*\\bGO from ${reviewer}`, 's'));
    expect(log).toMatch(/NO-GO from \w+.*Fixed\*\* : “A tenth of a cent/s);
  },
);
