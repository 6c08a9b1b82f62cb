// One socket with an undici client of its own, which carries one request at a time. It never
// connects again by itself, so every handshake is one that the pool has decided on.
import type { Socket } from 'node:net';
import { Client, errors, type buildConnector, type Dispatcher } from 'undici';
import { Answer, MAX_HEADER_BYTES } from './answer';
import { ConnectionError, connectionFailure, errorCodes, type Stage } from './failures';
import {
  SocketAdapter,
  type Opening,
  type OpenSocket,
  type Route,
  type SocketListener,
} from './socket';
import { MINUTE, SECOND } from '@/lib/values/time';

/** Below the 60 s after which common load balancers drop an idle connection. */
const IDLE_MS = 30 * SECOND;
/** A busy socket would otherwise never notice that its name has moved. */
const MAX_AGE_MS = 5 * MINUTE;
const BODY_WAIT_MS = 500;

/** Before TLS 1.3, a server has only these general alerts for a missing client certificate. */
const GENERAL_ALERT = /ALERT_(HANDSHAKE_FAILURE|BAD_CERTIFICATE)$/;
const CERTIFICATE_ALERT = /ALERT_(\w*CERTIFICATE\w*|UNKNOWN_CA|ACCESS_DENIED|DECRYPT_ERROR)$/;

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

export class Connection implements Dispatcher.DispatchHandler, SocketListener, Opening {
  state: 'opening' | 'ready' | 'busy' | 'closed' = 'opening';
  /** When it began to open, or wrote its request, by `performance.now()`. */
  since = performance.now();

  private readonly createdAt = this.since;
  private socket: Socket | null = null;
  private adapter: SocketAdapter | null = null;
  /** Stops a tunnel that is being made. */
  private tunnelling: AbortController | null = null;
  /** Gives the socket to undici, which asks for it with the first request. */
  private handOver: buildConnector.Callback | null = null;
  private readonly client: Client;
  private stage: Stage = 'lookup';
  private needsBody = false;
  private isReused = false;
  /** Null until the request is written, as bytes that come earlier do not answer it. */
  private answer: Answer | null = null;
  private done: ((ending: Ending) => void) | null = null;
  private deadline: NodeJS.Timeout | undefined;
  private bodyWait: NodeJS.Timeout | undefined;

  constructor(
    private readonly owner: ConnectionOwner,
    private readonly route: Route,
    openSocket: OpenSocket,
  ) {
    const connect: buildConnector.connector = (_, callback) => {
      if (this.state === 'opening') this.handOver = callback;
      else callback(new ConnectionError('connection_reset'), null);
    };
    this.client = new Client(route.origin, { ...clientOptions, connect });
    this.tunnelling = openSocket(route, this);
  }

  /** Calls `done` once. After `timeoutMs` at the latest, the connection is free again or closed. */
  send(
    request: Dispatcher.DispatchOptions,
    { timeoutMs, needsBody }: { timeoutMs: number; needsBody: boolean },
    done: (end: Ending) => void,
  ): void {
    this.needsBody = needsBody;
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
      this.report({ kind: 'error', error: this.explain(error, wasOpening), isStale });
    }
    this.tunnelling?.abort();
    this.socket?.destroy();
    this.owner.onClose(this, wasOpening);
  }

  onStage(stage: Stage): void {
    this.stage = stage;
  }

  onSocket(socket: Socket): void {
    this.socket = socket;
    this.tunnelling = null;
    this.adapter = new SocketAdapter(socket, this);
    socket.on('error', (error) => this.close(error));
    socket.on('close', () => this.close());
    if (this.state === 'closed') socket.destroy();
  }

  onConnected(): void {
    if (this.state !== 'opening' || this.socket === null) return;
    this.state = 'ready';
    this.handOver?.(null, this.socket);
    this.owner.onOpen(performance.now() - this.createdAt);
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
      else if (this.done !== null && !this.needsBody)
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
    if (!this.adapter?.isSending) this.release();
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
    if (!this.answer?.isComplete || this.adapter?.isSpent || isTooOld) return this.close();

    clearTimeout(this.deadline);
    this.deadline = undefined;
    this.answer = null;
    this.state = 'ready';
    this.isReused = true;
    this.owner.onFree(this);
  }

  private explain(given: Error | undefined, wasOpening: boolean): Error {
    if (given instanceof errors.HTTPParserError || given instanceof errors.HeadersOverflowError) {
      return new ConnectionError('invalid_answer');
    }
    const error = given ?? new ConnectionError('connection_reset');
    const hasCode = (pattern: RegExp): boolean =>
      errorCodes(error).some((code) => pattern.test(code));
    const hasFinished = this.adapter?.hasFinishedHandshake() ?? false;
    const isGeneralAlert = hasFinished && hasCode(GENERAL_ALERT);

    if (this.route.certificate === null) {
      return isGeneralAlert ? new ConnectionError('client_certificate_required') : error;
    }
    if (isGeneralAlert || hasCode(CERTIFICATE_ALERT)) {
      return new ConnectionError('client_certificate_refused');
    }
    // Some servers, Node's among them, refuse a certificate by hanging up without an alert.
    const isFirstUse = (hasFinished || !wasOpening) && !this.isReused;
    return isFirstUse && connectionFailure(error).cause === 'connection_reset'
      ? new ConnectionError('client_certificate_reset')
      : error;
  }
}
