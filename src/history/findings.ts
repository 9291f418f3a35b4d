import type { Dismissal, Finding, Ruling } from '../model/finding';
import { SEVERITY_RANK } from '../model/finding';
import type { Proof } from '../model/proof';
import type { RunRecord } from '../model/record';
import type { RunFinding } from '../model/run';
import type { Subject } from '../model/subject';
import { readDismissals } from '../runs/dismissals';
import type { FindingMark } from '../runs/notes';
import { readNotes } from '../runs/notes';
import type { RunStore } from '../runs/store';
import { dismissalFinder } from '../verdict/memory/dismissals';

/** A run's findings with what has been said of them since: rulings, the user's marks, and remembered dismissals. */
export function findingsOf(store: RunStore, { id, findings }: RunRecord): RunFinding[] {
  if (findings.length === 0) return [];
  const read = findingReader(store);
  return findings.map((finding) => read(id, finding));
}

/** The same for findings of any runs, with each note read once. */
export function findingReader(store: RunStore): (run: string, finding: Finding) => RunFinding {
  const dismissalFor = dismissalFinder(readDismissals(store));
  const notesOf = notesReader(store);
  return (id, finding) => {
    const { mark, ruled, proof, replies } = notesOf(id, finding);
    const remembered = mark ? undefined : dismissalFor(finding);
    return {
      ...finding,
      state: mark?.state ?? (remembered ? 'dismissed' : 'open'),
      stateReason: mark?.reason ?? remembered?.reason,
      dismissalId: mark?.dismissalId ?? remembered?.id,
      ruling: ruled?.ruling,
      judgement: ruled && {
        by: ruled.by,
        byAuthor: ruled.byAuthor,
        reason: ruled.reason,
        evidence: ruled.evidence,
        unsupported: ruled.unsupported,
      },
      proof: proof?.result,
      proofDetails: proof,
      earlierReplies: replies.length > 0 ? replies : undefined,
    };
  };
}

interface Said {
  mark?: FindingMark;
  ruled?: Ruling;
  proof?: Proof;
  /** Those of earlier reviews. A run's own are its children. */
  replies: NonNullable<RunFinding['earlierReplies']>;
}

/** What has been said of a finding, in its own run or, where nothing has, in the reviews that it comes from. */
function notesReader(store: RunStore): (run: string, finding: Finding) => Said {
  const notesIn = remembering((id) => readNotes(store, id));
  const reviewAt = remembering((id) => {
    const record = store.tryRead(id);
    return (
      record && {
        findings: new Map(record.findings.map((each) => [each.id, each])),
        replies: store.related(record, 'reply'),
      }
    );
  });
  function said(run: string, finding: Finding): Said {
    const own = <Note extends { findingId: string }>(notes: Note[]) =>
      notes.find(({ findingId }) => findingId === finding.id);
    const [mark, ruled, proof] = [own(notesIn(run).marks), own(notesIn(run).rulings), own(notesIn(run).proofs)];
    const link = finding.earlier?.run === run ? undefined : finding.earlier;
    const review = link && reviewAt(link.run);
    const original = link && review?.findings.get(link.findingId);
    if (!link || !review || !original) return { mark, ruled, proof, replies: [] };
    const before = said(link.run, original);
    const replies = review.replies
      .filter(({ replyTo, outcome }) => replyTo?.findingId === original.id && outcome === 'reported')
      .map(({ replyTo, sections, backend }) => ({
        asked: replyTo?.text ?? '',
        answer: sections?.answer ?? '',
        by: backend ?? '',
      }));
    // Whoever set it aside did so for a lesser fault.
    const worse = SEVERITY_RANK[finding.severity] < SEVERITY_RANK[original.severity];
    return {
      mark: mark ?? (worse && before.mark?.state !== 'accepted' ? undefined : before.mark),
      ruled: ruled ?? (worse && before.ruled?.ruling === 'disagree' ? undefined : before.ruled),
      // One that waits for a yes was written for the earlier code.
      proof: proof ?? (before.proof?.result && before.proof),
      replies: [...before.replies, ...replies],
    };
  }
  return said;
}

export function remembering<Value>(read: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>();
  return (key) => (known.has(key) ? known : known.set(key, read(key))).get(key) as Value;
}

const MOST_DISMISSALS_SENT = 50;

export function dismissalsFor(store: RunStore, { files }: Subject): Dismissal[] {
  const reviewed = new Set(files.map(({ path }) => path));
  const all = readDismissals(store);
  const near = all.filter(({ file }) => file === undefined || reviewed.has(file));
  return [...all.filter((each) => !near.includes(each)), ...near].slice(-MOST_DISMISSALS_SENT);
}
