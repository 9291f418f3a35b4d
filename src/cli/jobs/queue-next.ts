import { posix } from 'node:path';
import type { MorningView } from '../../verdict/show/morning';
import type { QueueAction, QueueOffer } from '../../verdict/show/queue-offers';
import type { Line } from '../../verdict/show/styled';

/** A slice's own rows show its checkout, and one line stands for all the places where a landing could stop. */
const COMMAND_OF: Record<QueueAction, ((offer: QueueOffer) => string) | undefined> = {
  answer: ({ id }) => `runs continue ${id} --message ANSWER`,
  'continue-slice': ({ id }) => `runs continue ${id} [--message TEXT]`,
  changes: ({ id }) => `runs diff ${id}`,
  open: undefined,
  drop: ({ prompt = '' }) => `queue drop ${/^[\w./][\w./-]*$/.test(prompt) ? posix.basename(prompt, '.md') : 'PROMPT'}`,
  'land-through': ({ id }) => `queue land ${id} --through PROMPT`,
  cancel: ({ id }) => `runs follow ${id}  (or cancel)`,
  'run-queue': () => 'queue run',
  profile: () => 'profile',
  doctor: () => 'doctor',
  land: ({ id }) => `queue land ${id}`,
  discard: ({ id }) => `queue discard ${id}`,
};

/** The commands that move a queue on, then those for its parked slices. */
export function queueNextRows({ offers, slices }: MorningView): Line[] {
  const ofSlices = slices.flatMap(({ status, offers: own }) =>
    own.filter(({ action }) => action !== 'changes' || status === 'parked' || status === 'paused'),
  );
  const all = [...offers, ...ofSlices].toSorted(
    (a, b) => Number(a.action === 'discard') - Number(b.action === 'discard'),
  );
  const commandsOf = (offer: QueueOffer) => {
    const isAllowable =
      offer.action === 'continue-slice' && slices.some((each) => each.allowable && each.runId === offer.id);
    return [isAllowable && `runs allow ${offer.id} PATH`, COMMAND_OF[offer.action]?.(offer)].flatMap(
      (line) => line || [],
    );
  };
  const commands = new Set(all.flatMap(commandsOf));
  return [
    [],
    ...[...commands].map((command, at): Line => [['dim', `${(at === 0 ? 'Next' : '').padEnd(9)}cockpit ${command}`]]),
  ];
}
