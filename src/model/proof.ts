import * as v from 'valibot';
import type { Infer } from './schema';
import { optionalText, text } from './schema';

const PROOF_RESULT = v.picklist(['reproduced', 'not-reproduced', 'untestable']);
export type ProofResult = Infer<typeof PROOF_RESULT>;

/** What came of having an agent prove a finding. */
export const PROOF = v.object({
  findingId: text,
  /** The run in which the agent wrote it, and whose folder holds its files. */
  proofRun: text,
  /** Absent while its command waits for the user's yes. */
  result: v.optional(PROOF_RESULT),
  summary: text,
  command: optionalText,
  /** The test and the fix as diffs, and the lines that the test printed as it failed. */
  test: optionalText,
  fix: optionalText,
  failure: optionalText,
  /** The run that put it in the project. */
  appliedIn: optionalText,
});
export type Proof = Infer<typeof PROOF>;
