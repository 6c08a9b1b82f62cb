export interface Finding {
  measure: string;
  figure: string;
  target?: string;
  isMet?: boolean;
}

export function percentile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((first, second) => first - second);
  return sorted[Math.ceil(share * sorted.length) - 1] ?? NaN;
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString('en');
}

/** Measures several figures in turn, `runs` times over, so that a slow spell hits them all alike. */
export async function medians<Name extends string>(
  runs: number,
  measureOnce: () => Promise<Record<Name, number>>,
): Promise<Record<Name, number>> {
  const results: Record<Name, number>[] = [];
  for (let run = 0; run < runs; run += 1) {
    const result = await measureOnce();
    const figures = Object.entries<number>(result).map(([name, n]) => `${name} ${n.toFixed(1)}`);
    console.error(`  ${figures.join(', ')}`);
    results.push(result);
  }
  const names = Object.keys(results[0] ?? {}) as Name[];
  const entries = names.map((name) => [name, median(results.map((result) => result[name]))]);
  return Object.fromEntries(entries) as Record<Name, number>;
}
