import * as v from 'valibot';
import type { Infer } from './schema';
import { optionalText, text, texts } from './schema';

/** A page of the app, as we photographed it. The pictures are files in the run's folder. */
export const SCREEN = v.object({
  page: text,
  image: text,
  /** Absent for a page that is new. */
  before: optionalText,
  /** The uncaught errors and server errors that the change brought. */
  errors: texts,
});
export type Screen = Infer<typeof SCREEN>;

/** How the app starts, and the package scripts that this ran when the user saw it. */
export const PREVIEW = v.object({ command: text, scripts: text });
export type Preview = Infer<typeof PREVIEW>;
