import { describe, expect, it } from 'vitest';
import { Limiter, Pace, type Standing } from '@/lib/delivery/scheduler/limiter';

const KIB = 1024;
const MIB = 1024 * KIB;

/** What many endpoints get between them, when each asks for all that it can and gives nothing back. */
function fill(limiter: Limiter, standing: Standing, endpoints: number, size: number) {
  const total = { deliveries: 0, bytes: 0 };
  for (let rivals = endpoints - 1; rivals >= 0; rivals -= 1) {
    const owner = { standing };
    const ask = () => limiter.reserve(owner, { count: 128, size, rivals });
    for (let portion = ask(); portion !== null; portion = ask()) {
      total.deliveries += portion.deliveries;
      total.bytes += portion.bytes;
    }
  }
  return total;
}

describe('the limiter', () => {
  it.each([
    [1, 255 * KIB, 8 * MIB],
    [1000, 255 * KIB, 64 * MIB],
    [20_000, 500, 128 * MIB],
  ])('bounds %i endpoints with bodies of %i bytes', (endpoints, size, mostBytes) => {
    const { deliveries, bytes } = fill(new Limiter(), 'answers', endpoints, size);
    expect(deliveries).toBeGreaterThan(0);
    expect(deliveries).toBeLessThanOrEqual(8192);
    expect(bytes).toBeLessThanOrEqual(mostBytes);
  });

  it.each([500, 255 * KIB])('keeps room for others beside hanging bodies of %i bytes', (size) => {
    const limiter = new Limiter();
    const wanted = { count: 1, size, rivals: 0 };
    fill(limiter, 'silent', 20_000, size);
    expect(limiter.reserve({ standing: 'silent' }, wanted)).toBeNull();
    expect(limiter.reserve({ standing: 'untried' }, wanted)).not.toBeNull();

    fill(limiter, 'untried', 20_000, size);
    expect(limiter.reserve({ standing: 'answers' }, wanted)).not.toBeNull();
  });

  it('gives out again what has been given back', () => {
    const limiter = new Limiter();
    const owner = { standing: 'answers' } as const;
    const wanted = { count: 128, size: MIB, rivals: 0 };
    const portion = limiter.reserve(owner, wanted)!;
    expect(limiter.reserve(owner, wanted)).toBeNull();
    limiter.add(owner, -portion.deliveries, -portion.bytes);
    expect(limiter.reserve(owner, wanted)).toEqual(portion);
  });
});

describe("an endpoint's window", () => {
  function after(pace: Pace, result: 'succeeded' | 'failed', times: number) {
    for (let count = 0; count < times; count += 1) pace[result]();
    return pace.window;
  }

  it('grows to 64 with successes, and shrinks to 2 with failures', () => {
    const pace = new Pace();
    expect(after(pace, 'succeeded', 1000)).toBe(64);
    expect(after(pace, 'failed', 10)).toBe(2);
  });

  it('starts again from 1, and slowly, after the receiver has asked for a wait', () => {
    const pace = new Pace();
    after(pace, 'succeeded', 1000);
    pace.backOff(5000);
    expect([pace.window, pace.notBefore]).toEqual([1, 5000]);
    expect(after(pace, 'succeeded', 10)).toBeLessThanOrEqual(5);
  });
});
