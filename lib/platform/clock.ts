/** Every rule takes its time from here, in SQL too, so that tests can run the real schedules. */
export interface Clock {
  now(): Date;
}

export const systemClock: Clock = { now: () => new Date() };
