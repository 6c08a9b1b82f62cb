import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Gate, GateOwner } from '@/lib/delivery/gate';

const WIDTH = 24;

let gate: Gate;
let entered: GateOwner[];

beforeEach(() => {
  // The gate widens on a timer, which stands still until a test lets it run.
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  gate = new Gate();
  entered = [];
});
afterEach(() => vi.useRealTimers());

async function queueUp(requests: number, { getsAnswers = false } = {}) {
  const owner = Object.assign(new GateOwner(), { getsAnswers });
  for (let count = 0; count < requests; count += 1) {
    void gate.enter(owner).then(() => entered.push(owner));
  }
  await Promise.resolve();
  return owner;
}

it('gives free places to the owners in turn, however long the queue of each', async () => {
  const deep = await queueUp(1000);
  const shallow = await queueUp(2);
  expect(entered.splice(0)).toEqual(Array(WIDTH).fill(deep));

  for (let count = 0; count < 5; count += 1) gate.leave(deep);
  await Promise.resolve();
  const names = entered.map((owner) => (owner === shallow ? 'shallow' : 'deep'));
  expect(names).toEqual(['deep', 'shallow', 'deep', 'shallow', 'deep']);
});

it('lets an owner that gets answers past requests that hang, one request at a time', async () => {
  for (let count = 0; count < 200; count += 1) await queueUp(2);
  const healthy = await queueUp(2, { getsAnswers: true });
  expect(healthy.inside).toBe(1);

  gate.leave(healthy);
  await Promise.resolve();
  expect(entered.filter((owner) => owner === healthy)).toHaveLength(2);
});

it('widens while the process has time to spare, and not while it is busy', async () => {
  const usage = vi.spyOn(performance, 'eventLoopUtilization');
  usage.mockReturnValue({ idle: 0, active: 1, utilization: 1 });
  const owner = await queueUp(100);
  await vi.advanceTimersByTimeAsync(1000);
  expect(owner.inside).toBe(WIDTH);

  usage.mockReturnValue({ idle: 1, active: 0, utilization: 0 });
  await vi.advanceTimersByTimeAsync(1000);
  expect(owner.inside).toBe(100);
  usage.mockRestore();
});
