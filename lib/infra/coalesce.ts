interface Call<Input, Output> {
  input: Input;
  resolve: (output: Output) => void;
  reject: (error: unknown) => void;
}

export interface GroupLimit<Input> {
  maxWeight: number;
  weigh: (input: Input) => number;
}

/**
 * Lets concurrent callers share one run of `runGroup`, which answers one output per input. Calls
 * that come during a run form the next group, so a lone call waits for nothing, and groups grow
 * with the load. If a run throws, all of its callers fail.
 */
export function coalesce<Input, Output>(
  runGroup: (inputs: Input[]) => Promise<Output[]>,
  limit: GroupLimit<Input> = { maxWeight: 1000, weigh: () => 1 },
): (input: Input) => Promise<Output> {
  const waiting: Call<Input, Output>[] = [];
  let running = false;

  function takeGroup(): Call<Input, Output>[] {
    let size = 0;
    let weight = 0;
    for (const call of waiting) {
      weight += limit.weigh(call.input);
      if (size > 0 && weight > limit.maxWeight) break;
      size += 1;
    }
    return waiting.splice(0, size);
  }

  async function runNextGroup(): Promise<void> {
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
    setImmediate(() => void runNextGroup());
  }

  return (input) =>
    new Promise((resolve, reject) => {
      waiting.push({ input, resolve, reject });
      scheduleRun();
    });
}
