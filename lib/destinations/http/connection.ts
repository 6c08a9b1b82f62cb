// One socket with an undici client of its own, which carries one request at a time. It never
// connects again by itself, so every handshake is one that the pool has decided on.
import { isIP, type Socket } from 'node:net';
import { Client, errors, type buildConnector, type Dispatcher } from 'undici';
import { Answer, MAX_HEADER_BYTES } from './answer';
import { ConnectionError, errorCodes, type Stage } from './failures';
import { hostOf, SocketAdapter, type SocketListener } from './socket';
import { MINUTE, SECOND } from '@/lib/values/time';

/** Below the 60 s after which common load balancers drop an idle connection. */
const IDLE_MS = 30 * SECOND;
/** A busy socket would otherwise never notice that its name has moved. */
const MAX_AGE_MS = 5 * MINUTE;
const BODY_WAIT_MS = 500;

/** Before TLS 1.3, a server has only these general alerts for a missing client certificate. */
const GENERAL_ALERT = /ALERT_(HANDSHAKE_FAILURE|BAD_CERTIFICATE)$/;

const clientOptions: Client.Options = {
  maxHeaderSize: MAX_HEADER_BYTES,
  // One deadline of ours covers everything: these never fire on an answer that drips.
  headersTimeout: 0,
  bodyTimeout: 0,
  keepAliveTimeout: IDLE_MS,
  keepAliveMaxTimeout: IDLE_MS,
  keepAliveTimeoutThreshold: SECOND,
};

export type Ending =
  | { kind: 'answer'; answer: Answer; status: number }
  | { kind: 'timeout'; stage: Stage }
  /** Stale: a reused socket failed before any answer, as when the server had just closed it. */
  | { kind: 'error'; error: Error; isStale: boolean };

export interface ConnectionOwner {
  onOpen(handshakeMs: number): void;
  onAnswer(answerMs: number): void;
  onFree(connection: Connection): void;
  onClose(connection: Connection, wasOpening: boolean): void;
}

export class Connection implements Dispatcher.DispatchHandler, SocketListener {
  state: 'opening' | 'ready' | 'busy' | 'closed' = 'opening';
  /** When it began to open, or wrote its request, by `performance.now()`. */
  since = performance.now();

  private readonly createdAt = this.since;
  private readonly adapter: SocketAdapter;
  private readonly client: Client;
  private stage: Stage;
  private isReused = false;
  /** Null until the request is written, as bytes that come earlier do not answer it. */
  private answer: Answer | null = null;
  private done: ((ending: Ending) => void) | null = null;
  private deadline: NodeJS.Timeout | undefined;
  private bodyWait: NodeJS.Timeout | undefined;

  constructor(
    private readonly owner: ConnectionOwner,
    private readonly socket: Socket,
    origin: URL,
  ) {
    this.adapter = new SocketAdapter(socket, this);
    this.stage = isIP(hostOf(origin)) === 0 ? 'lookup' : 'connection';
    socket.once('lookup', () => (this.stage = 'connection'));
    socket.once('connect', () => {
      this.stage = 'answer';
      socket.setNoDelay();
    });
    socket.on('error', (error) => this.close(error));
    socket.on('close', () => this.close());

    const connect: buildConnector.connector = (_, callback) => {
      if (this.state !== 'opening') return callback(new ConnectionError('connection_reset'), null);
      socket.once(origin.protocol === 'https:' ? 'secureConnect' : 'connect', () => {
        this.state = 'ready';
        callback(null, socket);
        owner.onOpen(performance.now() - this.createdAt);
      });
    };
    this.client = new Client(origin, { ...clientOptions, connect });
  }

  /** Calls `done` once. After `timeoutMs` at the latest, the connection is free again or closed. */
  send(request: Dispatcher.DispatchOptions, timeoutMs: number, done: (end: Ending) => void): void {
    this.done = done;
    this.deadline = setTimeout(() => {
      this.report({ kind: 'timeout', stage: this.stage });
      this.close();
    }, timeoutMs);
    this.client.dispatch(request, this);
  }

  close(error?: Error): void {
    if (this.state === 'closed') return;
    const wasOpening = this.state === 'opening';
    this.state = 'closed';
    clearTimeout(this.deadline);
    if (this.done !== null) {
      const isStale = this.isReused && (this.answer?.at ?? null) === null;
      this.report({ kind: 'error', error: this.explain(error), isStale });
    }
    this.socket.destroy();
    this.owner.onClose(this, wasOpening);
  }

  onBytes(bytes: Buffer): boolean {
    this.answer?.addRawBytes(bytes);
    // The rest of an answer that has been reported is of no use.
    return this.answer === null || this.done !== null;
  }

  onSent(): void {
    if (this.done === null) this.release();
  }

  onRequestStart(): void {
    this.state = 'busy';
    this.since = performance.now();
    this.answer = new Answer();
  }

  onResponseStart(_: unknown, status: number): void {
    const { answer } = this;
    if (answer === null || (status < 200 && status !== 101)) return;
    answer.parsedStatus = status;
    // Most answers come in one piece, and need no timer.
    queueMicrotask(() => {
      if (answer.isComplete || status === 101) this.finish(answer);
      else if (this.done !== null)
        this.bodyWait = setTimeout(() => this.finish(answer), BODY_WAIT_MS);
    });
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    const { answer } = this;
    answer?.addBody(chunk);
    if (answer?.isTooLarge) queueMicrotask(() => this.finish(answer));
  }

  onResponseEnd(): void {
    const { answer } = this;
    if (answer === null) return;
    answer.isComplete = true;
    // Only after this call does undici decide whether the socket can be used again.
    if (this.bodyWait !== undefined) queueMicrotask(() => this.finish(answer));
  }

  onResponseError(_: unknown, error: Error): void {
    this.close(error);
  }

  private finish(answer: Answer): void {
    if (answer !== this.answer || this.done === null) return;
    this.report(null);
    if (!this.adapter.isSending) this.release();
  }

  /** An answer's status counts, whatever failure came after it. */
  private report(failure: Ending | null): void {
    const { answer, done } = this;
    this.done = null;
    clearTimeout(this.bodyWait);
    this.bodyWait = undefined;
    if (done === null) return;

    const status = answer?.status ?? null;
    if (answer !== null && status !== null) {
      this.owner.onAnswer((answer.at ?? this.since) - this.since);
      done({ kind: 'answer', answer, status });
    } else if (failure !== null) {
      done(failure);
    }
  }

  private release(): void {
    const isTooOld = performance.now() - this.createdAt > MAX_AGE_MS;
    if (!this.answer?.isComplete || this.adapter.isSpent || isTooOld) return this.close();

    clearTimeout(this.deadline);
    this.deadline = undefined;
    this.answer = null;
    this.state = 'ready';
    this.isReused = true;
    this.owner.onFree(this);
  }

  private explain(error: Error | undefined): Error {
    if (error instanceof errors.HTTPParserError || error instanceof errors.HeadersOverflowError) {
      return new ConnectionError('invalid_answer');
    }
    if (error === undefined) return new ConnectionError('connection_reset');
    const isAlert = errorCodes(error).some((code) => GENERAL_ALERT.test(code));
    return isAlert && this.adapter.hasFinishedHandshake()
      ? new ConnectionError('client_certificate_required')
      : error;
  }
}
