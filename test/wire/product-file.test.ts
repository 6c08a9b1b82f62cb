import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadProducts } from '@/lib/catalog/load-products';
import { temporaryFolder } from '../support/temporary-folder';
import { fileWith, formats } from './formats';

const [scheme] = formats.github.signatures;
const signature = (changes: object) => ({ signatures: [{ ...scheme, ...changes }] });

test.each([
  [{ body: 'raw' }, 'body: Invalid option'],
  [{ body: 'data', modes: ['batch'] }, 'body: "data" is for the mode "event"'],
  [{ headers: { 'X Event': '{type}' } }, 'headers["X Event"]: must be a header name'],
  [{ headers: { Event: '{event}' } }, 'headers.Event: has {event}, and can only have {id}'],
  [{ headers: { Event: '{body}' } }, 'headers.Event: has {body}'],
  [{ headers: { Event: '{{type}}' } }, 'headers.Event: has a brace'],
  [{ headers: { Event: 'a\r\nHost: b' } }, 'headers.Event: must be one line'],
  [{ headers: { Event: ' ' } }, 'headers.Event: must be one line'],
  [{ headers: { Event: 'a', EVENT: 'b' } }, 'headers.EVENT: the header EVENT is given twice'],
  [{ headers: { Host: 'a' } }, 'headers.Host: Host belongs to HTTP'],
  [{ headers: { 'Content-Type': 'text/plain' } }, 'headers["Content-Type"]: must be a JSON type'],
  [{ headers: { 'webhook-id': '{id}' } }, 'headers["webhook-id"]: webhook-id is already sent'],
  [
    signature({ header: 'kennmarq-signature' }),
    'signatures[0].header: kennmarq-signature is already sent, because of headerPrefix',
  ],
  [signature({ header: 'Content-Type' }), 'signatures[0].header: Content-Type belongs to HTTP'],
  [{ signatures: [scheme, scheme] }, 'signatures[1].header: the header'],
  [signature({ algorithm: 'md5' }), 'signatures[0].algorithm: Invalid option'],
  [signature({ signs: undefined }), 'signatures[0].signs: is missing'],
  [signature({ signs: '{timestamp}' }), 'signatures[0].signs: must have {body}'],
  [signature({ signs: '{type}{body}' }), 'signatures[0].signs: has {type}'],
  [signature({ value: 'sha256=' }), 'signatures[0].value: must have {signature}'],
  [signature({ value: '{id}{signature}' }), 'signatures[0].value: has {id}'],
  [signature({ separator: '' }), 'signatures[0].separator: must be plain ASCII'],
  [signature({ separator: '+' }), 'signatures[0].separator: must be plain ASCII'],
  [signature({ seperator: ' ' }), 'signatures[0].seperator: is not a known field'],
  [{ ports: 'all' }, 'ports: must be "any", or a list'],
  [{ ports: [] }, 'ports: must be "any", or a list'],
  [{ ports: ['443'] }, 'ports: must be "any", or a list'],
  [{ ports: [443, 70000] }, 'ports[1]: must be "any", or a list'],
])('%j is refused by file and field', async (members, message) => {
  const folder = await temporaryFolder();
  await writeFile(join(folder, 'shop.json'), fileWith(members));
  expect(() => loadProducts(folder)).toThrow(`shop.json: ${message}`);
});
