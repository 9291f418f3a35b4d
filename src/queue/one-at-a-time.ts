export type Turnstile = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Runs each piece of work once those that came before it have ended, however they ended. */
export function oneAtATime(): Turnstile {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}
