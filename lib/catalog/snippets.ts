import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '@/lib/platform/package-root';

export interface Snippets {
  node: string;
  python: string;
}

/** Code that verifies a product's deliveries, given its header prefix. */
export type SnippetsFor = (headerPrefix: string) => Snippets;

function read(file: string): string {
  return readFileSync(join(packageRoot(), 'sdk', 'snippets', file), 'utf8');
}

/** Pages get this through the context, as Next's bundle cannot tell where the package lies. */
export const readSnippets: SnippetsFor = (headerPrefix) => ({
  node: read('verify.mjs').replace('acme-signature', `${headerPrefix.toLowerCase()}-signature`),
  python: read('verify.py').replace('Acme-Signature', `${headerPrefix}-Signature`),
});
