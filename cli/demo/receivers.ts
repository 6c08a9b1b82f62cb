// The customers' servers. Each verifies what it gets, as a real one should.
import { randomInt, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@/lib/context';
import { findFault } from '@/sdk/src/verify';
import { startReceiver, type Received, type Receiver, type Reply } from '../receiver';

const ACCEPTED: Reply = { status: 200, text: '{"received":true}' };
const BUSY: Reply = { status: 503, text: 'All workers are busy. Try again later.' };
const UNKNOWN_CALLER: Reply = { status: 401, text: '{"error":"invalid_client"}' };
const CHOKED: Reply = { status: 500, text: '{"error":"unknown currency"}' };

export interface SampleReceiver extends Receiver {
  /** While this is set, it is the answer to everything. */
  outage: Reply | null;
  /** The share of requests that it fails at random. */
  flakiness: number;
  /** It fails every body that holds this text. */
  chokesOn?: string;
  /** It refuses every request that lacks this OAuth token. */
  token?: string;
}

export interface Tally {
  verified: number;
  failedOnPurpose: number;
  badlySigned: number;
}

export class Receivers {
  tally: Tally = { verified: 0, failedOnPurpose: 0, badlySigned: 0 };
  private readonly started: Receiver[] = [];

  /** Each receiver adds its origin to `allowedOrigins`. */
  constructor(
    private readonly ctx: Context,
    private readonly allowedOrigins: Set<string>,
  ) {}

  async add(): Promise<SampleReceiver> {
    let secrets: string[] = [];
    const faultOf = (received: Received): string | null =>
      findFault({ ...received, secret: secrets, now: this.ctx.clock.now() });

    const server = await startReceiver(0, async (received) => {
      if (faultOf(received) !== null) secrets = await this.readSecrets(server.origin);
      const fault = faultOf(received);
      await sleep(randomInt(12));
      return this.answer(receiver, received, fault);
    });
    const receiver: SampleReceiver = { ...server, outage: null, flakiness: 0 };
    this.started.push(receiver);
    this.allowedOrigins.add(receiver.origin);
    return receiver;
  }

  /** Starts an OAuth provider for the receiver, and returns an endpoint's settings for it. */
  async requireToken(receiver: SampleReceiver): Promise<Record<string, string>> {
    const client = { client_id: 'webhooks', client_secret: randomUUID() };
    const basic = `Basic ${btoa(`${client.client_id}:${client.client_secret}`)}`;
    receiver.token = randomUUID();
    const text = JSON.stringify({
      access_token: receiver.token,
      token_type: 'Bearer',
      expires_in: 3600,
    });

    const provider = await startReceiver(0, async ({ header }) =>
      header('Authorization') === basic ? { status: 200, text } : UNKNOWN_CALLER,
    );
    this.started.push(provider);
    this.allowedOrigins.add(provider.origin);
    return { ...client, token_url: `${provider.origin}/oauth/token` };
  }

  resetTally(): void {
    this.tally = { verified: 0, failedOnPurpose: 0, badlySigned: 0 };
  }

  close(): void {
    for (const receiver of this.started) receiver.close();
  }

  /** Stands in for a customer who copies each new secret from the dashboard to their server. */
  private async readSecrets(urlOrigin: string): Promise<string[]> {
    const { db, cipher } = this.ctx;
    const rows = await db.endpointSecret.findMany({ where: { endpoint: { urlOrigin } } });
    return rows.map((row) => cipher.decrypt(row.secretEncrypted));
  }

  private answer(
    { outage, flakiness, chokesOn, token }: SampleReceiver,
    { body, header }: Received,
    fault: string | null,
  ): Reply {
    if (token && header('Authorization') !== `Bearer ${token}`) return UNKNOWN_CALLER;
    if (fault !== null) {
      this.tally.badlySigned += 1;
      return { status: 401, text: fault };
    }
    const choked = chokesOn !== undefined && body.includes(chokesOn) ? CHOKED : null;
    const failure = outage ?? choked ?? (Math.random() < flakiness ? BUSY : null);
    this.tally[failure === null ? 'verified' : 'failedOnPurpose'] += 1;
    return failure ?? ACCEPTED;
  }
}
