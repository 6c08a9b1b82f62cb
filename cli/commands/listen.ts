import { STATUS_CODES } from 'node:http';
import { createInterface } from 'node:readline';
import { loadProducts, signingFacts, type Product } from '@/lib/catalog';
import { readSettings } from '@/lib/config';
import { indentJson } from '@/lib/history';
import { SetupError } from '@/lib/values/setup-error';
import { printable } from '../printable';
import { startReceiver, type Received, type Reply } from '../receiver';
import { pause, untilStopped } from '../stopping';
import { findProductOf, findRequestFault } from '../verify-request';

export interface ListenOptions {
  port: number;
  product?: string;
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

function chooseProduct(products: Product[], id: string): Product {
  const product = products.find((each) => each.id === id);
  if (product !== undefined) return product;
  const known = products.map((each) => each.id).join(', ');
  throw new SetupError(`--product: POSTBODE_PRODUCTS has no product "${id}". It has: ${known}.`);
}

function headingOf(product: Product | undefined, received: Received): string {
  const facts = product && signingFacts(product);
  const type = received.type ?? (facts && received.header(facts.typeHeader));
  const id = received.id ?? (facts && received.header(facts.idHeader));
  return [new Date().toISOString(), received.method, received.path, type, id]
    .filter(Boolean)
    .join('  ');
}

function judge(
  product: Product | undefined,
  received: Received,
  secrets: string[],
  status: number,
): [string, Reply] {
  const reply = { status, text: STATUS_CODES[status] ?? '' };
  if (secrets.length === 0) return ['not checked: paste the secret here', reply];

  const fault = findRequestFault(product, received, secrets);
  if (fault !== null) return [`REFUSED: ${fault}`, { status: 401, text: fault }];
  const ownHeaders = product?.signatures.map(({ header }) => header) ?? [];
  return [ownHeaders.length === 0 ? 'verified' : `verified ${ownHeaders.join(', ')}`, reply];
}

export async function listen(stopping: AbortSignal, options: ListenOptions): Promise<void> {
  const secrets = (options.secret ?? []).map((secret) => secret.trim());
  const products = [...loadProducts(readSettings().productsDir).values()];
  const chosen = options.product === undefined ? null : chooseProduct(products, options.product);

  const receiver = await startReceiver(options.port, async (received) => {
    const product = chosen ?? findProductOf(received, products);
    const [verdict, reply] = judge(product, received, secrets, options.status);
    const heading = headingOf(product, received);
    console.log(
      printable(`\n${heading}\n${verdict} (answer: ${reply.status})\n${layOut(received.body)}`),
    );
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
      secrets.push(line.trim());
      console.log('Verifying with that secret from now on.');
    });
  }

  await untilStopped(stopping);
  receiver.close();
}
