export interface Choice<T extends string> {
  value: T;
  label: string;
  detail?: string;
}

/** What a question is about, for a front end in which it can be answered in advance. */
export type Topic =
  | 'backend'
  | 'close'
  | 'discard'
  | 'gates'
  | 'go-ahead'
  | 'judge'
  | 'land'
  | 'limited'
  | 'no-sandbox'
  | 'other-branch'
  | 'outside-rules'
  | 'preview'
  | 'profile'
  | 'push'
  | 'question'
  | 'repair'
  | 'replace'
  | 'reviewer'
  | 'shipped'
  | 'task'
  | 'unconfined'
  | 'unconfined-tests'
  | 'unstaged'
  | 'writer';

export interface Question {
  title: string;
  /** What the user must see before answering: commands, paths, reasons. */
  detail?: string;
  topic?: Topic | Topic[];
}

export interface Confirmation extends Question {
  action: string;
  /** A few lines that stand for a long `detail` in a dialog, from which the rest is a click away. */
  brief?: string;
  /** What the offer to change it is called. */
  change?: string;
  /** Consent that `--yes` never gives, such as running a command taken from the repository. */
  explicit?: boolean;
}

/**
 * How a job reaches the user; each front end implements it.
 * A dismissed question throws the code `dismissed`, and one that nobody can answer throws `ask`.
 */
export interface Ask {
  /** Someone is there to answer. When nobody is, a job skips the questions that it can do without. */
  readonly interactive: boolean;
  /** A person is at the other end, even one who has said yes in advance. */
  readonly hasPerson?: boolean;
  /** Says something that needs no answer. */
  tell?(text: string): void;
  choose<T extends string>(question: Question, choices: Choice<T>[]): Promise<T>;
  confirm(question: Confirmation): Promise<boolean>;
  /** A confirmation that also offers to change what is being confirmed. */
  confirmOrChange(question: Confirmation): Promise<'yes' | 'no' | 'change'>;
  /** Lets the user drop items from a list and add their own. */
  list(question: Question, items: string[]): Promise<string[]>;
  text(question: Question, initial?: string): Promise<string>;
}
