import { LIST_MARKER } from './entries';

const PLACEHOLDER = /^(?:\*\*[^*]{1,40}\*\*[ :.]{0,3})?[_*`]{0,2}(?:TODO\b|<[^<>=/ ]{1,60} [^<>=]{1,200}>[_*`.]{0,3}$)/;

/** Whether a line holds, after any label, only a marker or a phrase in angle brackets. */
export function isPlaceholder(line: string): boolean {
  return PLACEHOLDER.test(
    line
      .replace(/^[>#\s]+/, '')
      .replace(LIST_MARKER, '')
      .trim(),
  );
}
