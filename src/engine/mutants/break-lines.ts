// Breaks the changed lines one at a time, and sees which of them the tests notice.

import type { TriedLine } from '../../evidence/experiments/lines';
import { ENOUGH_TO_JUDGE } from '../../evidence/experiments/lines';
import { remembering } from '../../history/findings';
import { placeOf } from '../../model/finding';
import type { Mutant } from '../../model/mutant';
import { isMissed, LONGEST_QUOTE } from '../../model/mutant';
import { someOf } from '../../model/text';
import { duration } from '../../model/time';
import type { TestRuns } from '../workspace/test-runs';
import type { Candidate } from './sources';
import { Breakage, candidatesIn, spread } from './sources';
import { Suites } from './suites';
import { Trials } from './trials';

export interface Breaking {
  runs: TestRuns;
  /** The lines to break, by file. The files that matter most come first. */
  lines: Map<string, Set<number>>;
  /** The tests that are likely to notice a break in a file. */
  testsFor(source: string): string[];
  /** How many tests the gate ran on the change as it is. */
  ran?: number;
  seconds?: number;
  /** Whether the lines as they now stand would hold the work back. */
  wouldStop(lines: TriedLine[]): boolean;
}

export interface Broken {
  lines: (Mutant & TriedLine)[];
  notes: string[];
  /** Tests failed by chance, so the lines that are left say too little to hold work back. */
  isFlaky?: boolean;
}

const LEAST_SECONDS = 60;
const GATE_RUNS = 3;
const PROGRESS_EVERY_MS = 3000;

export async function breakLines(breaking: Breaking): Promise<Broken> {
  const { runs } = breaking;
  const { checkout } = runs.scratch.workspace;
  const seconds = breaking.seconds ?? Math.max(LEAST_SECONDS, GATE_RUNS * runs.controlSeconds);
  const deadline = Date.now() + seconds * 1000;
  const files: Candidate[][] = [];
  const unread: string[] = [];
  for (const [path, lines] of breaking.lines) {
    const candidates = await candidatesIn(checkout, path, lines);
    if (candidates) files.push(candidates);
    else unread.push(path);
  }
  const breakage = new Breakage(checkout);
  const suites = new Suites(runs, () => [...breakage.touched]);
  const trials = new Trials(breakage, deadline, runs.execution.signal);
  try {
    await tryAll(breaking, spread(files), suites, trials, seconds);
  } finally {
    await suites.close();
    breakage.show([]);
  }
  const lines = files.flat().map(asMutant);
  const untried = files.flat().filter(({ result }) => result === 'not-tried');
  const isUnfinished = untried.some((candidate) => trials.secondsLeft <= 0 || !trials.begun.has(candidate));
  const notes = [
    unread.length > 0 &&
      `We did not check which lines of ${someOf(unread)} are tested, because we could not parse the code`,
    isUnfinished
      ? `The time for checking which changed lines are tested ran out after ${duration(seconds * 1000)}. To allow more time, raise mutant_seconds in config.toml`
      : untried.length > 0 &&
        `We cannot tell whether the tests cover ${someOf(untried.map(placeOf))}. We found no way to break that code and still run the tests`,
    trials.isFlaky &&
      'A test failed by chance while we broke the changed lines one at a time. So a line counts as tested only if breaking it fails a test several times',
  ];
  return { lines, notes: notes.flatMap((note) => note || []), isFlaky: trials.isFlaky };
}

