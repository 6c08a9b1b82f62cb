import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { createSender, type SenderOptions } from '@/lib/destinations/http/create-sender';
import type { TargetSettings } from '@/lib/destinations/http/sender';
import { testCa } from '../support/certificates';
import { startDnsServer } from '../support/dns-server';
import { startReceiver, type ReceiverOptions } from '../support/receiver';

/** A sender whose every look-up goes to a name server of the test's own. */
export async function startSender(options: Partial<SenderOptions> = {}) {
  const dns = await startDnsServer();
  const allowedOrigins = new Set<string>();
  const sender = createSender({
    allowedOrigins,
    ca: testCa().pem,
    dnsServers: [dns.address],
    ...options,
  });
  onTestFinished(async () => {
    sender.close();
    await dns.close();
  });

  function post(url: string, settings: Partial<TargetSettings> = {}, body = Buffer.from('{}')) {
    const target = sender.target({ url, customHeaders: {}, timeoutMs: 10_000, ...settings });
    return target.post(() => ({ headers: [['Content-Type', 'application/json']], body }), {
      answers: true,
    });
  }

  async function addReceiver(options?: ReceiverOptions) {
    const receiver = await startReceiver(options);
    onTestFinished(() => receiver.close());
    allowedOrigins.add(receiver.origin);
    return receiver;
  }

  /** For answers that no HTTP library would write. */
  async function addRawServer(onRequest: (socket: Socket) => void, scheme = 'http') {
    const server = createServer((socket) => {
      socket.on('data', () => onRequest(socket));
      socket.on('error', () => socket.destroy());
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const origin = `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`;
    allowedOrigins.add(origin);
    return origin;
  }

  return { sender, dns, allowedOrigins, post, addReceiver, addRawServer };
}
