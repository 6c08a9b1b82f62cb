import { Counter, Histogram, Registry } from 'prom-client';

const SECONDS_BUCKETS = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

/** What this process has done since it started. */
export class Metrics {
  readonly registry = new Registry();

  readonly accepted = new Counter({
    name: 'postbode_events_accepted_total',
    help: 'Events committed.',
    labelNames: ['product'],
    registers: [this.registry],
  });

  readonly dropped = new Counter({
    name: 'postbode_events_dropped_total',
    help: 'Events dropped, once for each endpoint, by reason.',
    labelNames: ['reason'],
    registers: [this.registry],
  });

  readonly attempts = new Counter({
    name: 'postbode_attempts_total',
    help: 'Recorded attempts, by "success" or the cause of failure.',
    labelNames: ['result'],
    registers: [this.registry],
  });

  readonly attemptSeconds = new Histogram({
    name: 'postbode_attempt_duration_seconds',
    help: 'How long endpoints took to answer.',
    buckets: SECONDS_BUCKETS,
    registers: [this.registry],
  });

  readonly queueSeconds = new Histogram({
    name: 'postbode_delivery_latency_seconds',
    help: 'From the time that an attempt was due to its start.',
    buckets: SECONDS_BUCKETS,
    registers: [this.registry],
  });
}
