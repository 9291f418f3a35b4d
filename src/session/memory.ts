// What a brief is told of earlier work: the cockpit's pages, and what no close has put there yet.

import type { Cockpit, Prompt } from '../cockpit/base/model';
import { isStarter, nextUp, promptOfPhase, queueOf } from '../cockpit/base/queue';
import { isRowOf, unlogged } from '../cockpit/close/memory';
import { withDecisions } from '../cockpit/edit/decisions';
import { isOwnWording } from '../cockpit/edit/next-in-now';
import { wordsIn } from '../cockpit/edit/own-words';
import { plannedAnswers } from '../cockpit/edit/plan-questions';
import {
  architectureOf,
  decisionsIn,
  followUpsIn,
  keptIn,
  latestLogs,
  pageText,
  UNANSWERED,
} from '../cockpit/read/memory';
import { parentChain, parsePromptBody } from '../cockpit/read/prompt-body';
import { everyFinding } from '../history/open-findings';
import { type Trail, trailsIn } from '../history/trails';
import type { Memory } from '../model/memory';
import { oneLine } from '../model/text';
import type { Project } from '../runs/project';
import { isSettled } from '../verdict/recommend';
import { answersOf, lastingOf, lastTurns } from './account';
import type { Attempt } from './attempts';
import { everyRecord, sessionAttempts } from './attempts';
import { findingRow } from './deferrals';
import type { Session } from './session';

/** Lines as a close would write them, oldest first. */
export type Unclosed = Record<'lasting' | 'answers' | 'followUps', string[]> & {
  /** The prompts that are built, though the cockpit does not say so yet. */
  built: string[];
  /** The titles of the findings that this checkout knows, and knows better than a row that some close wrote. */
  findings: string[];
};

/** How many slices are named on each side of a prompt that belongs to no plan. */
const NEIGHBOURS = 3;

/** `prompt` is the slice in hand, by its path in the working tree. */
export function recall({ cockpit, inTree }: Session, unclosed: Unclosed, prompt?: string): Memory | undefined {
  if (!cockpit) return undefined;
  const { root, state, roadmap } = cockpit;
  const own = cockpit.prompts.find(({ file }) => inTree(file) === prompt);
  const page = withDecisions(pageText(root, architectureOf(cockpit)), unlogged(cockpit, unclosed.lasting).decisions);
  const answers = [
    ...unclosed.answers.toReversed(),
    ...latestLogs(cockpit).flatMap((log) => keptIn(log, 'answers').reverse()),
  ];
  // Every slice of a plan may hold the same answer, and the one in hand is told by its own prompt.
  const told = new Set(own ? plannedAnswers(pageText(root, own.file)).map(wordsIn) : []);
  const isNews = (answer: string) => !answer.endsWith(UNANSWERED) && !told.has(wordsIn(answer));
  const isKnown = isRowOf(unclosed.findings);
  const isBuilt = ({ file, status }: Prompt) => status === 'shipped' || unclosed.built.includes(inTree(file));
  return {
    goal: goalOf(cockpit, own),
    slices: {
      items: (own ? siblingsOf(cockpit, own) : []).map(
        (each) => `${oneLine(each.title, 80)} (${isBuilt(each) ? 'built' : 'not built yet'})`,
      ),
      path: inTree(state.sessionsDir),
    },
    decisions: {
      items: decisionsIn(page)
        .map(({ text }) => text)
        .reverse(),
      path: inTree(architectureOf(cockpit)),
    },
    answers: {
      items: [...new Set(answers)].filter(isNews).map(answerFirst),
      path: inTree(state.logsDir),
    },
    followUps: {
      items: [
        ...unclosed.followUps.toReversed(),
        ...followUpsIn(cockpit).flatMap((row) => (isKnown(row) ? [] : `${row.text} ${row.detail}`.trim())),
      ],
      path: inTree(roadmap.file),
    },
  };
}

