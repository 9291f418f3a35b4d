import { withFittedMemory } from '../../brief/memory';
import type { BriefRequest } from '../../brief/request';
import type { Memory } from '../../model/memory';
import type { Attempt } from './attempt';

/** The attempt with what stands now: for its writer, and for its reviewers, whose files are not known yet. */
export function withMemory(attempt: Attempt, writers: Memory | undefined, readers = writers): Attempt {
  const { task, followUp } = attempt;
  const told = <Holder extends { brief: BriefRequest }>(holder: Holder, memory?: Memory): Holder => ({
    ...holder,
    brief: { ...holder.brief, memory },
  });
  return {
    ...attempt,
    task: { ...task, brief: withFittedMemory(told(task, writers).brief) },
    followUp: followUp && {
      ...told(followUp, readers),
      otherwise: followUp.otherwise && told(followUp.otherwise, readers),
    },
  };
}
