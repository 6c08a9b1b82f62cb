import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { readLogoInto } from './logo';
import type { Product, Products } from './product';
import { parseProductFile, type ParsedProduct } from './product-file-parser';
import { SetupError } from '@/lib/values/setup-error';

/** Its message has a line for each fault, naming file and field, and is meant for the operator. */
export class ProductFileError extends SetupError {}

const utf8 = new TextDecoder('utf-8', { fatal: true });

function listProductFiles(dir: string): string[] {
  let names: string[];
  try {
    names = readdirSync(dir);
  } catch (error) {
    throw new ProductFileError(`The products folder cannot be read: ${(error as Error).message}`);
  }
  // Editors and macOS leave hidden files beside the real ones.
  const files = names.filter((name) => /^[^.].*\.json$/i.test(name)).sort();
  if (files.length === 0) throw new ProductFileError(`${dir} holds no product file (*.json).`);
  return files.map((name) => join(dir, name));
}

/** JSON.parse counts characters, and editors count lines. */
function withLineNumber(message: string, text: string): string {
  return message.replace(/at position (\d+).*/, (_, position: string) => {
    return `on line ${text.slice(0, Number(position)).split('\n').length}`;
  });
}

function readProductFile(file: string): ParsedProduct {
  let text = '';
  try {
    text = utf8.decode(readFileSync(file));
    const withLogo = readLogoInto(text, dirname(file));
    return 'faults' in withLogo ? withLogo : parseProductFile(withLogo.text);
  } catch (error) {
    const cause = withLineNumber((error as Error).message, text).replace(/\s+/g, ' ');
    return { faults: [{ path: [], message: `cannot be read as JSON in UTF-8: ${cause}` }] };
  }
}

/** Reads every `*.json` in the folder, or throws a ProductFileError with all that is wrong. */
export function loadProducts(dir: string): Products {
  const products = new Map<string, Product>();
  const fileById = new Map<string, string>();
  const lines: string[] = [];

  for (const file of listProductFiles(dir)) {
    const parsed = readProductFile(file);
    if ('faults' in parsed) {
      for (const { path, message } of parsed.faults) {
        lines.push([file, z.core.toDotPath(path), message].filter(Boolean).join(': '));
      }
      continue;
    }

    const { id } = parsed.product;
    const otherFile = fileById.get(id);
    if (otherFile !== undefined) lines.push(`${file}: id: "${id}" is also the id in ${otherFile}`);
    fileById.set(id, file);
    products.set(id, parsed.product);
  }

  if (lines.length > 0) throw new ProductFileError(lines.join('\n'));
  return products;
}
