// A customer who can open no port, and fetches its events instead.
import type { Context } from '@/lib/context';
import { createEndpoint } from '@/lib/endpoints';
import { messageOf } from '@/lib/platform/read-error';
import { HOUR } from '@/lib/values/time';
import { poll } from '@/sdk/src/client';
import type { Customer } from './set-up';

/** Adds an endpoint in poll mode, if a product has that mode. Returns what runs its reader. */
export async function addReader(
  ctx: Context,
  customers: Customer[],
): Promise<(origin: string, signal: AbortSignal) => Promise<void>> {
  const customer = customers.find(({ product }) => product.modes.includes('poll'));
  if (customer === undefined) return async () => {};

  const settings = { mode: 'poll', description: 'Back office, behind a firewall' };
  // Set-up lists the newest first, and a visitor should meet an ordinary endpoint before this one.
  const earlier = new Date(ctx.clock.now().getTime() - HOUR);
  const back = { ...ctx, clock: { now: () => earlier } };
  const { id, secret } = await createEndpoint(
    back,
    customer.owner,
    customer.organization,
    settings,
  );
  return (origin, signal) => {
    const url = `${origin}/api/v1/poll/${id}`;
    // A visitor may delete the endpoint, or revoke its secret.
    return poll({ url, secret, signal, onMessage: () => {}, onError: () => {} }).catch(
      (error: unknown) => console.log(`The demo's reader has stopped. ${messageOf(error)}`),
    );
  };
}
