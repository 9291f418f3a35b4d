import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DONE } from '../support/reports.mjs';
import { AGENT_PROGRAMS } from './install.mjs';
import { addSettings } from './lived-in';
import { eachAgent, reporting, workbench } from './workbench';

const IMPLEMENT = ['implement', 'Add the marmalade', '--allow', 'pantry/**', '--gate', 'true'];
const allBut = (left) => Object.keys(AGENT_PROGRAMS).filter((id) => id !== left);
const making = (name) => ({ sh: `mkdir -p pantry && touch pantry/${name}` });

eachAgent(
  (id) => {
    test('a slice that goes on after the project has moved is written in the new place', async () => {
      const { job, run, project, model } = await workbench(id, [making('first'), ...reporting(DONE)]);
      const first = (await job(IMPLEMENT)).json;
      const moved = `${project.root}-moved`;
      fs.renameSync(project.root, moved);
      fs.mkdirSync(project.root);
      project.git('clone', '-q', moved, '.');

      model.script([making('second'), ...reporting(DONE)]);
      const { json } = await run(['runs', 'continue', first.id, '--message', 'One more', '--yes'], moved);
      expect(project.git('status', '--porcelain')).toBe('');
      expect(json).toMatchObject({ recommendation: 'ship', changedFiles: ['pantry/first', 'pantry/second'] });
      expect(json.sessionId === first.sessionId).toBe(['claude', 'codex'].includes(id));
    });
  },
  // Droid resumes only with a Factory login.
  allBut('droid'),
);

const TO_THE_END = ['pantry/**', 'VERDICT: <DONE | BLOCKED>'];
const reportOf = ({ id }) => new RegExp(`${id}[\\w.-]*/report\\.md`);

/** A turn that claims a full context until the CLI has replaced its first command with a summary. */
function longTurn(mark) {
  const goOn = ({ request: { body } }) => {
    const messages = body.messages ?? body.input;
    if (!JSON.stringify(messages).includes(mark)) return { text: DONE };
    return /summary/i.test(JSON.stringify(messages.at(-1)))
      ? { text: '<summary>Some work was done.</summary>' }
      : { sh: 'echo more', tokens: 990_000 };
  };
  return [{ sh: `${making('jar').sh} && echo ${mark}` }, { sh: 'echo one' }, { sh: 'echo two' }, goOn];
}

eachAgent(
  (id) => {
    test("the bounds, the report's path and its layout outlast a compaction, in a later turn too", async () => {
      const { job, run, model } = await workbench(id, longTurn('early-in-turn-1'));
      const expectKept = (json, mark) => {
        const sent = JSON.stringify(model.requests.at(-1).body);
        expect([json.outcome, sent.includes(mark)]).toEqual(['reported', false]);
        for (const text of TO_THE_END) expect(sent).toContain(text);
        expect(sent).toMatch(reportOf(json));
      };
      expectKept((await job([...IMPLEMENT, '--timeout', '120'])).json, 'early-in-turn-1');
      model.script(longTurn('early-in-turn-2'));
      expectKept((await run(['runs', 'continue', 'last', '--message', 'More', '--yes'])).json, 'early-in-turn-2');
    });
  },
  ['claude', 'codex', 'grok', 'opencode', 'copilot'],
);

eachAgent(
  (id) => {
    test('they are in the system prompt, which no compaction touches', async () => {
      const { job, model } = await workbench(id, [making('jar'), { text: DONE }]);
      const { json } = await job(IMPLEMENT);
      const { messages, input = messages } = model.requests[0].body;
      const sent = JSON.stringify(input.filter(({ role }) => role === 'system' || role === 'developer'));
      for (const text of TO_THE_END) expect(sent).toContain(text);
      expect(sent).toMatch(reportOf(json));
    });
  },
  ['droid'],
);

const OWN_INSTRUCTIONS = {
  claude: (home) => home.write({ '.claude/CLAUDE.md': 'Spell in British.\n' }),
  opencode: (home) => {
    home.write({ 'mine.md': 'Spell in British.\n' });
    addSettings(home, '.config/opencode/opencode.json', { instructions: [home.at('mine.md')] });
  },
};

eachAgent((id) => {
  test("the user's own instructions stay beside ours", async () => {
    const { job, home, sent } = await workbench(id, reporting());
    OWN_INSTRUCTIONS[id](home);
    await job(['review']);
    for (const text of ['Spell in British.', '/brief.md']) expect(sent()).toContain(text);
  });
}, Object.keys(OWN_INSTRUCTIONS));
