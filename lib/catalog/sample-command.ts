import type { Product } from './product';
import type { KeyRole } from '@/lib/values/vocabulary';

interface Sample {
  publicUrl: string;
  product: Product;
  key: { token: string; role: KeyRole };
  organizationId: string;
}

function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

function sampleEvent(product: Product, organizationId: string): string {
  const types = [...product.eventTypes];
  const [type = 'order.paid', definition] =
    types.find(([, { exampleJson }]) => exampleJson !== null) ?? types[0] ?? [];
  const names = `"organization":"${organizationId}","type":${JSON.stringify(type)}`;
  return `{${names},"data":${definition?.exampleJson ?? '{}'}}`;
}

/** A curl command that puts a new key to use: it publishes an example, or else lists events. */
export function sampleCommand({ publicUrl, product, key, organizationId }: Sample): string {
  const lines = [
    `curl ${shellQuote(`${publicUrl}/api/v1/events`)}`,
    `-H 'Authorization: Bearer ${key.token}'`,
  ];
  if (key.role !== 'read') {
    lines.push(`-H 'Content-Type: application/json'`);
    lines.push(`-d ${shellQuote(sampleEvent(product, organizationId))}`);
  }
  return lines.join(' \\\n  ');
}
