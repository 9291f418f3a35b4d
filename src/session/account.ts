// The log's prose, as far as the runs give it. Whatever an agent wrote is quoted.

import { bullets, code } from '../brief/markdown';
import { stemOf } from '../cockpit/base/names';
import type { CloseDraft } from '../cockpit/close/draft';
import { gistOf, splitReplaced, withDecisions } from '../cockpit/edit/decisions';
import { plannedAnswers } from '../cockpit/edit/plan-questions';
import { decisionsIn, FOLLOW_UP, UNANSWERED } from '../cockpit/read/memory';
import { answerTo, questionOf } from '../history/answers';
import { standingWord, writersWord } from '../history/writers-word';
import { isSource, isTest } from '../model/file-kinds';
import { quote } from '../model/memory';
import type { RunRecord } from '../model/record';
import { isAgents } from '../model/record';
import { oneLine } from '../model/text';
import type { RunStore } from '../runs/store';
import type { Attempt } from './attempts';

export type Account = Pick<CloseDraft, 'summary' | 'decisions' | 'notShipped' | 'lasting' | 'answers' | 'followUps'>;

const list = (items: string[]) => bullets([...new Set(items)]);

interface Beside {
  /** Rows for the backlog, from the reviews. */
  found: string[];
  promptText?: string | undefined;
  /** Why it is. Such work leaves its rest to its prompt, and not to the backlog. */
  unfinished?: string | undefined;
}

/** `attempts` are newest first. */
export function accountOf(
  store: RunStore,
  attempts: Attempt[],
  { found, promptText = '', unfinished }: Beside,
): Account {
  const slices = lastTurns(attempts).map(({ record }) => ({
    record,
    ...writersWord(store, record.id),
    ...standingWord(store, record.id),
  }));
  const left = slices.flatMap(({ record, leftUndone }) => leftUndone.map((item) => ({ record, item })));
  const toCheck = slices.flatMap(({ record }) =>
    (record.requirements ?? [])
      .filter(({ answer }) => answer === 'needs a person')
      .map(({ text }) => `${FOLLOW_UP.person}: ${quote(text.replace(/^Verify — /, ''))}${origin(record)}`),
  );
  return {
    summary: list(slices.flatMap(({ summary }) => (summary ? quote(summary) : []))),
    decisions: list(
      slices.flatMap(({ decisions, assumed }) => [
        ...decisions.map((item) => quote(item)),
        ...assumed.map((item) => `Assumed: ${quote(item)}`),
      ]),
    ),
    notShipped: list([
      ...(unfinished ? [`The slice is not finished: ${unfinished}.`] : []),
      ...left.map(({ item }) => quote(item)),
    ]),
    lasting: list(
      lastingOf(
        store,
        slices.map(({ record }) => record),
      ),
    ),
    answers: list([
      ...plannedAnswers(promptText),
      ...answersOf(store, attempts.flatMap(({ record }) => [record.id, record.continues ?? []].flat()).reverse()),
    ]),
    followUps: list([
      ...found,
      ...toCheck,
      ...(unfinished ? [] : left).map(({ record, item }) => `${FOLLOW_UP.undone}: ${quote(item)}${origin(record)}`),
    ]),
  };
}

/** The last turn of each piece of work that stands, oldest first. It speaks for the turns before it. */
export function lastTurns(attempts: Attempt[]): Attempt[] {
  const standing = attempts.filter(({ undone }) => !undone);
  const isLast = (each: Attempt) => standing.find(({ record }) => record.asked === each.record.asked) === each;
  return standing.filter(isLast).reverse();
}

/** The decisions that these last turns leave to later work, less those that one of them has replaced. */
export function lastingOf(store: RunStore, turns: RunRecord[]): string[] {
  const all = turns.flatMap((record) =>
    standingWord(store, record.id).lasting.map((said) => {
      const { text, replaces } = splitReplaced(said);
      return `${quote(text)}${origin(record)}${replaces ? `, replaces ${quote(replaces)}` : ''}`;
    }),
  );
  const standing = new Set(decisionsIn(withDecisions('', all)).map(({ text }) => gistOf(text)));
  return all.filter((item) => standing.has(gistOf(item)));
}

/** What was asked in these turns, and what the user said to each. */
export function answersOf(store: RunStore, turns: string[]): string[] {
  return [...new Set(turns)].flatMap((id) => {
    const record = store.tryRead(id);
    const [question, answer] = [record && questionOf(record), answerTo(store, id)];
    const said = answer && oneLine(answer, 4000);
    if (!question) return said ? `The user said, of ${quote(record?.asked ?? id, 120)}: ${said}` : [];
    return `The writer asked: ${quote(question, 2000)} ${said ? `The user answered: ${said}` : UNANSWERED}`;
  });
}

/** The slice and its first files, by which a later brief tells whether the line bears on its work. */
function origin({ prompt, changedFiles, changes = [] }: RunRecord): string {
  const others = new Set(changes.flatMap((each) => (isAgents(each) ? [] : each.path)));
  const own = changedFiles.filter((path) => !others.has(path));
  const sources = own.filter((path) => isSource(path) && !isTest(path));
  const parts = [...(prompt ? [stemOf(prompt)] : []), ...(sources.length > 0 ? sources : own).slice(0, 4).map(code)];
  return parts.length > 0 ? ` (${parts.join(', ')})` : '';
}
