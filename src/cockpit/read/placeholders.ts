import { LIST_MARKER } from './entries';
import { outlineOf } from './markdown';

const LABEL = /^(?:\*\*[^*]{1,40}\*\*[ :.]{0,3}|[\p{L} ]{1,30}: )/u;
/** It stands alone, or before a note. In `TODO.md` it is a name, and in "TODO items are listed" the subject. */
const MARKER = /^(?:[_*[]{0,2}(?:TODO|TBD|FIXME)[_*\]]{0,2}(?:[.?…]{0,3}$| ?[:(—–]| - )|`(?:TODO|TBD|FIXME):)/;
/** "TODO say what to build". A line in doubt counts, so only a plain sentence about TODO things is let through. */
const BARE_NOTE = /^[_*]{0,2}TODO (?!\w+ (?:is|are|can|may|must|should|will|has|have)\b.*[.!?])/;
const PHRASE = /^[_*`]{0,2}<[^<>=/ ]{1,60} [^<>=]{1,200}>[_*`.]{0,3}$/;

/** Whether a line holds, after any label, only a marker or a phrase in angle brackets. */
export function isPlaceholder(line: string): boolean {
  const isMarker = (text: string) => MARKER.test(text) || (!line.startsWith('#') && BARE_NOTE.test(text));
  return readingsOf(line).some((text) => PHRASE.test(text) || isMarker(text));
}

/** Unlike a marker, it holds nothing that someone wrote. */
export function isTemplatePhrase(line: string): boolean {
  return readingsOf(line).some((text) => PHRASE.test(text));
}

/** What a line says, with and without its label. */
function readingsOf(line: string): string[] {
  const said = line
    .replace(/^[>#\s]+/, '')
    .replace(LIST_MARKER, '')
    .trim()
    .replace(/^\[[ x]\] /, '');
  return [said, said.replace(LABEL, '')];
}

/** The numbers of a page's lines that are placeholders. */
export function placeholderLines(text: string): number[] {
  const { lines, hidden } = outlineOf(text);
  return lines.flatMap((line, at) => (!hidden[at] && isPlaceholder(line) ? at + 1 : []));
}
