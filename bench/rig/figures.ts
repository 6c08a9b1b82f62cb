// Repeats a measurement, takes its medians, and puts them into words.

export interface Finding {
  measure: string;
  figure: string;
}

export interface Figures {
  [name: string]: number | Figures;
}

/** Processor time in microseconds. */
export type Cost = {
  /** What one event or delivery took of each process. */
  split: Record<string, number>;
  /** What a bare POST took just before. */
  post: number;
};

export type Latency = Record<'p50' | 'p99' | 'max', number>;

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mapValues<Name extends string, From, To>(
  record: Record<Name, From>,
  change: (value: From, name: Name) => To,
): Record<Name, To> {
  const entries = Object.entries(record) as [Name, From][];
  const changed = entries.map(([name, value]) => [name, change(value, name)]);
  return Object.fromEntries(changed) as Record<Name, To>;
}

export function percentile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((first, second) => first - second);
  return sorted[Math.ceil(share * sorted.length) - 1] ?? NaN;
}

function medianOf(results: (number | Figures | undefined)[]): number | Figures {
  const [first] = results;
  if (typeof first !== 'object') return percentile(results as number[], 0.5);
  return mapValues(first, (_, name) => medianOf(results.map((one) => (one as Figures)[name])));
}

function rounded(_name: string, value: unknown): unknown {
  return typeof value === 'number' ? Number(value.toPrecision(4)) : value;
}

/** Measures `runs` times, and gives the median of each figure. */
export async function medians<Result extends Figures>(
  runs: number,
  measureOnce: (run: number) => Promise<Result>,
): Promise<Result> {
  const results: Result[] = [];
  for (let run = 0; run < runs; run += 1) {
    const result = await measureOnce(run);
    if (runs > 1) console.error(`  run ${run + 1}: ${JSON.stringify(result, rounded)}`);
    results.push(result);
  }
  return medianOf(results) as Result;
}

/** Measures all in turn, and lets another begin each run, so that a slow spell hits them alike. */
export function inTurns<Name extends string, Result extends number | Figures>(
  runs: number,
  contenders: Record<Name, () => Promise<Result>>,
): Promise<Record<Name, Result>> {
  const names = Object.keys(contenders) as Name[];
  return medians(runs, async (run) => {
    const first = run % names.length;
    const results = {} as Record<Name, Result>;
    for (const name of [...names.slice(first), ...names.slice(0, first)]) {
      results[name] = await contenders[name]();
    }
    return results;
  });
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString('en');
}

export function times(value: number, other: number): string {
  return `${(value / other).toFixed(2)} times`;
}

export function totalOf(split: Record<string, number>): number {
  return sum(Object.values(split));
}

/** Such as "3.0 POSTs (web 1.0 + worker 2.0)". */
export function describeSplit(split: Record<string, number>, unit: string, digits: number): string {
  const parts = Object.entries(split).map(([name, value]) => `${name} ${value.toFixed(digits)}`);
  return `${totalOf(split).toFixed(digits)}${unit} (${parts.join(' + ')})`;
}

export function describeCost({ split, post }: Cost): string {
  const posts = mapValues(split, (micros) => micros / post);
  return `${describeSplit(posts, ' POSTs', 2)}; a POST is ${whole(post)} µs`;
}

export function latencyOf(latenciesMs: number[]): Latency {
  const at = (share: number): number => percentile(latenciesMs, share);
  return { p50: at(0.5), p99: at(0.99), max: at(1) };
}

export function describeLatency({ p50, p99, max }: Latency): string {
  return `p50 ${p50.toFixed(1)} ms, p99 ${p99.toFixed(1)} ms, at most ${whole(max)} ms`;
}
