// Sets a review against the findings that were open before it. An earlier finding goes only when it is shown to be fixed.
import type { Finding, FixedFinding, Recheck } from '../../model/finding';
import { SEVERITY_RANK } from '../../model/finding';
import type { RunRecord } from '../../model/record';
import { codeOfFinding, problemLikeness, sameCode, sameWords, shareAWord, textLikeness } from './likeness';
import { pairUp } from './pair';

export interface Earlier {
  run: string;
  /** With its place checked against the code as it is now. */
  finding: Finding;
  /** As it was raised. */
  original: Finding;
  /** Its id in the brief, if the reviewer was asked about it. */
  asked?: string;
  /** It is neither put aside nor fixed, so this review carries it unless it is shown to be fixed. */
  open: boolean;
  dismissed: boolean;
  recheck?: Recheck;
}

export function carryOver(raised: Finding[], earlier: Earlier[]): { findings: Finding[]; gone: FixedFinding[] } {
  const pairs = pairUp(raised, earlier, likeness);
  const link = ({ run, original, dismissed }: Earlier) => (dismissed ? undefined : { run, findingId: original.id });
  const own = raised.map((finding): Finding => {
    const same = pairs.get(finding);
    if (!same) return { ...finding, since: 'new' };
    const { title, raisedBy, severity, file } = same.original;
    // Where the match is a judgement of ours, the earlier words stay in sight.
    const isStated = same.asked !== undefined && finding.repeats === same.asked && finding.file === file;
    const reworded = !isStated && !sameWords(title, finding.title) ? `Raised earlier as: ${title}` : '';
    // Only the reviewer's word and a change to the code can make an open finding a lesser one.
    const mayLessen = !same.open || (isStated && !onSameCode(finding, same.original));
    return {
      ...finding,
      severity: mayLessen || SEVERITY_RANK[finding.severity] < SEVERITY_RANK[severity] ? finding.severity : severity,
      body: [finding.body, reworded].filter(Boolean).join('\n\n'),
      raisedBy: [...new Set([...finding.raisedBy, ...raisedBy])],
      since: 'still-there',
      earlier: link(same),
    };
  });
  const paired = new Set(pairs.values());
  const others = earlier.filter((each) => each.open && !paired.has(each));
  const carried = others
    .filter(({ recheck }) => !recheck?.fixed)
    .map(
      (each): Finding => ({
        ...each.finding,
        repeats: undefined,
        since: each.recheck ? 'still-there' : 'not-rechecked',
        earlier: link(each),
      }),
    );
  return {
    findings: [...own, ...carried].map((finding, at) => ({ ...finding, id: String(at + 1) })),
    gone: others.flatMap(({ run, original, recheck }) =>
      recheck?.fixed ? { ...original, run, fixedBy: recheck.note } : [],
    ),
  };
}

const onSameCode = (a: Finding, b: Finding) => sameCode(codeOfFinding(a), codeOfFinding(b));

function likeness(now: Finding, { original: before, finding: { file }, asked, open, recheck }: Earlier): number {
  if (asked !== undefined && now.repeats === asked) return 5;
  if (now.file !== file || now.repeats?.startsWith('E')) return 0;
  const isOnIt = onSameCode(now, before);
  const isSettled = !open || recheck?.fixed;
  if (sameWords(now.title, before.title)) return isOnIt ? 4 : isSettled && now.line !== before.line ? 0 : 3;
  // What the user has put aside, or the reviewer calls fixed, is not found again in a finding that is merely like it.
  if (isSettled) return 0;
  // Failure cases often share their wording, so on other code only the title can show that it is the same problem.
  if (!isOnIt) return textLikeness(now.title, before.title);
  const alike = problemLikeness(now, before);
  return alike > 0 ? alike + 1 : Number(shareAWord(now, before)) / 10;
}

/** The joint answer of several reviewers: one "still there" stands, and "fixed" needs all who raised it. */
export function jointRecheck(
  id: string,
  { raisedBy }: Finding,
  reviewers: Pick<RunRecord, 'backend' | 'rechecks'>[],
): Recheck | undefined {
  const answerOf = ({ rechecks }: (typeof reviewers)[number]) => rechecks?.find((each) => each.id === id);
  const raisers = reviewers.filter(({ backend }) => raisedBy.includes(backend ?? ''));
  const needed = (raisers.length > 0 ? raisers : reviewers).map(answerOf);
  return (
    reviewers.map(answerOf).find((answer) => answer?.fixed === false) ?? (needed.every(Boolean) ? needed[0] : undefined)
  );
}
