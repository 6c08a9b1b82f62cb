const TICK_MS = 250;
const STALL_MS = 1000;

let lastTick = performance.now();
let stalls = 0;

function tick(): void {
  const now = performance.now();
  if (now - lastTick > TICK_MS + STALL_MS) stalls += 1;
  lastTick = now;
}

let timer: NodeJS.Timeout | undefined;

/**
 * Returns a function that tells whether this process has stood still since this call, as when it
 * is suspended or starved. A deadline that passed meanwhile says nothing about the other side.
 */
export function watchForStall(): () => boolean {
  timer ??= setInterval(tick, TICK_MS).unref();
  tick();
  const before = stalls;
  return () => {
    tick();
    return stalls > before;
  };
}
