import { describe, expect, test } from 'vitest';
import { commandsIn, pathsIn } from '../../../src/jobs/slice/suggestions';
import { healthy, NEXT, prompt, SAVED_AS, SHIPPED } from '../../cockpit/project';
import { windows } from '../../support/platform';
import { standIn } from '../../support/stand-in';
import { json, shop } from './support';

const FRENCH = `# Avoirs

## Objectif

Émettre un avoir partiel.

## Fichiers à lire

- \`src/total.js\`

## Périmètre

- \`src/avoir.js\` : la fonction.

### Reporté

- \`src/pdf.js\`

## Pièges connus

L'arrondi se fait une seule fois.

## Vérification

\`\`\`sh
$ node --test  # tout passe
npm run dev
\`\`\`

## À ne pas faire

- Toucher aux tarifs.

## Fin de session

1. Pousser sur origin.
`;

describe.skipIf(windows)('the brief of a slice', () => {
  const user = standIn({ claude: [] });
  const dryRun = async (project, ...args) => {
    const result = await json(user, project, 'implement', ...args, '--backend', 'claude', '--dry-run');
    return { ...result, brief: result.launches?.[0].brief };
  };

  test('holds the next prompt, the constraints, the rules and the test policy', async () => {
    const { brief, gates, asked } = await dryRun(healthy());
    expect([asked, gates]).toEqual(['Implement: Phase 2: round the invoice total', ['node --test']]);
    for (const part of [
      'Totals are rounded to whole cents.',
      'the function to change',
      'Keep the price list behind',
      'The price list is frozen.',
      'no-floats-in-storage',
      '`test/total.test.js`',
    ])
      expect(brief).toContain(part);
    expect(brief).toMatch(/required[\s\S]*forbidden[\s\S]*optional/i);
    expect(user.launches('claude')).toEqual([]);
  });

  test.each([['plain text', (text) => text], ...Object.entries(SAVED_AS)])(
    'reads a translated prompt saved with %s, with its parents and without its closing steps',
    async (_, save) => {
      const project = healthy();
      const at = (name) => `docs/plan/sessions/${name}.md`;
      project.write({
        [at('EPIC')]: prompt('status: in-progress', '# Billing\n\n## Non-goals\n\nNo new currency.\n'),
        [at('PART')]: prompt(`status: in-progress\nparent_prompt: ${at('EPIC')}`, '# Part\n\n## Goal\n\nRefunds.\n'),
        [at('AVOIRS')]: save(prompt(`status: queued\nparent_prompt: ${at('PART')}`, FRENCH)),
      });
      const { brief, gates } = await dryRun(project, 'avoirs');
      expect(gates).toEqual(['node --test']);
      for (const part of ['avoir partiel', 'une seule fois', 'Toucher aux tarifs', 'Refunds.', 'No new currency.'])
        expect(brief).toContain(part);
      expect(brief).toMatch(/hints, not bounds:\n\n- `src\/avoir\.js`\n\n/);
      expect(brief).not.toMatch(/^- `src\/pdf\.js`|Pousser/m);
    },
  );

  test('a prompt with no sections, a task that mentions a prompt and a task without a cockpit all work', async () => {
    const project = healthy();
    project.write({ [NEXT]: prompt('status: queued', '# Tidy\n\nRename total to sum.\n') });
    expect((await dryRun(project)).brief).toContain('> Rename total to sum.');
    expect((await dryRun(project, `Fix the typo in ${NEXT}`)).asked).toContain('Fix the typo');
    expect((await dryRun(shop(), 'Raise', 'a')).asked).toBe('Implement: Raise a');
  });

  test('a prompt is found by the slug that made it', async () => {
    const project = healthy();
    await user.cockpit(project, 'new', 'prompt', 'discounts');
    expect((await dryRun(project, 'discounts')).brief).toContain('From the prompt');
  });

  test('a shipped, broken or mistyped prompt is refused with the way out', async () => {
    const project = healthy();
    const refusal = async (...args) => (await dryRun(project, ...args)).error.message;
    expect(await refusal('PHASE-9')).toContain('There is no prompt PHASE-9');
    expect(await refusal(SHIPPED)).toContain(`is already shipped. Name a queued prompt (${NEXT})`);
    project.setState({ next_prompt: SHIPPED });
    expect(await refusal()).toContain('point next_prompt in cockpit/state.json at it');
    project.setState({ next_prompt: 'docs/plan/sessions/GONE.md' });
    expect(await refusal()).toMatch(/check fails.*PROMPT-001/s);
    expect((await dryRun(project, NEXT)).code).toBe(0);
  });

  test('work commits after last_commit are listed, and do not stop a slice', async () => {
    const project = healthy();
    for (const name of ['One', 'Two', 'Three']) project.commit(name, { [`src/${name}.js`]: '' });
    expect((await user.cockpit(project, 'check')).stdout).toMatch(/Three[\s\S]*Two[\s\S]*One/);
    expect((await dryRun(project)).code).toBe(0);
  });
});

test.each([
  ['- `pnpm typecheck` and `cargo test` pass; `total()` is exact', ['pnpm typecheck', 'cargo test']],
  ['`npm run dev`, `npx cockpit check`, `npm install`, `pytest <file>`', []],
  ['```\ncd api\npytest -q \\\n  tests\n```\n`make lint`', ['cd api && pytest -q tests', 'make lint']],
])('the gates in %j', (markdown, gates) => {
  expect(commandsIn(markdown)).toEqual(gates);
});

test('the paths of a scope are its files and folders, and no other code', () => {
  const scope = '`src/a.js:10-20`, `./lib/`, `app/[id]/page.tsx`, `total()`, `/api/users`, `../x.js`, `user.name`';
  expect(pathsIn(scope, shop().root)).toEqual(['src/a.js', 'lib/', 'app/[id]/page.tsx']);
});

test('a bare name in a scope is a file only if the project has it', () => {
  expect(pathsIn('Say in notes.txt that it needs Node.js.', shop().root)).toEqual(['notes.txt']);
});

test('a comment in a code block does not end what a scope defers', () => {
  const scope = '`src/a.js`\n\n### Defer\n\n```sh\n# then\n```\n\n`src/b.js`';
  expect(pathsIn(scope, shop().root)).toEqual(['src/a.js']);
});

test('a scope may name a file without backticks, or without its folder', () => {
  const scope = 'Add src/new.js (see https://example.com/a.html), and/or edit `a.js`, `notes.txt` and **lib/b.ts**.';
  expect(pathsIn(scope, shop().root)).toEqual(['**/a.js', 'notes.txt', 'src/new.js', 'lib/b.ts']);
});
