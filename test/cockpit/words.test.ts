import fc from 'fast-check';
import { expect, test } from 'vitest';
import { draftClose } from '../../src/cockpit/close/draft';
import { planClose } from '../../src/cockpit/close/plan';
import { applyEdit } from '../../src/cockpit/edit/edit';
import { addToQueueEdit, moveInQueueEdit } from '../../src/cockpit/edit/queue';
import { deferEdit, repairEdit } from '../../src/cockpit/edit/repair';
import { syncCockpit } from '../../src/cockpit/edit/sync';
import { healthy, NEXT, prompt, promptAt, SHIPPED } from './project';

const [NOW, ROADMAP] = ['cockpit/now.md', 'cockpit/roadmap.md'];
const LATER = ['refunds', 'export', 'import', 'search'];

function queued() {
  const project = healthy();
  for (const [at, name] of LATER.entries()) {
    const fields = `status: queued\nnext_after: ${LATER[at - 1] ?? 'PHASE-2'}`;
    project.write({ [promptAt(name)]: prompt(fields, `# Build ${name}\n`) });
  }
  project.write({ [promptAt('shelved')]: prompt('status: archived', '# Build shelved\n') });
  project.setState({ phases_queued: ['phase-2', ...LATER] });
  return project;
}

const closing = (given) => async (cockpit) => {
  const draft = draftClose(cockpit, { commits: [], files: [], uncommitted: [] }, { summary: 'Work.', ...given });
  return (await planClose(cockpit, draft, { day: '2026-02-01' })).edit;
};
const EDITS = {
  ship: closing({ shipped: true }),
  'ship, with a new focus': closing({ shipped: true, focus: 'Go on.', actions: [{ budget: '1 hour', text: 'Rest.' }] }),
  'ship out of turn': closing({ prompt: promptAt('import'), shipped: true, nextPrompt: promptAt('search') }),
  'close unfinished': closing({ shipped: false, notShipped: '- The totals.' }),
  'close other work': closing({ prompt: '', phase: '', shipped: false }),
  sync: async (cockpit) => (await syncCockpit(cockpit)).edit,
  add: (cockpit) => addToQueueEdit(cockpit, 'shelved'),
  'move up': (cockpit) => moveInQueueEdit(cockpit, ['search'], 'phase-2'),
  'move down': (cockpit) => moveInQueueEdit(cockpit, ['phase-2', 'refunds'], undefined),
  defer: (cockpit) => deferEdit(cockpit, 'Later work'),
  'mark as reviewed': (cockpit) => repairEdit(cockpit, { kind: 'updated', file: ROADMAP, day: '2026-02-01' }),
  'remove a row': (cockpit) => repairEdit(cockpit, { kind: 'drop-row', ...cockpit.roadmap.next[0], file: ROADMAP }),
};

