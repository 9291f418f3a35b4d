import type { WritersWord } from '../../model/run';

/** One thing that a writer admits, which is shown wherever its work is. */
export interface Admission {
  label: 'Not done' | 'Assumed';
  text: string;
}

export function admissionsOf({ leftUndone = [], assumptions = [] }: Partial<WritersWord>): Admission[] {
  return [
    ...leftUndone.map((text): Admission => ({ label: 'Not done', text })),
    ...assumptions.map((text): Admission => ({ label: 'Assumed', text })),
  ];
}
