// The one receiver of every sender: it verifies and parses each request, as a real one would.
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createPort, type AddressInfo, type Socket } from 'node:net';
import { connect, createServer, type EphemeralKeyInfo, type Server } from 'node:tls';
import type { Certificate } from '@/test/support/certificates';
import { answerQuestions } from './answer-questions';
import { readMessages } from './read-messages';
import { monotonicMs, publishedAt } from './sample-events';

export interface Behaviour {
  /** How long an answer takes. Null never answers. */
  delayMs?: number | null;
  isFailing?: boolean;
  /** Whether to note how long its events took from publishing. */
  isTimed?: boolean;
}

export interface Inbox extends Behaviour {
  path: string;
  secret: string;
}

export interface Tally {
  requests: number;
  handshakes: number;
  /** Repeats are not counted, and neither is what gets no answer. */
  events: number;
  firstAt: number;
  lastAt: number;
  /** How many of them came for timed inboxes, and how long each took. */
  timed: number;
  latenciesMs: number[];
  unverified: number;
}

export interface Listening {
  origins: string[];
  curve: string;
}

export type Question =
  | { kind: 'listen'; hosts: number; certificate: Certificate }
  | { kind: 'register'; inboxes: Inbox[] }
  | { kind: 'reset' | 'count' | 'tally' | 'hang up' };

/** Outpost sends an event's data alone, and Postbode wraps it. */
interface Body {
  id?: string;
  mark_id?: string;
  data?: { mark_id: string };
  decisions?: unknown[];
}

const SIGNATURE = /\n(?:kennmarq|korzen|x-outpost)-signature: (?:t=(\d+),v1|v0)=(\w{64})/i;
const answerWith = (status: string): Buffer =>
  Buffer.from(`HTTP/1.1 ${status}\r\nContent-Length: 0\r\n\r\n`);
const OK = answerWith('200 OK');
const FAILURE = answerWith('500 Internal Server Error');

const inboxes = new Map<string | undefined, Inbox>();
const sockets = new Set<Socket>();
const seen = new Set<string>();
let tally = emptyTally();

function emptyTally(): Tally {
  const counts = { requests: 0, handshakes: 0, events: 0, timed: 0, unverified: 0 };
  return { ...counts, firstAt: 0, lastAt: 0, latenciesMs: [] };
}

function isSigned(head: string, bytes: Buffer, secret: string): boolean {
  const [, timestamp, hex] = SIGNATURE.exec(head) ?? [];
  const hmac = createHmac('sha256', secret);
  if (timestamp !== undefined) hmac.update(`${timestamp}.`);
  return hmac.update(bytes).digest('hex') === hex;
}

function count(inbox: Inbox, body: Body): void {
  const markId = (body.data ?? body).mark_id;
  const key = inbox.path + (markId ?? body.id);
  if (seen.has(key)) return;
  seen.add(key);
  tally.lastAt = monotonicMs();
  tally.firstAt ||= tally.lastAt;
  tally.events += body.decisions?.length ?? 1;
  if (!inbox.isTimed || markId === undefined) return;
  tally.timed += 1;
  tally.latenciesMs.push(tally.lastAt - publishedAt(markId));
}

function receive(socket: Socket, head: string, bytes: Buffer): void {
  tally.requests += 1;
  const inbox = inboxes.get(head.split(' ', 2)[1]);
  if (inbox?.delayMs === null) return;
  if (inbox === undefined || !isSigned(head, bytes, inbox.secret)) {
    tally.unverified += 1;
    socket.write(FAILURE);
    return;
  }
  count(inbox, JSON.parse(bytes.toString()) as Body);
  const answer = inbox.isFailing ? FAILURE : OK;
  if (inbox.delayMs) setTimeout(() => socket.write(answer), inbox.delayMs);
  else socket.write(answer);
}

/** A host is a port of its own. All of them hand their connections to one TLS server. */
async function openHost(server: Server): Promise<number> {
  const host = createPort({ noDelay: true }, (socket) => server.emit('connection', socket));
  await once(host.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return (host.address() as AddressInfo).port;
}

/** The curve that this system has Node choose. */
async function usualCurve(port: number): Promise<string> {
  const socket = connect({ host: '127.0.0.1', port });
  await once(socket, 'secureConnect');
  const { name = 'auto' } = socket.getEphemeralKeyInfo() as Partial<EphemeralKeyInfo>;
  socket.destroy();
  return name;
}

async function listen(hosts: number, certificate: Certificate): Promise<Listening> {
  const server = createServer(certificate, (socket) => {
    tally.handshakes += 1;
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    // A sender that gives up resets its connection, which is no fault of the run.
    socket.on('error', () => {});
    readMessages(socket, (head, bytes) => receive(socket, head, bytes));
  });
  const curve = await usualCurve(await openHost(server));
  // Curves differ threefold in cost, so every sender is held to the same one.
  server.setSecureContext({ ...certificate, ecdhCurve: curve });

  const ports = await Promise.all(Array.from({ length: hosts }, () => openHost(server)));
  return { curve, origins: ports.map((port) => `https://127.0.0.1:${port}`) };
}

answerQuestions((question: Question) => {
  switch (question.kind) {
    case 'listen':
      return listen(question.hosts, question.certificate);
    case 'register':
      return question.inboxes.forEach((inbox) => inboxes.set(inbox.path, inbox));
    case 'reset':
      tally = emptyTally();
      return seen.clear();
    case 'hang up':
      return sockets.forEach((socket) => socket.destroy());
    case 'count':
      return { ...tally, latenciesMs: [] };
    case 'tally':
      return tally;
  }
});
