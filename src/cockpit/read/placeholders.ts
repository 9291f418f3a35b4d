import { LIST_MARKER } from './entries';

const LABEL = /^\*\*[^*]{1,40}\*\*[ :.]{0,3}/;
/** A word of its own. In a code span, or as the start of `TODO.md`, it is the name of something. */
const MARKER = /^[_*]{0,2}TODO(?![./_-]?[\p{L}\d])/u;
const PHRASE = /^[_*`]{0,2}<[^<>=/ ]{1,60} [^<>=]{1,200}>[_*`.]{0,3}$/;

/** Whether a line holds, after any label, only a marker or a phrase in angle brackets. */
export function isPlaceholder(line: string): boolean {
  const said = line
    .replace(/^[>#\s]+/, '')
    .replace(LIST_MARKER, '')
    .trim();
  return [said, said.replace(LABEL, '')].some((each) => MARKER.test(each) || PHRASE.test(each));
}
