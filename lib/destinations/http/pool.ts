// What all origins share: the processor's time for handshakes, and the memory for kept connections.
import { Connection } from './connection';
import { lines, Origin, type Line, type OriginPool } from './origin';
import type { OpenSocket, Route } from './socket';
import { performance as nodePerformance } from 'node:perf_hooks';

const { eventLoopUtilization } = nodePerformance;

/** A kept TLS connection takes about 55 KB, so these take about 225 MB at most. */
const MAX_IDLE_CONNECTIONS = 4096;
/**
 * For each line, in one turn of the event loop. Answers on kept connections are read between the
 * turns, so they wait a few milliseconds at most, however many handshakes are wanted. Handshakes
 * under way are not counted, so those that hang keep no other from starting.
 */
const HANDSHAKES_PER_TURN = 8;
const REVIEW_MS = 25;
/** The share of its time that the event loop is busy when the process can do no more. */
const FLAT_OUT = 0.9;

export class Pool implements OriginPool {
  private readonly origins = new Map<string, Origin>();
  /** Each in the order of its adding. */
  private readonly idle = new Set<Connection>();
  private readonly toOpen: Record<Line, Set<Origin>> = { answering: new Set(), others: new Set() };
  private toReview = new Set<Origin>();
  private isOpeningPlanned = false;
  private loadBefore = eventLoopUtilization();

  constructor(
    private readonly openSocket: OpenSocket,
    private readonly maxIdleConnections = MAX_IDLE_CONNECTIONS,
  ) {}

  originAt(route: Route): Origin {
    let origin = this.origins.get(route.key);
    if (origin === undefined) {
      origin = new Origin(this, route);
      this.origins.set(route.key, origin);
    }
    return origin;
  }

  connect(origin: Origin): Connection {
    return new Connection(origin, origin.route, this.openSocket);
  }

  askToOpen(origin: Origin, line: Line): void {
    this.toOpen[line].add(origin);
    this.planOpening();
  }

  askForReview(origin: Origin): void {
    if (this.toReview.size === 0) {
      this.loadBefore = eventLoopUtilization();
      // The event loop reads its sockets between a timer and an immediate.
      setTimeout(() => setImmediate((now) => this.review(now), performance.now()), REVIEW_MS);
    }
    this.toReview.add(origin);
  }

  setIdle(connection: Connection, isIdle: boolean): void {
    if (isIdle) this.idle.add(connection);
    else this.idle.delete(connection);
    if (this.idle.size <= this.maxIdleConnections) return;
    const [longestIdle] = this.idle;
    longestIdle?.close();
  }

  forget(origin: Origin): void {
    const name = origin.route.key;
    if (this.origins.get(name) === origin) this.origins.delete(name);
  }

  close(reason: Error): void {
    for (const origin of this.origins.values()) origin.close(reason);
  }

  private planOpening(): void {
    if (this.isOpeningPlanned) return;
    this.isOpeningPlanned = true;
    setImmediate(() => {
      this.isOpeningPlanned = false;
      for (const line of lines) this.openSome(line);
    });
  }

  /** An origin that wants more asks again, and so goes to the back. */
  private openSome(line: Line): void {
    let started = 0;
    for (const origin of this.toOpen[line]) {
      if (started === HANDSHAKES_PER_TURN) return this.planOpening();
      this.toOpen[line].delete(origin);
      if (origin.openFor(line)) started += 1;
    }
  }

  private review(now: number): void {
    const origins = this.toReview;
    const isFlatOut = eventLoopUtilization(this.loadBefore).utilization > FLAT_OUT;
    this.toReview = new Set();
    for (const origin of origins) origin.review(now, isFlatOut);
  }
}
