/** Folds a burst of requests into one run of `work`, and those that come while it runs into one more. */
export class Refresher {
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> = Promise.resolve();
  private next: Promise<void> | undefined;

  constructor(
    private readonly work: () => Promise<void>,
    private readonly onError: (error: unknown) => void,
    private readonly delayMs = 200,
  ) {}

  soon(): void {
    this.timer ??= setTimeout(() => void this.now(), this.delayMs);
  }

  /** Resolves once a run that started after this call has finished. */
  now(): Promise<void> {
    this.dispose();
    this.next ??= this.running.then(() => {
      this.next = undefined;
      this.running = this.work().catch(this.onError);
      return this.running;
    });
    return this.next;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
