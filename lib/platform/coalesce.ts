interface Call<Input, Output> {
  input: Input;
  resolve: (output: Output) => void;
  reject: (error: unknown) => void;
}

export interface GroupOptions<Input> {
  maxWeight?: number;
  weigh?: (input: Input) => number;
  /** The least time between the starts of two runs, for callers that are in no hurry. */
  spacingMs?: number;
}

/**
 * Lets concurrent callers share one run of `runGroup`, which answers one output per input. Calls
 * that come during a run form the next group, so a lone call waits for nothing, and groups grow
 * with the load. If a run throws, all of its callers fail.
 */
export function coalesce<Input, Output>(
  runGroup: (inputs: Input[]) => Promise<Output[]>,
  { maxWeight = 1000, weigh = () => 1, spacingMs = 0 }: GroupOptions<Input> = {},
): (input: Input) => Promise<Output> {
  const waiting: Call<Input, Output>[] = [];
  let running = false;
  let nextStart = 0;

  function takeGroup(): Call<Input, Output>[] {
    let size = 0;
    let weight = 0;
    for (const call of waiting) {
      weight += weigh(call.input);
      if (size > 0 && weight > maxWeight) break;
      size += 1;
    }
    return waiting.splice(0, size);
  }

  async function runNextGroup(): Promise<void> {
    nextStart = performance.now() + spacingMs;
    const group = takeGroup();
    try {
      const outputs = await runGroup(group.map((call) => call.input));
      group.forEach((call, index) => call.resolve(outputs[index] as Output));
    } catch (error) {
      for (const call of group) call.reject(error);
    }
    running = false;
    scheduleRun();
  }

  function scheduleRun(): void {
    if (running || waiting.length === 0) return;
    running = true;
    const waitMs = nextStart - performance.now();
    if (waitMs > 0) setTimeout(() => void runNextGroup(), waitMs);
    else setImmediate(() => void runNextGroup());
  }

  return (input) =>
    new Promise((resolve, reject) => {
      waiting.push({ input, resolve, reject });
      scheduleRun();
    });
}
