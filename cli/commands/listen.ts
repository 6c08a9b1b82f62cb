import { STATUS_CODES } from 'node:http';
import { createInterface } from 'node:readline';
import { indentJson } from '@/lib/history/indent-json';
import { findFault } from '@/sdk/src/verify';
import { printable } from '../printable';
import { startReceiver, type Received, type Reply } from '../receiver';
import { pause, untilStopped } from '../stopping';

export interface ListenOptions {
  port: number;
  secret?: string[];
  status: number;
  delay: number;
}

function layOut(body: Buffer): string {
  const text = body.toString();
  try {
    JSON.parse(text);
    return indentJson(text);
  } catch {
    return text;
  }
}

function judge(received: Received, secrets: string[], status: number): [string, Reply] {
  const reply = { status, text: STATUS_CODES[status] ?? '' };
  if (secrets.length === 0) return ['not checked: paste the secret here', reply];

  const fault = findFault({ ...received, secret: secrets });
  if (fault === null) return ['verified', reply];
  return [`REFUSED: ${fault}`, { status: 401, text: fault }];
}

export async function listen(stopping: AbortSignal, options: ListenOptions): Promise<void> {
  const secrets = [...(options.secret ?? [])];

  const receiver = await startReceiver(options.port, async (received) => {
    const { method, path, type, id, body } = received;
    const [verdict, reply] = judge(received, secrets, options.status);
    const heading = [new Date().toISOString(), method, path, type, id].filter(Boolean).join('  ');
    console.log(printable(`\n${heading}\n${verdict} (answer: ${reply.status})\n${layOut(body)}`));
    await pause(options.delay, stopping);
    return reply;
  });

  console.log(`Listening at ${receiver.origin}`);
  console.log(`Postbode sends here if it runs with POSTBODE_ALLOWED_ORIGINS=${receiver.origin}`);

  // An endpoint gets its secret only once it is saved with this URL, and another at each rotation.
  if (secrets.length === 0) {
    console.log("Paste the endpoint's secret and press Enter, to have deliveries verified.");
    createInterface({ input: process.stdin }).on('line', (line) => {
      if (line.trim() === '') return;
      secrets.push(line);
      console.log('Verifying with that secret from now on.');
    });
  }

  await untilStopped(stopping);
  receiver.close();
}
