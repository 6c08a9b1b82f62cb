import { Refusal } from '@/lib/values/refusal';

/**
 * How long one request may wait, in all, for room and for the database. The time that its own upload
 * takes does not count. Work that has not begun asks `isOver`, and is dropped if nobody awaits it.
 */
export class WaitLimit {
  private hasRunOut = false;

  constructor(
    private remainingMs: number,
    private readonly hasCallerLeft: () => boolean = () => false,
  ) {}

  get isOver(): boolean {
    return this.hasRunOut || this.hasCallerLeft();
  }

  /** Rejects when the time runs out. The work itself is not stopped by that. */
  wait<Result>(work: Promise<Result>): Promise<Result> {
    const start = performance.now();
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => {
          this.hasRunOut = true;
          reject(tooBusy());
        },
        Math.ceil(Math.max(0, this.remainingMs)),
      );
      const stopClock = (): void => {
        clearTimeout(timer);
        this.remainingMs -= performance.now() - start;
      };
      work.then(stopClock, stopClock);
      work.then(resolve, reject);
    });
  }
}

export function tooBusy(): Refusal {
  return new Refusal(
    'unavailable',
    'The service or its database is too busy. Try again in a moment.',
  );
}
