// Code for customers to copy, which verifies a product's deliveries.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '@/lib/platform/package-root';
import type { Product } from '../product';
import { goSnippet } from './go';
import { nodeSnippet } from './node';
import { phpSnippet } from './php';
import { pythonSnippet } from './python';
import { rubySnippet } from './ruby';

export type Snippets = Record<'node' | 'python' | 'go' | 'php' | 'ruby', string>;

export type SnippetsFor = (product: Product) => Snippets;

function readUsual({ headerPrefix }: Product, file: string): string {
  const header = `${headerPrefix}-Signature`;
  return readFileSync(join(packageRoot(), 'sdk', 'snippets', file), 'utf8').replace(
    /acme-signature/i,
    (found) => (found.startsWith('A') ? header : header.toLowerCase()),
  );
}

/** Pages get this through the context, as Next's bundle cannot tell where the package lies. */
export const readSnippets: SnippetsFor = (product) => {
  const [scheme] = product.signatures;
  const choose = (file: string, write: typeof nodeSnippet): string =>
    scheme === undefined ? readUsual(product, file) : write(product, scheme);
  return {
    node: choose('verify.mjs', nodeSnippet),
    python: choose('verify.py', pythonSnippet),
    go: choose('verify.go', goSnippet),
    php: choose('verify.php', phpSnippet),
    ruby: choose('verify.rb', rubySnippet),
  };
};