async function tryAll(breaking: Breaking, candidates: Candidate[], suites: Suites, trials: Trials, seconds: number) {
  const { runs, ran } = breaking;
  const [first] = candidates;
  if (!first) return;
  const tell = progressOf(runs, candidates.length);
  const narrowOf = remembering((file: string) => {
    const own = candidates.find((candidate) => candidate.file === file) ?? first;
    return trials.firstUsable(suites.narrowFor(file, breaking.testsFor(file)), own);
  });
  const survivors: Candidate[] = [];
  const unnarrowed: Candidate[] = [];
  for (const [at, candidate] of candidates.entries()) {
    // A survivor is missed only once the whole gate has passed with it, so time is kept for that.
    const runsOwed = survivors.length + unnarrowed.length > 0 ? 2 + Math.log2(survivors.length + 1) : 0;
    if (trials.secondsLeft <= Math.min(runsOwed * runs.controlSeconds, seconds / 2)) break;
    tell(at);
    const narrow = await narrowOf(candidate.file);
    if (!narrow) unnarrowed.push(candidate);
    else if (await trials.survives(candidate, narrow)) survivors.push(candidate);
  }

  const wholeGate = remembering(async () => {
    const { asWritten, withoutLints } = suites;
    const bare = withoutLints && (await trials.firstUsable([withoutLints], first, ran));
    asWritten.control ??= { seconds: runs.controlSeconds, ran };
    return bare ?? asWritten;
  });
  /** One run that passes with many lines broken speaks for them all. */
  async function onWholeGate(group: Candidate[], mostSurvive: boolean): Promise<void> {
    const [sole, another] = group;
    if (!sole || trials.secondsLeft <= 0) return;
    tell(candidates.filter(({ result }) => result !== 'not-tried').length);
    const suite = await wholeGate('');
    if (another ? (await trials.once(group, suite)) === 'passed' : await trials.survives(sole, suite)) {
      for (const candidate of group) candidate.result = 'missed';
    } else if (another) {
      const half = Math.ceil(group.length / 2);
      const parts = mostSurvive ? [group.slice(0, half), group.slice(half)] : group.map((candidate) => [candidate]);
      for (const part of parts) await onWholeGate(part, mostSurvive);
    }
  }
  for (const group of withoutOverlaps(survivors)) await onWholeGate(group, true);
  for (const group of withoutOverlaps(unnarrowed)) await onWholeGate(group, false);

  // One subtle break can slip past an honest test, so where it is all that there is to go by, a crude one is tried too.
  const missed = candidates.filter(isMissed);
  const crude: [Candidate, Candidate][] = [];
  for (const candidate of missed.length < ENOUGH_TO_JUDGE && breaking.wouldStop(candidates) ? missed : []) {
    const cruder = { ...candidate, breaks: candidate.breaks.slice(1).filter(({ isCrude }) => isCrude) };
    if (cruder.breaks.length > 0)
      await trials.survives(cruder, (await narrowOf(candidate.file)) ?? (await wholeGate('')));
    crude.push([candidate, cruder]);
  }
  for (const candidate of await trials.doubted())
    if (candidates.includes(candidate)) await onWholeGate([candidate], true);
  for (const [candidate, cruder] of crude) candidate.isRun = cruder.result === 'caught';
}

/** Parts the candidates into groups whose breaks can stand in one file together. */
function withoutOverlaps(candidates: Candidate[]): Candidate[][] {
  const groups: { candidates: Candidate[]; ends: Map<string, number> }[] = [];
  const startOf = ({ breaks }: Candidate) => breaks[0]?.start ?? 0;
  for (const candidate of candidates.toSorted((one, other) => startOf(one) - startOf(other))) {
    const free = groups.find(({ ends }) => (ends.get(candidate.file) ?? 0) <= startOf(candidate));
    const group: (typeof groups)[number] = free ?? { candidates: [], ends: new Map() };
    if (!free) groups.push(group);
    group.candidates.push(candidate);
    group.ends.set(candidate.file, candidate.breaks[0]?.end ?? 0);
  }
  const turn = new Map(candidates.map((candidate, at) => [candidate, at]));
  return groups.map((group) => group.candidates.sort((one, other) => (turn.get(one) ?? 0) - (turn.get(other) ?? 0)));
}

function progressOf({ execution, id }: TestRuns, total: number): (done: number) => void {
  let [toldAt, most] = [0, 0];
  return (done) => {
    most = Math.max(most, done);
    if (Date.now() - toldAt < PROGRESS_EVERY_MS) return;
    toldAt = Date.now();
    execution.log.step(id, `Experiment: breaking the changed lines, ${Math.min(most + 1, total)} of ${total}`);
  };
}

function asMutant({ file, line, breaks, result, isRun, source }: Candidate): Mutant & TriedLine {
  const around = [line - 2, line - 1, line].map((at) => source.lines[at]?.trim().slice(0, LONGEST_QUOTE) ?? '');
  return {
    file,
    line,
    change: breaks[0]?.change ?? '',
    result,
    isRun,
    around: result === 'not-tried' ? undefined : around,
  };
}
