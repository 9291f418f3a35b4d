import { type Call, EXIT } from './command';

/** Prints a result in the format that was asked for. */
export function say(call: Call, value: unknown, text: string): number {
  if (call.format === 'json') call.printJson(value);
  else call.print(text);
  return EXIT.ok;
}
