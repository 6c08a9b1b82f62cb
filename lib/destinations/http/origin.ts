// The connections to one origin with one client certificate or none, and the requests that wait for one.
//
// A handshake costs as much processor time as twenty requests, so a request takes a kept connection
// or waits for one, and an origin starts with a limit of one. While requests wait, `review` raises
// the limit if an answer is taking longer than a handshake would, or if the line does not end.
import type { Connection, ConnectionOwner } from './connection';
import type { Route } from './socket';

/** A quicker answer is never worth a handshake, however near the receiver is. */
const MIN_PATIENCE_MS = 50;
/** A handshake that takes longer has probably lost a packet, or will never end. */
const SLOW_HANDSHAKE_MS = 1000;
/** About what one process can send. Connections beyond that rate would only wait for us. */
const REQUESTS_PER_MS = 4;
/** Enough to keep a process busy with a receiver that answers at once. */
const MIN_ROOM = 16;
/** So many requests for each connection, without a pause, show a backlog. */
const BACKLOG = 8;
const GROWTH = 4;
/** So many answers between two reviews show that the line moves. */
const MOVING = 4;
/** The quickest answer is slowly forgotten, in case the receiver has changed. */
const FORGETTING = 1.002;

/** Endpoints that answered their last attempt have their own line, clear of those that hang. */
export const lines = ['answering', 'others'] as const;
export type Line = (typeof lines)[number];

export interface Waiter {
  /** Its turn has come. False if it no longer wants it. */
  begin(): boolean;
  run(connection: Connection, origin: Origin): void;
  fail(error: Error): void;
}

/** What the origins share. */
export interface OriginPool {
  connect(origin: Origin): Connection;
  /** Calls `openFor` when a handshake may start. */
  askToOpen(origin: Origin, line: Line): void;
  /** Calls `review` shortly. */
  askForReview(origin: Origin): void;
  setIdle(connection: Connection, isIdle: boolean): void;
  forget(origin: Origin): void;
}

export class Origin implements ConnectionOwner {
  private readonly waiters: Record<Line, Waiter[]> = { answering: [], others: [] };
  private readonly connections = new Set<Connection>();
  /** The last is used first, so that a surplus runs out its idle time. */
  private readonly idle: Connection[] = [];
  private opening = 0;
  /** Those of `opening` that were slow at the last review. */
  private slowOpening = 0;
  private limit = 1;
  /** Since a connection last found nobody waiting. */
  private served = 0;
  /** Since the last review. */
  private answers = 0;
  private lastLine: Line = 'others';
  private quickestHandshakeMs: number | null = null;
  private quickestAnswerMs: number | null = null;
  /** A request that begins may add the next one at once. */
  private isServing = false;

  constructor(
    private readonly pool: OriginPool,
    readonly route: Route,
  ) {}

  private get waiting(): number {
    return this.waiters.answering.length + this.waiters.others.length;
  }

  /** How long an answer may take before a new connection would have been quicker. */
  private get patienceMs(): number {
    return Math.max(MIN_PATIENCE_MS, this.quickestHandshakeMs ?? 0);
  }

  /** More than a handshake each millisecond would queue at the receiver, ahead of our requests. */
  private get mayOpen(): boolean {
    const handshakes = this.opening - this.slowOpening;
    return this.connections.size < this.limit && handshakes < this.patienceMs;
  }

  add(waiter: Waiter, line: Line): void {
    this.waiters[line].push(waiter);
    this.serve();
  }

  /** Whatever the limit. */
  open(): Connection {
    const connection = this.pool.connect(this);
    this.connections.add(connection);
    this.opening += 1;
    return connection;
  }

  /** Returns whether a handshake has started. */
  openFor(line: Line): boolean {
    const waiter = this.mayOpen ? this.waiters[line].shift() : undefined;
    if (waiter === undefined) return false;

    this.isServing = true;
    const hasBegun = waiter.begin();
    if (hasBegun) this.hand(waiter, this.open());
    this.isServing = false;
    this.serve();
    return hasBegun;
  }

