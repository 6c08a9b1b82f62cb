// The customers' servers. Each verifies what it gets, as a real one should.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@/lib/context';
import { findFault } from '@/sdk/src/verify';
import { startReceiver, type Received, type Receiver, type Reply } from '../receiver';

const ACCEPTED: Reply = { status: 200, text: '{"received":true}' };
const BUSY: Reply = { status: 503, text: 'All workers are busy. Try again later.' };
const CHOKED: Reply = { status: 500, text: '{"error":"unknown currency"}' };

export interface SampleReceiver extends Receiver {
  /** While this is set, it is the answer to everything. */
  outage: Reply | null;
  /** The share of requests that it fails at random. */
  flakiness: number;
  /** It fails every body that holds this text. */
  chokesOn?: string;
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
    { outage, flakiness, chokesOn }: SampleReceiver,
    { body }: Received,
    fault: string | null,
  ): Reply {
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
