// Opens the sockets that undici speaks HTTP over, and adapts them to receivers that it would fail.
import { connect as connectTcp, isIP, type LookupFunction, type Socket } from 'node:net';
import { connect as connectTls, createSecureContext, TLSSocket } from 'node:tls';
import { errorCodes } from './failures';

/** Node gives up on an address after 250 ms, which is less than a round trip to some places. */
const NEXT_ADDRESS_MS = 1000;
const MAX_TLS_SESSIONS = 4096;
/** A TLS socket keeps a buffer as large as its largest write, so a large body goes in pieces. */
const PIECE_BYTES = 32 * 1024;

export type OpenSocket = (origin: URL, lookup: LookupFunction) => Socket;

/** The name or address, without the brackets that a URL has around IPv6. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

/** Without `ca`, Node's authorities and those in NODE_EXTRA_CA_CERTS are trusted. */
export function createSocketOpener(ca?: string): OpenSocket {
  // Node would otherwise build a context for every connection.
  const secureContext = createSecureContext({ ca });
  /** By origin, oldest first. */
  const sessions = new Map<string, Buffer>();

  function keepSession(origin: string, session: Buffer): void {
    sessions.delete(origin);
    sessions.set(origin, session);
    const [oldest = origin] = sessions.keys();
    if (sessions.size > MAX_TLS_SESSIONS) sessions.delete(oldest);
  }

  return (url, lookup) => {
    const { origin, protocol, port } = url;
    const host = hostOf(url);
    const options = {
      host,
      port: Number(port || (protocol === 'https:' ? 443 : 80)),
      lookup,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_MS,
    };
    if (protocol === 'http:') return connectTcp(options);

    return connectTls({
      ...options,
      // TLS names a server neither by its address nor with a trailing dot.
      servername: isIP(host) === 0 ? host.replace(/\.$/, '') : '',
      secureContext,
      rejectUnauthorized: true,
      session: sessions.get(origin),
    })
      .on('session', (session) => keepSession(origin, session))
      .on('error', () => sessions.delete(origin));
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