  /** All that had arrived by `now` must have been read, or our own delay would count as theirs. */
  review(now: number, isFlatOut: boolean): void {
    const isMoving = this.answers >= MOVING;
    this.answers = 0;
    if (this.waiting === 0) return;
    if (isFlatOut && isMoving && this.connections.size >= MIN_ROOM) {
      // The requests wait for the processor, and a handshake would only take more of it.
      this.limit = Math.min(this.limit, this.connections.size);
      return this.serve();
    }

    const { patienceMs, connections } = this;
    let slowBusy = 0;
    this.slowOpening = 0;
    for (const { state, since } of connections) {
      if (state === 'busy' && now - since > patienceMs) slowBusy += 1;
      if (state === 'opening' && now - since > SLOW_HANDSHAKE_MS) this.slowOpening += 1;
    }
    const slow = slowBusy + this.slowOpening;

    // Slow requests count against no limit. Beside them there is room for what the full rate needs
    // at the quickest answer's pace, or for as many again if some endpoints here are slow.
    const answerMs = this.quickestAnswerMs ?? (slow > 0 ? patienceMs : 0);
    const wanted = Math.max(MIN_ROOM, REQUESTS_PER_MS * answerMs, slow);
    const room = Math.min(wanted, REQUESTS_PER_MS * patienceMs);

    const isHeldUp = slow > 0 || this.served + this.waiting >= BACKLOG * connections.size;
    if (isHeldUp) this.limit = Math.max(this.limit, GROWTH * connections.size);
    this.limit = Math.min(this.limit, slow + room);
    this.serve();
  }

  close(reason: Error): void {
    for (const line of lines) {
      for (const waiter of this.waiters[line].splice(0)) waiter.fail(reason);
    }
    for (const connection of this.connections) connection.close();
  }

  onOpen(handshakeMs: number): void {
    this.opening -= 1;
    this.quickestHandshakeMs = Math.min(handshakeMs, this.quickestHandshakeMs ?? Infinity);
    this.serve();
  }

  onAnswer(answerMs: number): void {
    this.answers += 1;
    this.quickestAnswerMs = Math.min(answerMs, (this.quickestAnswerMs ?? Infinity) * FORGETTING);
  }

  onFree(connection: Connection): void {
    this.idle.push(connection);
    this.serve();
    if (this.idle.at(-1) !== connection) return;
    this.served = 0;
    this.pool.setIdle(connection, true);
  }

  onClose(connection: Connection, wasOpening: boolean): void {
    if (wasOpening) this.opening -= 1;
    this.connections.delete(connection);
    const position = this.idle.indexOf(connection);
    if (position >= 0) this.idle.splice(position, 1);
    this.pool.setIdle(connection, false);
    this.serve();
  }

  /** Hands out the kept connections, and asks for what is needed beyond them. */
  private serve(): void {
    if (this.isServing) return;
    this.isServing = true;
    while (this.idle.length > 0 && this.waiting > 0) {
      const waiter = this.nextWaiter();
      if (waiter?.begin()) this.hand(waiter, this.idle.pop() ?? this.open());
    }
    this.isServing = false;

    if (this.waiting > 0) this.pool.askForReview(this);
    else if (this.connections.size === 0) this.pool.forget(this);
    for (const line of lines) {
      if (this.waiters[line].length > 0 && this.mayOpen) this.pool.askToOpen(this, line);
    }
  }

  /** The lines take turns, so that a new endpoint is not kept out by busy ones either. */
  private nextWaiter(): Waiter | undefined {
    const otherLine = this.lastLine === 'answering' ? 'others' : 'answering';
    if (this.waiters[otherLine].length > 0) this.lastLine = otherLine;
    return this.waiters[this.lastLine].shift();
  }

  private hand(waiter: Waiter, connection: Connection): void {
    this.served += 1;
    this.pool.setIdle(connection, false);
    waiter.run(connection, this);
  }
}
