import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { printable } from '../printable';

export interface MailSink {
  url: string;
  close(): void;
}

/** An SMTP server on loopback that prints each mail's subject and link. */
export async function startMailSink(): Promise<MailSink> {
  const sink = new SMTPServer({
    authOptional: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    onData(stream, { envelope }, done) {
      simpleParser(stream).then(({ subject, text = '' }) => {
        const recipients = envelope.rcptTo.map(({ address }) => address).join(', ');
        const link = /^https?:\S+$/m.exec(text)?.[0] ?? '';
        console.log(printable(`Mail to ${recipients}: ${subject}\n  ${link}`));
        done();
      }, done);
    },
  });
  // A sender that is stopped in mid-mail resets its connection.
  sink.on('error', () => {});
  await once(sink.listen(0, '127.0.0.1'), 'listening');

  const { port } = sink.server.address() as AddressInfo;
  return { url: `smtp://127.0.0.1:${port}`, close: () => sink.close() };
}
