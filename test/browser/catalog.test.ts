// A vendor's way from an OpenAPI document to its customers' pages, with nothing restarted.
import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { apiClient } from '../support/api';
import {
  describeInBrowser,
  expectAccessible,
  expectNoSidewaysScroll,
  openPage,
  openSignedIn,
  PHONE,
  see,
  visit,
} from '../support/browser';
import { createInstallation } from '../support/installation';
import { temporaryFolder } from '../support/temporary-folder';
import { button } from './setup-stage';

const BUYER_ID = 'Stays the same when the buyer moves.';

function openApiDocument() {
  const hook = (description: string, more: object) => {
    const media = { schema: { $ref: '#/components/schemas/invoice' }, example: { total: 5 } };
    return {
      post: { description, requestBody: { content: { 'application/json': media } }, ...more },
    };
  };
  const many = Array.from({ length: 70 }, (_, index) => `part${index}`);
  const buyer = Object.fromEntries(many.map((name) => [name, { type: 'string' }]));
  const properties = {
    total: { type: 'number', format: 'euros', description: 'With tax.' },
    buyer: { type: 'object', properties: { id: { description: BUYER_ID }, ...buyer } },
  };
  return {
    webhooks: {
      ...Object.fromEntries(many.map((name) => [`stock.${name}`, hook('It ran out.', {})])),
      'invoice.paid': hook('The café paid.', { tags: ['Billing'] }),
      'invoice.sent': hook('It was sent.', { tags: ['Billing'], deprecated: true }),
    },
    components: { schemas: { invoice: { type: 'object', properties } } },
  };
}

describeInBrowser('a large catalog', () => {
  test('is applied to a running installation, read by anyone, and chosen from', async () => {
    const app = await createInstallation();
    onTestFinished(app.close);
    const folder = await temporaryFolder();
    await cp('products', folder, { recursive: true });
    await writeFile(join(folder, 'api.yaml'), stringify(openApiDocument()));
    const [printed] = await Promise.all([
      app.output(['products', 'from-openapi', join(folder, 'api.yaml')]),
      app.startWeb(),
    ]);
    const kennmarq = JSON.parse(await readFile('products/kennmarq.json', 'utf8'));
    const own = { id: 'shop', name: 'Shop', publicCatalog: true, translations: {} };
    await writeFile(
      join(folder, 'shop.json'),
      JSON.stringify({ ...kennmarq, ...own, ...JSON.parse(printed) }),
    );

    const [checked, applied] = await Promise.all([
      app.output(['products', 'check', folder]),
      app.output(['products', 'apply', folder]),
    ]);
    expect(checked).toContain('format "euros" at $defs.invoice.properties.total');
    expect(applied).toBe(
      'kennmarq is unchanged.\nkorzen is unchanged.\nshop was added, and is now in use.',
    );
    const statusOf = async (path: string) => (await fetch(app.url + path)).status;
    await expect.poll(() => statusOf('/catalog/shop'), { timeout: 20_000 }).toBe(200);
    expect(await statusOf('/catalog/kennmarq')).toBe(404);
    expect(await statusOf('/api/reads/event-type?product=kennmarq&type=mark.failed')).toBe(401);

    const visitor = await openPage(PHONE);
    await visit(visitor, `${app.url}/catalog/shop`);
    expect(await visitor.content()).not.toContain('With tax.');
    await see(visitor, 'Show all 72');
    await visitor.getByRole('searchbox').fill('CAFE invoice');
    await visitor.getByText('invoice.paid').click();
    await see(visitor, 'With tax.');
    await button(visitor, 'Fields of buyer').click();
    await see(visitor, BUYER_ID);
    await see(visitor, 'after waits of 1 minute, 5 minutes, 30 minutes, 2 hours');
    await see(visitor, 'Verify a delivery');
    expect((await visitor.title()) + (await visitor.innerText('body'))).not.toContain('Postbode');
    await expectNoSidewaysScroll(visitor);
    await expectAccessible(visitor);

    const api = apiClient(app.url, await app.createKey('shop'));
    await api.put('/organizations/acme', { name: 'Acme', plan: 'standard' });
    await api.put('/event-types/old', { description: 'Soon archived.' });
    // No worker runs, so nothing is ever sent to this name.
    const settings = { url: 'https://hooks.example.com/', event_types: ['old', 'stock.*'] };
    const { id } = (await api.post('/organizations/acme/endpoints', settings)).json;
    await api.delete('/event-types/old');
    const link = await api.post('/organizations/acme/portal-links', {
      email: 'a@acme.example',
      role: 'owner',
    });

    const owner = await openSignedIn(link.json.url);
    await owner.getByText('stock.part0').click();
    await see(owner, 'With tax.');
    await button(owner, 'Edit').click();
    const dialog = owner.getByRole('dialog');
    await see(dialog, '70 of 72 chosen');
    await dialog.getByRole('checkbox', { name: /^Billing/ }).check();
    await dialog.getByRole('searchbox').fill('stock');
    await dialog.getByRole('searchbox').press('Enter');
    await dialog.getByRole('checkbox', { name: /^stock\.part0/ }).uncheck();
    await see(dialog, '71 of 72 chosen');
    await dialog.getByRole('checkbox', { name: /^stock Every/ }).check();
    await dialog.getByRole('checkbox', { name: /^stock Every/ }).uncheck();
    await dialog.getByRole('searchbox').fill('part69');
    await dialog.getByRole('checkbox', { name: /^stock\.part69/ }).check();
    await expectAccessible(owner);
    await dialog.locator('button[type=submit]').click();
    await dialog.waitFor({ state: 'hidden' });

    const { event_types: chosen } = (await api.get(`/endpoints/${id}`)).json;
    expect(chosen).toEqual(['invoice.*', 'old', 'stock.part69']);
  });
});