/** For whoever builds: it includes the open session's decisions, and the checkout's open findings. */
export async function recallForWriter(
  project: Project,
  session: Session,
  prompt?: string,
): Promise<Memory | undefined> {
  if (!session.cockpit) return undefined;
  const attempts = sessionAttempts(everyRecord(project), session);
  const others = lastTurns(attempts).filter((each) => each.prompt === undefined || each.prompt !== prompt);
  const finished = others.filter(({ record }) => record.verdict?.decision === 'DONE').map(({ record }) => record);
  const { open, titles } = await findingsNow(project);
  const unclosed = {
    lasting: lastingOf(project.store, finished),
    answers: answersSoFar(project, attempts),
    followUps: open,
    findings: titles,
    built: finished.flatMap((record) => record.prompt ?? []),
  };
  return recall(session, unclosed, prompt);
}

/** For whoever judges. What the open session's writers have decided is under review, and does not stand yet. */
export function recallForReader(project: Project, session: Session, prompt?: string): Memory | undefined {
  const attempts = session.cockpit ? sessionAttempts(everyRecord(project), session) : [];
  const answers = answersSoFar(project, attempts);
  // Work done by hand is taken for the head of the queue.
  const next = prompt === undefined && session.cockpit ? nextUp(session.cockpit) : undefined;
  // A reviewer is asked about the open findings one by one.
  const hasRows = session.cockpit && followUpsIn(session.cockpit, 'finding').length > 0;
  const findings = hasRows ? trailsIn(project.store).flatMap(titlesOf) : [];
  const unclosed = { lasting: [], answers, followUps: [], built: [], findings };
  return recall(session, unclosed, next ? session.inTree(next.file) : prompt);
}

/** The checkout's findings: a row for each open one, every title, and the titles of those that are open no more. */
export async function findingsNow(project: Project): Promise<Record<'open' | 'titles' | 'settled', string[]>> {
  const all = await everyFinding(project);
  const open = all.filter(({ status, finding }) => status === 'stands' && !isSettled(finding));
  const titles = all.flatMap(({ trail }) => titlesOf(trail));
  const kept = new Set(open.flatMap(({ trail }) => titlesOf(trail)));
  return {
    open: open.map(({ finding }) => findingRow(finding)),
    titles,
    settled: titles.filter((title) => !kept.has(title)),
  };
}

const titlesOf = ({ sightings }: Trail) => sightings.map(({ finding }) => finding.title);

function answersSoFar({ store }: Project, attempts: Attempt[]): string[] {
  return answersOf(store, attempts.map(({ record }) => record.id).reverse());
}

/** A brief cuts a long line short, which must not cost the answer. */
function answerFirst(line: string): string {
  const [, question, answer] = /^The (?:writer|planner) asked: [“"](.*?)[”"] The user answered: (.*)/.exec(line) ?? [];
  return question && answer ? `To “${oneLine(question, Math.max(120, 380 - answer.length))}”: ${answer}` : line;
}

function goalOf(cockpit: Cockpit, own?: Prompt): string | undefined {
  const [parent] = own ? parentChain(cockpit, own) : [];
  const focus = cockpit.now.focus?.text;
  const parents = parent && (parsePromptBody(pageText(cockpit.root, parent.file)).sections.goal?.text ?? parent.title);
  return own?.planGoal ?? parents ?? (focus && !isOwnWording(cockpit, focus) ? focus : undefined);
}

/** The slices of the same plan or parent, the nearest first. */
function siblingsOf(cockpit: Cockpit, own: Prompt): Prompt[] {
  const shipped = cockpit.state.shipped.slice(-50).flatMap(({ text }) => promptOfPhase(cockpit, text) ?? []);
  const open = queueOf(cockpit).map(({ prompt }) => prompt);
  const planOf = ({ planGoal, parent }: Prompt) => planGoal ?? parent?.target;
  const all = [...new Set([...shipped, ...open, own])].filter(
    (each) => !isStarter(each) && planOf(each) === planOf(own),
  );
  const distance = (each: Prompt) => Math.abs(all.indexOf(each) - all.indexOf(own));
  return all
    .filter((each) => each !== own && (planOf(own) !== undefined || distance(each) <= NEIGHBOURS))
    .sort((a, b) => distance(a) - distance(b));
}
