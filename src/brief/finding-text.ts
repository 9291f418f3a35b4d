import type { Finding } from '../model/finding';
import { placeOf } from '../model/finding';
import type { RunFinding } from '../model/run';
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

/** Whoever fixes a reproduced finding is measured by its test, so they are shown it. */
export function proofText({ proof, proofDetails }: RunFinding): string | undefined {
  if (proof !== 'reproduced' || !proofDetails?.test) return undefined;
  return paragraphs(
    'This test, given as a diff, fails because of it. We will run it on your code, and it must pass:',
    quoted(proofDetails.test),
  );
}