// Each @ becomes a word that stands nowhere else.
const one = (...choices) => fc.constantFrom(...choices);
const joined = (parts, joint = '\n') => fc.tuple(...parts).map((each) => each.join(joint));
const some = (part) => fc.array(part, { maxLength: 4 }).map((each) => each.join('\n'));
const path = one(NEXT, NEXT, SHIPPED, ...[...LATER, 'shelved'].map(promptAt)).map((file) => `\`${file}\``);
const name = one('@', '**@** @', '[@](https://@.test)', 'phase-2', 'Build refunds', 'Build search', '~~@~~', '@ \\| @');
const remark = one(
  '',
  '',
  ' — **@ @**',
  '\n   @',
  '\n   - @\n\n   @',
  '\n   <!-- @ -->\n   @',
  ` ${'x'.repeat(4000)} @`,
);
const item = fc.oneof(
  joined(
    [
      one('- ', '1. ', '- [ ] '),
      name,
      fc.oneof(
        one(''),
        path.map((file) => ` (${file})`),
      ),
      remark,
    ],
    '',
  ),
  one('- _(none)_', '- _(@)_'),
);
const cell = one('—', '@', 'queued', 'queued, @', 'shipped', '_(@)_');
const rowOf = (...cells) => joined(cells, ' | ').map((line) => `| ${line} |`);
const table = (head, row) => some(row).map((rows) => `${head}\n${head.replace(/[^|]+/g, '---')}\n${rows}`);
const body = fc.oneof(
  some(item),
  table('| # | Item | Prompt | Status | Notes |', rowOf(one('1'), name, fc.oneof(path, path, cell), cell, cell)),
  table('| Item | Owner |', rowOf(fc.oneof(name, path, one('_(none)_')), cell)),
  table('| Phase | Status | Session log |', rowOf(one('phase-2', 'import', '@'), cell, cell)),
);
const section = (heading, said) => fc.oneof(one(''), ...Array(4).fill(said.map((text) => `${heading}\n\n${text}\n`)));
const updated = one('', '> **Updated** : 2026-01-01 (@ @).', 'Updated 2026-01-01, @ (@)\n@', 'Updated @ on 1.2.@');
const PARTS = ['Now — Next 3', 'In-flight', 'Blocked', 'Queue after Next 3', 'Backlog', 'Shipped', 'Phase scoreboard'];
const roadmap = joined([one('# Roadmap\n'), updated, ...PARTS.map((part) => section(`\n## ${part}`, body))]);
const prose = one(
  '@ @.',
  '@\n@\n\n- @\n\n```\n@\n```\n\n@',
  'Next is @ @.',
  'Next is Build refunds. @.',
  '@ is shipped; next is @.',
  'phase-2 is half done. Left: @.',
  'Read `@.md`.',
  '[Start phase-2.](@)',
  'Start phase-2.',
);
const actions = fc.oneof(
  joined(['15 minutes', '1 hour'].map((budget) => section(`### ${budget}`, prose))),
  joined([one('- **15 minutes**: @', '- 15 minutes (@): Start phase-2.'), one('- 1 hour — @\n  @')]),
);
const now = joined([one('# Now\n'), updated, section('\n## Current focus', prose), section('## Next action', actions)]);

test.each(Object.keys(EDITS))('no word of a hand-written page is lost by: %s', async (name) => {
  const project = queued();
  const keeps = fc.asyncProperty(roadmap, now, one('\n', '\r\n'), one('w', 'слово'), async (plan, focus, end, stem) => {
    let count = 0;
    const written = (page) => page.replaceAll('@', () => `${stem}${count++}z`).replaceAll('\n', end);
    const pages = { [ROADMAP]: written(plan), [NOW]: written(focus) };
    project.write(pages);
    project.commit();
    const { files } = await EDITS[name](await project.model());
    for (const { file, after } of files.filter((each) => each.file in pages)) {
      const words = pages[file].match(new RegExp(`${stem}\\d+z`, 'g')) ?? [];
      expect(words.filter((word) => !after.includes(word))).toEqual([]);
    }
  });
  await fc.assert(keeps, { seed: 11, numRuns: 20, endOnFailure: true });
});

test.each(['close other work', 'ship', 'sync'])('a remark moves to Next with its slice: %s', async (name) => {
  const project = queued();
  const item = `1. Refunds (\`${promptAt('refunds')}\`), **do not execute as one session**`;
  project.write({ [ROADMAP]: `# Roadmap\n\n## Next\n\n| # | Item | Prompt |\n|-|-|-|\n\n## Queue\n\n${item}\n` });
  if (name === 'close other work') project.setState({ next_prompt: promptAt('refunds'), next_phase: 'refunds' });
  applyEdit(await EDITS[name](await project.model()));
  const { next } = (await project.model()).roadmap;
  expect(next.find((row) => row.prompt?.target === promptAt('refunds')).text).toContain(
    'do not execute as one session',
  );
  expect(project.read(ROADMAP).match(/one session|## Prior/g)).toHaveLength(1);
});

test('what we wrote ourselves is replaced, and leaves no Prior section', async () => {
  const project = queued();
  const pages = { [ROADMAP]: '# Roadmap\n', [NOW]: '# Now\n\n## Focus\n\n### 15 minutes\n\nStart phase-2.\n' };
  project.write(pages);
  const order = ['sync', 'move down', 'move up', 'add', 'close other work', 'close unfinished', 'ship', 'ship', 'sync'];
  for (const name of order) {
    project.commit();
    applyEdit(await EDITS[name](await project.model()));
    for (const file in pages) expect(project.read(file), name).not.toContain('## Prior');
  }
});
