import { readFileSync } from 'node:fs';
import { parse as parseYaml } from 'yaml';
import { SetupError } from '@/lib/values/setup-error';
import { messageOf } from '@/lib/platform/read-error';
import { typesFromOpenapi } from '@/lib/catalog';

function readDocument(file: string): unknown {
  const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  // JSON is YAML too, but a document of megabytes would take long to read as that.
  return /\.json$/i.test(file) ? JSON.parse(text) : parseYaml(text, { merge: true });
}

/** The notes go to standard error, so that the rest can be saved or piped. */
export function productsFromOpenapi(file: string): void {
  try {
    const { types, notes } = typesFromOpenapi(readDocument(file));
    for (const note of notes) console.error(note);
    console.log(JSON.stringify(types, null, 2));
  } catch (error) {
    throw new SetupError(`${file}: ${messageOf(error)}`);
  }
}
