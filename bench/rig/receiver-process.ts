// The one receiver of every sender: it verifies and parses each request, as a real one would.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Certificate } from '@/test/support/certificates';
import { answerQuestions } from './answer-questions';
import { monotonicMs, publishedAt } from './sample-events';

export interface Inbox {
  path: string;
  secret: string;
  /** Null never answers. */
  delayMs: number | null;
  /** Whether to note how long its events took from publishing. */
  isTimed: boolean;
}

export interface Tally {
  /** Repeats are not counted. */
  events: number;
  firstAt: number;
  lastAt: number;
  /** How many of them came for timed inboxes, and how long each took. */
  timed: number;
  latenciesMs: number[];
  unverified: number;
}

export type Question =
  | { kind: 'listen'; origins: number; certificate: Certificate }
  | { kind: 'register'; inboxes: Inbox[] }
  | { kind: 'reset' | 'count' | 'tally' };

interface Body {
  id: string;
  data?: { mark_id: string };
  decisions?: unknown[];
}

const inboxes = new Map<string | undefined, Inbox>();
const seen = new Set<string>();
let tally = emptyTally();

function emptyTally(): Tally {
  return { events: 0, firstAt: 0, lastAt: 0, timed: 0, latenciesMs: [], unverified: 0 };
}

function isSigned({ headers }: IncomingMessage, bytes: Buffer, secret: string): boolean {
  const header = String(headers['kennmarq-signature'] ?? headers['korzen-signature']);
  const [, timestamp, hex] = /^t=(\d+),v1=([0-9a-f]{64})$/.exec(header) ?? [];
  if (hex === undefined) return false;
  const expected = createHmac('sha256', secret).update(`${timestamp}.`).update(bytes).digest();
  return timingSafeEqual(Buffer.from(hex, 'hex'), expected);
}

function count(inbox: Inbox, { id, data, decisions }: Body): void {
  if (seen.has(id)) return;
  seen.add(id);
  tally.lastAt = monotonicMs();
  tally.firstAt ||= tally.lastAt;
  tally.events += decisions?.length ?? 1;
  if (!inbox.isTimed || data === undefined) return;
  tally.timed += 1;
  tally.latenciesMs.push(tally.lastAt - publishedAt(data.mark_id));
}

function receive(request: IncomingMessage, response: ServerResponse): void {
  const chunks: Buffer[] = [];
  request.on('data', (chunk: Buffer) => chunks.push(chunk));
  request.on('end', () => {
    const bytes = Buffer.concat(chunks);
    const inbox = inboxes.get(request.url);
    if (inbox === undefined || !isSigned(request, bytes, inbox.secret)) {
      tally.unverified += 1;
      response.writeHead(400).end();
    } else if (inbox.delayMs !== null) {
      count(inbox, JSON.parse(bytes.toString()) as Body);
      if (inbox.delayMs === 0) response.end();
      else setTimeout(() => response.end(), inbox.delayMs);
    }
  });
}

async function listen(certificate: Certificate): Promise<string> {
  const server = createServer({ ...certificate, keepAliveTimeout: 60_000 }, receive);
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

answerQuestions((question: Question) => {
  switch (question.kind) {
    case 'listen':
      return Promise.all(
        Array.from({ length: question.origins }, () => listen(question.certificate)),
      );
    case 'register':
      return question.inboxes.forEach((inbox) => inboxes.set(inbox.path, inbox));
    case 'reset':
      tally = emptyTally();
      return seen.clear();
    case 'count':
      return { ...tally, latenciesMs: [] };
    case 'tally':
      return tally;
  }
});
