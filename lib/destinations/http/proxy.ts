// Tunnels through the operator's HTTP proxy. The proxy is given an address that the guard has just
// checked, and never a name, which it would look up for itself.
import { request as httpRequest, type ClientRequest, type RequestOptions } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { isIP, isIPv6, type Socket } from 'node:net';
import { urlToHttpOptions } from 'node:url';
import { ConnectionError, errorCodes } from './failures';
import { SECOND } from '@/lib/values/time';

const CHECK_MS = 5 * SECOND;
/** How long each address but the last may take. */
const NEXT_ADDRESS_MS = 2 * SECOND;
/** How proxies say that they tried the receiver in vain: tinyproxy 500, Squid 503, others 502 or 504. */
const RECEIVER_UNREACHABLE = new Set([500, 502, 503, 504]);
const NOT_ADMITTED = new Set([401, 403, 407]);
const PROXY_FAILED = 'POSTBODE_PROXY_FAILED';

/** A fault of ours. Its message has no credentials, and nothing of a receiver. */
class ProxyError extends Error {
  readonly code = PROXY_FAILED;
}

/** By its code, as Next's bundle and the server's each hold a copy of the class. */
export function isProxyError(error: unknown): error is Error {
  return errorCodes(error).includes(PROXY_FAILED);
}

function unreachable(error: unknown): ProxyError {
  const [code = 'no answer'] = errorCodes(error).filter((each) => each !== 'ABORT_ERR');
  return new ProxyError(`The proxy cannot be reached (${code}).`);
}

function refusal(status: number): ProxyError {
  const advice =
    status === 401 || status === 407
      ? 'Check the user name and password in POSTBODE_PROXY_URL.'
      : 'Check that it allows this machine, and CONNECT to the ports of the endpoints.';
  return new ProxyError(`The proxy refuses us with status ${status}. ${advice}`);
}

export class HttpProxy {
  private readonly server: RequestOptions;
  private readonly credentials: Record<string, string> = {};
  private asking: Promise<number> | null = null;

  constructor(url: string) {
    const { protocol, hostname, port, auth } = urlToHttpOptions(new URL(url));
    this.server = { protocol, hostname, port, agent: false };
    if (auth) {
      this.credentials['Proxy-Authorization'] = `Basic ${Buffer.from(auth).toString('base64')}`;
    }
  }

  /** A tunnel to the first of the addresses that the proxy can reach. */
  async tunnel(addresses: readonly string[], port: number, signal: AbortSignal): Promise<Socket> {
    for (const [index, address] of addresses.entries()) {
      const authority = `${isIPv6(address) ? `[${address}]` : address}:${port}`;
      const timeout = index < addresses.length - 1 ? NEXT_ADDRESS_MS : undefined;
      const socket = await this.connect(authority, { signal, timeout });
      if (socket !== null) return socket;
    }
    throw new ConnectionError('unreachable');
  }

  /** Rejects unless the proxy answers. Its status is given back, whatever it is. */
  ask(): Promise<number> {
    this.asking ??= new Promise<number>((resolve, reject) => {
      // This request is about the server itself, so a proxy passes it on to nobody.
      const options = { method: 'OPTIONS', path: '*', signal: AbortSignal.timeout(CHECK_MS) };
      this.send(options, { 'Max-Forwards': '0' })
        .on('error', (error) => reject(unreachable(error)))
        .on('response', (response) => {
          resolve(response.statusCode ?? 0);
          response.destroy();
        });
    }).finally(() => (this.asking = null));
    return this.asking;
  }

  /** Null if the proxy cannot reach the address. */
  private connect(authority: string, limits: RequestOptions): Promise<Socket | null> {
    return new Promise((resolve, reject) => {
      const options = { ...limits, method: 'CONNECT', path: authority };
      const request = this.send(options, { Host: authority, Connection: 'keep-alive' });
      request.on('error', (error) => reject(unreachable(error)));
      request.on('timeout', () => {
        resolve(null);
        request.destroy();
      });
      request.on('connect', ({ statusCode: status = 0 }, socket) => {
        if (status >= 200 && status < 300) return resolve(socket.setTimeout(0).setNoDelay());
        socket.destroy();
        if (RECEIVER_UNREACHABLE.has(status)) resolve(null);
        else reject(refusal(status));
      });
    });
  }

  private send(options: RequestOptions, headers: Record<string, string>): ClientRequest {
    const request = this.server.protocol === 'https:' ? httpsRequest : httpRequest;
    return request({
      ...this.server,
      ...options,
      // Node would otherwise check an HTTPS proxy's certificate against the Host header.
      servername: isIP(this.server.hostname ?? '') === 0 ? (this.server.hostname ?? '') : '',
      headers: { ...headers, ...this.credentials },
    }).end();
  }
}

/** Rejects, with the reason, if the proxy is down or does not admit us. No receiver is contacted. */
export async function checkProxy(url: string): Promise<void> {
  const status = await new HttpProxy(url).ask();
  if (NOT_ADMITTED.has(status)) throw refusal(status);
}
