import type { Finding } from '../model/finding';
import { placeOf } from '../model/finding';
import { code, paragraphs, quoted } from './markdown';

/** A finding, for the brief of whoever has to judge, fix or explain it. */
export function findingText({ id, title, severity, body, failureCase, quote, location, ...place }: Finding): string {
  return paragraphs(
    `Finding ${id}, ${severity}${place.file ? `, at ${code(placeOf(place))} (location check: ${location})` : ''}:`,
    quoted(
      paragraphs(title, quote && `Cited line: ${code(quote)}`, body, failureCase && `Failure case: ${failureCase}`),
    ),
  );
}
