// Opens the sockets that undici speaks HTTP over, and adapts them to receivers that it would fail.
import { connect as connectTcp, isIP, type LookupFunction, type Socket } from 'node:net';
import {
  connect as connectTls,
  createSecureContext,
  TLSSocket,
  type SecureContext,
} from 'node:tls';
import type { ClientCertificate } from '../credentials/client-certificate';
import { errorCodes, type Stage } from './failures';
import type { HttpProxy } from './proxy';
import { Recent } from './recent';

/** Node gives up on an address after 250 ms, which is less than a round trip to some places. */
const NEXT_ADDRESS_MS = 1000;
const MAX_TLS_SESSIONS = 4096;
/** A TLS socket keeps a buffer as large as its largest write, so a large body goes in pieces. */
const PIECE_BYTES = 32 * 1024;

/** Where connections go, and as whom. Only routes with the same key share one, or a TLS session. */
export interface Route {
  readonly key: string;
  readonly origin: string;
  readonly certificate: ClientCertificate | null;
}

/** Hears how the opening of a socket goes. */
export interface Opening {
  onStage(stage: Stage): void;
  /** The socket that will carry the requests. It may have yet to connect. */
  onSocket(socket: Socket): void;
  onConnected(): void;
  close(error: Error): void;
}

/** Returns what stops an opening that has no socket yet. */
export type OpenSocket = (route: Route, opening: Opening) => AbortController | null;

interface OpenerOptions {
  lookupFor: (origin: string) => LookupFunction;
  proxy: HttpProxy | null;
  /** Without it, Node's authorities and those in NODE_EXTRA_CA_CERTS are trusted. */
  ca?: string;
}

interface Server {
  /** The name or address, without the brackets that a URL has around IPv6. */
  host: string;
  port: number;
  isSecure: boolean;
  lookup: LookupFunction;
}

function addressesOf({ host, lookup }: Server): Promise<string[]> {
  return new Promise((resolve, reject) => {
    if (isIP(host) !== 0) return resolve([host]);
    lookup(host, { all: true }, (error, found) => {
      if (error) reject(error);
      else resolve(typeof found === 'string' ? [found] : found.map(({ address }) => address));
    });
  });
}

export function createSocketOpener({ lookupFor, proxy, ca }: OpenerOptions): OpenSocket {
  // Node would otherwise build a context for every connection.
  const anonymous = createSecureContext({ ca });
  const contexts = new WeakMap<ClientCertificate, SecureContext>();
  const sessions = new Recent<Buffer>(MAX_TLS_SESSIONS);

  function contextOf({ certificate }: Route): SecureContext {
    if (certificate === null) return anonymous;
    const context = contexts.get(certificate) ?? createSecureContext({ ca, ...certificate });
    contexts.set(certificate, context);
    return context;
  }

  /** Over the tunnel if there is one. Either way, the server's certificate must fit the host. */
  function connect(route: Route, server: Server, tunnel?: Socket): Socket {
    const { host, port, lookup } = server;
    const options = {
      ...{ host, port, lookup },
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_MS,
    };
    if (!server.isSecure) return tunnel ?? connectTcp(options);

    return connectTls({
      ...options,
      socket: tunnel,
      // TLS names a server neither by its address nor with a trailing dot.
      servername: isIP(host) === 0 ? host.replace(/\.$/, '') : '',
      secureContext: contextOf(route),
      rejectUnauthorized: true,
      session: sessions.get(route.key),
    })
      .on('session', (session) => sessions.set(route.key, session))
      .on('error', () => sessions.delete(route.key));
  }

  function openDirectly(route: Route, server: Server, opening: Opening): null {
    const socket = connect(route, server);
    opening.onSocket(socket);
    socket.once('lookup', () => opening.onStage('connection'));
    socket.once('connect', () => {
      opening.onStage('answer');
      socket.setNoDelay();
    });
    socket.once(server.isSecure ? 'secureConnect' : 'connect', () => opening.onConnected());
    return null;
  }

  function openThrough(
    via: HttpProxy,
    route: Route,
    server: Server,
    opening: Opening,
  ): AbortController {
    const stop = new AbortController();
    async function open(): Promise<void> {
      const addresses = await addressesOf(server);
      opening.onStage('connection');
      const socket = connect(route, server, await via.tunnel(addresses, server.port, stop.signal));
      opening.onStage('answer');
      opening.onSocket(socket);
      if (server.isSecure) socket.once('secureConnect', () => opening.onConnected());
      else opening.onConnected();
    }
    open().catch((error: Error) => opening.close(error));
    return stop;
  }

  return (route, opening) => {
    const { hostname, port, protocol } = new URL(route.origin);
    const isSecure = protocol === 'https:';
    const server = {
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port || (isSecure ? 443 : 80)),
      isSecure,
      lookup: lookupFor(route.origin),
    };
    opening.onStage(isIP(server.host) === 0 ? 'lookup' : 'connection');
    if (proxy === null) return openDirectly(route, server, opening);
    return openThrough(proxy, route, server, opening);
  };
}

/** undici writes three headers in lower case, and some receivers know only the usual spelling. */
function respell(head: string): string {
  return head
    .replace('\r\nhost:', '\r\nHost:')
    .replace('\r\nconnection:', '\r\nConnection:')
    .replace('\r\ncontent-length:', '\r\nContent-Length:');
}

export interface SocketListener {
  /** Sees bytes before undici does, and may change them. False stops all reading. */
  onBytes(bytes: Buffer): boolean;
  /** The last piece of a large body has gone out. */
  onSent(): void;
}

/** Stands between undici and a socket. undici has no settings for any of this. */
export class SocketAdapter {
  /** Whether pieces of a body have yet to go out. */
  isSending = false;
  /** Whether the socket can carry no further request. It may be open only to finish a body. */
  isSpent = false;
  /** Whether we have done our whole part of a TLS handshake. */
  private hadFinished = false;
  private readonly write: Socket['write'];

  constructor(
    private readonly socket: Socket,
    private readonly listener: SocketListener,
  ) {
    this.write = socket.write.bind(socket);
    const push = socket.push.bind(socket);
    const destroy = socket.destroy.bind(socket);

    Object.assign(socket, {
      write: (data: string | Buffer) =>
        typeof data === 'string' ? this.write(respell(data), 'latin1') : this.writeBody(data),

      push: (bytes: Buffer | null) => {
        if (bytes === null || listener.onBytes(bytes)) return push(bytes);
        this.isSpent = true;
        return false;
      },

      destroy: (error?: Error) => {
        this.isSpent = true;
        this.hadFinished ||= error !== undefined && this.hasFinishedHandshake();
        // A receiver may answer before it has read the body, and must still get all of it.
        const isOrderly = errorCodes(error).includes('UND_ERR_INFO');
        return this.isSending && isOrderly ? socket : destroy(error);
      },
    });
  }

  /** A server that objects after this point has agreed on a version and a cipher. */
  hasFinishedHandshake(): boolean {
    const { socket } = this;
    return this.hadFinished || (socket instanceof TLSSocket && Boolean(socket.getFinished()));
  }

  private writeBody(body: Buffer): boolean {
    if (body.length <= PIECE_BYTES) return this.write(body);
    this.isSending = true;
    this.writePieces(body);
    return true;
  }

  private writePieces(rest: Buffer): void {
    this.write(rest.subarray(0, PIECE_BYTES), (error) => {
      if (error) return;
      if (rest.length > PIECE_BYTES) return this.writePieces(rest.subarray(PIECE_BYTES));
      this.isSending = false;
      this.listener.onSent();
    });
  }
}
