import { CHECK } from '../../evidence/checks';
import type { AnsweredRequirement } from '../../model/asked-item';
import { isMigration } from '../../model/file-kinds';
import type { Run, WritersWord } from '../../model/run';
import { someOf } from '../../model/text';

/** One thing that a writer admits, which is shown wherever its work is. */
export interface Admission {
  label: 'Not done' | 'Assumed' | 'For you' | 'Packages' | 'Migration';
  text: string;
}

export function admissionsOf({
  leftUndone = [],
  assumptions = [],
  requirements,
}: Partial<WritersWord> & Pick<Run, 'requirements'>): Admission[] {
  return [
    ...leftUndone.map((text): Admission => ({ label: 'Not done', text })),
    ...assumptions.map((text): Admission => ({ label: 'Assumed', text })),
    ...forAPerson(requirements).map(
      ({ text, note }): Admission => ({ label: 'For you', text: `${text}${note && ` (${note})`}` }),
    ),
  ];
}

export function forAPerson(requirements: AnsweredRequirement[] = []): AnsweredRequirement[] {
  return requirements.filter(({ answer }) => answer === 'needs a person');
}

/** What a change brings that outlasts a revert. */
export function lastingEffectsOf({ checks, changes = [] }: Run): Admission[] {
  const migrations = changes.filter(({ path, ignored }) => !ignored && isMigration(path)).map(({ path }) => path);
  const packages = checks.filter(({ name, result }) => name === CHECK.packages && result === 'passed');
  return [
    ...packages.map(({ detail }): Admission => ({ label: 'Packages', text: detail })),
    ...(migrations.length > 0 ? [{ label: 'Migration' as const, text: someOf(migrations) }] : []),
  ];
}

/** A do-not is kept or broken. "Done" would read as its opposite. */
export function answerWord({ kind, answer }: AnsweredRequirement): string {
  return kind !== 'do-not' ? answer : answer === 'done' ? 'avoided' : answer === 'not done' ? 'not avoided' : answer;
}
