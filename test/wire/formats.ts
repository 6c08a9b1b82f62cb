// The wire formats of well-known senders, as a product file writes them.
import { readFileSync } from 'node:fs';
import { parseProductFile } from '@/lib/catalog/product-file-parser';

const sha256 = { algorithm: 'sha256', encoding: 'hex', signs: '{body}' };

export const formats = {
  github: {
    body: 'data',
    headers: {
      'User-Agent': 'GitHub-Hookshot/1',
      'X-GitHub-Event': '{type}',
      'X-GitHub-Delivery': '{id}',
    },
    signatures: [
      { header: 'X-Hub-Signature-256', ...sha256, value: 'sha256={signature}' },
      { header: 'X-Hub-Signature', ...sha256, algorithm: 'sha1', value: 'sha1={signature}' },
    ],
  },
  shopify: {
    body: 'data',
    headers: { 'X-Shopify-Topic': '{type}', 'X-Shopify-Webhook-Id': '{id}' },
    signatures: [
      { header: 'X-Shopify-Hmac-Sha256', ...sha256, encoding: 'base64', value: '{signature}' },
    ],
  },
  slack: {
    body: 'data',
    headers: { 'X-Slack-Request-Timestamp': '{timestamp}' },
    signatures: [
      {
        header: 'X-Slack-Signature',
        ...sha256,
        signs: 'v0:{timestamp}:{body}',
        value: 'v0={signature}',
      },
    ],
  },
  svix: {
    body: 'data',
    headers: { 'svix-id': '{id}', 'svix-timestamp': '{timestamp}' },
    signatures: [
      {
        header: 'svix-signature',
        algorithm: 'sha256',
        encoding: 'base64',
        signs: '{id}.{timestamp}.{body}',
        value: 'v1,{signature}',
        separator: ' ',
        key: 'base64',
      },
    ],
  },
  /** The time is inside the value, the separator too, and the text needs escaping in code. */
  awkward: {
    signatures: [
      {
        header: 'X-Proof',
        algorithm: 'sha512',
        encoding: 'base64',
        signs: 'é"`\\$\n#$a\b{body}\n${id}|{timestamp}',
        value: 'sig="{signature}", (a/b#$c\\).at={timestamp}',
        separator: ',',
      },
    ],
  },
};

/** Kennmarq's file with further members. */
export function fileWith(members: object) {
  const file = JSON.parse(readFileSync('products/kennmarq.json', 'utf8'));
  return JSON.stringify({ ...file, ...members });
}

export function productWith(members: object) {
  const parsed = parseProductFile(fileWith(members));
  if ('faults' in parsed) throw new Error(JSON.stringify(parsed.faults));
  return parsed.product;
}
