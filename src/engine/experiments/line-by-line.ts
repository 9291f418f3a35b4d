// Which of a change's lines do the tests vouch for?

import { posix } from 'node:path';
import { linesTested } from '../../evidence/experiments/lines';
import { grammarOf } from '../../evidence/syntax/parse';
import { readTree } from '../../git/listings';
import { treeWith } from '../../git/tree-files';
import { isNamedAsTest, isProgramText } from '../../model/file-kinds';
import type { Check } from '../../model/finding';
import type { Mutant } from '../../model/mutant';
import { isMissed } from '../../model/mutant';
import { someOf } from '../../model/text';
import { changeNote, noteOf } from '../../workspace/workspace';
import { breakLines } from '../mutants/break-lines';
import { changedLines } from '../mutants/sources';
import type { Trial } from './trial';
import { excuseOf } from './trial';
import { testsLoadTheCheckout, UNTRUSTED } from './trust';

export interface LineFindings {
  check?: Check;
  mutants?: Mutant[];
  notes: string[];
}

export async function lineByLine(trial: Trial, ran: number | undefined): Promise<LineFindings> {
  const { runs, variations, before, lines: asked = [], mutantSeconds: seconds } = trial;
  const { scratch } = runs;
  const product = variations.code.filter((_, at) => variations.kinds[at] !== 'scripts, examples or migrations');
  const files = [...new Set([...product, ...asked.map(({ file }) => file)])];
  const [known, unknown] = [true, false].map((has) => files.filter((path) => (grammarOf(path) !== undefined) === has));
  const foreign = unknown?.filter(isProgramText) ?? [];
  const notes =
    foreign.length > 0
      ? [`We did not check which lines of ${someOf(foreign)} are tested, because we cannot do that for this language`]
      : [];
  if (!known?.length) return { notes };
  if (seconds === 0)
    return { notes: ['We did not check which changed lines are tested, because mutant_seconds is 0 in config.toml'] };

  const changed = await changedLines(
    scratch.checkout,
    await treeWith(scratch.checkout, scratch.tree, before),
    scratch.tree,
  );
  const linesOf = (path: string) => [
    ...((variations.code.includes(path) && changed.get(path)) || []),
    ...asked.flatMap(({ file, line }) => (file === path ? line : [])),
  ];
  const owed = variations.code.filter((_, at) => trial.tests !== 'optional' && !variations.kinds[at]);
  const rules = { owed, added: owed.filter((path) => !before.get(path)), asked, excuse: excuseOf(trial, []) };
  const inOrder = known.toSorted((one, other) => Number(owed.includes(other)) - Number(owed.includes(one)));
  const all = (await readTree(scratch.checkout.cwd, scratch.tree, scratch.checkout.env)).map(({ path }) => path);
  const tests = all.filter((path) => trial.kindOf(path) === 'test');

  await scratch.install(scratch.tree);
  const { workspace } = scratch;
  const isBuilt = noteOf(workspace).builtFrom !== undefined;
  if (isBuilt) changeNote(workspace, { builtFrom: 'a mutant' });
  const broken = await breakLines({
    runs,
    lines: new Map(inOrder.map((path) => [path, new Set(linesOf(path))])),
    testsFor: (source) => likelyTests(source, variations.texts, tests),
    ran,
    seconds,
    wouldStop: (lines) => linesTested(lines, rules)?.result === 'failed',
  });
  if (isBuilt && !runs.execution.signal.aborted) await scratch.install(scratch.tree);
  notes.push(...broken.notes);
  // It may install too, which is too slow to do for each line.
  const isBuiltBySetup = isBuilt && Boolean(workspace.site.setup);
  const catchesNone = broken.lines.some(isMissed) && !broken.lines.some(({ result }) => result === 'caught');
  if (catchesNone && isBuiltBySetup)
    return {
      notes: [
        ...notes,
        'We cannot tell which changed lines are tested, because the tests may load what your set-up command has built. Make the test command build what it tests',
      ],
    };
  if (catchesNone && !(await testsLoadTheCheckout(runs, known)))
    return { notes: [...notes, `We cannot tell which changed lines are tested: ${UNTRUSTED}`] };
  const isCutShort = broken.isFlaky && broken.lines.some(({ result }) => result === 'not-tried');
  return {
    check: linesTested(broken.lines, isCutShort || isBuiltBySetup ? { ...rules, owed: [] } : rules),
    mutants: broken.lines.map(({ isRun: _, ...mutant }) => mutant),
    notes,
  };
}

/** The changed tests that name the file, or else all the changed ones, and those that are named after it. */
function likelyTests(source: string, changed: Map<string, string>, all: string[]): string[] {
  const { name } = posix.parse(source);
  const stemOf = (path: string) => posix.basename(path).replace(/^test_|[._-](?:test|spec)s?\b|\.\w+$/g, '');
  // Every Python package has an `__init__.py`, that of the tests too.
  const own = all.filter((path) => stemOf(path) === name && name !== '__init__');
  const named = [...changed.keys()].filter(isNamedAsTest);
  const edited = named.length > 0 ? named : [...changed.keys()].filter((path) => all.includes(path));
  const naming = edited.filter((path) => changed.get(path)?.includes(name));
  return [...new Set([...(naming.length + own.length > 0 ? naming : edited), ...own])];
}
