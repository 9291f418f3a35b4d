import { count, oneLine } from '../model/text';
import { daysBetween, findDay, localDay } from './base/dates';
import type { Cockpit, CockpitLocation } from './base/model';
import { isFiller } from './base/names';
import { nextThree, nextUp, phaseOf, queueOf } from './base/queue';
import { healthOf } from './check/check';
import type { CheckResult } from './check/finding';
import { workCommits } from './git/history';
import type { Commit } from './git/queries';
import { type Inspection, type InspectOptions, inspectCockpit } from './inspect';

export interface Status {
  version: 1;
  project: string;
  currentPhase: string | null;
  nextPhase: string | null;
  nextPrompt: { file: string; status: string; title: string; discussion: boolean } | null;
  lastSession: string | null;
  lastCommit: string | null;
  /** Null when git was not asked or has no answer. `commitsAhead` counts work commits since `lastCommit`. */
  git: { branch: string; commitsAhead: number | null; uncommitted: string[]; recent: Commit[] } | null;
  focus: string | null;
  actions: { budget: string; text: string }[];
  next: { text: string; status: string | null; prompt: string | null }[];
  launch: { date: string; days: number } | null;
  check: CheckResult;
}

export async function readStatus(
  location: CockpitLocation,
  options: InspectOptions = {},
): Promise<{ cockpit: Cockpit; status: Status }> {
  const inspection = await inspectCockpit(location, { ...options, wholeTree: true });
  return { cockpit: inspection.cockpit, status: statusOf(inspection) };
}

export function statusText(status: Status): string {
  const { git, nextPrompt, launch, check } = status;
  const ahead = git?.commitsAhead ? `, ${count(git.commitsAhead, 'work commit')} since` : '';
  const tree =
    git && `${git.branch}, ${git.uncommitted.length > 0 ? count(git.uncommitted.length, 'uncommitted file') : 'clean'}`;
  const kind = nextPrompt?.discussion ? ', a discussion: it needs you' : '';
  const rows: [string, string[]][] = [
    ['Project', [status.project]],
    ['Phase', [`${status.currentPhase ?? 'none'}, next ${status.nextPhase ?? 'none'}`]],
    ['Next prompt', [nextPrompt ? `${nextPrompt.file} (${nextPrompt.status}${kind})` : 'none']],
    ['Last close', [`${lastClose(status)}${ahead}`]],
    ['Tree', [tree ?? 'unknown']],
    ['Commits', git?.recent.map(({ id, subject }) => `${id} ${oneLine(subject, 90)}`) ?? []],
    ['Focus', [status.focus ?? 'none found in now.md']],
    ['If I have', status.actions.map(({ budget, text }) => `${budget}: ${text}`)],
    ['Next 3', status.next.map((row, at) => `${at + 1}. ${oneLine(row.text)}${row.status ? ` (${row.status})` : ''}`)],
    ['Launch', launch ? [`${launch.date}, ${countdown(launch.days)}`] : []],
    [
      'Check',
      [
        healthOf(check),
        ...check.findings.slice(0, 5).map(({ rule, file, line, message }) => `${rule} ${file}:${line} ${message}`),
      ],
    ],
  ];
  return rows
    .flatMap(([label, lines]) => lines.map((line, at) => `${(at ? '' : label).padEnd(13)}${oneLine(line, 1000)}`))
    .join('\n');
}

function lastClose({ lastSession, lastCommit }: Status): string {
  if (lastSession?.toLowerCase() !== 'pending') return `${lastSession ?? 'none'} at ${lastCommit ?? 'no commit'}`;
  return isFiller(lastCommit ?? '') ? 'none yet' : `none yet, started at ${lastCommit}`;
}

function statusOf({ cockpit, history, check }: Inspection): Status {
  const { state, now } = cockpit;
  const nextSlice = nextUp(cockpit);
  const launch = findDay(state.launchDate?.text ?? '');
  const missing = state.nextPrompt?.text
    ? { file: state.nextPrompt.text, status: 'missing', title: '', discussion: false }
    : null;
  return {
    version: 1,
    project: cockpit.name,
    currentPhase: state.currentPhase?.text ?? null,
    nextPhase:
      nextSlice && nextSlice !== cockpit.nextSlice ? phaseOf(cockpit, nextSlice.file) : (state.nextPhase?.text ?? null),
    nextPrompt: nextSlice
      ? {
          file: nextSlice.file,
          status: nextSlice.status || 'no status',
          title: nextSlice.title,
          discussion: nextSlice.discussion,
        }
      : missing,
    lastSession: state.lastSessionId?.text ?? null,
    lastCommit: state.lastCommit?.text ?? null,
    git:
      'absent' in history || !history.tree
        ? null
        : {
            branch: history.tree.branch,
            commitsAhead: history.standing === 'ancestor' ? workCommits(cockpit, history).length : null,
            uncommitted: history.tree.uncommitted,
            recent: history.recent,
          },
    focus: now.focus?.text ?? null,
    actions: now.actions.map(({ budget, text }) => ({ budget, text })),
    next: nextThree(cockpit, queueOf(cockpit)).map(({ slice, row }) => ({
      text: row?.text ?? slice?.prompt.title ?? '',
      status: (row?.prompt ? row.status : (slice?.prompt.status ?? row?.status)) ?? null,
      prompt: slice?.prompt.file ?? row?.prompt?.target ?? row?.prompt?.text ?? null,
    })),
    launch: launch ? { date: launch, days: daysBetween(localDay(), launch) } : null,
    check,
  };
}

export function countdown(days: number): string {
  if (days === 0) return 'today';
  return days > 0 ? `in ${count(days, 'day')}` : `${count(-days, 'day')} ago`;
}
