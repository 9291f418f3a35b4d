// Pieces for the schemas of our stored files.

import * as v from 'valibot';
import { isFields } from './unknown';

export const text = v.string();
export const texts = v.array(text);
export const optionalText = v.optional(text);
export const optionalFlag = v.optional(v.boolean());
export const time = v.pipe(
  text,
  v.check((value) => !Number.isNaN(Date.parse(value)), 'Invalid time'),
);

/** A number that an agent gave. JSON stores an infinite one as null, which is no reason to lose the record. */
export const givenNumber = v.optional(
  v.pipe(
    v.nullable(v.number()),
    v.transform((value) => value ?? undefined),
  ),
);

/** An object with any keys. The library's own would drop that of a file named "constructor". */
export function dictionary<Value>(value: v.GenericSchema<Value>): v.GenericSchema<Record<string, Value>> {
  return v.custom((input) => isFields(input) && Object.values(input).every((each) => v.is(value, each)));
}

export type Infer<Schema extends v.GenericSchema> = v.InferOutput<Schema>;

/** The value as the schema reads it, or undefined when it does not fit. */
export function fitting<Schema extends v.GenericSchema>(schema: Schema, value: unknown): Infer<Schema> | undefined {
  const result = v.safeParse(schema, value, { abortEarly: true });
  return result.success ? result.output : undefined;
}
