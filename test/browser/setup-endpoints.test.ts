import { expect, test } from 'vitest';
import {
  describeInBrowser,
  expectAccessible,
  expectNoSidewaysScroll,
  PHONE,
  see,
  visit,
} from '../support/browser';
import { clientCertificate } from '../support/certificates';
import {
  bodyOf,
  button,
  fromMenu,
  isSignedWith,
  PATIENCE,
  takeSecret,
  useStage,
} from './setup-stage';

describeInBrowser('setting up an endpoint', () => {
  const stage = useStage();

  test('a first visit shows the product’s types and how to verify', async () => {
    const acme = await stage.addOrganization('korzen');
    const page = await acme.open();
    await see(page, 'No endpoints yet');
    await page.getByText('A request was judged to come from a bot.').click();
    await see(page, '"bot_score": 97');
    await see(page, "headers['korzen-signature']");
    await button(page, 'Python').click();
    await see(page, 'headers.get("Korzen-Signature")');
    await expectAccessible(page);
  });

  test('an owner adds a client certificate and OAuth, and removes one again', async () => {
    const acme = await stage.addOrganization('korzen');
    const page = await acme.open();
    await button(page, 'Add endpoint').click();
    const dialog = page.getByRole('dialog');
    await page.keyboard.type(acme.url);
    await dialog.getByText('Advanced').click();
    await button(page, 'Add a certificate').click();
    await dialog.getByLabel('Certificate (PEM)').fill(clientCertificate('alice').cert);
    await dialog.getByLabel('Private key').fill(clientCertificate('bob').key);
    await button(page, 'Use OAuth').click();
    await dialog.getByLabel('Token URL').fill(acme.url);
    await dialog.getByLabel('Client id').fill('webhooks');
    await dialog.getByLabel('Client secret').fill('a secret');
    await page.keyboard.press('Enter');
    await see(dialog, 'The private key does not match the certificate.');

    await dialog.getByLabel('Private key').fill(clientCertificate('alice').key);
    await dialog.getByLabel('Client secret').press('Enter');
    await takeSecret(page);
    await see(page, 'Client certificate, valid until');
    await see(page, 'OAuth token from');

    await button(page, 'Edit').click();
    await button(page, 'Change OAuth').click();
    await button(page, 'Save').click();
    await page.getByText('OAuth token from').waitFor({ state: 'detached' });
    await see(page, 'Client certificate, valid until');
  });

  test('a new endpoint shows its secret once, and gets deliveries signed with it', async () => {
    const acme = await stage.addOrganization('korzen');
    const page = await acme.open();
    await button(page, 'Add endpoint').click();
    const dialog = page.getByRole('dialog');
    expect(await dialog.getByRole('radio').count()).toBe(2);
    await page.keyboard.type(` ${acme.url} `);
    await page.keyboard.press('Enter');
    await see(dialog, 'This secret is shown only once');
    await expectAccessible(page);
    const secret = await takeSecret(page);
    expect(secret).toMatch(/^kz_whs_[A-Za-z0-9]{64}$/);

    await acme.publish(3);
    await see(page, 'Delivered (200)');
    await see(page, 'of 1,000 decisions this hour');
    expect(bodyOf(acme.received()[0]!).decisions).toHaveLength(3);
    expect(isSignedWith(acme.received()[0]!, secret)).toBe(true);

    await visit(page, acme.setupUrl);
    expect(await page.content()).not.toContain(secret);
    await see(page, 'Verify a delivery');
    await page.getByRole('link', { name: 'Delivery history' }).click();
    await page.waitForURL(new RegExp(`endpoint=${(await acme.endpoints())[0].id}`));
  });

  test('each refusal stands beside its field, and what was typed stays', async () => {
    const acme = await stage.addOrganization('kennmarq');
    const page = await acme.open();
    await button(page, 'Add endpoint').click();
    const dialog = page.getByRole('dialog');
    const url = dialog.getByLabel('URL', { exact: true });
    const rate = dialog.getByLabel('Requests a minute');

    async function expectRefusal(message: string, field: typeof url) {
      await button(dialog, 'Add endpoint').click();
      await see(dialog.locator('[data-field-error]'), message);
      await field.and(page.locator(':focus')).waitFor();
    }

    await dialog.getByRole('radio', { name: /^Test/ }).check();
    await url.fill(acme.url.replace('https', 'http'));
    await expectRefusal('The URL must start with https://.', url);
    expect(await url.inputValue()).toBe(acme.url.replace('https', 'http'));
    await url.fill(acme.url);

    await dialog.getByLabel('All types').uncheck();
    const types = dialog.getByRole('checkbox', { name: /^(mark|check)\./ });
    for (const type of await types.all()) await type.uncheck();
    await expectRefusal('Choose at least one type.', types.first());
    await dialog.getByLabel('mark.failed').check();

    await dialog.getByText('Advanced').click();
    await rate.fill('1.5');
    await dialog.getByText('Advanced').click();
    await expectRefusal('Enter a whole number from 1 to 60,000', rate);
    await rate.fill('1,200');

    const firstName = dialog.getByLabel('Name of header 1');
    for (const number of [1, 2]) {
      await button(dialog, 'Add a header').click();
      await dialog.getByLabel(`Name of header ${number}`).fill('Kennmarq-Signature');
      await dialog.getByLabel(`Value of header ${number}`).fill('mine');
    }
    await expectRefusal('The header Kennmarq-Signature is given twice.', firstName);
    await button(dialog, 'Remove header 2').click();
    await expectRefusal('The header Kennmarq-Signature is set automatically', firstName);
    await expectAccessible(page);
    await firstName.fill('X-Api-Key');

    await button(dialog, 'Add endpoint').click();
    await takeSecret(page);
    expect(await page.getByRole('region', { name: acme.url }).innerText()).toMatch(
      /Test[^]*mark\.failed\s+At most 1,200 requests a minute\s+Headers: X-Api-Key/,
    );
  });

  test('editing keeps headers unseen until they are replaced, and deleting ends it', async () => {
    const acme = await stage.addOrganization('korzen');
    await acme.addEndpoint({ headers: { 'X-Api-Key': 'first-value' } });
    const page = await acme.open();
    const dialog = page.getByRole('dialog');

    async function headerOfNextTest() {
      await dialog.waitFor({ state: 'detached' });
      await acme.api('POST', `/endpoints/${(await acme.endpoints())[0].id}/test`);
      return acme.received().at(-1)!.headers['x-api-key'];
    }

    await button(page, 'Edit').click();
    await see(dialog, 'X-Api-Key');
    expect(await page.content()).not.toContain('first-value');
    await dialog.getByRole('radio', { name: /^Summaries/ }).check();
    await dialog.getByLabel('Interval', { exact: true }).selectOption('60');
    await expectAccessible(page);
    await button(dialog, 'Save').click();
    await see(page, 'A summary every hour');
    expect(await headerOfNextTest()).toBe('first-value');

    await button(page, 'Edit').click();
    await dialog.getByText('Advanced').click();
    await dialog.getByLabel('URL', { exact: true }).fill(stage.spare.origin);
    await button(dialog, 'Save').click();
    await see(dialog, 'Saved headers do not move to another server.');
    await dialog.getByLabel('URL', { exact: true }).fill(acme.url);
    await button(dialog, 'Replace or remove').click();
    await page.keyboard.type('second-value');
    await button(dialog, 'Save').click();
    expect(await headerOfNextTest()).toBe('second-value');

    await button(page, 'Edit').click();
    await button(dialog, 'Replace or remove').click();
    await button(dialog, 'Remove header 1').click();
    await button(dialog, 'Save').click();
    expect(await headerOfNextTest()).toBeUndefined();

    await fromMenu(page, 'Delete');
    await expectAccessible(page);
    await button(dialog, 'Delete').click();
    await see(page, 'No endpoints yet');
    expect(await acme.endpoints()).toEqual([]);
  });

  test('a description, an external id and metadata are typed, shown and found', async () => {
    const acme = await stage.addOrganization('korzen');
    await acme.addEndpoint({ external_id: 'taken', secret: 'their-own-secret' });
    const page = await acme.open();
    const dialog = page.getByRole('dialog');

    await button(page, 'Add endpoint').click();
    await dialog.getByLabel('URL', { exact: true }).fill(stage.spare.origin);
    expect(await dialog.getByLabel('Description').isVisible()).toBe(false);
    await dialog.getByText('Advanced').click();
    await dialog.getByLabel('Description').fill('Order <b>system</b>');
    await dialog.getByLabel('External id').fill('taken');
    await button(dialog, 'Add entry').click();
    await dialog.getByLabel('Name of entry 1').fill('team');
    await dialog.getByLabel('Value of entry 1').fill('billing');
    await button(dialog, 'Add endpoint').click();
    await see(dialog, 'Another endpoint of this organization has this id already.');
    await expectAccessible(page);
    await dialog.getByLabel('External id').fill('hook-1');
    await button(dialog, 'Add endpoint').click();
    await takeSecret(page);

    const card = page.getByRole('region', { name: stage.spare.origin });
    expect(await card.innerText()).toMatch(
      /Order <b>system<\/b>\s+External id hook-1\s+team billing/,
    );
    expect(await page.content()).not.toContain('their-own-secret');

    await button(card, 'Edit').click();
    await button(dialog, 'Remove entry 1').click();
    await dialog.getByLabel('Description').fill('');
    await button(dialog, 'Save').click();
    await dialog.waitFor({ state: 'detached' });
    const [saved] = await acme.endpoints();
    expect([saved.description, saved.external_id, saved.metadata]).toEqual([null, 'hook-1', {}]);

    await visit(page, `${stage.installation.url}/search?q=hook-1`);
    await page.waitForURL(new RegExp(saved.id));
  });

  test('a chat URL suggests its format and summaries, with a preview, on a phone', async () => {
    const acme = await stage.addOrganization('korzen');
    const page = await acme.open(PHONE);
    await expectNoSidewaysScroll(page);
    await button(page, 'Add endpoint').click();
    const dialog = page.getByRole('dialog');
    const url = dialog.getByLabel('URL', { exact: true });

    // Only typed: what is saved below is the local receiver.
    await url.fill('https://hooks.slack.com/services/T0/B0/example');
    await see(dialog.getByRole('figure', { name: 'Preview in Slack' }), /63 decisions from/);
    expect(await dialog.getByRole('radio', { name: /^Summaries/ }).isChecked()).toBe(true);
    await expectAccessible(page);

    await url.fill(acme.url);
    expect(await dialog.getByRole('radio', { name: /^Batches/ }).isChecked()).toBe(true);
    await dialog.getByLabel('Format').selectOption('slack');
    await dialog.getByRole('radio', { name: /^Batches/ }).check();
    await see(dialog.getByRole('figure'), 'Korzen: 2 decisions');
    await button(dialog, 'Add endpoint').click();
    await see(dialog, 'Slack does not check signatures');
    await button(dialog, 'Done').click();

    await acme.publish(2);
    await expect.poll(() => acme.received(), PATIENCE).toHaveLength(1);
    expect(bodyOf(acme.received()[0]!).text).toBe('Korzen: 2 decisions');
    await see(page, 'Delivered (200)');
    await expectNoSidewaysScroll(page);
  });

  test('old secrets sign until the overlap is ended, and a sixth is refused', async () => {
    const acme = await stage.addOrganization('kennmarq');
    const { id, secret: first } = await acme.addEndpoint();
    const page = await acme.open();

    async function signers(...secrets: string[]) {
      await acme.api('POST', `/endpoints/${id}/test`);
      return secrets.map((secret) => isSignedWith(acme.received().at(-1)!, secret));
    }

    const dialog = page.getByRole('dialog');
    await button(page, 'Make a new secret').click();
    await see(dialog, 'If your receiver checks only the last v1 signature');
    await expectAccessible(page);
    await button(dialog, 'Make a new secret').click();
    const second = await takeSecret(page);
    await see(page, 'The previous secret also signs until');
    expect(await signers(first, second)).toEqual([true, true]);

    await button(page, 'End the overlap').click();
    await expectAccessible(page);
    await button(dialog, 'End the overlap').click();
    await page.getByText('The previous secret').waitFor({ state: 'detached' });
    expect(await signers(first, second)).toEqual([false, true]);

    for (let made = 0; made < 4; made++) await acme.api('POST', `/endpoints/${id}/rotate-secret`);
    await see(page, '4 older secrets also sign');
    await button(page, 'Make a new secret').click();
    await button(dialog, 'Make a new secret').click();
    await see(dialog, 'already has 5 secrets in use');
    await dialog.getByLabel('End the overlap at once').check();
    await button(dialog, 'Make a new secret').click();
    await see(dialog, 'From now on, deliveries are signed with this secret only.');
    const newest = await takeSecret(page);
    expect(await signers(second, newest)).toEqual([false, true]);
  });

  test('a test shows the answer as text, or the cause, and can be an example', async () => {
    const acme = await stage.addOrganization('kennmarq');
    await acme.addEndpoint();
    const page = await acme.open();
    const dialog = page.getByRole('dialog');
    const hostile = '<img src=x onerror=alert(1)><script>alert(2)</script> {status} <b>';

    stage.receiver.respond = (_request, response) => void response.writeHead(418).end(hostile);
    await button(page, 'Send a test').click();
    await see(dialog, 'The endpoint answered with status 418');
    expect(await dialog.getByRole('group', { name: 'The answer' }).innerText()).toBe(hostile);
    expect(await dialog.locator('img, script, b').count()).toBe(0);
    expect(bodyOf(acme.received()[0]!).type).toBe('ping');
    await expectAccessible(page);

    stage.receiver.respond = (_request, response) => void response.destroy();
    await button(dialog, 'Send another').click();
    await see(dialog, 'The connection was closed before an answer came');

    stage.receiver.respond = () => 204;
    await dialog.getByLabel('Next test').selectOption('mark.failed');
    await button(dialog, 'Send another').click();
    await see(dialog, /Delivered in [\d,]+ ms\. The answer had no body\./);
    expect(bodyOf(acme.received().at(-1)!).type).toBe('mark.failed');

    await page.keyboard.press('Escape');
    await button(page, 'Send a test').and(page.locator(':focus')).waitFor();
  });

  test('a Dutch browser gets Dutch, refusals included', async () => {
    const acme = await stage.addOrganization('korzen');
    const { id } = await acme.addEndpoint();
    await acme.api('POST', `/endpoints/${id}/pause`);
    const page = await acme.open({ locale: 'nl-NL' });

    await page.getByRole('heading', { level: 1, name: 'Set-up' }).waitFor();
    await page.getByRole('link', { name: 'Beslissingen' }).waitFor();
    await see(page, 'Een verzoek is beoordeeld als afkomstig van een bot.');
    await button(page, 'Stuur een test').waitFor();
    await button(page, 'Hervatten').click();
    await see(page, 'Hervat. Het endpoint heeft niets gemist.');

    const dialog = page.getByRole('dialog');
    await button(page, 'Maak een nieuw secret').click();
    await button(dialog, 'Annuleren').click();
    await button(page, 'Bewerken').click();
    await dialog.getByLabel('URL', { exact: true }).fill('zonder schema');
    await page.keyboard.press('Enter');
    await see(dialog, 'De URL moet beginnen met https://.');
  });
});
