// Which words of now.md and roadmap.md may be dropped: those that we write, and names that stand in other files.

import type { Cockpit } from '../base/model';
import { isFiller, stemOf } from '../base/names';
import { BUDGET, UPDATED_LABEL } from '../read/now';
import { DATED } from './now-page';
import { replaceName } from './sync-renames';

export const OWN_CELL = /^(?:\d{1,3}\.?|—|-|queued|in[ -]progress|not drafted|\(prompt not yet drafted\)|)$/i;
export const FIRST_FOCUS = /^Write down what .* is and choose its first three slices\.$/;
export const FIRST_ACTION =
  /^(?:Describe the system in \S+ and \S+|Fill the roadmap, draft the next prompt and close the session)\.$/;

/** Stands for a prompt's path or title, or for a phase. */
const NAME = '\ue000';
const OWN_SENTENCE =
  /(?<=^|[.:—*] )(?:\ue000 is shipped; (?:nothing is queued|next is (?:\ue000|still to be chosen))|\ue000 is half done|(?:Next is|Read|Start|Ship|Continue|Finish) `?\ue000`?|Choose the next slice and draft its prompt)\.(?= |$)/g;
const OWN_NOTE = /\((?:cockpit created|(?:\S+ (?:shipped|in progress), )?session \d\d-\d\d-\d\d-\S+)\)/;
const LEFT = /(?<=^\S+ is half done\.) Left: (.*)$/;

/** What is left of these lines and cells once all that is taken out, in the pieces into which it falls. */
export function theirPieces(cockpit: Cockpit, texts: string[]): string[] {
  const names = namesOf(cockpit);
  const logged = wordsIn(cockpit.lastLog?.text ?? '');
  return texts
    .map((text) => withoutUpdated(text.trim()))
    .filter((text) => !new RegExp(`^#+ (?:a |half )?${BUDGET.source}$`, 'i').test(text))
    .filter((text) => !isPlaceholder(text) && ![OWN_CELL, FIRST_FOCUS, FIRST_ACTION].some((own) => own.test(text)))
    .map((text) => text.replace(LEFT, (all, left) => (logged.includes(wordsIn(left)) ? '' : all)))
    .map((text) => names.reduce((rest, name) => replaceName(rest, name, NAME), text))
    .flatMap((text) => text.replace(OWN_SENTENCE, NAME).split(NAME))
    .filter((piece) => wordsIn(piece).trim());
}

/** The words in any script, with a space on each side of each, so that a search finds only whole ones. */
export function wordsIn(text: string): string {
  return ` ${text.match(/[\p{L}\p{N}\p{M}]+|\p{Extended_Pictographic}/gu)?.join(' ') ?? ''} `;
}

function namesOf({ prompts, state }: Cockpit): string[] {
  const phases = [...state.shipped, ...state.queued, ...state.backlog, state.currentPhase, state.nextPhase];
  return [...prompts.flatMap(({ file, title }) => [file, `${stemOf(file)}.md`, title]), ...phases.map((it) => it?.text)]
    .flatMap((name) => name || [])
    .sort((a, b) => b.length - a.length);
}

function withoutUpdated(line: string): string {
  if (!UPDATED_LABEL.test(line)) return line;
  const rest = line.replace(UPDATED_LABEL, '').replace(/^[*_\s:]*/, '');
  return (DATED.exec(rest)?.index === 0 ? rest.replace(DATED, '') : rest).replace(OWN_NOTE, '');
}

/** Angle brackets may hold a comment of the user's. */
function isPlaceholder(text: string): boolean {
  return !text.includes('<') && isFiller(text.replace(/^[_*(]{1,3}|(?: yet)?[_*).]{0,4}$/g, ''));
}
