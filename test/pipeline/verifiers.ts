import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { vi } from 'vitest';
import type { ReceivedRequest } from '../support/receiver';

export const BOTH = ['stripe', 'standardwebhooks'];

const signatureHeader = ({ headers }: ReceivedRequest) =>
  String(headers['korzen-signature'] ?? headers['kennmarq-signature']);

const verifiers = {
  stripe: (request, secret) =>
    Stripe.webhooks.constructEvent(request.body, signatureHeader(request), secret),
  standardwebhooks: ({ body, headers }, secret) =>
    new Webhook(secret.replace(/^kz_whs_/, '')).verify(body, headers),
};

/** The public packages that accept this request at `now`. */
export function acceptedBy(request: ReceivedRequest, secret: string, now: Date) {
  vi.useFakeTimers({ toFake: ['Date'], now });
  const names = BOTH.filter((name) => {
    try {
      return verifiers[name](request, secret) !== undefined;
    } catch {
      return false;
    }
  });
  vi.useRealTimers();
  return names;
}

export function signatureOf(request: ReceivedRequest) {
  const [time, ...values] = signatureHeader(request).split(',');
  return { t: Number(time.slice('t='.length)), values };
}
