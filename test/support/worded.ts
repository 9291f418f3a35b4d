import { adviceFor } from '../../src/model/errors';

/** Calls the core, and throws what it throws as the command line would print it. */
export function onCommandLine(call) {
  try {
    return call();
  } catch (error) {
    throw new Error(adviceFor(error, 'terminal'));
  }
}
